import type { Item } from '../../kube/item.ts';
import { describe } from '../../model/ref.ts';
import { type Deletion, type PlanContext, wasPlannedForDeletion } from '../context.ts';
import { closure } from '../observe/graph.ts';
import { isContainer, isEndpoints, isVolume } from '../observe/kinds.ts';
import type { Link } from '../observe/links.ts';
import type { Keep } from '../targets/scope.ts';
import { isBookkeeping } from './bookkeeping.ts';
import { keptByFlag, keptByOtherStep } from './keep-flag.ts';
import { keptByMarker } from './keep-markers.ts';
import { residueCauses } from './residue.ts';
import { linksInForce } from './spared-followers.ts';
import { keptVolume } from './volumes.ts';

/** The rules that need to see only the object itself. `--keep` precedes markers, as it is how one accepts them. */
function keptAlone(
  context: PlanContext,
  { item, via, link }: Pick<Deletion, 'item' | 'via' | 'link'>,
): Keep | undefined {
  // Once our DELETE has been accepted there is no way back.
  if (item.deletionTimestamp && wasPlannedForDeletion(context, item)) return undefined;
  const entry = context.previous.get(item.uid);
  if (entry?.keptBy) return { item, via: entry.via, by: entry.keptBy, reason: entry.reason, flagHint: entry.flagHint };
  const member = context.members.get(item.uid);
  // Nothing that we do saves a claim that its operator is known to delete, so the plan shows the loss.
  const isTaken = link?.action === 'await' && (!link.rule || context.knowledge.isBuiltInRule(link.rule));
  const found =
    (member?.action === 'keep'
      ? { by: 'target' as const, reason: member.reason, flagHint: member.flagHint }
      : undefined) ??
    keptByFlag(context, item) ??
    keptByMarker(context, item) ??
    keptByOtherStep(context.keptElsewhere, item) ??
    (isTaken ? undefined : keptVolume(context, item, via));
  return found && { item, via, ...found };
}

/**
 * A named Namespace or CRD that stays for the sake of something inside is emptied of everything else. One that is kept
 * for its own sake is left whole, except by `namespace NAME --keep namespace/NAME`, which can only mean to empty it.
 */
export function isEmptied(context: PlanContext, keep: Keep | undefined): boolean {
  if (keep?.via !== 'explicit' || !isContainer(keep.item)) return false;
  const { item, by } = keep;
  if (by === 'changed' || keptByMarker(context, item)) return false;
  return context.request.target.type === 'namespace' || !keptByFlag(context, item);
}

/** Whether the user asked for the follower by naming the object that stands for it. A user's rule cannot say so. */
function isNamedThrough({ members, previous, knowledge }: PlanContext, { leader, rule }: Link): boolean {
  const { via } = previous.get(leader.uid) ?? members.get(leader.uid) ?? {};
  return via === 'explicit' && !!rule?.standsForFollower && knowledge.isBuiltInRule(rule);
}

/** All that a deletion could spread to if nothing were kept. This is much cheaper to work out than what it does reach. */
export function mayBeReached({ graph, members, pruning }: PlanContext): Set<Item> {
  const seeds = Array.from(members.values(), ({ item }) => item);
  return closure(seeds, (item) => [
    ...graph.dependentsOf(item.uid),
    ...graph.contentsOf(item),
    ...graph.linksToFollowers(item.uid).map(({ follower }) => follower),
    ...pruning.appliedBy(item),
  ]);
}

/**
 * Follows a deletion from the members to all that it would take along, stopping at survivors, which it adds to `kept`.
 * With `ownOnly`, it opens only the Namespaces and CRDs that the user named; what it finds is then ours to delete.
 */
export function reach(context: PlanContext, kept: Map<string, Keep>, ownOnly: boolean): Map<string, Deletion> {
  const { graph, gone, request, templateClaims, pruning } = context;
  const toDelete = new Map<string, Deletion>();
  const emptied = new Set<Item>();
  /** What an operator deletes, with all that it owns. Our own propagation policy does not reach these. */
  const beyondOurPolicy = new Set<string>();

  const visit = (deletion: Deletion): void => {
    const { item } = deletion;
    const known = toDelete.get(item.uid);
    if (known) {
      known.container ??= deletion.container;
      return;
    }
    const keep = kept.get(item.uid) ?? keptAlone(context, deletion);
    if (!keep) {
      toDelete.set(item.uid, deletion);
      return;
    }
    kept.set(item.uid, keep);
    keep.reachedFrom ??= deletion.reachedFrom;
    if (isEmptied(context, keep)) emptied.add(item);
  };

  const visitDependents = (uid: string, owner: string, explicit: boolean): void => {
    for (const item of graph.dependentsOf(uid)) {
      if (beyondOurPolicy.has(uid)) beyondOurPolicy.add(item.uid);
      const isOrphaned = request.cascade === 'orphan' && !beyondOurPolicy.has(uid);
      if (isOrphaned && !isVolume(item) && !isEndpoints(item)) continue;
      if (!graph.ownersOf(item).every((other) => toDelete.has(other) || gone.has(other))) continue;
      visit({
        item,
        via: 'owner',
        reason: `${isVolume(item) ? 'bound to' : 'owned by'} ${owner}`,
        explicit,
        reachedFrom: uid,
      });
    }
    for (const link of linksInForce(context, toDelete, graph.linksToFollowers(uid))) {
      const { follower: item, relation, action } = link;
      if (action === 'delete' && request.cascade === 'orphan') continue;
      // A newcomer that names a leader which is gone may be waiting for a new one of that name.
      if (gone.has(uid) && !context.previous.has(item.uid)) continue;
      if (action === 'await' && !context.members.has(item.uid)) beyondOurPolicy.add(item.uid);
      visit({
        item,
        via: 'owner',
        reason: `${relation} ${owner}`,
        explicit: isNamedThrough(context, link),
        link,
        reachedFrom: uid,
      });
    }
  };

  for (const { item, via, reason } of context.members.values())
    visit({ item, via, reason, explicit: via === 'explicit' });
  for (const [uid, owner] of gone) {
    const via = context.previous.get(uid)?.via;
    if (via === 'owner') beyondOurPolicy.add(uid);
    visitDependents(uid, describe(owner), via === 'explicit');
  }
  for (const container of emptied) {
    for (const item of graph.contentsOf(container)) {
      if (isBookkeeping(context, item)) continue;
      visit({ item, via: 'container', reason: `in ${describe(container)}`, explicit: true });
    }
  }

  // The map grows while it is walked.
  for (const { item, explicit } of toDelete.values()) {
    visitDependents(item.uid, describe(item), explicit);
    for (const claim of templateClaims.of(item)) {
      if (!templateClaims.setsOf(claim).every((set) => toDelete.has(set.uid))) continue;
      visit({ item: claim, via: 'residue', reason: `claim of ${describe(item)}`, explicit, reachedFrom: item.uid });
    }
    for (const applied of pruning.appliedBy(item)) {
      if (!pruning.prunersOf(applied).includes(item) && !keptAlone(context, { item: applied, via: 'owner' })) continue;
      visit({
        item: applied,
        via: 'owner',
        reason: `pruned with ${describe(item)}`,
        explicit: false,
        reachedFrom: item.uid,
      });
    }
    if (!isContainer(item) || (ownOnly && !explicit)) continue;
    const causes = residueCauses(context, item, toDelete);
    for (const content of graph.contentsOf(item)) {
      const reason = causes.get(content) ?? `in ${describe(item)}`;
      visit({ item: content, via: 'container', reason, explicit, container: item });
    }
  }
  return toDelete;
}
