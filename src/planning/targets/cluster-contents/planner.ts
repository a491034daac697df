import { badField } from '../../../model/errors.ts';
import type { Scope, TargetContext, TargetPlanner } from '../scope.ts';
import { Controllers } from './controllers.ts';
import { removeMakers } from './makers.ts';
import { findManagerControllers } from './managers.ts';
import { followEarlierPlan, toMembers } from './members.ts';
import { findOwnAccess } from './own-access.ts';
import { isAutoscaler, isBudget, readCluster } from './read.ts';
import { checkOptions, findKeptNamespaces, refuseMarkedCluster } from './refusals.ts';
import type { ClusterContentsTarget } from './schema.ts';
import { alsoKeep } from './survivors.ts';
import { TeardownRules } from './teardown-rules.ts';
import { findTrees } from './trees.ts';
import { Judge, type Observations } from './verdicts.ts';

/**
 * All that has an effect outside the cluster, less what the teardown needs. It is asked again at each re-plan, and needs
 * no `memory`, so a target that builds on it may store its own.
 */
export async function clusterContents(context: TargetContext): Promise<Scope> {
  const { reader, request, knowledge, cluster, previous } = context;
  checkOptions(request);
  const rules = new TeardownRules(knowledge);
  const [, graph, user] = await Promise.all([
    refuseMarkedCluster(context),
    readCluster(context, rules),
    reader.kube.user(),
  ]);
  const controllers = new Controllers(graph);
  const seen: Observations = {
    graph,
    rules,
    controllers,
    ownAccess: findOwnAccess(graph, controllers, cluster, user),
    keptNamespaces: findKeptNamespaces(context, graph),
  };

  const judge = new Judge(seen);
  const trees = findTrees(graph, (item) => isAutoscaler(item) || isBudget(item));
  const verdicts = new Map(trees.map((tree) => [tree, judge.verdictOn(tree)]));
  removeMakers(seen, verdicts);
  const earlier = new Map(previous?.objects.map((entry) => [entry.uid, entry]));
  if (previous) followEarlierPlan(seen, verdicts, earlier);

  const members = toMembers(seen, verdicts, earlier);
  const spared = new Set([...verdicts].flatMap(([{ root }, { action }]) => (action === 'keep' ? [] : root.uid)));
  const staying = members.flatMap(({ item, action }) => (action === 'keep' && !spared.has(item.uid) ? item.uid : []));
  return {
    members,
    alsoKeep: alsoKeep(seen, members, staying),
    live: true,
    exhaustiveIn: '',
    deleteVolumes: true,
    wholeCluster: { keepTheirNodes: staying, controllersOfManagers: findManagerControllers(seen) },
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
