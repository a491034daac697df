import { expectCluster } from '../kube/cluster-identity.ts';
import type { Item } from '../kube/item.ts';
import type { Kube } from '../kube/kube.ts';
import { toMs } from '../model/duration.ts';
import { InputError } from '../model/errors.ts';
import { type ClusterQuestion, type Explanation, TOO_LONG } from '../model/explanation.ts';
import type { ClusterInfo } from '../model/plan.ts';
import { describe, type ObjectName, type Ref } from '../model/ref.ts';
import { count } from '../model/text.ts';
import { isContainer } from '../planning/observe/kinds.ts';
import { unavailableApis } from './causes/api-service.ts';
import { unreadable } from './causes/unreadable.ts';
import { DiagnosisContext, type DiagnosisOptions, NOT_DELETED } from './context.ts';
import { varied } from './explain.ts';
import { hazardsIn } from './hazards.ts';
import { explainAll } from './index.ts';
import { overdueHolds } from './overdue-holds.ts';

const MOST_EXPLAINED = 50;
const MOST_OF_A_RUN = 5;

function sighting(
  { group, kind, namespace, name }: ObjectName,
  item: Item | undefined,
): Explanation['objects'][number] {
  const state = !item ? 'absent' : item.deletionTimestamp ? 'terminating' : 'live';
  return { group, kind, namespace, name, uid: item?.uid, state, since: item?.deletionTimestamp };
}

/** Explains one `KIND/NAME`, whatever began its deletion. */
async function explainObject(kube: Kube, ref: string, scope: string, options: DiagnosisOptions): Promise<Explanation> {
  const context = await DiagnosisContext.open(kube, options);
  const { catalog } = context.reader;
  const [alias = '', name = ''] = ref.split('/');
  const nothing = { objects: [], blockers: [], notes: [], unread: [] };
  if (catalog.matching(alias).length === 0) {
    const blockers = await unavailableApis(context, (group) => alias.endsWith(`.${group}`));
    if (blockers.length > 0) return { ...nothing, blockers };
  }
  const type = catalog.resolve(alias);
  if (!type.verbs.includes('get')) throw new InputError(`the cluster stores no ${type.resource}`);
  const named = { ...type, namespace: type.namespaced ? scope : '', name };
  let item: Item | undefined;
  try {
    item = await kube.get(named);
  } catch (error) {
    const objects = [{ ...sighting(named, undefined), state: 'unread' as const }];
    return { ...nothing, objects, blockers: await unreadable(context, named, error) };
  }
  const objects = [sighting(named, item)];
  if (!item) return { ...nothing, objects, notes: [`${describe(named)} does not exist: it is gone, or never was.`] };
  const blockers = await explainAll(context, [item]);
  if (blockers[0]?.cause !== NOT_DELETED) return { ...nothing, objects, blockers };
  return {
    ...nothing,
    objects,
    notes: [`${blockers[0].message}. If it was deleted before then, that manager has recreated it.`],
  };
}

/**
 * Lists all that has been terminating for longer than this, in one namespace or everywhere, and explains it.
 * For the whole cluster, it also lists what would hold the next deletion.
 */
async function explainCluster(
  kube: Kube,
  namespace: string,
  olderThan: string,
  options: DiagnosisOptions,
): Promise<Explanation> {
  const context = await DiagnosisContext.open(kube, options);
  const { reader } = context;
  const before = Date.now() - toMs(olderThan);
  const types = reader.deletableTypes.filter((type) => type.namespaced || !namespace);
  const lists = await Promise.all(types.map((type) => reader.tryList(type, { namespace })));
  const all = lists.flatMap((items) => items ?? []);
  const stuck = all
    .filter(({ deletionTimestamp }) => deletionTimestamp && Date.parse(deletionTimestamp) <= before)
    .sort((a, b) => String(a.deletionTimestamp).localeCompare(String(b.deletionTimestamp)));
  // The tops of chains come first, and cover what lies beneath them.
  const depth = (item: Item): number => (isContainer(item) ? 0 : item.owners.length === 0 ? 1 : 2);
  const chosen = varied(stuck)
    .slice(0, MOST_EXPLAINED)
    .sort((a, b) => depth(a) - depth(b));
  const blockers = await explainAll(context, chosen);
  const hazards = namespace ? [] : await hazardsIn(context, all, blockers);
  const left = stuck.filter(({ uid }) => !context.visited.has(uid)).length;
  const notes = left > 0 ? [`${count(left, 'object')} listed but not explained: name one to see why it is stuck.`] : [];
  const overdue = overdueHolds(context, all, before);
  blockers.push(...overdue.map(({ blocker }) => blocker));
  if (blockers.length === 0 && hazards.length > 0)
    notes.push(
      `Nothing that could be listed has been terminating for ${olderThan} or longer, but the problems above may block the next deletion.`,
    );
  const objects = [...stuck, ...overdue.map(({ item }) => item)].map((item) => sighting(item, item));
  return { objects, blockers: [...blockers, ...hazards], notes, unread: reader.unread };
}

/** What a run is waiting for before its grace period is over, and so before it has a diagnosis of its own. */
async function explainAwaited(
  kube: Kube,
  awaited: NonNullable<ClusterQuestion['awaited']>,
  options: DiagnosisOptions,
): Promise<Explanation> {
  const context = await DiagnosisContext.open(kube, options);
  const refs = awaited.flatMap((object): Ref[] => {
    const type = context.reader.catalog.find(object);
    return type ? [{ ...type, ...object }] : [];
  });
  const found = await explainAll(context, varied(refs).slice(0, MOST_OF_A_RUN));
  // The run may simply not have reached a live object yet.
  const blockers = found.filter(({ cause }) => cause !== NOT_DELETED && cause !== 'recreated');
  return { objects: [], blockers, notes: [], unread: [] };
}

/** Throws BlockedError unless `kube` reaches the given cluster. */
export async function answerQuestion(
  kube: Kube,
  cluster: ClusterInfo,
  { awaited, object, namespace, olderThan = TOO_LONG, integrations }: ClusterQuestion,
  given: DiagnosisOptions = {},
): Promise<Explanation> {
  await expectCluster(kube, cluster);
  const options = { ...given, integrations };
  if (awaited) return explainAwaited(kube, awaited, options);
  return object
    ? explainObject(kube, object, namespace ?? cluster.namespace, options)
    : explainCluster(kube, namespace ?? '', olderThan, options);
}
