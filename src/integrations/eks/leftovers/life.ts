// Absence from EKS does not show that a cluster is dead. kOps, OpenShift and Cluster API use the same tags, and a live
// EKS cluster's controllers may have been given another name.
import type { Volume } from '@aws-sdk/client-ec2';
import type { Context } from '../../../clouds/aws/kind.ts';
import { whereAny } from '../../../clouds/aws/lists.ts';
import { VPC_TYPE } from '../../../clouds/aws/ownership.ts';
import { autoScalingGroups } from '../../../clouds/aws/resources/auto-scaling.ts';
import { instances, listInstances } from '../../../clouds/aws/resources/compute.ts';
import { listInterfaces, securityGroups } from '../../../clouds/aws/resources/interfaces.ts';
import { tryEach } from '../../../clouds/batch.ts';
import { someOf } from '../../../model/text.ts';
import { ClusterName } from '../cloud/name.ts';
import { claimsFor, claimsOf, tagSearch } from '../cloud/tags.ts';
import { balancersInUse } from './balancers.ts';
import { type Item, idsOfType, isUp } from './resource.ts';

/** These tools can bring back a cluster that has no machines, or run its control plane somewhere else. */
const TOOL_TAGS: [tool: string, key: RegExp][] = [
  ['kOps', /^(kops\.k8s\.io|k8s\.io\/etcd|k8s\.io\/role)\//],
  ['OpenShift', /^(red-hat-|openshift|([\w-]+\.)*openshift\.(com|io)\/)/],
  ['Cluster API', /^sigs\.k8s\.io\/cluster-api-provider-aws\//],
];

const sentence = (lead: string, ids: string[]): string[] => (ids.length > 0 ? [`${lead}: ${someOf(ids)}`] : []);

/** What the listing alone shows. `nodes` are the instances that name this cluster, even as shared. */
function signsInListing(name: string, items: Item[], nodes: Item[], live: string[]): string[] {
  const machines = nodes.filter(({ deleting }) => !deleting).map(({ id }) => id);
  const attached = items.filter(({ source }) => (source as Volume).State === 'in-use').map(({ id }) => id);
  const keys = [...new Set(items.flatMap(({ source }) => source?.Tags?.map(({ Key = '' }) => Key) ?? []))];
  const claims = items.flatMap(({ source }) => claimsOf(source?.Tags));
  const liveOwners = claims.filter(({ cluster, relation }) => relation !== 'shared' && live.includes(cluster));
  const wasEks = claims.some(({ writer }) => writer === 'eks' || writer === 'eksctl');
  return [
    ...sentence('instances with its tag are running or stopped', machines),
    ...sentence('Auto Scaling groups with its tag can start instances', idsOfType(items, autoScalingGroups.type)),
    ...sentence('its volumes are attached', attached),
    ...sentence('its resources also have the tag of a live cluster', [
      ...new Set(liveOwners.map(({ cluster }) => cluster)),
    ]),
    ...TOOL_TAGS.flatMap(([tool, pattern]) => {
      const key = keys.find((each) => pattern.test(each));
      return key ? `the tag ${key} shows that ${tool} made it, and only ${tool} knows whether it still exists` : [];
    }),
    ...(wasEks
      ? []
      : sentence(
          'it owns a VPC, as does a cluster whose control plane is hosted elsewhere',
          idsOfType(items, VPC_TYPE),
        )),
    ...(ClusterName.safeParse(name).success ? [] : ['EKS allows no such name, so another tool made it']),
  ];
}

/** Whether anything that runs depends on these resources. */
async function signsOfUse(name: string, items: Item[], { cluster }: Context): Promise<string[]> {
  const [users, interfaces, serving] = await Promise.all([
    tryEach(whereAny('instance.group-id', idsOfType(items, securityGroups.type)), (input) =>
      listInstances(cluster, input),
    ),
    listInterfaces(cluster, tagSearch()),
    balancersInUse(items, cluster),
  ]);
  const attached = interfaces.filter(({ Status, TagSet }) => Status === 'in-use' && claimsFor(name, TagSet).length > 0);
  return [
    ...sentence('instances use its security groups', [
      ...new Set(users.filter(isUp).flatMap((u) => u.InstanceId ?? [])),
    ]),
    ...sentence(
      'network interfaces with its tag are in use',
      attached.flatMap(({ NetworkInterfaceId }) => NetworkInterfaceId ?? []),
    ),
    ...sentence('its load balancers have targets that are healthy or still running', serving),
  ];
}

/** Everything that speaks against calling this cluster dead. */
export async function signsOfLife(
  name: string,
  items: Item[],
  region: { items: Item[]; live: string[] },
  context: Context,
): Promise<string[]> {
  const machines = region.items.filter(
    ({ type, source }) => type === instances.type && claimsFor(name, source?.Tags).length > 0,
  );
  const signs = signsInListing(name, items, machines, region.live);
  return signs.length > 0 ? signs : signsOfUse(name, items, context);
}
