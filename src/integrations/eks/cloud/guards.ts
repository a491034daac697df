import type { Cluster } from '@aws-sdk/client-eks';
import type { Context, ResourceKind } from '../../../clouds/aws/kind.ts';
import { listInstances } from '../../../clouds/aws/resources/compute.ts';
import { readCluster } from '../../../clouds/aws/resources/eks.ts';
import { BlockedError } from '../../../model/errors.ts';
import { someOf } from '../../../model/text.ts';
import type { EksScope } from './scope.ts';
import { claimsFor, tagSearch } from './tags.ts';

function refuseWrongAccount({ identity }: EksScope, { cluster }: Context): void {
  const account = identity?.arn.split(':')[4];
  if (!account || account === cluster.id) return;
  throw new BlockedError({
    cause: 'cloud-account',
    message: `The cluster is in AWS account ${account}, but the credentials reach ${cluster.id}`,
    fix: "Use credentials for the cluster's account.",
  });
}

/** A later cluster with this name gives its resources the same tags, so nothing can be told apart any more. */
function refuseNamesake({ name, region, identity }: EksScope, cluster: Cluster | undefined): void {
  const createdAt = cluster?.createdAt?.toISOString();
  if (!cluster || (identity && createdAt === identity.createdAt)) return;
  throw new BlockedError({
    cause: 'cloud-ownership',
    message: `The EKS cluster ${name} in ${region}, created at ${createdAt}, is not the one that this run was planned for`,
    fix: 'Cancel the run. It deletes nothing while that cluster exists, because both clusters use the same tags.',
  });
}

/** DeleteCluster does not apply to such a cluster, and resources with its name in their tags are not EKS's. */
function refuseRegistered({ name, region }: EksScope, cluster: Cluster | undefined): void {
  if (!cluster?.connectorConfig) return;
  throw new BlockedError({
    cause: 'cloud-ownership',
    message: `EKS does not run the cluster ${name} in ${region}, which is only registered through the EKS Connector`,
    fix: `Delete it with the tool that made it. To remove the registration: aws eks deregister-cluster --name ${name} --region ${region}`,
  });
}

/** Absence from EKS does not show that a cluster is dead: kOps and OpenShift use the same tags. */
async function refuseRunningInstances({ name, region }: EksScope, context: Context): Promise<void> {
  const running = (await listInstances(context.cluster, tagSearch()))
    .filter(({ Tags, State }) => State?.Name !== 'shutting-down' && claimsFor(name, Tags).length > 0)
    .map(({ InstanceId = '' }) => InstanceId);
  if (running.length === 0) return;
  throw new BlockedError({
    cause: 'cloud-ownership',
    message: `EKS has no cluster ${name} in ${region}, but instances with its tag are running or stopped: ${someOf(running)}`,
    fix: 'They may belong to a live cluster of another kind. If they are leftovers, pass --allow-running-instances.',
  });
}

/** Throws a `BlockedError` unless the cluster's name, and so its tags, still stand for the planned cluster. */
export async function confirmCluster(scope: EksScope, context: Context): Promise<void> {
  refuseWrongAccount(scope, context);
  const cluster = await readCluster(context.cluster, scope.name);
  refuseNamesake(scope, cluster);
  refuseRegistered(scope, cluster);
  if ((scope.wasGone || !scope.identity) && !scope.allowRunningInstances) await refuseRunningInstances(scope, context);
}

/** Deletion protection may be turned on after planning. EKS would still let the nodes be deleted. */
function refuseProtected({ name, region }: EksScope, cluster: Cluster | undefined): void {
  if (!cluster?.deletionProtection || ['CREATING', 'FAILED', 'DELETING'].includes(cluster.status ?? '')) return;
  throw new BlockedError({
    cause: 'cloud-dependency',
    message: `The EKS cluster ${name} has deletion protection`,
    fix: `If it should be deleted: aws eks update-cluster-config --name ${name} --region ${region} --no-deletion-protection`,
  });
}

/** For the cluster and its nodes, which AWS deletes by name. It reads the cluster just before each deletion. */
export const guarded = (scope: EksScope, kind: ResourceKind): ResourceKind => ({
  ...kind,
  async remove(account, resource) {
    const cluster = await readCluster(account, scope.name);
    refuseNamesake(scope, cluster);
    refuseProtected(scope, cluster);
    return kind.remove(account, resource);
  },
});
