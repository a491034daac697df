import { Context } from '@temporalio/activity';
import type { CleanupOrigin } from '../../clouds/cleanup.ts';
import { cleanupOpener, type OpenCleanup } from '../../clouds/open.ts';
import { CLOUDS } from '../../integrations/clouds.ts';
import { expectCluster } from '../../kube/cluster-identity.ts';
import { recognize } from '../../kube/cluster-proof.ts';
import type { StateCall } from '../../model/activity-calls.ts';
import { BlockedError, TransientError } from '../../model/errors.ts';
import { isGone } from '../../model/outcomes.ts';
import type { ClusterInfo, ExecutionPlan } from '../../model/plan.ts';
import type { PlanLimits } from '../../model/policy.ts';
import { DEFAULT_PROFILE } from '../../model/profiles.ts';
import { type RunRef, VERIFY_STEP_ID } from '../../model/run.ts';
import type { Target } from '../../model/targets.ts';
import { type ClusterConnection, connectForPlan, connectTo, noApiServer } from '../../planning/cloud-cluster.ts';
import type { ClusterInCloud } from '../../planning/targets/scope.ts';
import { type CloudCluster, isCloudCluster, locateCluster } from '../../targets/cloud-cluster.ts';
import { withDefaultNamespace } from '../../targets/identity.ts';
import type { Access, Environment } from './environment.ts';
import { currentExecution } from './execution.ts';
import { suspension } from './outage.ts';

function originOf({ name, requestedBy, profile = DEFAULT_PROFILE, cluster }: RunRef, target: Target): CleanupOrigin {
  return { run: name, requestedBy, profile, target: withDefaultNamespace(target, cluster) };
}

export interface Reached extends ClusterConnection {
  openCleanup: OpenCleanup;
  limits?: PlanLimits;
  inCloud?: ClusterInCloud;
  /** Set if the run destroys its own cluster, and `kube` only stands in for it: it is `gone`, or the run has `left` it. */
  withoutApiServer?: 'gone' | 'left';
}

const activitySignal = (): AbortSignal => AbortSignal.any([Context.current().cancellationSignal, suspension()]);

function reachedThrough(
  connection: ClusterConnection,
  { cleanups }: Environment,
  { cloud, trustedNamespaces }: Access,
  run: RunRef,
  target: Target,
): Reached {
  const { policy } = run;
  return {
    ...connection,
    openCleanup: cleanupOpener(connection.kube, CLOUDS, cloud, cleanups, originOf(run, target)),
    limits: policy || trustedNamespaces ? { policy, trustedNamespaces } : undefined,
  };
}

/** The cluster that the run's credentials name, and its clouds, for as long as the activity is not cancelled. */
export async function reachCluster(environment: Environment, run: RunRef, target: Target): Promise<Reached> {
  const access = await environment.access(run, currentExecution());
  const kube = access.kube().until(activitySignal());
  await expectCluster(kube, run.cluster);
  // Other runs share the connection.
  return reachedThrough({ kube, close: () => {} }, environment, access, run, target);
}

async function locateTarget(access: Access, run: RunRef, target: Target, signal: AbortSignal): Promise<CloudCluster> {
  const located = await locateCluster(target, access.cloud(), signal);
  if (located.info.id === run.cluster.id) return located;
  throw new BlockedError({
    cause: 'cloud-account',
    message: `the run is for ${run.cluster.id}, but with these credentials its target is ${located.info.id}`,
    fix: `With credentials for the first of these: winddown resume ${run.name}`,
  });
}

/** As `reachCluster`, for the first plan of any target. The caller closes it. */
export async function reachForPlan(
  environment: Environment,
  run: RunRef,
  target: Target,
): Promise<Reached & { cluster: ClusterInfo }> {
  if (!isCloudCluster(target)) return { ...(await reachCluster(environment, run, target)), cluster: run.cluster };
  const access = await environment.access(run, currentExecution());
  const signal = activitySignal();
  const located = await locateTarget(access, run, target, signal);
  const connection = await connectForPlan(located, access.cloud().env, signal);
  // What a profile trusts on its own cluster says nothing of this one.
  const untrusting = { ...access, trustedNamespaces: access.trustedNamespaces && [] };
  return { ...reachedThrough(connection, environment, untrusting, run, target), cluster: connection.cluster };
}

/** As `reachCluster`, for a run that has begun, with any target. The caller closes it. */
export async function reachForStep(
  environment: Environment,
  { run, done, outcomes }: StateCall,
  { request: { target }, cluster, steps }: ExecutionPlan,
): Promise<Reached> {
  if (!isCloudCluster(target)) return reachCluster(environment, run, target);
  const access = await environment.access(run, currentExecution());
  const signal = activitySignal();
  const through = (connection: ClusterConnection): Reached =>
    reachedThrough(connection, environment, access, run, target);
  const hasLeft = done.includes(VERIFY_STEP_ID) || !steps.some(({ id }) => id === VERIFY_STEP_ID);
  // Only the outcomes of objects depend on whether the cluster is still there.
  const located = hasLeft && [...outcomes].every(isGone) ? undefined : await locateTarget(access, run, target, signal);
  if (located && located.info.createdAt !== cluster.createdAt)
    return { ...through(noApiServer(signal)), withoutApiServer: 'gone' };
  if (!located || hasLeft) return { ...through(noApiServer(signal)), withoutApiServer: 'left' };
  // An empty stand-in would make every object look deleted.
  if (!located.apiServer) throw new TransientError(`${cluster.name} still exists, but has no API server`);
  return { ...through(connectTo(located, access.cloud().env, signal)), inCloud: { description: located.description } };
}

/** For the probes of a blocked run, which need not check the cluster's identity. The caller closes it. */
export async function reachForProbes(
  environment: Environment,
  call: StateCall,
): Promise<ClusterConnection | undefined> {
  const execution = currentExecution();
  if (!call.run.cluster.isTarget) return { kube: (await environment.access(call.run, execution)).kube(), close() {} };
  const reached = await reachForStep(environment, call, await environment.payloads.open(call.playbook, execution));
  // Probes repeat requests to the API server, so without one only the step itself can tell what has changed.
  return reached.withoutApiServer ? undefined : reached;
}

/** The same run, with the ID under which this worker knows its cluster, if that differs from the caller's. */
export async function withWorkersClusterId(environment: Environment, run: RunRef): Promise<RunRef> {
  if (!run.clusterProof || run.cluster.idAtWorker) return run;
  const kube = (await environment.access(run, currentExecution())).kube();
  const cluster = await recognize(kube.until(Context.current().cancellationSignal), run.cluster, run.clusterProof);
  return { ...run, cluster };
}
