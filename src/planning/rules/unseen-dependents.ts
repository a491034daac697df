import type { Item } from '../../kube/item.ts';
import type { Unread } from '../../model/plan.ts';
import { describeSome, kindKey } from '../../model/ref.ts';
import { matchesKind } from '../../model/selection.ts';
import { someOf, unreadName } from '../../model/text.ts';
import { type Decisions, itemsToDelete, type PlanContext } from '../context.ts';
import { coversKind, mayBeSelected } from '../knowledge/matching.ts';
import { CASCADES } from '../observe/cascades.ts';
import { closure } from '../observe/graph.ts';
import { isClaim, isContainer, isVolume, kindTest } from '../observe/kinds.ts';
import { takenDespiteOrphan } from './taken-dependents.ts';

/** The stock `admin` and `edit` roles may not delete the ControllerRevisions and EndpointSlices that these own. */
const needsGarbageCollector = kindTest('StatefulSet.apps', 'DaemonSet.apps', 'Service');

/** The kind that each built-in workload owns in order to run its Pods. */
const RUNS_THROUGH: Record<string, string> = {
  'Deployment.apps': 'ReplicaSet.apps',
  'CronJob.batch': 'Job.batch',
  'ReplicaSet.apps': 'Pod',
  'StatefulSet.apps': 'Pod',
  'DaemonSet.apps': 'Pod',
  'Job.batch': 'Pod',
  ReplicationController: 'Pod',
};

/** A cluster-scoped object can have dependents anywhere, and a namespaced one only beside it. */
export const unreadAround = (unread: Unread[], { namespace }: Item): Unread[] =>
  unread.filter((each) => !namespace || each.namespace === namespace);

/** The objects to delete that could own data which cannot be listed. `exposed` are those that Orphan cannot be used for. */
function possibleOwners(context: PlanContext, decisions: Decisions): { orphaned: Item[]; exposed: Item[] } {
  const { request, graph, scope, members, pruning, knowledge } = context;
  const unread = context.unread.filter((kind) => knowledge.storesData(kind));
  if (request.allowUnread || request.cascade === 'orphan' || unread.length === 0) return { orphaned: [], exposed: [] };
  const owners = itemsToDelete(decisions).filter(
    (item) => !isContainer(item) && !isVolume(item) && unreadAround(unread, item).length > 0,
  );
  const roots = new Set(scope.members.flatMap(({ item, essential }) => (essential ? item.uid : [])));
  const cannotOrphan = (item: Item): boolean => {
    // The teardown of a root relies on its dependents still naming it as their owner.
    if (roots.has(item.uid) || members.get(item.uid)?.action === 'await') return true;
    if (matchesKind(knowledge.all('neverOrphan'), item) || takenDespiteOrphan(context, item).length > 0) return true;
    if (pruning.prunersOf(item).some(({ uid }) => decisions.toDelete.has(uid))) return true;
    return needsGarbageCollector(item) && !unreadAround(unread, item).some(isClaim);
  };
  const exposed = owners.filter(cannotOrphan);
  const collected = closure(exposed, ({ uid }) => graph.dependentsOf(uid));
  return { orphaned: owners.filter((item) => !collected.has(item)), exposed };
}

/** The objects to delete with Orphan, so that the garbage collector takes no data that the plan could not show. */
export const ownersOfUnseenData = (context: PlanContext, decisions: Decisions): Item[] =>
  possibleOwners(context, decisions).orphaned;

function warnOfOwners(context: PlanContext, decisions: Decisions): string[] {
  const { unread, knowledge } = context;
  const { orphaned, exposed } = possibleOwners(context, decisions);
  const kinds = someOf([...new Set(unread.filter((kind) => knowledge.storesData(kind)).map(unreadName))]);
  const stillRunning = orphaned.filter((item) =>
    unreadAround(unread, item).some((each) => kindKey(each) === RUNS_THROUGH[kindKey(item)]),
  );
  return [
    orphaned.length > 0 &&
      `You may not list ${kinds}, so objects are deleted with the Orphan policy, and dependents that this plan does not show will stay. --allow-unread lets Kubernetes delete those too.`,
    stillRunning.length > 0 &&
      `The Pods of ${describeSome(stillRunning)} will keep running, because you may not list what they own. To stop them too, get permission to list ${kinds}, or pass --allow-unread.`,
    exposed.length > 0 &&
      `${describeSome(exposed)} cannot be deleted with the Orphan policy, so any ${kinds} that they own will be deleted without appearing in this plan.`,
  ].filter((warning) => warning !== false);
}

/** No propagation policy holds these back, so all that can be done is to say so. */
function warnOfFollowers({ graph, unread, knowledge }: PlanContext, decisions: Decisions): string[] {
  const toDelete = itemsToDelete(decisions);
  const unseen = CASCADES.filter(({ lookup }) => lookup).map(({ leader, follower }) => {
    const hidden = unread.filter((each) => kindKey(each) === kindKey(follower));
    const isBlind = (item: Item): boolean => unreadAround(hidden, item).length > 0;
    const leaders = hidden.length > 0 ? toDelete.filter((item) => kindKey(item) === kindKey(leader)) : [];
    return { kind: follower.kind, leaders: leaders.filter(isBlind) };
  });
  const declared = knowledge.all('takesAlong').flatMap((rule) => {
    const hidden = unread.filter((each) => each.kind && coversKind(rule.follower, each));
    if (hidden.length === 0 || rule.deletedBy === 'winddown') return [];
    const isBlind = (item: Item): boolean =>
      hidden.some(({ namespace }) => !namespace || namespace === item.namespace || !!rule.leaderRef);
    const leaders = toDelete.filter((item) => mayBeSelected(rule.leader, item) && isBlind(item));
    return { kind: someOf([...new Set(hidden.map(({ kind }) => kind))]), leaders };
  });
  const claims = toDelete.filter((item) => isClaim(item) && item.body?.spec?.volumeName && !graph.volumeOf(item));
  return [...unseen, ...declared, { kind: 'PersistentVolume', leaders: claims }]
    .filter(({ leaders }) => leaders.length > 0)
    .map(
      ({ kind, leaders }) =>
        `Any ${kind} that is deleted with ${describeSome(leaders)} could not be read, so a keep marker on it has no effect.`,
    );
}

export const warnUnseenDependents = (context: PlanContext, decisions: Decisions): string[] => [
  ...warnOfOwners(context, decisions),
  ...warnOfFollowers(context, decisions),
];
