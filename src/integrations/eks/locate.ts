import { noteCloudSecrets } from '../../clouds/secrets.ts';
import type { ClusterLocator, LocatedCluster } from '../../targets/descriptor.ts';
import { type DescribedCluster, describeCluster } from './cloud/describe.ts';
import type { EksTarget } from './schema.ts';
import { tokenSource } from './token.ts';

/** What the planner is told of the cluster. */
export type Description = Omit<DescribedCluster, 'keys'>;

export const locate: ClusterLocator<EksTarget> = async ({ name, region }, credentials, signal) => {
  await noteCloudSecrets(credentials);
  const describe = (): Promise<DescribedCluster> =>
    describeCluster({ name, region }, { ...credentials, readSecret: async () => undefined }, signal);
  const { keys, ...description } = await describe();
  const { account, cluster, identity } = description;
  const info: LocatedCluster['info'] = {
    id: `eks/${account}/${region}/${name}`,
    // `aws eks update-kubeconfig` names its context after the ARN, so the kubectl commands that we suggest work with it.
    name: identity?.arn ?? `AWS account ${account}`,
    server: identity?.endpoint ?? 'no API server',
    createdAt: identity?.createdAt,
  };
  const certificateAuthority = cluster?.certificateAuthority?.data;
  if (!cluster?.endpoint || !certificateAuthority) return { info, description };
  // Only a local cluster on an Outpost has an ID, and it expects that in place of its name.
  const subject = { region, clusterId: (cluster.outpostConfig && cluster.id) || name };
  const token = tokenSource(subject, keys, async () => (await describe()).keys);
  return { info, description, apiServer: { url: cluster.endpoint, certificateAuthority, token } };
};
