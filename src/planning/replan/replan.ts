import type { Item } from '../../kube/item.ts';
import type { Kube } from '../../kube/kube.ts';
import { Reader } from '../../kube/reader.ts';
import type { Blocker } from '../../model/blocker.ts';
import { isGone, isTerminating, MARK, markGone } from '../../model/outcomes.ts';
import type { Entry, ExecutionPlan } from '../../model/plan.ts';
import { describe, nameKey } from '../../model/ref.ts';
import { originOf } from '../../model/step-types.ts';
import type { Step } from '../../model/steps.ts';
import { assemble } from '../assemble.ts';
import { updateFindings } from '../cleanups.ts';
import type { Facts } from '../context.ts';
import { knowledgeOf } from '../knowledge/knowledge.ts';
import { enforceLimits } from '../limits/enforce.ts';
import type { Graph } from '../observe/graph.ts';
import { isEndpoints, isNamespace } from '../observe/kinds.ts';
import { observe, readAhead } from '../observe/observe.ts';
import { isFixed } from '../order/steps.ts';
import { leftToNamespace, refuseDeniedContainers } from '../preflight/mid-run.ts';
import type { Denial } from '../preflight/rehearse.ts';
import type { Observed, Planned } from '../recording/facts.ts';
import { resolveKeepFlags } from '../rules/keep-flag.ts';
import { scopeOf } from '../targets/index.ts';
import { checkExpiry } from '../targets/pin.ts';
import { type ClusterInCloud, isPinned, type Member, type Scope } from '../targets/scope.ts';
import { withUninstalls } from '../uninstall/widen.ts';
import { putBack } from './put-back.ts';
import { findAppeared, findRecreated, noteOnStanding, type Recreated } from './recreated.ts';

interface ReplanResult {
  /** Its entries have the positions that they had before. */
  playbook: ExecutionPlan;
  outcomes: string;
  /** The steps that are still to do. */
  steps: Step[];
  /** Something would now be done differently, not merely less. */
  changed: boolean;
  /** Objects that keep coming back. */
  blockers: Blocker[];
  notes: string[];
  planned: Planned;
}

export interface ReplanOptions {
  /** The scope should have been empty a grace period ago, so any late object is a blocker. */
  overdue?: boolean;
  /** This is the run's last check, which reports whatever has a planned name now. */
  final?: boolean;
  /** A Namespace or CRD is about to be deleted, so no kind may be skipped because a watch shows it to be empty. */
  listsEveryKind?: boolean;
  /** By UID: the DELETEs that admission has just denied. */
  denied?: ReadonlyMap<string, Omit<Denial, 'entry'>>;
  /** Is told what has been read before the rules are applied, so that a refusal can be recorded. */
  onObserved?(observed: Observed): void;
  /** For a target that is itself the cluster. */
  inCloud?: ClusterInCloud;
}

const PUT_BACKS_TOLERATED = 2;

/** The outcome letter of an entry, given the object that now has its name. */
export function markOf(entry: Entry, mark: string | undefined, now: Item | undefined): string {
  const alive = now?.uid === entry.uid;
  if (entry.action === 'keep') {
    if (alive && (entry.churns || !now.deletionTimestamp)) return MARK.kept;
    return entry.churns ? MARK.absent : MARK.lost;
  }
  if (mark && isGone(mark)) return mark;
  if (!alive) return markGone(mark, !!now && isPinned(entry));
  if (now.deletionTimestamp) return mark && isTerminating(mark) ? mark : MARK.terminating;
  return mark === MARK.failed ? mark : MARK.pending;
}

/** An entry that stays in scope even if nothing leads to it any more, as a member. */
export function carried(entry: Entry, item: Item): Member | undefined {
  const { via, reason, action, tier, goneTier, dropFinalizers, propagation } = entry;
  // As a kept member, held storage would keep its claim.
  if (entry.held || entry.action === 'restore' || entry.action === 'skip') return undefined;
  // Its link to the scope went with the owner, the StatefulSet or the Service that we deleted.
  const unlinked = via === 'residue' || (via === 'owner' && (action === 'delete' || isEndpoints(entry)));
  if (action !== 'keep' && !isPinned(entry) && !unlinked && !item.deletionTimestamp) return undefined;
  const placed = action === 'await' || (action === 'delete' && !unlinked && !entry.after);
  const wish = entry.action === 'cascade' ? undefined : entry.action;
  return { item, via, reason, action: wish, tier: placed ? tier : undefined, goneTier, dropFinalizers, propagation };
}

const instructionsOf = ({ action, tier, propagation, stamp, dropFinalizers, patch }: Entry): string =>
  JSON.stringify(action === 'keep' ? [patch] : [action, tier, propagation, stamp, dropFinalizers]);

export function differs(before: Entry | undefined, after: Entry, mark: string | undefined): boolean {
  if (before === after) return false;
  if (!before || (before.action === 'keep') !== (after.action === 'keep')) return true;
  if (after.detach?.some((owner) => !before.detach?.includes(owner))) return true;
  return !isTerminating(mark) && instructionsOf(before) !== instructionsOf(after);
}

/** Marks each entry whose name is taken by an object that will stay, and returns those objects. */
function markReplaced(objects: Entry[], marks: string[], recreated: Recreated[], scope: Scope): Item[] {
  if (recreated.length === 0) return [];
  const toDelete = new Map(objects.flatMap(({ uid, action }, at) => (action === 'keep' ? [] : [[uid, at]])));
  // The run's own hook objects take the names of earlier ones.
  const staying = recreated.filter(({ item }) => !toDelete.has(item.uid) && !scope.isBookkeeping?.(item));
  for (const { entry } of staying) {
    const at = toDelete.get(entry.uid) ?? -1;
    if (marks[at] === MARK.deleted) marks[at] = MARK.replaced;
  }
  return [...new Set(staying.map(({ item }) => item))];
}

function putBackBlockers(objects: Entry[], from: number, overdue: boolean, graph: Graph): Blocker[] {
  const late = objects.slice(from).filter((entry) => entry.action === 'delete');
  const byName = late.length > 0 ? Map.groupBy(objects, nameKey) : undefined;
  const isPutBack = (entry: Entry): boolean => (byName?.get(nameKey(entry))?.length ?? 0) > PUT_BACKS_TOLERATED;
  return late
    .filter((entry) => overdue || isPutBack(entry))
    .slice(0, 10)
    .map((entry) => {
      const how = isPutBack(entry) ? 'keeps being recreated' : 'is the latest of the objects that keep being created';
      return {
        cause: 'recreated',
        message: `${describe(entry)} ${how} by ${graph.get(entry.uid)?.manager ?? 'an unknown manager'}`,
        fix: 'Stop that manager, or remove the object from its configuration.',
      };
    });
}

/** The namespaces of the plan's owners, except those that the run has seen gone. */
function namespacesOfOwners(entries: Entry[], outcomes: string): string[] {
  const gone = new Set(
    entries.filter((entry, at) => isNamespace(entry) && isGone(outcomes[at])).map(({ name }) => name),
  );
  return entries
    .filter(({ cascades, namespace }) => cascades && namespace && !gone.has(namespace))
    .map(({ namespace }) => namespace);
}

/** Plans again for what remains of a run, by the same rules. Throws BlockedError where a new plan would be refused. */
export function replan(
  kube: Kube,
  executionPlan: ExecutionPlan,
  outcomes: string,
  done: string[],
  options: ReplanOptions,
): Promise<ReplanResult> {
  return Reader.run(kube, (reader) => replanWith(reader, executionPlan, outcomes, done, options));
}

async function replanWith(
  reader: Reader,
  executionPlan: ExecutionPlan,
  outcomes: string,
  done: string[],
  { overdue = false, final = false, listsEveryKind = false, denied, onObserved, inCloud }: ReplanOptions,
): Promise<ReplanResult> {
  const { request, cluster, objects: previousEntries } = executionPlan;
  const knowledge = knowledgeOf(executionPlan);
  const pending = previousEntries.filter((_, at) => !isGone(outcomes[at]));
  if (listsEveryKind) reader.listEveryKind();
  const before = {
    isReplan: true,
    previousEntries,
    inherited: executionPlan.formerOwners,
    emptiedFirst: new Set(
      pending.filter((entry) => isNamespace(entry) && entry.action === 'delete').map(({ uid }) => uid),
    ),
    ownersNamespaces: namespacesOfOwners(previousEntries, outcomes),
  };
  readAhead(reader, pending, before, knowledge);
  const [found, asked, recreated, appeared] = await Promise.all([
    reader.find(pending),
    executionPlan.live
      ? scopeOf({ reader, request, cluster, knowledge, previous: executionPlan, inCloud })
      : ({ members: [] } as Scope),
    // Only a workload or a controller in the plan can make something count as put back.
    final || previousEntries.some(({ writesAs }) => writesAs) ? findRecreated(reader, executionPlan, outcomes) : [],
    final ? findAppeared(reader, executionPlan) : [],
  ]);
  const now = new Map(pending.map((entry, at) => [entry.uid, found[at]]));
  checkExpiry(request, request.pin && now.get(request.pin.uid));
  const alive = pending.flatMap((entry, at) => (found[at]?.uid === entry.uid ? [{ entry, item: found[at] }] : []));

  const fresh = [
    ...asked.members.filter((member) => !isPinned(member) || now.has(member.item.uid)),
    ...putBack(recreated, previousEntries),
  ];
  const members = [...fresh, ...alive.flatMap(({ entry, item }) => carried(entry, item) ?? [])];
  const seeds = [...alive, ...fresh].map(({ item }) => item);
  const observeWith = (more: Item[]): Promise<Graph> => observe(reader, [...seeds, ...more], before, knowledge);
  const observed: Facts = {
    request,
    scope: { ...asked, members, live: executionPlan.live },
    graph: await observeWith([]),
    keepFlags: resolveKeepFlags(request.keep, reader.catalog, false),
    keptElsewhere: executionPlan.keptElsewhere,
    unread: reader.unread,
    isReplan: true,
    previousEntries,
    formerOwners: executionPlan.formerOwners,
    detached: done.includes('keep'),
  };
  const facts = await withUninstalls(reader, observed, observeWith, executionPlan);
  const { graph } = facts;

  const uninstalls = new Set(executionPlan.installations?.flatMap(({ steps }) => steps));
  const isSettledStep = (step: Step): boolean =>
    !asked.steps || done.includes(step.id) || uninstalls.has(step.id) || originOf(step) === 'first-plan';
  const settled = executionPlan.steps.filter((step) => isFixed(step) && isSettledStep(step));
  const fixed = [...settled, ...(asked.steps ?? []).filter(({ id }) => !settled.some((step) => step.id === id))];
  facts.leftToContainer = denied?.size ? await leftToNamespace(reader, executionPlan, graph, denied) : undefined;
  const base = {
    ...executionPlan,
    steps: fixed,
    uninstall: facts.uninstall?.memory,
    events: asked.events ?? executionPlan.events,
    memory: asked.memory ?? executionPlan.memory,
    stuckHint: 'stuckHint' in asked ? asked.stuckHint : executionPlan.stuckHint,
  };
  onObserved?.({ facts, base, catalog: reader.catalog });
  const next = assemble(facts, base);
  next.cleanups = updateFindings(next, asked.cleanups);

  enforceLimits(next, facts);
  await refuseDeniedContainers(reader.kube, next, next.objects.slice(previousEntries.length), graph);

  const marks = next.objects.map((entry, at) =>
    markOf(entry, outcomes[at], now.get(entry.uid) ?? graph.get(entry.uid)),
  );
  const standing = final ? markReplaced(next.objects, marks, recreated, facts.scope) : [];
  const fixedOf = ({ steps }: ExecutionPlan): string => JSON.stringify(steps.filter(isFixed));
  return {
    playbook: next,
    outcomes: marks.join(''),
    steps: next.steps.filter((step) => !isFixed(step) || !done.includes(step.id)),
    changed:
      next.objects.some((entry, at) => differs(previousEntries[at], entry, marks[at])) ||
      fixedOf(next) !== fixedOf(executionPlan) ||
      JSON.stringify(next.cleanups) !== JSON.stringify(executionPlan.cleanups),
    blockers: putBackBlockers(next.objects, previousEntries.length, overdue, graph),
    notes: noteOnStanding([...standing, ...appeared]),
    planned: { plan: next, facts, catalog: reader.catalog, skippedKinds: reader.hasSkippedKinds },
  };
}
