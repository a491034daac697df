import type { Item } from '../../../kube/item.ts';
import { badField } from '../../../model/errors.ts';
import { keptByFlag, resolveKeepFlags } from '../../rules/keep-flag.ts';
import { keptByMarker } from '../../rules/keep-markers.ts';
import type { Scope, TargetContext, TargetPlanner } from '../scope.ts';
import { advise } from './advice.ts';
import { Controllers } from './controllers.ts';
import { placeMakers } from './makers.ts';
import { findManagerControllers } from './managers.ts';
import { followEarlierPlan, toMembers } from './members.ts';
import { findHomeless, haveNodesBegunToGo, keepLastNodes } from './nodes.ts';
import { findOwnAccess } from './own-access.ts';
import { isAutoscaler, isBudget, readCluster } from './read.ts';
import { checkOptions, findKeptNamespaces, refuseMarkedCluster } from './refusals.ts';
import type { ClusterContentsTarget } from './schema.ts';
import { alsoKeep } from './survivors.ts';
import { TeardownRules } from './teardown-rules.ts';
import { findTrees } from './trees.ts';
import { Judge, type Observations } from './verdicts.ts';

async function observeCluster(context: TargetContext): Promise<Observations> {
  const { reader, request, knowledge, cluster } = context;
  const rules = new TeardownRules(knowledge);
  const [, graph, user] = await Promise.all([
    refuseMarkedCluster(context),
    readCluster(context, rules),
    reader.kube.user(),
  ]);
  const controllers = new Controllers(graph);
  const keptNamespaces = findKeptNamespaces(context, graph);
  const keepFlags = resolveKeepFlags(request.keep, reader.catalog, false);
  const scope = { members: [], wholeCluster: { keepTheirNodes: [], controllersOfManagers: {} } };
  const markerContext = { request, knowledge, scope, members: new Map() };
  return {
    graph,
    rules,
    controllers,
    keptNamespaces,
    ownAccess: findOwnAccess(graph, controllers, cluster, user),
    isKeptByUser: (item) =>
      keptNamespaces.has(item.namespace) || !!(keptByFlag({ keepFlags }, item) ?? keptByMarker(markerContext, item)),
  };
}

/**
 * All that has an effect outside the cluster, less what the teardown needs. It is asked again at each re-plan, and needs
 * no `memory`, so a target that builds on it may store its own.
 */
export async function clusterContents(context: TargetContext): Promise<Scope> {
  const { request, previous } = context;
  checkOptions(request);
  const seen = await observeCluster(context);
  const { graph, rules } = seen;

  const judge = new Judge(seen);
  const isCandidate = (item: Item): boolean =>
    isAutoscaler(item) || isBudget(item) || !!(rules.find('deletes', item) ?? rules.find('stops', item));
  const verdicts = new Map(findTrees(graph, isCandidate).map((tree) => [tree, judge.verdictOn(tree)]));
  placeMakers(seen, verdicts);
  const homeless = findHomeless(seen, verdicts);
  keepLastNodes(seen, verdicts, homeless);
  const earlier = new Map(previous?.objects.map((entry) => [entry.uid, entry]));
  if (previous) followEarlierPlan(seen, verdicts, earlier);

  const members = toMembers(seen, verdicts, earlier);
  const spared = new Set([...verdicts].flatMap(([{ root }, { action }]) => (action === 'spare' ? root : [])));
  const keepTheirNodes = members.flatMap(({ item, action }) =>
    action === 'keep' && !spared.has(item) ? item.uid : [],
  );
  const wholeCluster = { keepTheirNodes, controllersOfManagers: findManagerControllers(seen) };
  return {
    members,
    wholeCluster,
    live: true,
    deleteVolumes: true,
    exhaustiveIn: haveNodesBegunToGo(graph, previous) ? undefined : '',
    alsoKeep: alsoKeep(seen, members, keepTheirNodes),
    ...advise(seen, verdicts, { wholeCluster, homeless }, previous),
  };
}

export const contentsOfNamedCluster: TargetPlanner<ClusterContentsTarget> = async ({ name }, context) => {
  const { profile, name: contextName } = context.cluster;
  const [what, inUse] = profile ? ['profile', profile] : ['context', contextName];
  if (name !== inUse)
    throw badField(
      'target.name',
      `"${name}" is not the ${what} in use, which is "${inUse}". Choose one with --${what}`,
    );
  return clusterContents(context);
};
