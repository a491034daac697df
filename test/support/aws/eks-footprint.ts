import { randomUUID } from 'node:crypto';
import type { EksScope, Recorded } from '../../../src/integrations/eks/cloud/scope.ts';
import type { AwsCloud } from './cloud.ts';
import { EksSite, owned, trusting } from './eks-parts.ts';
import { createZone } from './parts.ts';

export interface EksFootprint {
  /** `site.standing(ids)` says which of them still exist. */
  site: EksSite;
  /** With the cluster's identity, `deleteLogs`, and what a run would record from the cluster's objects. */
  scope: EksScope & { recorded: Recorded };
  /** All that a teardown with this scope must remove, by the IDs that a plan uses. */
  ids: string[];
  /** Those of `ids` that only `recorded` or `deleteLogs` lets a teardown remove. */
  needScope: string[];
  /** What must stay and be listed: the VPC, the roles, Terraform's node group, and storage under `Retain`. */
  kept: string[];
}

export interface EksFootprintOptions {
  /** Another footprint's site, to share its VPC. */
  site?: EksSite;
  /** Each unit adds 12 resources: load balancers, groups, a rule, a Karpenter node, interfaces and storage. */
  size?: number;
  /** What DescribeCluster answers with, such as `endpoint` and `certificateAuthority: { data }`. */
  cluster?: Record<string, unknown>;
}

/** Builds an EKS cluster, and one resource or more for each way in which a controller marks what it creates. */
export async function buildEksFootprint(
  cloud: AwsCloud,
  name: string,
  options: EksFootprintOptions = {},
): Promise<EksFootprint> {
  const site = options.site ?? (await EksSite.create(cloud));
  const [clusterRole, nodeRole] = [await site.role({}), await site.role({})];
  const cluster = await site.cluster(name, options.cluster, clusterRole);
  const terraformGroup = await site.group(owned(name), { Description: 'EKS node shared security group' });
  const units = [];
  for (let n = 0; n < (options.size ?? 1); n++) units.push(await buildUnit(site, name, cluster.group, terraformGroup));
  const [first] = units;

  const selfManaged = await site.scalingGroup(owned(name), { 'karpenter.k8s.aws/cluster': name });
  const provider = await site.oidcProvider(cluster.scope.identity.oidcIssuer);
  const domain = `${name.toLowerCase()}.${site.region}.test`;
  const records = await site.ownedRecord(await createZone(site.admin, domain), `web.${domain}`, first.host, name);
  const untaggedVolume = await site.volume({ 'ebs.csi.aws.com/cluster': 'true' });
  const retainedVolume = await site.volume(owned(name));
  const retainedSnapshot = await site.snapshot(retainedVolume, owned(name));
  const accessPoint = await site.accessPoint();
  const logGroup = await site.logGroup(name);
  const profilePath = `/karpenter/${site.region}/${name}/${randomUUID()}/`;
  const legacyBalancer = await site.balancer({ 'ingress.k8s.aws/cluster': name });
  const volumes = [untaggedVolume, ...units.map(({ volume }) => volume)];
  const snapshots = units.map(({ snapshot }) => snapshot);

  const ids = [
    ...cluster.ids,
    ...(await site.nodeGroup(name, 'system', nodeRole)),
    await site.fargateProfile(name, 'first'),
    await site.fargateProfile(name, 'second'),
    ...Object.values(selfManaged),
    ...units.flatMap((unit) => unit.ids),
    legacyBalancer.id,
    legacyBalancer.targetGroup,
    await site.group({ 'kubernetes.io/cluster-name': name }),
    await site.group({ KubernetesCluster: name }),
    await site.group({ [`sigs.k8s.io/cluster-api-provider-aws/cluster/${name}`]: 'owned' }),
    await site.rule(terraformGroup, cluster.group, 'egress'),
    await site.interface({ ...owned(name), 'eks:eni:owner': 'eks-vpc-resource-controller' }, 'aws-k8s-branch-eni'),
    await site.interface({}, `Amazon EKS ${name}`, cluster.group),
    await site.template({ ...owned(name), 'eks:eks-cluster-name': name }),
    await site.keyPair({ 'alpha.eksctl.io/cluster-name': name }),
    await site.certificate({ 'elbv2.k8s.aws/cluster': name }),
    await site.instanceProfile(`${name}_${Date.now()}`, profilePath, owned(name), nodeRole),
    await site.withPolicies(await site.role(owned(name), trusting(provider))),
    provider,
    ...records,
    untaggedVolume,
    accessPoint,
    logGroup,
  ];
  const handle = (kind: string, staysBecause?: string) => (id: string) => ({
    id,
    object: `${kind} ${id}`,
    staysBecause,
  });
  const recorded: Recorded = {
    volumes: [
      ...volumes.map(handle('PersistentVolume')),
      handle('PersistentVolume', 'its reclaim policy is Retain')(retainedVolume),
    ],
    snapshots: [
      ...snapshots.map(handle('VolumeSnapshotContent')),
      handle('VolumeSnapshotContent', 'its deletion policy is Retain')(retainedSnapshot),
    ],
    accessPoints: [handle('PersistentVolume')(accessPoint)],
    loadBalancerHosts: units.map(({ host }) => host),
    instanceIds: [selfManaged.instance, ...units.map(({ instance }) => instance)],
    externalDns: [{ ownerId: name, policy: 'sync' }],
  };
  return {
    site,
    scope: { ...cluster.scope, recorded, deleteLogs: true },
    ids,
    needScope: [...volumes, ...snapshots, ...records, accessPoint, logGroup],
    kept: [site.vpcId, clusterRole, nodeRole, terraformGroup, retainedVolume, retainedSnapshot],
  };
}

async function buildUnit(site: EksSite, name: string, clusterGroup: string, nodeGroup: string) {
  const byController = { 'elbv2.k8s.aws/cluster': name, 'service.k8s.aws/stack': 'default/web' };
  const balancer = await site.balancer(byController);
  const backendGroup = await site.group({ 'elbv2.k8s.aws/cluster': name, 'elbv2.k8s.aws/resource': 'backend-sg' });
  const classic = await site.classicBalancer({ ...owned(name), 'kubernetes.io/service-name': 'default/old' });
  const classicGroup = await site.group(owned(name), { GroupName: `k8s-elb-${classic.id}` });
  await site.rule(clusterGroup, classicGroup);
  const instance = await site.instance(
    { 'eks:eks-cluster-name': name, 'karpenter.sh/nodepool': 'default' },
    clusterGroup,
  );
  const volume = await site.volume({ 'ebs.csi.aws.com/cluster-name': name });
  const snapshot = await site.snapshot(volume, owned(name));
  const ids = [
    ...[balancer.id, balancer.targetGroup, backendGroup, classic.id, classicGroup, instance, volume, snapshot],
    await site.rule(nodeGroup, backendGroup),
    await site.interface({ 'cluster.k8s.amazonaws.com/name': name }, `aws-K8S-${instance}`),
    await site.interface({ 'node.k8s.amazonaws.com/instance_id': instance }, `aws-K8S-${instance}`),
    await site.interface(
      { 'node.k8s.amazonaws.com/instance_id': 'i-0123456789' },
      'aws-K8S-i-0123456789',
      clusterGroup,
    ),
  ];
  return { ids, host: balancer.host, instance, volume, snapshot };
}
