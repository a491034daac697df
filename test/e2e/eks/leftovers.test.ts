import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import readPolicy from '../../../docs/clouds/eks-read-policy.json' with { type: 'json' };
import leftoversPolicy from '../../../docs/clouds/leftovers-policy.json' with { type: 'json' };
import { InputError, type LeftoverReport, Winddown } from '../../../src/client.ts';
import { ACCOUNT, type AwsCloud, REGION, startAws } from '../../support/aws/cloud.ts';
import { EksSite, owned, trusting } from '../../support/aws/eks-parts.ts';
import { isChange } from '../../support/aws/fault-proxy.ts';
import { actionsOf } from '../../support/aws/harness.ts';
import { createZone } from '../../support/aws/parts.ts';
import { listAsTagged } from '../../support/aws/tag-listing.ts';
import { user as withEngine } from '../../support/e2e.ts';
import { BIN, Sandbox } from '../../support/sandbox.ts';

const ALLOWED = [...actionsOf(readPolicy), ...actionsOf(leftoversPolicy), 'sts:GetCallerIdentity'];
const OTHER_REGION = 'eu-west-1';
const EMPTY_REGION = 'ap-south-1';
const QUEUE = `arn:aws:sqs:${REGION}:${ACCOUNT}:interruptions`;
const HOSTILE = "x'; touch pwned #\u009b2J\u202e";

let aws: AwsCloud;
let site: EksSite;
let user: Sandbox;
let client: Winddown;
let gone: Record<string, string>;
let ofNamesake: string[];
let unattributed: string;
/** By target group or classic load balancer: its one target, and that target's state. */
const targets = new Map<string, [id: string, state: string]>();
let report: LeftoverReport;

function resetProxy() {
  aws.proxy.reset();
  listAsTagged(aws, {
    [QUEUE]: owned('gone'),
    'arn:aws:route53:::hostedzone/Z1': owned('gone'),
    [`arn:aws:ec2:${REGION}:${ACCOUNT}:volume/vol-0dead`]: owned('swept'),
  });
  const answer = (action: string, parameter: string, list: string, member: (id: string, state: string) => string) =>
    aws.proxy.intercept(
      (call) => call.action.endsWith(`:${action}`) && targets.has(call.params.get(parameter)),
      async ({ params }) => {
        const members = `<${list}><member>${member(...targets.get(params.get(parameter)))}</member></${list}>`;
        return { status: 200, body: `<R><${action}Result>${members}</${action}Result></R>` };
      },
    );
  answer(
    'DescribeTargetHealth',
    'TargetGroupArn',
    'TargetHealthDescriptions',
    (id, state) => `<Target><Id>${id}</Id></Target><TargetHealth><State>${state}</State></TargetHealth>`,
  );
  answer(
    'DescribeInstanceHealth',
    'LoadBalancerName',
    'InstanceStates',
    (id, state) => `<InstanceId>${id}</InstanceId><State>${state}</State>`,
  );
  const regions = [REGION, OTHER_REGION].map((name) => `<item><regionName>${name}</regionName></item>`).join('');
  aws.proxy.intercept('ec2:DescribeRegions', async () => ({
    status: 200,
    body: `<R><regionInfo>${regions}</regionInfo></R>`,
  }));
}

function expectOnlyDocumentedReads() {
  expect(aws.proxy.calls.filter((call) => isChange(call) || !ALLOWED.includes(call.action))).toEqual([]);
}

const search = (more = {}) => client.leftovers({ cloud: 'aws', region: REGION, ...more });
const command = (...flags: string[]) => user.run(['leftovers', 'aws', ...flags]);
const names = (clusters) => clusters.map(({ name }) => name);
const named = (clusters, name: string) => clusters.find((cluster) => cluster.name === name);
const issuerIn = (region: string) => `https://oidc.eks.${region}.amazonaws.com/id/0123`;

/** Clusters whose only sign of life is something that runs without their tag. */
async function addClustersInUse() {
  const { ec2, elbv2 } = site.admin;
  const machine = await site.instance({});
  const { Reservations } = await ec2.describeInstances({ InstanceIds: [machine] });
  const groupOf = async (name: string) => (await site.balancer({ 'elbv2.k8s.aws/cluster': name })).targetGroup;
  targets.set(await groupOf('serving'), ['10.255.0.2', 'healthy']);
  targets.set(await groupOf('failing-instance'), [machine, 'unhealthy']);
  targets.set(await groupOf('failing-address'), [Reservations[0].Instances[0].PrivateIpAddress, 'unhealthy']);
  targets.set((await site.classicBalancer(owned('classic'))).id, ['i-0123456789', 'InService']);

  const forwarding = await site.balancer({});
  await elbv2.addTags({ ResourceArns: [forwarding.id], Tags: [{ Key: 'elbv2.k8s.aws/cluster', Value: 'forwarding' }] });
  targets.set(forwarding.targetGroup, ['10.255.0.3', 'healthy']);

  const NetworkInterfaceId = await site.interface(owned('attached'), 'of a Pod');
  await ec2.attachNetworkInterface({ NetworkInterfaceId, InstanceId: machine, DeviceIndex: 1 });
  await site.volume(owned('attached'));
  await site.scalingGroup(owned('scaling'));
}

beforeAll(async () => {
  aws = await startAws();
  user = await Sandbox.create('/nonexistent', aws.env);
  client = new Winddown({ env: user.env });
  site = await EksSite.create(aws);
  const balancer = await site.balancer({ 'elbv2.k8s.aws/cluster': 'gone', 'service.k8s.aws/stack': 'shop/web' });
  const provider = await site.oidcProvider(issuerIn(REGION), owned('gone'));
  const zone = await createZone(site.admin, 'shop.test');
  gone = {
    balancer: balancer.id,
    targetGroup: balancer.targetGroup,
    provider,
    role: await site.role(owned('gone'), trusting(provider)),
    profile: await site.instanceProfile('gone_1', `/karpenter/${REGION}/gone/1/`, owned('gone')),
    group: await site.group({ ...owned('gone'), Name: HOSTILE }),
    controlPlane: await site.interface({}, 'Amazon EKS gone'),
    volume: await site.volume(owned('gone')),
    logs: await site.logGroup('gone'),
    terraformGroup: await site.group(owned('gone'), { Description: 'Managed by Terraform' }),
    record: (await site.ownedRecord(zone, 'web.shop.test', balancer.host, 'gone'))[0],
  };
  await site.tag(site.vpcId, { 'kubernetes.io/cluster/gone': 'shared', 'kubernetes.io/cluster/guest': 'shared' });

  const other = await EksSite.create(aws, OTHER_REGION);
  const itsProvider = await site.oidcProvider(issuerIn(OTHER_REGION), owned('gone'));
  await other.cluster('gone');
  ofNamesake = [
    itsProvider,
    await site.role(owned('gone'), trusting(itsProvider)),
    await site.instanceProfile('gone_2', `/karpenter/${OTHER_REGION}/gone/2/`, owned('gone')),
    await site.instanceProfile('gone_3', '/', owned('gone')),
  ];

  await site.cluster('gone-longer');
  await site.group(owned('ageless'));
  await site.group(owned(HOSTILE));
  const machine = await site.instance(owned('running'), await site.group(owned('lent')));
  const attachment = { InstanceId: machine, VolumeId: await site.volume(owned('mounted')), Device: '/dev/sdf' };
  await site.admin.ec2.attachVolume(attachment);
  await site.volume({ ...owned('kops'), 'k8s.io/etcd/main': 'a/a' });
  await site.group({ ...owned('rosa'), 'red-hat-managed': 'true' });
  await site.group({ 'sigs.k8s.io/cluster-api-provider-aws/cluster/capi': 'owned' });
  await site.group({ 'elbv2.k8s.aws/cluster': 'alias', ...owned('gone-longer') });
  await site.tag((await EksSite.create(aws)).vpcId, owned('hosted'));
  await addClustersInUse();
  targets.set(gone.targetGroup, ['10.255.0.1', 'unhealthy']);
  unattributed = await site.volume({ 'ebs.csi.aws.com/cluster': 'true' });
  await site.snapshot(unattributed, owned('copied'));

  resetProxy();
  report = await search({ region: undefined, allRegions: true });
  expectOnlyDocumentedReads();
});
beforeEach(resetProxy);
afterAll(() => Promise.all([user.remove(), aws.stop()]));

describe('the report', () => {
  afterEach(expectOnlyDocumentedReads);

  it("lists a dead cluster's resources, and none of a live namesake in another region", () => {
    expect(report).toMatchObject({ account: ACCOUNT, complete: true, regions: [OTHER_REGION, REGION] });
    expect(report.live).toEqual([
      { name: 'gone', region: OTHER_REGION },
      { name: 'gone-longer', region: REGION },
    ]);
    expect(names(report.dead)).toEqual(['ageless', 'gone']);
    const { resources, region } = named(report.dead, 'gone');
    expect(region).toBe(REGION);
    expect(resources.map(({ id }) => id).sort()).toEqual([...Object.values(gone), QUEUE].sort());
    expect(resources.find(({ id }) => id === gone.volume)).toMatchObject({
      evidence: 'tag kubernetes.io/cluster/gone=owned',
      sizeBytes: 2 ** 30,
      createdAt: expect.any(String),
    });
    expect(resources.find(({ id }) => id === gone.balancer)).toMatchObject({
      name: 'shop/web',
      createdAt: expect.any(String),
    });
    expect(report.unattributed).toMatchObject([{ id: unattributed, region: REGION }]);
  });

  it('does not call a cluster dead if anything speaks against that', () => {
    const reasons = Object.fromEntries(report.uncertain.map(({ name, reasons }) => [name, reasons.join()]));
    const has = (text: string) => expect.stringContaining(text);
    expect(reasons).toEqual({
      running: has('running or stopped'),
      lent: has('instances use its security groups'),
      mounted: has('volumes are attached'),
      serving: has('load balancers have targets'),
      'failing-instance': has('load balancers have targets'),
      'failing-address': has('load balancers have targets'),
      classic: has('load balancers have targets'),
      forwarding: has('load balancers have targets'),
      attached: has('interfaces with its tag are in use'),
      scaling: has('Auto Scaling groups'),
      kops: has('kOps'),
      rosa: has('OpenShift'),
      capi: has('Cluster API'),
      hosted: has('owns a VPC'),
      alias: has('live cluster: gone-longer'),
      copied: has('may be copies'),
      [HOSTILE]: has('no such name'),
    });
  });

  it('leaves out a cluster with a young resource, and cannot tell for one that has no ages', async () => {
    const young = await search({ olderThan: '30d' });
    expect(young).toMatchObject({ dead: [], unattributed: [] });
    expect(names(young.recent)).toContain('gone');
    expect(named(young.uncertain, 'ageless').reasons).toEqual([expect.stringContaining('no age')]);
    expect(names((await search({ olderThan: '1ms' })).dead)).toEqual(['gone']);
  });

  it.for(['eks:ListClusters', 'ec2:DescribeVolumes', 'iam:ListRoles', 'tag:GetResources'])(
    'calls nothing dead if %s is denied',
    async (action) => {
      aws.proxy.deny(action);
      const denied = await search();
      expect(denied).toMatchObject({ complete: false, dead: [] });
      expect(denied.failures).toEqual([{ region: REGION, message: expect.stringContaining(action) }]);
      expect(names(denied.uncertain)).toContain('gone');
    },
  );

  it.for([{ region: 'evil.test/' }, { region: undefined }, { allRegions: true }, { olderThan: '24' }, { cloud: 'x' }])(
    'rejects %o before any call',
    async (bad) => {
      await expect(search(bad)).rejects.toThrow(InputError);
      expect(aws.proxy.calls).toEqual([]);
    },
  );
});

describe('the command', () => {
  it('fails if a region does, even though it has found nothing', async () => {
    aws.proxy.deny(({ region }) => region === EMPTY_REGION);
    aws.proxy.intercept('sts:GetCallerIdentity', async () => ({
      status: 200,
      body: `<R><GetCallerIdentityResult><Account>${ACCOUNT}</Account></GetCallerIdentityResult></R>`,
    }));
    const { code, stdout } = await command('--region', EMPTY_REGION);
    expect(code).toBe(1);
    expect(stdout).toContain(`Not checked in ${EMPTY_REGION}: AWS denied eks:ListClusters`);
    expect(stdout).toMatch(/This report is incomplete\.\n$/);
  });

  it('prints a command that is refused in another account, and once a cluster has taken the name', async () => {
    const [, ...words] = named(report.dead, 'ageless').command.split(' ');
    const causeWith = async (env = {}) => {
      const { code, json } = await withEngine.run([...words, '--yes', '-o', 'json'], { env: { ...aws.env, ...env } });
      return [code, json.blockers[0]?.cause];
    };
    const { accessKeyId, secretAccessKey, sessionToken } = (await aws.account('999999999999')).credentials;
    const elsewhere = {
      AWS_ACCESS_KEY_ID: accessKeyId,
      AWS_SECRET_ACCESS_KEY: secretAccessKey,
      AWS_SESSION_TOKEN: sessionToken,
    };
    expect(await causeWith(elsewhere)).toEqual([3, 'cloud-account']);

    const { ids } = await site.cluster('ageless');
    expect(await causeWith()).toEqual([3, 'cloud-ownership']);
    const unset = await withEngine.run([...words, '--leftovers-in', '', '--yes'], { env: aws.env });
    expect([unset.code, unset.stderr]).toEqual([2, expect.stringContaining('The account is empty')]);
    expect(await site.standing(ids)).toEqual(ids);
  });

  it('prints a command that deletes exactly what it says, and keeps tags from acting on the terminal', async () => {
    const creds = aws.file("my team's keys", '[default]\naws_access_key_id=testing\naws_secret_access_key=testing\n');
    const { code, stdout } = await command('--region', REGION, '--aws-creds', creds, '--exit-code');
    expectOnlyDocumentedReads();
    expect(code).toBe(5);
    expect(existsSync(user.env.WINDDOWN_HOME), 'the folder of an engine').toBe(false);
    expect(stdout).toContain('\\u009b2J\\u202e');
    expect(stdout).not.toMatch(/[\u009b\u202e]/);
    expect(stdout).toContain(`Would stay: ${gone.terraformGroup}: Terraform seems to manage it`);

    const { resources } = named(report.dead, 'gone');
    const idsDeletedBy = (which) => resources.filter(({ deletedBy }) => deletedBy === which).map(({ id }) => id);
    const staying = [gone.terraformGroup, gone.record];
    expect(idsDeletedBy('commandWithData').sort()).toEqual([gone.logs, gone.volume]);
    expect(idsDeletedBy(undefined).sort()).toEqual([...staying, QUEUE].sort());

    const paste = (line: string) =>
      promisify(execFile)('sh', ['-c', `winddown() { node "$0" "$@"; }; ${line} --yes`, BIN], {
        env: { ...withEngine.env, ...aws.env },
      });
    const remaining = async () => (await site.standing([...Object.values(gone), ...ofNamesake])).sort();
    const [plain, withData] = stdout.match(/winddown destroy eks gone .*/g);
    await paste(plain);
    expect(await remaining()).toEqual([...staying, gone.volume, gone.logs, ...ofNamesake].sort());
    await paste(withData);
    expect(await remaining()).toEqual([...staying, ...ofNamesake].sort());

    const after = await command('--region', REGION, '-o', 'json');
    expect(after.code).toBe(0);
    expect(named(after.json.dead, 'gone').command).toBeUndefined();
  });
});
