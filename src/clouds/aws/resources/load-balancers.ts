import type { CloudResource } from '../../../model/cloud.ts';
import { tryEach } from '../../batch.ts';
import type { Account } from '../clients.ts';
import { DENIED } from '../denied-reads.ts';
import { unlessGone } from '../errors.ts';
import { type Candidate, type Context, clusterAccount, type ResourceKind } from '../kind.ts';
import { chunks, collect } from '../lists.ts';
import type { Tags } from '../ownership.ts';
import { plainName } from './route53.ts';

export interface Listed {
  id: string | undefined;
  VpcId: string | undefined;
  dnsName?: string;
  groups?: string[];
  CreatedTime?: Date;
}
type TagReader = (ids: string[]) => Promise<[id: string | undefined, tags: Tags][]>;

/** The ELB APIs cannot filter by tag and list no tags, so this reads the tags of everything in the region. */
async function addEvidence(
  listing: Promise<Listed[]>,
  readTags: TagReader,
  { ownership, deniedReads }: Context,
  known: CloudResource[],
): Promise<(Candidate & Listed)[]> {
  const [listed, ownedVpcs] = await Promise.all([listing, ownership.ownedOrDeletedVpcs(known)]);
  // A resource that was deleted in the meantime fails its whole batch, which is then read one by one.
  const read = async (ids: string[]): ReturnType<TagReader> =>
    (await unlessGone(readTags(ids))) ?? (ids.length > 1 ? tryEach(ids, (id) => read([id])) : []);
  const ids = listed.flatMap(({ id }) => id ?? []);
  const answers = await deniedReads.attempt(
    'elasticloadbalancing:DescribeTags',
    "load balancers and target groups are recognised only by being in the cluster's own VPC, whatever their tags",
    tryEach(chunks(ids, 20), read),
  );
  const tags = new Map<string | undefined, Tags>(answers === DENIED ? ids.map((id) => [id, undefined]) : answers);
  return listed
    .filter(({ id }) => tags.has(id))
    .map((item) => {
      const source = { ...item, Tags: tags.get(item.id) };
      return { ...item, source, evidence: ownership.byTagOrVpc(source, ownedVpcs) };
    });
}

function tagsByArn({ elbv2 }: Account): TagReader {
  return async (ResourceArns) => {
    const { TagDescriptions = [] } = await elbv2.describeTags({ ResourceArns });
    return TagDescriptions.map(({ ResourceArn, Tags }) => [ResourceArn, Tags]);
  };
}

function findClassic({ elb }: Account, context: Context, known: CloudResource[]): Promise<(Candidate & Listed)[]> {
  const listing = collect(elb.paginateDescribeLoadBalancers({}), (page) =>
    page.LoadBalancerDescriptions?.map((lb) => ({
      id: lb.LoadBalancerName,
      VpcId: lb.VPCId,
      dnsName: lb.DNSName,
      groups: lb.SecurityGroups,
      CreatedTime: lb.CreatedTime,
    })),
  );
  const readTags: TagReader = async (LoadBalancerNames) => {
    const { TagDescriptions = [] } = await elb.describeTags({ LoadBalancerNames });
    return TagDescriptions.map(({ LoadBalancerName, Tags }) => [LoadBalancerName, Tags]);
  };
  return addEvidence(listing, readTags, context, known);
}

function findV2(account: Account, context: Context, known: CloudResource[]): Promise<(Candidate & Listed)[]> {
  const listing = collect(account.elbv2.paginateDescribeLoadBalancers({}), (page) =>
    page.LoadBalancers?.map((lb) => ({
      id: lb.LoadBalancerArn,
      VpcId: lb.VpcId,
      dnsName: lb.DNSName,
      groups: lb.SecurityGroups,
      CreatedTime: lb.CreatedTime,
    })),
  );
  return addEvidence(listing, tagsByArn(account), context, known);
}

/** Every load balancer in the cluster's account and region. Those of the cluster have evidence. */
function allLoadBalancers(context: Context, known: CloudResource[]): Promise<(Candidate & Listed)[]> {
  return tryEach([findClassic, findV2], (find) => find(context.cluster, context, known));
}

/** The load balancer with this host name, if the cluster's account has one. Only the cluster's own has evidence. */
export async function loadBalancerAt(
  hostName: string,
  context: Context,
  known: CloudResource[],
): Promise<Candidate | undefined> {
  return (await allLoadBalancers(context, known)).find(({ dnsName }) => plainName(dnsName) === hostName);
}

export const classicLoadBalancers: ResourceKind = {
  type: 'elb:load-balancer',
  servesWholeVpc: true,
  accounts: clusterAccount,
  find: findClassic,
  remove: ({ elb }, { id }) => elb.deleteLoadBalancer({ LoadBalancerName: id }),
};

export const loadBalancers: ResourceKind = {
  type: 'elbv2:load-balancer',
  servesWholeVpc: true,
  accounts: clusterAccount,
  find: findV2,
  remove: ({ elbv2 }, { id }) => elbv2.deleteLoadBalancer({ LoadBalancerArn: id }),
};

export const targetGroups: ResourceKind = {
  type: 'elbv2:target-group',
  accounts: clusterAccount,
  find(account, context, known) {
    const listing = collect(account.elbv2.paginateDescribeTargetGroups({}), (page) =>
      page.TargetGroups?.map(({ TargetGroupArn, VpcId }) => ({ id: TargetGroupArn, VpcId })),
    );
    return addEvidence(listing, tagsByArn(account), context, known);
  },
  remove: ({ elbv2 }, { id }) => elbv2.deleteTargetGroup({ TargetGroupArn: id }),
  async holders({ elbv2 }, { id }) {
    const { TargetGroups } = await elbv2.describeTargetGroups({ TargetGroupArns: [id] });
    return (TargetGroups?.[0]?.LoadBalancerArns ?? []).map((arn) => `load balancer ${arn}`);
  },
};
