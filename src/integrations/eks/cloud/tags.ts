// The tags by which controllers and tools name a cluster on AWS. Nothing here depends on one cluster's teardown.
import { clusterTagKey } from '../../../clouds/aws/cluster-tag.ts';
import { type Filtered, where } from '../../../clouds/aws/lists.ts';
import { type OwnershipRule, type Tags, tagValue } from '../../../clouds/aws/ownership.ts';

/** Who writes a tag. Many controllers write the `kubernetes` ones, and so do people. */
export type Writer =
  'kubernetes' | 'cluster-api' | 'load-balancer-controller' | 'ebs-csi' | 'vpc-cni' | 'karpenter' | 'eks' | 'eksctl';

/** The key ends in the cluster's name. Any value but `owned` means that the cluster only uses the resource. */
const NAME_IN_KEY: Record<string, Writer> = {
  'sigs.k8s.io/cluster-api-provider-aws/cluster/': 'cluster-api',
  [clusterTagKey('')]: 'kubernetes',
};

/** EKS puts it on the cluster's security group, but also on any instance that joins, to allocate costs. */
export const EKS_CLUSTER_TAG = 'aws:eks:cluster-name';

export const STACK_TAG = 'aws:cloudformation:stack-name';

/** The value is the cluster's name. */
const NAME_IN_VALUE: Record<string, Writer> = {
  'elbv2.k8s.aws/cluster': 'load-balancer-controller',
  'ingress.k8s.aws/cluster': 'load-balancer-controller',
  'kubernetes.io/cluster-name': 'load-balancer-controller',
  KubernetesCluster: 'kubernetes',
  'ebs.csi.aws.com/cluster-name': 'ebs-csi',
  'cluster.k8s.amazonaws.com/name': 'vpc-cni',
  'karpenter.k8s.aws/cluster': 'karpenter',
  // EKS Auto Mode writes this one too.
  'eks:eks-cluster-name': 'karpenter',
  'eks:cluster-name': 'eks',
  [EKS_CLUSTER_TAG]: 'eks',
  'alpha.eksctl.io/cluster-name': 'eksctl',
  'eksctl.cluster.k8s.io/v1alpha1/cluster-name': 'eksctl',
};

/** What one tag says about one cluster. */
export interface Claim {
  cluster: string;
  /** `member` says that the resource is part of the cluster, but not who owns it. */
  relation: 'owner' | 'shared' | 'member';
  writer: Writer;
  /** As `key=value`. */
  tag: string;
}

/** Which clusters these tags name, and how. The order is that of the tables above, whatever order AWS gave. */
export function claimsOf(tags: Tags = []): Claim[] {
  const inKeys = Object.entries(NAME_IN_KEY).flatMap(([prefix, writer]) =>
    tags.flatMap(({ Key = '', Value = '' }): Claim[] => {
      if (!Key.startsWith(prefix)) return [];
      const relation = Value === 'owned' ? 'owner' : 'shared';
      return [{ cluster: Key.slice(prefix.length), relation, writer, tag: `${Key}=${Value}` }];
    }),
  );
  const inValues = Object.entries(NAME_IN_VALUE).flatMap(([key, writer]): Claim[] => {
    const cluster = tagValue(tags, key);
    const relation = key === EKS_CLUSTER_TAG ? 'member' : 'owner';
    return cluster ? [{ cluster, relation, writer, tag: `${key}=${cluster}` }] : [];
  });
  return [...inKeys, ...inValues];
}

export function claimsFor(cluster: string, tags: Tags): Claim[] {
  // A report asks this of every resource for every cluster, and most resources are some other cluster's.
  const isMentioned = tags?.some(({ Key = '', Value }) => Value === cluster || Key.endsWith(cluster));
  return isMentioned ? claimsOf(tags).filter((claim) => claim.cluster === cluster) : [];
}

const otherClusters = (cluster: string, tags: Tags): string[] => [
  ...new Set(claimsOf(tags).flatMap((claim) => (claim.cluster === cluster ? [] : claim.cluster))),
];

/** Why these tags forbid deleting a resource with `cluster`, whatever else speaks for it. */
export function forbiddenBy(tags: Tags, cluster: string): string | undefined {
  const shared = claimsFor(cluster, tags).find(({ relation }) => relation === 'shared');
  if (shared) return `the tag ${shared.tag} says that the cluster only uses it`;
  const others = otherClusters(cluster, tags);
  if (others.length > 0) return `it has the tag of cluster ${others.sort().join(', ')}`;
  const stack = tagValue(tags, STACK_TAG);
  return stack && `it belongs to the CloudFormation stack ${stack}`;
}

/** One EC2 search for whatever may name any cluster: every key above has `cluster` or `Cluster` in it. */
export const tagSearch = (): Filtered => where('tag-key', '*luster*');

/**
 * Makes the resource kinds return all that may name any cluster, each with its tags in `source`.
 * Without `cluster`, none of them has evidence.
 * Being in a VPC counts for nothing, because an EKS cluster seldom has one to itself.
 */
export const ownershipRule = (cluster = ''): OwnershipRule => ({
  ownerTags: [
    ...Object.keys(NAME_IN_KEY).map((prefix) => ({ key: prefix + cluster, value: 'owned' })),
    ...Object.keys(NAME_IN_VALUE).flatMap((key) => (key === EKS_CLUSTER_TAG ? [] : { key, value: cluster })),
  ],
  searches: [tagSearch()],
  vpcs: [],
  otherClusters: (tags) => otherClusters(cluster, tags),
  overrules: () => false,
});
