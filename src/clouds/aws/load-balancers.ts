import type { CloudResource } from '../../model/cloud.ts';
import { tryEach } from '../batch.ts';
import type { Account } from './clients.ts';
import { unlessGone } from './errors.ts';
import { type Context, type Found, inCluster, type Kind } from './kind.ts';
import { chunks, collect } from './lists.ts';
import type { Tags } from './ownership.ts';

interface Listed {
  id: string | undefined;
  VpcId: string | undefined;
  dnsName?: string;
}
type TagReader = (ids: string[]) => Promise<[id: string | undefined, tags: Tags][]>;

/** These lists have no filter and no tags, so everything in the region is listed and judged here. */
async function judge(
  listing: Promise<Listed[]>,
  readTags: TagReader,
  { owns }: Context,
  known: CloudResource[],
): Promise<(Found & Listed)[]> {
  const [listed, vpcIds] = await Promise.all([listing, owns.vpcIdsEver(known)]);
  // One that vanishes meanwhile fails its whole batch, which is then asked about singly.
  const read = async (ids: string[]): ReturnType<TagReader> =>
    (await unlessGone(readTags(ids))) ?? (ids.length > 1 ? tryEach(ids, (id) => read([id])) : []);
  const ids = listed.flatMap(({ id }) => id ?? []);
  const tags = new Map(await tryEach(chunks(ids, 20), read));
  return listed
    .filter(({ id }) => tags.has(id))
    .map((item) => ({ ...item, evidence: owns.byTagOrVpc({ ...item, Tags: tags.get(item.id) }, vpcIds) }));
}

function tagsByArn({ elbv2 }: Account): TagReader {
  return async (ResourceArns) => {
    const { TagDescriptions = [] } = await elbv2.describeTags({ ResourceArns });
    return TagDescriptions.map(({ ResourceArn, Tags }) => [ResourceArn, Tags]);
  };
}

function findClassic({ elb }: Account, context: Context, known: CloudResource[]): Promise<(Found & Listed)[]> {
  const listing = collect(elb.paginateDescribeLoadBalancers({}), (page) =>
    page.LoadBalancerDescriptions?.map((lb) => ({ id: lb.LoadBalancerName, VpcId: lb.VPCId, dnsName: lb.DNSName })),
  );
  const readTags: TagReader = async (LoadBalancerNames) => {
    const { TagDescriptions = [] } = await elb.describeTags({ LoadBalancerNames });
    return TagDescriptions.map(({ LoadBalancerName, Tags }) => [LoadBalancerName, Tags]);
  };
  return judge(listing, readTags, context, known);
}

function findModern(account: Account, context: Context, known: CloudResource[]): Promise<(Found & Listed)[]> {
  const listing = collect(account.elbv2.paginateDescribeLoadBalancers({}), (page) =>
    page.LoadBalancers?.map((lb) => ({ id: lb.LoadBalancerArn, VpcId: lb.VpcId, dnsName: lb.DNSName })),
  );
  return judge(listing, tagsByArn(account), context, known);
}

/** Every load balancer in the cluster's account and region. Those of the cluster have evidence. */
export function allLoadBalancers(context: Context, known: CloudResource[]): Promise<(Found & Listed)[]> {
  return tryEach([findClassic, findModern], (find) => find(context.cluster, context, known));
}

export const classicLoadBalancers: Kind = {
  type: 'elb:load-balancer',
  accounts: inCluster,
  find: findClassic,
  remove: ({ elb }, { id }) => elb.deleteLoadBalancer({ LoadBalancerName: id }),
};

export const loadBalancers: Kind = {
  type: 'elbv2:load-balancer',
  accounts: inCluster,
  find: findModern,
  remove: ({ elbv2 }, { id }) => elbv2.deleteLoadBalancer({ LoadBalancerArn: id }),
};

export const targetGroups: Kind = {
  type: 'elbv2:target-group',
  accounts: inCluster,
  find(account, context, known) {
    const listing = collect(account.elbv2.paginateDescribeTargetGroups({}), (page) =>
      page.TargetGroups?.map(({ TargetGroupArn, VpcId }) => ({ id: TargetGroupArn, VpcId })),
    );
    return judge(listing, tagsByArn(account), context, known);
  },
  remove: ({ elbv2 }, { id }) => elbv2.deleteTargetGroup({ TargetGroupArn: id }),
  async holders({ elbv2 }, { id }) {
    const { TargetGroups } = await elbv2.describeTargetGroups({ TargetGroupArns: [id] });
    return (TargetGroups?.[0]?.LoadBalancerArns ?? []).map((arn) => `load balancer ${arn}`);
  },
};
