import { beforeAll, expect, it } from 'vitest';
import { instances } from '../../../../src/clouds/aws/resources/compute.ts';
import { securityGroups } from '../../../../src/clouds/aws/resources/interfaces.ts';
import { classicLoadBalancers } from '../../../../src/clouds/aws/resources/load-balancers.ts';
import { volumes } from '../../../../src/clouds/aws/resources/storage.ts';
import { openAws } from '../../../../src/clouds/aws/session.ts';
import { claimsOf, ownershipRule } from '../../../../src/integrations/eks/cloud/tags.ts';
import { EksSite, owned, trusting } from '../../../support/aws/eks-parts.ts';
import { cloud, idsOf, open } from '../../../support/aws/harness.ts';
import { createClassicBalancer, createRecord, createZone } from '../../../support/aws/parts.ts';
import { drain, NOTHING_RECORDED, openEks, verdicts } from './helpers.ts';

const because = (text: string) => expect.stringContaining(text);
const STACK = { 'aws:cloudformation:stack-name': 'infra' };

export function ownershipTests() {
  let site: EksSite;
  beforeAll(async () => {
    site = await EksSite.create(cloud, 'us-east-2');
  });
  /** The scope of a run whose cluster has been deleted already. */
  const scopeOf = (name: string, more = {}, recorded?) => ({
    name,
    region: site.region,
    identity: {
      arn: `arn:aws:eks:${site.region}:123456789012:cluster/${name}`,
      createdAt: '2026-01-01T00:00:00.000Z',
      oidcIssuer: `https://oidc.eks.${site.region}.amazonaws.com/id/${name}`,
      vpcId: site.vpcId,
      roleArns: [],
    },
    recorded: recorded && { ...NOTHING_RECORDED, ...recorded },
    ...more,
  });

  it('keeps what is shared, or is also claimed by someone else, even if the user names it', async () => {
    const mine = { 'elbv2.k8s.aws/cluster': 'tags' };
    const never = {
      [await site.group({ ...mine, 'kubernetes.io/cluster/tags': 'shared' })]: because('only uses it'),
      [await site.group({ KubernetesCluster: 'tags', 'kubernetes.io/cluster/tags': '' })]: because('only uses it'),
      [await site.group({ 'sigs.k8s.io/cluster-api-provider-aws/cluster/tags': 'shared' })]: because('only uses it'),
      [await site.group({ ...mine, 'kubernetes.io/cluster/other': 'shared' })]: 'it has the tag of cluster other',
      [await site.group({ ...mine, ...STACK })]: 'it belongs to the CloudFormation stack infra',
      [await site.group({ 'alpha.eksctl.io/cluster-name': 'tags' })]: because("eksctl's CloudFormation stacks"),
    };
    const { VpcId } = (await site.admin.ec2.createVpc({ CidrBlock: '10.1.0.0/16' })).Vpc;
    const doubtful = {
      [await site.group(owned('tags'), { Description: 'Managed by Terraform' })]: because('Terraform'),
      [await site.group({ ...owned('tags'), ManagedBy: 'terraform' })]: because('Terraform'),
      [await site.group(mine, { VpcId })]: because(`it is in ${VpcId}`),
    };
    const certain = {
      [await site.group({ ...mine, Terraform: 'true' })]: 'deleted',
      [await site.group({ 'aws:eks:cluster-name': 'tags' })]: 'deleted',
      [await site.group({ 'eksctl.cluster.k8s.io/v1alpha1/cluster-name': 'tags', ...mine })]: 'deleted',
    };
    const hints = {
      'karpenter.sh/discovery': 'tags',
      'kubernetes.io/role/elb': '1',
      'ebs.csi.aws.com/cluster': 'true',
    };
    const unrelated = [await site.group(hints), await site.group({ 'elbv2.k8s.aws/cluster': 'Tags' })];

    expect(await verdicts(scopeOf('tags'), 'security-groups')).toEqual({ ...never, ...doubtful, ...certain });
    const alsoDelete = [...Object.keys({ ...never, ...doubtful }), ...unrelated];
    const named = Object.fromEntries(Object.keys(doubtful).map((id) => [id, 'deleted']));
    expect(await verdicts(scopeOf('tags', { alsoDelete }), 'security-groups')).toEqual({
      ...never,
      ...named,
      ...certain,
    });
  });

  it("revokes only the rules of another owner's group that name a group being deleted", async () => {
    const [mine, theirs, third] = [await site.group(owned('rules')), await site.group(STACK), await site.group({})];
    const revoked = await site.rule(theirs, mine);
    // It has the same ports, so EC2 lists the two as one permission.
    const kept = [theirs, await site.rule(theirs, third)];
    const session = await openEks(scopeOf('rules'));

    expect(idsOf(await session.discover('security-groups', []))).toEqual([mine, revoked].sort());
    await drain(session, 'security-groups');
    expect(await site.standing([mine, revoked, ...kept])).toEqual(kept);
  });

  it("keeps a group that someone else's instance or load balancer uses, and the rules that name it", async () => {
    const [ofInstance, ofBalancer] = [await site.group(owned('used')), await site.group(owned('used'))];
    const instance = await site.instance({}, ofInstance);
    await createClassicBalancer(site.admin, 'theirs', site.subnetId, ofBalancer);
    await site.rule(await site.group({}), ofInstance);
    expect(await verdicts(scopeOf('used'), 'security-groups')).toEqual({
      [ofInstance]: `${instance} uses it, and stays`,
      [ofBalancer]: 'theirs uses it, and stays',
    });
  });

  it('keeps nodes that the cluster does not own, and those of an Auto Scaling group that stays', async () => {
    const group = await site.scalingGroup({ ...owned('nodes'), Terraform: 'true' });
    const [joined, costTagged] = [await site.instance({}), await site.instance({ 'aws:eks:cluster-name': 'nodes' })];
    const volume = await site.volume(owned('nodes'));
    await site.admin.ec2.attachVolume({ VolumeId: volume, InstanceId: group.instance, Device: '/dev/sdf' });
    const scope = scopeOf('nodes', { deleteVolumes: true }, { instanceIds: [joined] });

    expect(await verdicts(scope, 'auto-scaling-groups', 'instances', 'volumes')).toEqual({
      [group.name]: because('Terraform'),
      [group.instance]: `it belongs to Auto Scaling group ${group.name}, which stays`,
      [joined]: because(`--also-delete ${joined}`),
      [costTagged]: because(`--also-delete ${costTagged}`),
      [volume]: because(`attached to ${group.instance}`),
    });
  });

  it('deletes storage only under a known Delete policy, or under an unknown one if told to', async () => {
    const [unknown, retained, deletable] = [
      await site.volume(owned('data')),
      await site.volume(owned('data')),
      await site.volume({}),
    ];
    const snapshot = await site.snapshot(unknown, owned('data'));
    const backup = await site.snapshot(unknown, { ...owned('data'), 'aws:backup:source-resource': unknown });
    await site.volume({ 'ebs.csi.aws.com/cluster': 'true' });
    const marks = { ...owned('data'), 'winddown.dev/keep': 'true' };
    const [marked, markedSnapshot] = [await site.volume(marks), await site.snapshot(unknown, marks)];
    const [handMade, keptPoint] = [await site.accessPoint({ Name: 'shared' }), await site.accessPoint()];
    const logs = await site.logGroup('data');
    const handle = (id: string, staysBecause?: string) => ({ id, object: 'PersistentVolume a', staysBecause });
    const recorded = {
      volumes: [handle(deletable), handle(retained), handle(retained, 'Retain'), handle('vol-0123')],
      accessPoints: [handle(handMade), handle(keptPoint, 'Retain'), handle('fsap-0123')],
    };
    const always = {
      [deletable]: 'deleted',
      [retained]: 'Retain. It gets the tag winddown.dev/keep',
      [backup]: because('backup'),
      [marked]: 'it has the tag winddown.dev/keep',
      [markedSnapshot]: 'it has the tag winddown.dev/keep',
      [keptPoint]: 'Retain',
      [handMade]: because('the EFS driver did not create it'),
    };

    expect(await verdicts(scopeOf('data', {}, recorded), 'volumes', 'log-group')).toEqual({
      ...always,
      [unknown]: because('--delete-volumes'),
      [snapshot]: because('--delete-volumes'),
      [logs]: because('--delete-logs'),
    });
    const told = scopeOf('data', { deleteVolumes: true, deleteLogs: true, alsoDelete: [retained, marked] }, recorded);
    expect(await verdicts(told, 'volumes', 'log-group')).toEqual({
      ...always,
      [unknown]: 'deleted',
      [snapshot]: 'deleted',
      [logs]: 'deleted',
    });
  });

  it('tags the storage that must stay, once, so that a later sweep that knows no policy keeps it', async () => {
    const [retained, unflagged] = [await site.volume(owned('later')), await site.volume(owned('later'))];
    const snapshot = await site.snapshot(retained, owned('later'));
    const handle = (id: string, more = {}) => ({ id, object: 'PersistentVolume a', staysBecause: 'Retain', ...more });
    const volumes = [handle(retained), handle('vol-0123'), handle(unflagged, { awaitsFlag: true })];
    const session = await openEks(scopeOf('later', {}, { volumes, snapshots: [handle(snapshot)] }));
    cloud.proxy.reset();
    await session.begin('keep-tags');
    await session.begin('keep-tags');
    expect(cloud.proxy.calls.filter(({ action }) => action === 'ec2:CreateTags')).toHaveLength(1);
    expect(await verdicts(scopeOf('later', { identity: undefined, deleteVolumes: true }), 'volumes')).toEqual({
      [retained]: because('winddown.dev/keep'),
      [snapshot]: because('winddown.dev/keep'),
      [unflagged]: 'deleted',
    });

    const recorded = { volumes: [handle(retained, { staysBecause: undefined })] };
    await expect(verdicts(scopeOf('later', {}, recorded), 'volumes')).rejects.toThrow('its driver would delete it');
    const unemptied = await verdicts(scopeOf('later', { skipContents: true }, recorded), 'volumes');
    expect(unemptied[retained]).toContain('winddown.dev/keep');
  });

  it("deletes a record only if it points at the cluster's load balancer and its external-dns would", async () => {
    const zone = await createZone(site.admin, 'dns.test');
    const { host } = await site.classicBalancer(owned('dns'));
    const borrowed = await site.classicBalancer({});
    const gone = 'gone.us-east-2.elb.amazonaws.com';
    const record = (label: string, target: string, owner: string, txt?: string) =>
      site.ownedRecord(zone, `${label}.dns.test`, target, owner, txt && `${txt}.dns.test`);
    const deleted = [
      ...(await record('web', `dualstack.${host}`, 'default')),
      ...(await record('old', gone, 'default', 'old')),
      ...(await record('new', host, 'private', 'own-a.new')),
    ];
    const [upserted] = await record('upserted', host, 'careful', 'a-upserted-own');
    const [strangers] = await record('stranger', host, 'someone');
    const [namesakes] = await record('twin', 'twin.eu-west-1.elb.amazonaws.com', 'private', 'own-a.twin');
    const handMade = await createRecord(site.admin, zone, 'hand.dns.test', host);
    await record('neighbour', 'neighbour.us-east-2.elb.amazonaws.com', 'default');
    await record('borrowed', borrowed.host, 'default');
    const externalDns = [
      { ownerId: 'default', policy: 'sync' },
      { ownerId: 'private', policy: 'sync', txtPrefix: 'own-%{record_type}.' },
      { ownerId: 'careful', policy: 'upsert-only', txtSuffix: '-own' },
    ];
    const scope = scopeOf('dns', {}, { externalDns, loadBalancerHosts: [gone, borrowed.host] });

    expect(await verdicts(scope, 'dns-records')).toEqual({
      ...Object.fromEntries(deleted.map((id) => [id, 'deleted'])),
      [upserted]: because('policy upsert-only'),
      [strangers]: because('--also-delete stranger.dns.test'),
      [handMade]: because('--also-delete hand.dns.test'),
      [namesakes]: because('which the run does not delete'),
    });

    // A crash may leave either half of a pair, and the load balancer may be gone by then.
    const session = await openEks(scope);
    const planned = await session.discover('dns-records', []);
    const [firstHalves, secondHalves] = [
      [0, 3, 4],
      [1, 2, 5],
    ].map((at) => at.map((n) => deleted[n]));
    await session.remove(
      'dns-records',
      planned.filter(({ id }) => firstHalves.includes(id)),
    );
    expect(idsOf(await session.discover('dns-records', planned))).toEqual(secondHalves.sort());
  });

  it('takes nothing from IAM that a cluster with the same name in another region could be using', async () => {
    const tags = owned('twin');
    const mine = await site.oidcProvider(scopeOf('twin').identity.oidcIssuer, tags);
    const theirs = await site.oidcProvider('https://oidc.eks.eu-west-1.amazonaws.com/id/twin', tags);
    await site.oidcProvider('https://oidc.eks.us-east-2.amazonaws.com/id/neighbour');
    await site.role(tags, trusting(theirs));
    await site.instanceProfile('twin_1', '/karpenter/eu-west-1/twin/a/', tags);
    await site.instanceProfile('twin_2', '/', { ...tags, 'topology.kubernetes.io/region': 'eu-west-1' });
    const expected = {
      [mine]: 'deleted',
      [await site.role(tags, trusting(mine))]: 'deleted',
      [await site.role(tags, trusting(mine, theirs))]: because('others may assume it'),
      [await site.role({}, trusting(mine))]: because('nothing shows that the cluster owns it'),
      [await site.role({ 'alpha.eksctl.io/cluster-name': 'twin' }, trusting(mine))]: because('CloudFormation'),
      [await site.instanceProfile('twin_3', '/', { ...tags, 'topology.kubernetes.io/region': site.region })]: 'deleted',
      [await site.instanceProfile('twin_4', '/', tags)]: because('IAM is global'),
    };
    const stages = ['oidc-provider', 'roles', 'instance-profiles'];
    expect(await verdicts(scopeOf('twin'), ...stages)).toEqual(expected);
    expect(await verdicts(scopeOf('twin', { identity: undefined }), ...stages)).toEqual(expected);
  });

  it('keeps a VPC with all its parts unless it was built for the cluster and holds nothing else', async () => {
    const own = await EksSite.create(cloud, 'us-east-2');
    const scope = { name: 'net', region: own.region };
    await own.tag(own.vpcId, owned('net'));
    expect(await verdicts(scope, 'network', 'vpc')).toEqual({ [own.vpcId]: because(`--also-delete ${own.vpcId}`) });

    await own.tag(own.vpcId, { 'sigs.k8s.io/cluster-api-provider-aws/cluster/net': 'owned' });
    const database = await own.group({});
    const spare = await own.interface({}, 'a fixed address');
    expect(await verdicts(scope, 'network', 'vpc')).toEqual({
      [own.vpcId]: because(`it also holds ${spare}, ${database}`),
    });

    await own.admin.ec2.deleteSecurityGroup({ GroupId: database });
    await own.admin.ec2.deleteNetworkInterface({ NetworkInterfaceId: spare });
    const session = await openEks(scope);
    const planWithoutVpc = [{ type: 'ec2:volume', id: 'vol-1', evidence: 'a tag', stage: 'volumes' }];
    expect(await session.discover('network', planWithoutVpc)).toEqual([]);
    expect(idsOf(await session.discover('network', []))).toEqual([own.subnetId]);
  });

  it("can list every cluster's resources at once, with their tags", async () => {
    const own = await EksSite.create(cloud, 'us-west-1');
    const expected = {
      [await own.group({ 'elbv2.k8s.aws/cluster': 'a' })]: 'a',
      [await own.volume(owned('b.example.test'))]: 'b.example.test',
      [await own.instance({ KubernetesCluster: 'c' })]: 'c',
      [(await own.classicBalancer(owned('d'))).id]: 'd',
    };
    const found = [];
    async function verify(context) {
      for (const kind of [securityGroups, volumes(() => undefined), instances, classicLoadBalancers]) {
        found.push(...(await kind.find(context.cluster, context, [])));
      }
    }
    const sweep = { region: own.region, ownership: ownershipRule(), stages: [], verify };
    await open(undefined, { provider: { open: (_, access, signal) => openAws(sweep, access, signal) } });
    expect(Object.fromEntries(found.map(({ id, source }) => [id, claimsOf(source.Tags)[0].cluster]))).toEqual(expected);
  });

  it('lists what is tagged but has no stage, including accelerators, which another region lists', async () => {
    await site.tag(site.subnetId, { ...owned('rest'), ...STACK });
    const accelerator = 'arn:aws:globalaccelerator::123456789012:accelerator/1';
    const Tags = [{ Key: 'elbv2.k8s.aws/cluster', Value: 'rest' }];
    cloud.proxy.intercept(
      ({ action, region, body }) =>
        action === 'tag:GetResources' && region === 'us-west-2' && body.includes(site.region),
      async () => ({
        status: 200,
        body: JSON.stringify({ ResourceTagMappingList: [{ ResourceARN: accelerator, Tags }] }),
      }),
    );
    const { resources } = await (await openEks(scopeOf('rest'))).leftovers([]);
    expect(resources).toMatchObject([
      { type: 'ec2:subnet', id: because(site.subnetId), reason: 'it belongs to the CloudFormation stack infra' },
      { type: 'globalaccelerator:accelerator', id: accelerator, reason: because('no stage removes it') },
    ]);
  });
}
