import { beforeAll, expect, it } from 'vitest';
import { createEks } from '../../../../src/integrations/eks/cloud/index.ts';
import { buildEksFootprint, type EksFootprint } from '../../../support/aws/eks-footprint.ts';
import { EksSite, tagList } from '../../../support/aws/eks-parts.ts';
import { isChange } from '../../../support/aws/fault-proxy.ts';
import { cloud, idsOf } from '../../../support/aws/harness.ts';
import { discoverAll, runCleanup, survivorIds } from '../../../support/run-cleanup.ts';
import { DELETE_ACTIONS, READ_ACTIONS } from './helpers.ts';

/** The network that Cluster API builds for a cluster, with what GuardDuty adds to it. */
async function buildOwnedNetwork(name: string) {
  const site = await EksSite.create(cloud, 'eu-west-1');
  const { vpcId: VpcId, subnetId: SubnetId } = site;
  const { ec2 } = site.admin;
  const { InternetGatewayId } = (await ec2.createInternetGateway({})).InternetGateway;
  await ec2.attachInternetGateway({ InternetGatewayId, VpcId });
  const { RouteTableId } = (await ec2.createRouteTable({ VpcId })).RouteTable;
  await ec2.associateRouteTable({ RouteTableId, SubnetId });
  const { AllocationId } = await ec2.allocateAddress({ Domain: 'vpc' });
  const { NatGatewayId, NatGatewayAddresses } = (await ec2.createNatGateway({ SubnetId, AllocationId })).NatGateway;
  // moto shows the gateway's interface as unattached, and does not delete it with the gateway.
  await ec2.deleteNetworkInterface({ NetworkInterfaceId: NatGatewayAddresses[0].NetworkInterfaceId });
  const ServiceName = 'com.amazonaws.eu-west-1.guardduty-data';
  const { VpcEndpointId } = (await ec2.createVpcEndpoint({ VpcId, ServiceName, VpcEndpointType: 'Gateway' }))
    .VpcEndpoint;
  const guardDuty = await site.group({}, { GroupName: `GuardDutyManagedSecurityGroup-${VpcId}` });
  const tagged = [VpcId, SubnetId, InternetGatewayId, RouteTableId, AllocationId];
  const Tags = tagList({ [`sigs.k8s.io/cluster-api-provider-aws/cluster/${name}`]: 'owned' });
  await ec2.createTags({ Resources: tagged, Tags });
  return { site, scope: { name, region: site.region }, ids: [...tagged, NatGatewayId, VpcEndpointId, guardDuty] };
}

/** Plans and runs a teardown, and keeps all that the tests ask about it. */
async function tearDown(scope) {
  const access = { env: cloud.env, files: {}, readSecret: async () => undefined };
  const session = await createEks({ dryRunAnywhere: true }).open(scope, access, new AbortController().signal);
  try {
    const planned = await discoverAll(session);
    const { resources: staying } = await session.leftovers(planned);
    const planning = [...cloud.proxy.calls];
    const seenBefore = await survivorIds(session, planned);
    const result = await runCleanup(session, { planned });
    const seenAfter = await survivorIds(session, planned);
    const left = await session.leftovers(planned);
    return { ...result, staying, left, planning, seenBefore, seenAfter, calls: cloud.proxy.calls };
  } finally {
    session.close();
    cloud.proxy.reset();
  }
}

const actionsIn = (calls) => new Set(calls.map(({ action }) => action).filter((action) => !action.startsWith('sts:')));

export function teardownTests() {
  let prod: EksFootprint;
  let neighbour: EksFootprint;
  let network: Awaited<ReturnType<typeof buildOwnedNetwork>>;
  let run: Awaited<ReturnType<typeof tearDown>>;
  let networkRun: typeof run;

  beforeAll(async () => {
    prod = await buildEksFootprint(cloud, 'prod');
    prod.ids.push(cloud.proxy.gaps.eks.addCapability(prod.scope.identity.arn, 'controllers'));
    neighbour = await buildEksFootprint(cloud, 'prod-2', { site: prod.site });
    network = await buildOwnedNetwork('capi');
    cloud.proxy.reset();
    cloud.proxy.shortenPages(3);
    // A refusal makes the teardown look for the holder, which takes calls of its own.
    cloud.proxy.fail('iam:DeleteRole', 'DeleteConflict', 1, 409);
    run = await tearDown(prod.scope);
    cloud.proxy.fail((call) => call.action === 'ec2:DeleteVpc' && isChange(call), 'DependencyViolation', 1);
    networkRun = await tearDown(network.scope);
  });

  it('plans every resource of the footprint with its evidence, and removes them all', async () => {
    expect(idsOf(run.planned)).toEqual(prod.ids.toSorted());
    expect(run).toMatchObject({ late: [], remaining: [], held: [] });
    expect(await prod.site.standing(prod.ids)).toEqual([]);
    const evidence = run.planned.map((resource) => resource.evidence);
    const keys = [
      ...['elbv2.k8s.aws/cluster', 'ingress.k8s.aws/cluster', 'kubernetes.io/cluster-name', 'KubernetesCluster'],
      ...['ebs.csi.aws.com/cluster-name', 'cluster.k8s.amazonaws.com/name', 'karpenter.k8s.aws/cluster'],
      ...['eks:eks-cluster-name', 'eks:cluster-name', 'alpha.eksctl.io/cluster-name'],
    ];
    expect(evidence).toEqual(
      expect.arrayContaining([
        ...keys.map((key) => `tag ${key}=prod`),
        'tag kubernetes.io/cluster/prod=owned',
        'tag sigs.k8s.io/cluster-api-provider-aws/cluster/prod=owned',
        'described as "Amazon EKS prod"',
        "it has the cluster's OIDC issuer",
      ]),
    );
  });

  it('spares a neighbour with a longer name in the same VPC, and lists what stays of its own', async () => {
    const spared = [...prod.kept, ...neighbour.ids, ...neighbour.kept];
    expect(await prod.site.standing(spared)).toEqual(spared);
    expect(idsOf(run.staying)).toEqual(prod.kept.toSorted());
    expect(idsOf(run.left.resources)).toEqual(prod.kept.toSorted());
    expect(run.left.unchecked).toEqual([]);
  });

  it('looks every type up again by its ID', () => {
    for (const { planned, seenBefore, seenAfter } of [run, networkRun]) {
      expect(seenBefore).toEqual(idsOf(planned));
      expect(seenAfter).toEqual([]);
    }
  });

  it('asks EKS for each deletion once, and sweeps only after the cluster is gone', () => {
    const changes = run.calls.filter(isChange).map(({ action }) => action);
    expect(changes.slice(0, 7).toSorted()).toEqual([
      'autoscaling:DeleteAutoScalingGroup',
      'ec2:CreateTags',
      'eks:DeleteCapability',
      'eks:DeleteCluster',
      'eks:DeleteFargateProfile',
      'eks:DeleteFargateProfile',
      'eks:DeleteNodegroup',
    ]);
    expect(changes.slice(6).filter((action) => action.startsWith('eks:'))).toEqual(['eks:DeleteCluster']);
  });

  it('removes a network that Cluster API built for the cluster', async () => {
    expect(idsOf(networkRun.planned)).toEqual(network.ids.toSorted());
    expect(await network.site.standing(network.ids)).toEqual([]);
  });

  it('plans with exactly the read policy, and needs all of the delete policy beside it', () => {
    const planning = [...run.planning, ...networkRun.planning];
    expect(planning.filter(isChange)).toEqual([]);
    expect(actionsIn(planning)).toEqual(new Set(READ_ACTIONS));
    expect(actionsIn([...run.calls, ...networkRun.calls]).difference(actionsIn(planning))).toEqual(
      new Set(DELETE_ACTIONS),
    );
  });

  it('rehearses every EC2 deletion before the first change', () => {
    const rehearsed = [run, networkRun].flatMap(({ calls }) =>
      calls.slice(0, calls.findIndex(isChange)).filter(({ params }) => params.has('DryRun')),
    );
    expect(actionsIn(rehearsed)).toEqual(new Set(DELETE_ACTIONS.filter((action) => /^ec2:(?!Describe)/.test(action))));
  });
}
