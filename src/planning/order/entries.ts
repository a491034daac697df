import type { Item } from '../../kube/item.ts';
import type { Entry } from '../../model/plan.ts';
import { describe, nameKey, toRef } from '../../model/ref.ts';
import { TIER } from '../../model/steps.ts';
import { type Decisions, originOf, type PlanContext } from '../context.ts';
import { isContainer, isVolume } from '../observe/kinds.ts';
import { isEphemeral } from '../observe/workloads.ts';
import { fingerprintOf } from '../replan/fingerprint.ts';
import { putBackEvidence } from '../replan/put-back.ts';
import { isBookkeeping } from '../rules/bookkeeping.ts';
import { claimantOf } from '../rules/changed-owner.ts';
import { losesData } from '../rules/data-loss.ts';
import { deletedOwnersOf } from '../rules/detach.ts';
import { overriddenMarkers } from '../rules/keep-markers.ts';
import { unknownEffectsOf } from '../rules/unknown-finalizers.ts';
import { isPinned, type Keep } from '../targets/scope.ts';
import { type Placement, place } from './place.ts';
import { sequence } from './sequence.ts';

const orNothing = <Value>(values: Value[]): Value[] | undefined => (values.length > 0 ? values : undefined);

function isTransient(context: PlanContext, item: Item): boolean {
  if (isContainer(item)) return false;
  return context.graph.ownersOf(item).length > 0 || isBookkeeping(context, item);
}

/** Data counts towards an approval, except that of an ephemeral volume, which any replaced Pod takes along. */
const holdsLastingData = ({ graph, previous }: PlanContext, item: Item): boolean =>
  losesData(graph, item) && !isEphemeral(graph, item) && !(isVolume(item) && previous.get(item.uid)?.churns);

function keptEntry(context: PlanContext, decisions: Decisions, keep: Keep): Entry {
  const { item, by, via, reason } = keep;
  const earlier = context.previous.get(item.uid);
  const follower = (by === 'survivor' || by === 'managed') && isTransient(context, item);
  return {
    ...toRef(item),
    action: 'keep',
    via,
    reason,
    flagHint: keep.flagHint,
    keptBy: via === 'explicit' && originOf(keep).by === 'flag' ? 'flag' : by,
    reachedFrom: earlier?.reachedFrom ?? keep.reachedFrom,
    neededBy: earlier?.neededBy ?? keep.neededBy?.item.uid,
    tier: TIER.keep,
    wave: 0,
    resourceVersion: item.resourceVersion,
    churns: earlier?.keptBy
      ? earlier.churns
      : (follower && !holdsLastingData(context, item)) || !!item.deletionTimestamp,
    detach: orNothing(deletedOwnersOf(context, decisions, item)),
    patch: context.scope.keepPatch?.(keep) ?? earlier?.patch,
  };
}

function deletionEntry(context: PlanContext, decisions: Decisions, placement: Placement, wave: number): Entry {
  const { graph, request, scope, members, previous } = context;
  const { item, action, tier, orphan, withContainer, pruned } = placement;
  const { via = 'owner', reason = '', reachedFrom } = previous.get(item.uid) ?? decisions.toDelete.get(item.uid) ?? {};
  const [owner] = via === 'container' && action === 'cascade' && !withContainer && !pruned ? placement.follows : [];
  const member = members.get(item.uid);
  const dataLoss = losesData(graph, item) || undefined;
  const takesOthers = graph.dependentsOf(item.uid).length + graph.linksToFollowers(item.uid).length > 0;
  const asked = ({ background: undefined, foreground: 'Foreground', orphan: 'Orphan' } as const)[request.cascade];
  return {
    ...toRef(item),
    action,
    via,
    reason: owner ? `owned by ${describe(owner)}` : reason,
    reachedFrom: item.owners.some(({ uid }) => uid === reachedFrom) ? undefined : reachedFrom,
    tier,
    wave,
    dataLoss,
    overridden: overriddenMarkers(context, item),
    unknownFinalizers: orNothing(unknownEffectsOf(context, item)),
    terminatingSince: context.isReplan ? previous.get(item.uid)?.terminatingSince : item.deletionTimestamp,
    withContainer,
    pruned,
    leader: placement.leader ?? previous.get(item.uid)?.leader,
    goneTier: placement.goneTier,
    resourceVersion: item.resourceVersion,
    stamp: fingerprintOf(item, { request, live: !!scope.live, integrations: context.knowledge.added }),
    owners: orNothing(item.owners.map(({ uid }) => uid)),
    claimant: claimantOf(item),
    cascades: isContainer(item) || context.knowledge.isManager(item) || takesOthers || undefined,
    propagation: orphan ? 'Orphan' : (member?.propagation ?? asked),
    dropFinalizers: member?.dropFinalizers,
    churns: (!holdsLastingData(context, item) && !isPinned({ via }) && isTransient(context, item)) || undefined,
  };
}

/** Waves are the distinct pairs of tier and depth, counted from 1. Late objects join the nearest existing wave. */
function waveNumbers(
  sorted: Placement[],
  { previousEntries, previous }: PlanContext,
): (placement: Placement) => number {
  const waves = new Map<string, number>();
  for (const { tier, depth } of sorted) waves.set(`${tier}/${depth}`, waves.get(`${tier}/${depth}`) ?? waves.size + 1);
  const earlier = [
    ...new Map(previousEntries.filter((entry) => entry.wave > 0).map((entry) => [entry.wave, entry.tier])),
  ];
  if (earlier.length === 0) return ({ tier, depth }) => waves.get(`${tier}/${depth}`) ?? 0;
  return ({ item, tier }) => previous.get(item.uid)?.wave ?? earlier.findLast(([, at]) => at <= tier)?.[0] ?? 1;
}

/** The order of `nameKey`, which is made only for objects that differ in more than their names. */
function byName({ item: a }: { item: Item }, { item: b }: { item: Item }): number {
  const areAlike = a.kind === b.kind && a.group === b.group && a.namespace === b.namespace;
  return (areAlike ? a.name < b.name : nameKey(a) < nameKey(b)) ? -1 : 1;
}

/** Orders the decisions and writes them as entries. Known objects keep their positions, and late ones are appended. */
export function toEntries(context: PlanContext, decisions: Decisions): Entry[] {
  const { previousEntries, graph } = context;
  const placements = place(context, decisions);
  sequence(context, placements);
  const sorted = [...placements.values()].sort(
    (a, b) => a.tier - b.tier || a.depth - b.depth || a.generation - b.generation || byName(a, b),
  );
  const evidenceOf = putBackEvidence(context, decisions);
  const waveOf = waveNumbers(sorted, context);

  const entries = previousEntries.map((entry): Entry => {
    if (entry.action === 'keep' || !graph.get(entry.uid) || placements.has(entry.uid)) return entry;
    const reason = 'has left the scope since the plan';
    return { ...entry, action: 'keep', keptBy: 'changed', reason, wave: 0, dataLoss: undefined, churns: true };
  });
  const positions = new Map(previousEntries.map((entry, at) => [entry.uid, at]));
  const write = (entry: Entry): void => {
    const at = positions.get(entry.uid) ?? entries.length;
    entry.late = (context.isReplan && (previousEntries[at]?.late ?? at >= previousEntries.length)) || undefined;
    entry.isRecord = context.members.get(entry.uid)?.isRecord;
    positions.set(entry.uid, at);
    entries[at] = entry;
  };
  for (const placement of sorted)
    write(Object.assign(deletionEntry(context, decisions, placement, waveOf(placement)), evidenceOf(placement.item)));
  for (const keep of [...decisions.kept.values()].sort(byName)) write(keptEntry(context, decisions, keep));

  const positionsOf = (some: Set<Placement>): number[] =>
    [...some].flatMap(({ item }) => positions.get(item.uid) ?? []);
  for (const placement of sorted) {
    const entry = entries[positions.get(placement.item.uid) ?? -1];
    for (const field of ['after', 'afterInferred', 'precedes'] as const)
      if (entry && placement[field].size > 0) entry[field] = positionsOf(placement[field]);
  }
  return entries;
}
