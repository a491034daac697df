import { type Cluster, EKS, type FargateProfile, type Nodegroup } from '@aws-sdk/client-eks';
import { tryEach } from '../../batch.ts';
import type { Account, Service } from '../clients.ts';
import { DENIED } from '../denied-reads.ts';
import { unlessGone } from '../errors.ts';
import { clusterAccount, type ResourceKind } from '../kind.ts';
import { collect } from '../lists.ts';

const SERVICE: Service<EKS> = { Client: EKS, id: 'EKS', iamPrefix: 'eks' };

export const readCluster = async (account: Account, name: string): Promise<Cluster | undefined> =>
  (await unlessGone(account.client(SERVICE).describeCluster({ name })))?.cluster;

/** With `all`, EKS also lists the clusters that run elsewhere and are registered with it. */
export const listClusterNames = (account: Account): Promise<string[]> =>
  collect(account.client(SERVICE).paginateListClusters({ include: ['all'] }), (page) => page.clusters);

async function listNodeGroups(account: Account, clusterName: string): Promise<Nodegroup[]> {
  const eks = account.client(SERVICE);
  const names = await unlessGone(collect(eks.paginateListNodegroups({ clusterName }), (page) => page.nodegroups));
  return tryEach(
    names ?? [],
    async (nodegroupName) => (await unlessGone(eks.describeNodegroup({ clusterName, nodegroupName })))?.nodegroup ?? [],
  );
}

async function listFargateProfiles(account: Account, clusterName: string): Promise<FargateProfile[]> {
  const eks = account.client(SERVICE);
  const pages = eks.paginateListFargateProfiles({ clusterName });
  return tryEach(
    (await unlessGone(collect(pages, (page) => page.fargateProfileNames))) ?? [],
    async (fargateProfileName) =>
      (await unlessGone(eks.describeFargateProfile({ clusterName, fargateProfileName })))?.fargateProfile ?? [],
  );
}

const describeIssues = ({ health }: Nodegroup): string =>
  (health?.issues ?? []).flatMap(({ message, resourceIds = [] }) => [message, ...resourceIds]).join(' ') ||
  'EKS gives no reason';

export const nodeGroups = (clusterName: string): ResourceKind => ({
  type: 'eks:nodegroup',
  accounts: clusterAccount,
  find: async (account) =>
    (await listNodeGroups(account, clusterName)).map((group) => ({
      id: group.nodegroupArn,
      evidence: `a node group of cluster ${clusterName}`,
      detail: {
        name: group.nodegroupName ?? '',
        role: group.nodeRole ?? '',
        ...(group.status === 'DELETE_FAILED' && { failure: describeIssues(group) }),
      },
      deleting: group.status === 'DELETING',
    })),
  async remove(account, { detail }) {
    await account.client(SERVICE).deleteNodegroup({ clusterName, nodegroupName: detail?.name });
    // EKS accepts every new attempt, so only the failure of the previous one says what is wrong.
    if (detail?.failure) throw Object.assign(new Error(detail.failure), { name: 'DELETE_FAILED' });
  },
});

export const fargateProfiles = (clusterName: string): ResourceKind => ({
  type: 'eks:fargate-profile',
  oneAtATime: true,
  accounts: clusterAccount,
  find: async (account) =>
    (await listFargateProfiles(account, clusterName)).map((profile) => ({
      id: profile.fargateProfileArn,
      evidence: `a Fargate profile of cluster ${clusterName}`,
      detail: { name: profile.fargateProfileName ?? '', role: profile.podExecutionRoleArn ?? '' },
      deleting: profile.status === 'DELETING',
    })),
  remove: (account, { detail }) =>
    account.client(SERVICE).deleteFargateProfile({ clusterName, fargateProfileName: detail?.name }),
});

/** A controller that EKS runs outside the cluster. A cluster that has one cannot be deleted. What a capability has created stays. */
export const capabilities = (clusterName: string): ResourceKind => ({
  type: 'eks:capability',
  accounts: clusterAccount,
  async find(account, { deniedReads }) {
    // This list has no documented answer for a cluster that does not exist.
    if (!(await readCluster(account, clusterName))) return [];
    const pages = account.client(SERVICE).paginateListCapabilities({ clusterName });
    const listed = await deniedReads.attempt(
      'eks:ListCapabilities',
      'capabilities were not looked for. A region that does not offer them always denies this',
      unlessGone(collect(pages, (page) => page.capabilities)),
    );
    return (listed === DENIED ? [] : (listed ?? [])).map(({ arn, capabilityName = '', status }) => ({
      id: arn,
      evidence: `a capability of cluster ${clusterName}`,
      detail: { name: capabilityName },
      deleting: status === 'DELETING',
    }));
  },
  remove: (account, { detail }) =>
    account.client(SERVICE).deleteCapability({ clusterName, capabilityName: detail?.name }),
});

/** EKS deletes a cluster's add-ons, access entries and Pod Identity associations with it. */
export const clusters = (name: string): ResourceKind => ({
  type: 'eks:cluster',
  accounts: clusterAccount,
  async find(account) {
    const cluster = await readCluster(account, name);
    if (!cluster) return [];
    const evidence = `named ${name}, and created at ${cluster.createdAt?.toISOString()}`;
    return [{ id: cluster.arn, evidence, deleting: cluster.status === 'DELETING' }];
  },
  remove: (account) => account.client(SERVICE).deleteCluster({ name }),
});
