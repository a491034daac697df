// Times `winddown leftovers aws` over 5,000 resources of 100 dead clusters, with 100 ms added to every call.
// moto takes minutes to create and list so many, so the proxy answers for these resources from generated lists, in
// pages as large as AWS allows. All other calls go to an empty moto.
import assert from 'node:assert/strict';
import { XMLBuilder } from 'fast-xml-parser';
import { Winddown } from '../src/client.ts';
import { ACCOUNT, REGION, startAws } from '../test/support/aws/cloud.ts';
import type { FaultProxy } from '../test/support/aws/fault-proxy.ts';
import type { Answer, Call } from '../test/support/aws/wire.ts';

const CLUSTERS = 100;
const RESOURCES = 5000;
const LIMIT_S = 30;
const CREATED = '2020-01-01T00:00:00.000Z';

interface Generated {
  id: string;
  cluster: string;
}

const tagsOf = ({ id, cluster }: Generated) => [
  { Key: `kubernetes.io/cluster/${cluster}`, Value: 'owned' },
  { Key: 'Name', Value: `name-of-${id.slice(-8)}` },
  { Key: 'team', Value: 'platform' },
];

const xml = (content: object): Answer => ({ status: 200, body: new XMLBuilder().build({ Response: content }) });

function page<Item>(items: Item[], token: string | null | undefined, size: number): [Item[], string | undefined] {
  const end = Number(token ?? 0) + size;
  return [items.slice(end - size, end), end < items.length ? String(end) : undefined];
}

/** Serves 50 resources for each dead cluster, and returns their IDs. */
export function serveResources(proxy: FaultProxy, clusters: number): string[] {
  const generate = (prefix: string, perCluster: number): Generated[] =>
    Array.from({ length: clusters * perCluster }, (_, n) => ({ id: prefix + n, cluster: `ci-${n % clusters}` }));
  const elb = `arn:aws:elasticloadbalancing:${REGION}:${ACCOUNT}`;
  const tagged: { ResourceARN: string; Tags: object[] }[] = [];

  function serveEc2(action: string, set: string, type: string, items: Generated[], fieldsOf: (id: string) => object) {
    for (const item of items)
      tagged.push({ ResourceARN: `arn:aws:ec2:${REGION}:${ACCOUNT}:${type}/${item.id}`, Tags: tagsOf(item) });
    const isTagSearch = (call: Call) =>
      call.action === `ec2:${action}` && call.params.get('Filter.1.Name') === 'tag-key';
    proxy.intercept(isTagSearch, async ({ params }) => {
      const [some, nextToken] = page(items, params.get('NextToken'), 1000);
      const item = some.map((each) => ({
        ...fieldsOf(each.id),
        ownerId: ACCOUNT,
        tagSet: { item: tagsOf(each).map(({ Key, Value }) => ({ key: Key, value: Value })) },
      }));
      return xml({ [set]: { item }, nextToken });
    });
    return items;
  }

  function serveElb(list: string, items: Generated[], fieldsOf: (id: string) => object) {
    for (const item of items) tagged.push({ ResourceARN: item.id, Tags: tagsOf(item) });
    const isList = ({ action, params }: Call) =>
      action === `elasticloadbalancing:Describe${list}` && params.get('Version') === '2015-12-01';
    proxy.intercept(isList, async ({ params }) => {
      const [some, NextMarker] = page(items, params.get('Marker'), 400);
      return xml({ [`Describe${list}Result`]: { [list]: { member: some.map(({ id }) => fieldsOf(id)) }, NextMarker } });
    });
    return items;
  }

  const all = [
    serveEc2('DescribeVolumes', 'volumeSet', 'volume', generate('vol-', 20), (volumeId) => ({
      volumeId,
      size: 20,
      status: 'available',
      createTime: CREATED,
    })),
    serveEc2('DescribeSnapshots', 'snapshotSet', 'snapshot', generate('snap-', 10), (snapshotId) => ({
      snapshotId,
      volumeSize: 20,
      startTime: CREATED,
    })),
    serveEc2('DescribeNetworkInterfaces', 'networkInterfaceSet', 'network-interface', generate('eni-', 8), (id) => ({
      networkInterfaceId: id,
      status: 'available',
    })),
    serveEc2('DescribeSecurityGroups', 'securityGroupInfo', 'security-group', generate('sg-', 6), (groupId) => ({
      groupId,
      groupName: `k8s-${groupId}`,
    })),
    serveElb('LoadBalancers', generate(`${elb}:loadbalancer/net/web/`, 3), (LoadBalancerArn) => ({
      LoadBalancerArn,
      DNSName: `${LoadBalancerArn.split('/').at(-1)}.elb.test`,
      CreatedTime: CREATED,
    })),
    serveElb('TargetGroups', generate(`${elb}:targetgroup/web/`, 3), (TargetGroupArn) => ({ TargetGroupArn })),
  ].flat();

  const tagsByArn = new Map(tagged.map(({ ResourceARN, Tags }) => [ResourceARN, Tags]));
  proxy.intercept('elasticloadbalancing:DescribeTags', async ({ params }) => {
    const arns = [...params.values()].filter((value) => tagsByArn.has(value));
    const member = arns.map((ResourceArn) => ({ ResourceArn, Tags: { member: tagsByArn.get(ResourceArn) } }));
    return xml({ DescribeTagsResult: { TagDescriptions: { member } } });
  });
  proxy.intercept('elasticloadbalancing:DescribeTargetHealth', async () => xml({ DescribeTargetHealthResult: {} }));
  proxy.intercept('tag:GetResources', async ({ body }) => {
    const [ResourceTagMappingList, PaginationToken] = page(tagged, JSON.parse(body.toString()).PaginationToken, 100);
    return { status: 200, body: JSON.stringify({ ResourceTagMappingList, PaginationToken }) };
  });
  return all.map(({ id }) => id);
}

export function assertAllReported({ failures, dead }, ids: string[], clusters: number): void {
  assert.deepEqual(failures, []);
  assert.equal(dead.filter(({ command, commandWithData }) => command && commandWithData).length, clusters);
  const deletable = dead.flatMap(({ resources }) => resources.filter(({ deletedBy }) => deletedBy));
  assert.deepEqual(deletable.map(({ id }) => id).sort(), ids.toSorted());
}

export async function measureLeftovers(): Promise<void> {
  const cloud = await startAws();
  try {
    const ids = serveResources(cloud.proxy, CLUSTERS);
    assert.equal(ids.length, RESOURCES);
    cloud.proxy.delay(100);

    const started = performance.now();
    const report = await new Winddown({ env: cloud.env }).leftovers({ cloud: 'aws', region: REGION });
    const seconds = (performance.now() - started) / 1000;

    assertAllReported(report, ids, CLUSTERS);
    const { calls, peakInFlight } = cloud.proxy;
    console.log(`leftovers: ${seconds.toFixed(1)} s, ${calls.length} calls, at most ${peakInFlight} in flight`);
    console.log(`${RESOURCES} resources of ${CLUSTERS} dead clusters; under ${LIMIT_S} s is required`);
    if (seconds >= LIMIT_S) process.exitCode = 1;
  } finally {
    await cloud.stop();
  }
}
