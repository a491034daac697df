import type { Cluster } from '@aws-sdk/client-eks';
import { parseScope } from '../../../clouds/arguments.ts';
import { Clients, type Keys } from '../../../clouds/aws/clients.ts';
import { Credentials } from '../../../clouds/aws/credentials.ts';
import { readCluster } from '../../../clouds/aws/resources/eks.ts';
import type { CloudAccess } from '../../../clouds/cleanup.ts';
import { type EksIdentity, EksScope } from './scope.ts';

export interface DescribedCluster {
  /** The ID of the account that the credentials reach. */
  account: string;
  /** The answer of DescribeCluster. This and `identity` are undefined if the region has no such cluster. */
  cluster: Cluster | undefined;
  identity: EksIdentity | undefined;
  /** For signing a token. They are secret, and may expire: describe the cluster again for new ones. */
  keys: Keys;
}

export function identityOf(cluster: Cluster): EksIdentity {
  const { arn, createdAt, endpoint, identity, resourcesVpcConfig, roleArn, computeConfig } = cluster;
  if (!arn || !createdAt) throw new Error('eks:DescribeCluster gave no ARN or no creation time');
  return {
    arn,
    createdAt: createdAt.toISOString(),
    endpoint,
    oidcIssuer: identity?.oidc?.issuer,
    vpcId: resourcesVpcConfig?.vpcId,
    securityGroupId: resourcesVpcConfig?.clusterSecurityGroupId,
    roleArns: [roleArn, computeConfig?.nodeRoleArn].flatMap((role) => role ?? []),
  };
}

export async function describeCluster(
  given: Pick<EksScope, 'name' | 'region'>,
  access: CloudAccess,
  signal: AbortSignal,
): Promise<DescribedCluster> {
  const { name, region } = parseScope('EKS', EksScope.pick({ name: true, region: true }), given);
  const clients = new Clients(region, access.env, signal, 1);
  try {
    const account = await clients.account(new Credentials({ region }, access, clients, signal).cluster());
    const cluster = await readCluster(account, name);
    return { account: account.id, cluster, identity: cluster && identityOf(cluster), keys: await account.keys() };
  } finally {
    clients.close();
  }
}
