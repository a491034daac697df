// Turns the planner's facts into JSON, and back. Objects are listed once, and referred to by UID.

import { isDeepStrictEqual } from 'node:util';
import { INTEGRATIONS } from '../../integrations/index.ts';
import type { Catalog, ResourceType } from '../../kube/discovery.ts';
import type { Item } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { shortHash } from '../../model/hash.ts';
import { readingsOf } from '../../model/integration.ts';
import type { ExecutionPlan, Unread } from '../../model/plan.ts';
import { kindKey } from '../../model/ref.ts';
import { assemble, type PlanBase } from '../assemble.ts';
import { toPlanContext } from '../build-context.ts';
import type { Facts } from '../context.ts';
import { BUILT_IN_KNOWLEDGE, knowledgeOf } from '../knowledge/knowledge.ts';
import { backendsOf } from '../observe/backends.ts';
import { dependenciesOf } from '../observe/depends-on.ts';
import { closure, Graph } from '../observe/graph.ts';
import { isAdmission, isCrd, isUser } from '../observe/kinds.ts';
import { usedBy } from '../observe/usage.ts';
import { keptByFlag } from '../rules/keep-flag.ts';
import type { Member, Scope } from '../targets/scope.ts';
import { Program } from '../uninstall/program.ts';
import type { Uninstall } from '../uninstall/uninstall.ts';
import { AllowList, FIELDS_BY_KIND, KEYS, KEYS_OF_SOME, NESTED_KEYS } from './allow-list.ts';
import { onlyKeys, type RecordedItem, redactor } from './redact.ts';

/** A plan, with what it was made from. */
export interface Planned {
  plan: ExecutionPlan;
  facts: Facts;
  catalog: Catalog;
  /** Some kinds were not listed, because watches showed them to be empty. */
  skippedKinds?: boolean;
}

/** All that was read for a plan, before the rules were applied. */
export interface Observed extends Omit<Planned, 'plan'> {
  base: PlanBase;
}

/** What the planner read for a request, and what it made of that. */
export interface Findings {
  observed: Observed;
  planned?: Planned;
  refusals?: Blocker[];
}

/** By step. A request that has no steps is under `undefined`. */
export type FindingsByStep = Map<string | undefined, Findings>;

/** A history has no plan of a refused request, so the recording holds it. */
export interface RecordedRefusal {
  draft: ExecutionPlan;
  byRules: Blocker[];
  /** For what a recording cannot check again, such as permissions, admission and other runs. */
  byOtherChecks: Blocker[];
}

interface RecordedUninstall
  extends Pick<Uninstall, 'memory'>,
    Record<'operators' | 'instances' | 'operatorsOwn' | 'crds', string[]> {
  dependents: { item: string; operator: string; finalizers: string[] }[];
  copies: [crd: string, workload: string][];
}

export interface RecordedFacts
  extends Pick<
      Facts,
      | 'isReplan'
      | 'keepFlags'
      | 'unread'
      | 'deletableUnread'
      | 'previousEntries'
      | 'formerOwners'
      | 'detached'
      | 'keptElsewhere'
      | 'absence'
    >,
    Record<'vanished' | 'leftovers' | 'undeletable' | 'leftToContainer' | 'grants' | 'bookkeeping', string[]> {
  version: 1;
  /** Tells whether another release would have recorded the same fields. */
  allowList: string;
  items: RecordedItem[];
  /** The objects that are referred to here, but are no part of the graph. */
  outside: string[];
  types: Pick<ResourceType, 'group' | 'version' | 'kind' | 'resource' | 'names'>[];
  /** The target's answer. What it read in order to give it, such as a stored manifest, is not recorded. */
  scope: Pick<Scope, 'live' | 'exhaustiveIn' | 'pruning' | 'deleteVolumes' | 'wholeCluster'>;
  members: (Omit<Member, 'item'> & { uid: string })[];
  keptByTarget: { uid: string; reason: string }[];
  uninstall?: RecordedUninstall;
  refused?: RecordedRefusal;
}

let allowListHash: string | undefined;

export function currentAllowList(): string {
  const { decisiveKeys } = BUILT_IN_KNOWLEDGE;
  allowListHash ??= shortHash([
    FIELDS_BY_KIND.map(([, paths]) => paths),
    NESTED_KEYS,
    KEYS,
    KEYS_OF_SOME,
    decisiveKeys,
    INTEGRATIONS.flatMap(readingsOf),
  ]);
  return allowListHash;
}

/** The objects of the graph that bear on the plan. A search of the whole cluster finds many more. */
function relevantItems({ plan, facts }: Planned): Item[] {
  const { graph } = facts;
  const context = toPlanContext(facts);
  const planned = new Set([...plan.objects.map(({ uid }) => uid), ...context.members.keys()]);
  const all = [...graph.items];
  const start = all.filter(
    (item) =>
      planned.has(item.uid) ||
      item.body ||
      item.owners.some(({ uid }) => planned.has(uid)) ||
      facts.keepFlags.some(({ name }) => name === item.name && keptByFlag(facts, item)),
  );
  const relevant = closure(start, (item) => [
    ...item.owners.flatMap(({ uid }) => graph.get(uid) ?? []),
    ...graph.containersOf(item),
    ...graph.dependentsOf(item.uid),
    ...graph.linksToLeaders(item).flatMap(({ leader }) => graph.get(leader.uid) ?? []),
    ...graph.linksToFollowers(item.uid).map(({ follower }) => follower),
    ...dependenciesOf(context, item).found,
    ...(isAdmission(item) || isCrd(item) ? backendsOf(graph, item) : []),
    ...(isUser(item) ? usedBy(graph, context.templateClaims, item) : []),
    ...(planned.has(item.uid) ? [...graph.contentsOf(item), ...context.pruning.appliedBy(item)] : []),
  ]);
  return all.filter((item) => relevant.has(item));
}

function recordUninstall(uninstall: Uninstall, refer: (item: Item) => string): RecordedUninstall {
  return {
    memory: uninstall.memory,
    operators: uninstall.operators.map(({ workload }) => refer(workload)),
    dependents: uninstall.dependents.map(({ item, operator, finalizers }) => ({
      item: refer(item),
      operator: refer(operator),
      finalizers,
    })),
    instances: uninstall.instances.map(refer),
    operatorsOwn: Array.from(uninstall.operatorsOwn.values(), refer),
    crds: uninstall.crds.map(refer),
    copies: Array.from(uninstall.copies, ([crd, workload]) => [crd, refer(workload)]),
  };
}

function restoreUninstall(recorded: RecordedUninstall, itemOf: (uid: string) => Item): Uninstall {
  return {
    memory: recorded.memory,
    operators: recorded.operators.map((uid) => new Program(itemOf(uid), [], [])),
    dependents: recorded.dependents.map((each) => ({
      ...each,
      item: itemOf(each.item),
      operator: itemOf(each.operator),
    })),
    instances: recorded.instances.map(itemOf),
    operatorsOwn: new Map(recorded.operatorsOwn.map((uid) => [uid, itemOf(uid)])),
    crds: recorded.crds.map(itemOf),
    copies: new Map(recorded.copies.map(([crd, uid]) => [crd, itemOf(uid)])),
    leftovers: [],
  };
}

/** Undefined if more than `mostItems` objects bear on the plan. */
export function recordFacts(planned: Planned, mostItems: number): RecordedFacts | undefined {
  const { plan, facts, catalog } = planned;
  const { graph, scope, isReplan, keepFlags, unread, deletableUnread, previousEntries, formerOwners, detached } = facts;
  const byUid = new Map(relevantItems(planned).map((item) => [item.uid, item]));
  const refer = (item: Item): string => {
    if (!byUid.has(item.uid)) byUid.set(item.uid, graph.get(item.uid) ?? item);
    return item.uid;
  };
  const members = scope.members.map(({ item, declared, ...member }) => {
    const { via, reason, action, tier, goneTier, dropFinalizers, propagation, essential, isRecord, collateralOf } =
      member;
    const markers = (values: Item['labels'] | undefined): Item['labels'] =>
      onlyKeys(values, (key) => new AllowList(graph.knowledge, item).hasKey(key));
    return {
      ...{
        uid: refer(item),
        via,
        reason,
        flagHint: member.flagHint,
        action,
        tier,
        goneTier,
        dropFinalizers,
        propagation,
        essential,
        isRecord,
        collateralOf,
      },
      declared: declared && { labels: markers(declared.labels), annotations: markers(declared.annotations) },
    };
  });
  const leftovers = (facts.leftovers ?? []).map(refer);
  const uninstall = facts.uninstall && recordUninstall(facts.uninstall, refer);
  if (byUid.size > mostItems) return undefined;

  const items = [...byUid.values()];
  const kinds = new Set(items.map(kindKey));
  const { live, exhaustiveIn, pruning, deleteVolumes, wholeCluster } = scope;
  const { keptElsewhere, absence } = facts;
  return {
    version: 1,
    allowList: currentAllowList(),
    ...{ isReplan, keepFlags, unread, deletableUnread, previousEntries, formerOwners, detached },
    absence,
    keptElsewhere: keptElsewhere && {
      ...keptElsewhere,
      byUid: Object.fromEntries(Object.entries(keptElsewhere.byUid).filter(([uid]) => byUid.has(uid))),
    },
    items: items.map(redactor(graph.knowledge, items)),
    outside: items.filter(({ uid }) => !graph.get(uid)).map(({ uid }) => uid),
    types: catalog.types
      .filter((type) => kinds.has(kindKey(type)))
      .map(({ group, version, kind, resource, names }) => ({ group, version, kind, resource, names })),
    scope: { live, exhaustiveIn, pruning, deleteVolumes, wholeCluster },
    members,
    keptByTarget: scope.alsoKeep
      ? plan.objects.filter(({ keptBy }) => keptBy === 'target').map(({ uid, reason }) => ({ uid, reason }))
      : [],
    bookkeeping: items.filter((item) => scope.isBookkeeping?.(item)).map(({ uid }) => uid),
    vanished: [...graph.vanished],
    leftovers,
    undeletable: [...(facts.undeletable ?? [])],
    leftToContainer: [...(facts.leftToContainer ?? [])],
    grants: [...(facts.grants ?? [])],
    uninstall,
  };
}

/** The recorded facts, with the request and the integrations of `plan`. */
export function restoreFacts(recorded: RecordedFacts, plan: ExecutionPlan): Facts {
  const { items, previousEntries, formerOwners = [] } = recorded;
  const byUid = new Map<string, Item>(items.map((item) => [item.uid, item]));
  const itemOf = (uid: string): Item => byUid.get(uid) as Item;
  const [outside, bookkeeping] = [new Set(recorded.outside), new Set(recorded.bookkeeping)];
  const observed = items.filter(({ uid }) => !outside.has(uid));
  const isDeletable = (kind: Unread): boolean =>
    !!recorded.deletableUnread?.some((each) => isDeepStrictEqual(each, kind));
  return {
    ...recorded,
    // The rules look for these very elements of `unread`.
    deletableUnread: recorded.unread.filter(isDeletable),
    request: plan.request,
    installations: plan.installations,
    graph: new Graph(observed, [...formerOwners, ...previousEntries], new Set(recorded.vanished), knowledgeOf(plan)),
    scope: {
      ...recorded.scope,
      members: recorded.members.map(({ uid, ...member }) => ({ ...member, item: itemOf(uid) })),
      isBookkeeping: ({ uid }) => bookkeeping.has(uid),
      alsoKeep: () =>
        recorded.keptByTarget.flatMap(({ uid, reason }) => (byUid.has(uid) ? { item: itemOf(uid), reason } : [])),
    },
    leftovers: recorded.leftovers.map(itemOf),
    undeletable: new Set(recorded.undeletable),
    leftToContainer: new Set(recorded.leftToContainer),
    grants: new Set(recorded.grants),
    uninstall: recorded.uninstall && restoreUninstall(recorded.uninstall, itemOf),
  };
}

/** Applies today's rules to recorded facts. It throws as `assemble` does. */
export const planFromRecording = (recorded: RecordedFacts, plan: ExecutionPlan): ExecutionPlan =>
  assemble(restoreFacts(recorded, plan), { ...plan, steps: [], notes: [] });
