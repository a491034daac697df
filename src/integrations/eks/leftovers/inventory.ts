import type { NetworkInterface, Volume } from '@aws-sdk/client-ec2';
import type { InstanceProfile } from '@aws-sdk/client-iam';
import type { Candidate, Context, ResourceKind } from '../../../clouds/aws/kind.ts';
import { collect, where } from '../../../clouds/aws/lists.ts';
import { listVpcs, tagValue, VPC_TYPE } from '../../../clouds/aws/ownership.ts';
import { autoScalingGroups } from '../../../clouds/aws/resources/auto-scaling.ts';
import { certificates } from '../../../clouds/aws/resources/certificates.ts';
import { instances } from '../../../clouds/aws/resources/compute.ts';
import { instanceProfiles, listInstanceProfiles, oidcProviders } from '../../../clouds/aws/resources/iam.ts';
import { networkInterfaces, securityGroups } from '../../../clouds/aws/resources/interfaces.ts';
import { keyPairs, launchTemplates } from '../../../clouds/aws/resources/launch-settings.ts';
import { classicLoadBalancers, loadBalancers, targetGroups } from '../../../clouds/aws/resources/load-balancers.ts';
import { logGroups } from '../../../clouds/aws/resources/log-groups.ts';
import { snapshots, volumes } from '../../../clouds/aws/resources/storage.ts';
import { parseArn, TAGGING, WORKLOAD_TYPES } from '../../../clouds/aws/unhandled.ts';
import { isIssuerIn, issuerOf } from '../cloud/iam.ts';
import { claimsOf, tagSearch } from '../cloud/tags.ts';
import { withSearches } from '../cloud/verdict.ts';
import { type Item, itemsOf } from './resource.ts';

const LOG_PREFIX = '/aws/eks/';
const INTERFACE_PREFIX = 'Amazon EKS ';
const profilePrefix = (region: string): string => `/karpenter/${region}/`;

type Search = Pick<ResourceKind, 'type' | 'find'>;

const interfaces: Search = {
  type: networkInterfaces.type,
  find: (account, context) =>
    networkInterfaces.find(account, withSearches(context, [where('description', `${INTERFACE_PREFIX}*`)]), []),
};

const vpcs: Search = {
  type: VPC_TYPE,
  find: async ({ ec2 }) =>
    (await listVpcs(ec2, tagSearch())).map((source) => ({ id: source.VpcId, evidence: undefined, source })),
};

const regionalProfiles: Search = {
  type: instanceProfiles([]).type,
  async find(account, context) {
    const names = (await listInstanceProfiles(account))
      .filter(({ Path }) => Path?.startsWith(profilePrefix(context.region)))
      .flatMap(({ InstanceProfileName }) => InstanceProfileName ?? []);
    return instanceProfiles(names).find(account, context, []);
  },
};

/** IAM is global, so it is searched only for what names this region. */
export const searchesIn = (region: string): Search[] => [
  ...[instances, autoScalingGroups, launchTemplates, keyPairs],
  ...[classicLoadBalancers, loadBalancers, targetGroups, certificates, securityGroups, interfaces, vpcs],
  ...[volumes(() => undefined), snapshots(() => undefined), logGroups(LOG_PREFIX)],
  regionalProfiles,
  oidcProviders((arn) => (isIssuerIn(region, issuerOf(arn)) ? 'its issuer' : undefined)),
];

/** The tagging API lists a resource for a while after its deletion. These are searched for above, or expire. */
const IGNORED_TYPES = [
  ...WORKLOAD_TYPES,
  ...['acm:certificate', 'ec2:key-pair', 'ec2:launch-template', 'ec2:vpc', 'ec2:fleet', 'ec2:spot-instances-request'],
];

/** The tagged resources of all other types. One listing serves every cluster. */
export async function listOtherTypes({ cluster, region }: Context): Promise<Item[]> {
  const pages = cluster.client(TAGGING).paginateGetResources({ ResourcesPerPage: 100 });
  return (await collect(pages, (page) => page.ResourceTagMappingList)).flatMap(({ ResourceARN: id = '', Tags }) => {
    const { type } = parseArn(id);
    // The ARNs of global services have no region. Nor has a bucket's, but only its own region lists it.
    const isRegional = id.split(':')[3] === region || type === 's3';
    const isCovered = IGNORED_TYPES.includes(type) || type.startsWith('eks:');
    return isRegional && !isCovered ? itemsOf(type, [{ id, evidence: undefined, source: { Tags } }]) : [];
  });
}

/** The cluster that a resource names without a tag, and how. */
function namedWithoutTag({ type, id, source = {} }: Item): [cluster: string, evidence: string][] {
  const { Description = '' } = source as NetworkInterface;
  const { Path = '' } = source as InstanceProfile;
  const logged = /^\/aws\/eks\/([^/]+)\/cluster$/.exec(id)?.[1];
  if (logged) return [[logged, "the log group of the cluster's control plane"]];
  if (type === interfaces.type && Description.startsWith(INTERFACE_PREFIX))
    return [[Description.slice(INTERFACE_PREFIX.length), `described as "${Description}"`]];
  const inPath = type === regionalProfiles.type && Path.split('/')[3];
  return inPath ? [[inPath, `its path is ${Path}`]] : [];
}

/** Each cluster's items, with their evidence. What a cluster only shares is none of its leftovers. */
export function groupByCluster(items: Item[]): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const claims = claimsOf(item.source?.Tags).filter(({ relation }) => relation !== 'shared');
    const tagged = claims.map(({ cluster, tag }): [string, string] => [cluster, `tag ${tag}`]);
    for (const [cluster, evidence] of new Map([...tagged, ...namedWithoutTag(item)].reverse())) {
      if (!groups.has(cluster)) groups.set(cluster, []);
      groups.get(cluster)?.push({ ...item, evidence });
    }
  }
  return groups;
}

export const CSI_TAG = 'ebs.csi.aws.com/cluster';

/** By default, the EBS driver does not name its cluster. */
export function isUnattributedVolume({ source = {} }: Candidate): boolean {
  const { State, Tags } = source as Volume;
  return State === 'available' && tagValue(Tags, CSI_TAG) === 'true' && claimsOf(Tags).length === 0;
}
