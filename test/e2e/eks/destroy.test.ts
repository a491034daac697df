import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { ACCOUNT, type AwsCloud, REGION, startAws } from '../../support/aws/cloud.ts';
import { buildEksFootprint } from '../../support/aws/eks-footprint.ts';
import { EksSite, owned } from '../../support/aws/eks-parts.ts';
import { isChange } from '../../support/aws/fault-proxy.ts';
import { refusal } from '../../support/aws/wire.ts';
import { configMap, deployment, KEEP, namespace } from '../../support/builders.ts';
import { type Cluster, connect } from '../../support/cluster.ts';
import { type ControlPlane, startControlPlane } from '../../support/control-plane.ts';
import { fieldOf } from '../../support/e2e.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { startTemporal } from '../../support/temporal.ts';
import { diskText, historyText } from '../hypershift/stored.ts';
import { killStarted, startApi, yamlFile } from '../service/support.ts';
import { addDisk, fillCluster, startControllers, volumeWith } from './contents.ts';
import { type Endpoint, startEndpoint } from './endpoint.ts';

const SECRETS = { operator: 'secret-of-the-operator', renewed: 'secret-after-renewal', worker: 'secret-of-the-worker' };
const keysOf = (id: string) => ({
  AWS_ACCESS_KEY_ID: id,
  AWS_SECRET_ACCESS_KEY: SECRETS[id] ?? 'secret-of-a-stranger',
});

let aws: AwsCloud;
let site: EksSite;
let controlPlane: ControlPlane;
let cluster: Cluster;
let controllers: Awaited<ReturnType<typeof startControllers>>;
/** The current cluster of the user's kubeconfig. */
let current: Endpoint;
let user: Sandbox;
let client: Winddown;

beforeAll(async () => {
  [aws, controlPlane] = await Promise.all([startAws(), startControlPlane()]);
  cluster = connect(controlPlane);
  [site, controllers] = await Promise.all([EksSite.create(aws), startControllers(cluster)]);
  current = await startEndpoint(controlPlane, { clusterId: 'current', region: REGION, secrets: {} });
  current.goDown();
  user = await Sandbox.create(cluster.kubeconfigFor({ server: current.url }), { ...aws.env, ...keysOf('operator') });
  client = new Winddown({ env: user.env });
});
afterEach(() => {
  aws.proxy.reset();
  expect(current.contactsWhileDown, "contacts with the kubeconfig's cluster").toBe(0);
});
afterAll(async () => {
  killStarted();
  current.stop();
  await Promise.all([controllers.stop(), user.remove()]);
  await Promise.all([aws.stop(), controlPlane.stop()]);
});

const targetOf = (name: string, more = {}) => ({ type: 'eks' as const, name, region: REGION, ...more });
const command = (verb: string, name: string, flags: string[] = [], env = {}) =>
  user.run([verb, 'eks', name, '--region', REGION, '-o', 'json', ...flags], { env });
const blockedOn = (run, cause: string) =>
  run.wait({ until: ({ blockers }) => blockers.some((each) => each.cause === cause) });
const outcomesOf = ({ cloud }, ids: string[]) => ids.map((id) => cloud.find((each) => each.id === id)?.outcome);
const changesInAws = () => aws.proxy.calls.filter(isChange).map(({ action }) => action);

/** An endpoint that stops answering when its cluster is deleted, and what DescribeCluster is to say of it. */
async function endpointOf(name: string) {
  const endpoint = await startEndpoint(controlPlane, { clusterId: name, region: REGION, secrets: SECRETS });
  onTestFinished(endpoint.stop);
  aws.proxy.intercept(
    ({ action, url }) => action === 'eks:DeleteCluster' && url.pathname.endsWith(`/${name}`),
    (call, next) => next(call).finally(endpoint.goDown),
  );
  return {
    endpoint,
    fields: { endpoint: endpoint.url, certificateAuthority: { data: endpoint.certificateAuthority } },
  };
}

async function smallCluster(name: string, more = {}) {
  const { endpoint, fields } = await endpointOf(name);
  const { ids } = await site.cluster(name, { ...fields, ...more });
  return { endpoint, ids: [...ids, await site.group({ 'elbv2.k8s.aws/cluster': name })] };
}

async function refusalOf(target, more = {}, by = client) {
  const error = await by.plan({ target, ...more }, { rehearse: true }).catch((thrown) => thrown);
  expect(changesInAws()).toEqual([]);
  return error.blockers?.[0] ?? error;
}

describe('a request is refused', () => {
  it('under deletion protection, or with the keep marker on kube-system, whatever its flags', async () => {
    await smallCluster('guarded', { deletionProtection: true });
    const forced = [
      targetOf('guarded', { skipContents: true }),
      { allowManaged: true, ignoreKeep: ['winddown'] },
    ] as const;
    expect(await refusalOf(...forced)).toMatchObject({
      cause: 'protected',
      message: expect.stringContaining('protection'),
    });

    aws.proxy.gaps.eks.changeCluster('guarded', { deletionProtection: false });
    await cluster.patch(namespace('kube-system'), { metadata: { labels: KEEP } });
    onTestFinished(() => cluster.patch(namespace('kube-system'), { metadata: { labels: null } }));
    const marked = {
      cause: 'protected',
      fix: expect.stringContaining(`--context=arn:aws:eks:${REGION}:${ACCOUNT}:cluster/guarded`),
    };
    expect(await refusalOf(targetOf('guarded'))).toMatchObject(marked);
    expect(await refusalOf(...forced)).toMatchObject(marked);
  });

  it('for a cluster that a stack made, with the recipe, unless --allow-managed', async () => {
    await smallCluster('stacked', { tags: { 'aws:cloudformation:stack-name': 'platform' } });
    const { cause, fix } = await refusalOf(targetOf('stacked'));
    expect(cause).toBe('managed');
    expect(fix).toMatch(
      /destroy cluster-contents arn.*delete-stack --stack-name platform.*destroy eks stacked --region/,
    );
    aws.proxy.gaps.eks.changeCluster('stacked', { tags: { 'alpha.eksctl.io/cluster-name': 'stacked' } });
    expect((await refusalOf(targetOf('stacked'))).fix).toContain('eksctl delete cluster --name stacked');

    const { overrides } = await client.plan({ target: targetOf('stacked'), allowManaged: true });
    expect(overrides).toMatchObject([{ flag: '--allow-managed', effect: expect.stringContaining('CloudFormation') }]);
  });

  it('if the API server refuses the token or does not answer, unless --skip-contents', async () => {
    const { endpoint, ids } = await smallCluster('closed');
    const stranger = new Winddown({ env: { ...user.env, ...keysOf('stranger') } });
    const refused = await refusalOf(targetOf('closed'), {}, stranger);
    expect(refused).toMatchObject({ cause: 'unreachable', message: expect.stringContaining('Unauthorized') });
    expect(JSON.stringify(refused)).not.toContain('k8s-aws-v1');
    endpoint.goDown();
    expect((await refusalOf(targetOf('closed'))).cause).toBe('unreachable');

    const keeping = await refusalOf(targetOf('closed', { skipContents: true }), { keep: ['namespace/shop'] });
    expect(keeping.field).toBe('keep');

    const profile = aws.file('profile', '[default]\naws_access_key_id=from-file\naws_secret_access_key=in-a-file\n');
    const flags = ['--skip-contents', '--delete-logs', '--also-delete=sg-1', '--aws-creds', profile];
    aws.proxy.calls = [];
    const { json, stderr } = await command('plan', 'closed', flags);
    expect(json?.objects, stderr).toEqual([]);
    expect(json.cloud.map(({ id }) => id)).toEqual(expect.arrayContaining(ids));
    expect(json.overrides.map(({ flag }) => flag)).toEqual(['--skip-contents', '--delete-logs', '--also-delete sg-1']);
    expect(new Set(aws.proxy.calls.map(({ accessKeyId }) => accessKeyId))).toEqual(new Set(['from-file']));
  });

  it('for a mistyped name or region', async () => {
    await smallCluster('typed');
    for (const target of [targetOf('type'), targetOf('Typed'), targetOf('typed', { region: 'us-east-2' })])
      expect((await refusalOf(target)).cause).toBe('not-found');
    expect((await refusalOf(targetOf('typed', { region: 'us-east' }))).message).toContain('must be a region');
    expect((await refusalOf(targetOf('typ*'))).message).toContain('must be the name of an EKS cluster');
  });

  it('with an option that would seem to choose or to save the cluster', async () => {
    const target = targetOf('typed');
    const other = (options) => new Winddown({ env: user.env, ...options });
    expect((await refusalOf(target, {}, other({ context: 'staging' }))).message).toMatch(/^--context does not go/);
    expect((await refusalOf(target, {}, other({ as: 'viewer' }))).message).toMatch(/^--as.* does not go/);
    expect((await refusalOf(target, { profile: 'staging' })).field).toBe('profile');
    expect((await refusalOf(target, { undoFor: '1h' })).field).toBe('undoFor');
    expect((await refusalOf({ type: 'sequence', steps: [{ target }] })).message).toContain('a run of its own');

    // A server has a context for other requests, and so may its caller.
    const callerCluster = { id: 'other', name: 'other', namespace: 'default' };
    const asServer = other({ keepContext: true }).plan({ target: targetOf('absent') }, { callerCluster });
    await expect(asServer).rejects.toMatchObject({ blockers: [{ cause: 'not-found' }] });
  });
});

/** A call of each stage, in groups of the stages that run side by side. */
const STAGES = [
  {
    'node-groups': 'eks:DeleteNodegroup',
    'fargate-profiles': 'eks:DeleteFargateProfile',
    'keep-tags': 'ec2:CreateTags',
    capabilities: 'eks:DeleteCapability',
  },
  { 'auto-scaling-groups': 'autoscaling:DeleteAutoScalingGroup' },
  { cluster: 'eks:DeleteCluster' },
  {
    instances: 'ec2:TerminateInstances',
    'dns-records': 'route53:ChangeResourceRecordSets',
    'load-balancers': 'elasticloadbalancing:DeleteLoadBalancer',
    'launch-templates': 'ec2:DeleteLaunchTemplate',
    'oidc-provider': 'iam:DeleteOpenIDConnectProvider',
  },
  {
    'target-groups': 'elasticloadbalancing:DeleteTargetGroup',
    certificates: 'acm:DeleteCertificate',
    volumes: 'ec2:DeleteVolume',
    'security-groups': 'ec2:DeleteSecurityGroup',
    'instance-profiles': 'iam:RemoveRoleFromInstanceProfile',
  },
  { roles: 'iam:DeleteRolePolicy', 'log-group': 'logs:DeleteLogGroup', network: 'ec2:DeleteSubnet' },
  { vpc: 'ec2:DeleteVpc' },
];

it('removes a cluster and all that it made, through a kill -9 in each stage', { timeout: 400_000 }, async () => {
  const { endpoint, fields } = await endpointOf('shop');
  const footprint = await buildEksFootprint(aws, 'shop', { site, cluster: fields });
  aws.proxy.gaps.eks.addCapability(footprint.scope.identity.arn, 'controllers');
  const neighbour = await buildEksFootprint(aws, 'shop-2', { site });
  // The cluster shares its VPC, which must stay, so a second one gives the last two stages their work.
  const spare = await EksSite.create(aws);
  const network = [await spare.tag(spare.vpcId, owned('shop')), spare.subnetId];
  const going = await fillCluster(cluster, footprint);
  const [marked, changed, late, unknown] = await Promise.all([1, 2, 3, 4].map(() => site.volume(owned('shop'))));
  await addDisk(cluster, marked, 'Delete', { annotations: KEEP });
  const { volume: changing } = await addDisk(cluster, changed, 'Delete');

  const [firstDelete, killed] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  let requestsAfterNodes = 0;
  endpoint.before = ({ method, url }) => {
    if (changesInAws().length > 0) requestsAfterNodes++;
    if (method !== 'DELETE' || url.includes('dryRun')) return;
    // This volume is in no wave, so nothing but its record changes the plan.
    if (url.includes('/persistentvolumeclaims/')) return cluster.apply(volumeWith(late, 'Retain'));
    firstDelete.resolve();
    return killed.promise;
  };
  const pauses = STAGES.map((group) => Object.values(group).map((call) => aws.proxy.pauseAt(call, { applied: true })));

  const flags = ['--delete-volumes', '--delete-logs', `--also-delete=${network}`];
  const { json: plan } = await command('plan', 'shop', flags);
  const started = await command('destroy', 'shop', [...flags, '--expect-plan', plan.digest, '--detach']);
  expect(started.code, started.stdout + started.stderr).toBe(0);
  const run = client.run(started.json.run);
  const stages = plan.steps.flatMap(({ summary }) => /^Clean up eks: (.*)/.exec(summary)?.[1] ?? []);
  expect(stages.toSorted()).toEqual(STAGES.flatMap(Object.keys).sort());
  expect(plan.notes).toContainEqual(expect.stringMatching(`${marked}.*gets the tag winddown.dev/keep`));
  expect(plan.cloud.map(({ id }) => id)).toContain(changed);
  /** Following the run brings the engine back, and shows why if the run stops short. */
  const reach = (point: Promise<unknown>) => {
    const stop = new AbortController();
    const stopped = run.wait({ until: ({ phase }) => phase === 'blocked', signal: stop.signal });
    const failure = stopped.then(({ phase, blockers }) => expect.fail(`${phase}: ${JSON.stringify(blockers)}`));
    return Promise.race([point, failure]).finally(() => stop.abort());
  };

  await reach(firstDelete.promise);
  await user.kill('worker');
  await cluster.patch(changing, { spec: { persistentVolumeReclaimPolicy: 'Retain' } });
  killed.resolve();
  for (const group of pauses) {
    await reach(Promise.all(group.map(({ reached }) => reached)));
    for (const object of going) expect(await cluster.exists(object), object.metadata.name).toBe(false);
    await user.kill('worker');
    for (const { release } of group) release();
  }
  const receipt = await run.wait({ until: ({ phase }) => phase === 'blocked' });
  expect(receipt).toMatchObject({ phase: 'succeeded', blockers: [], remaining: 0 });

  const [gone, kept] = [
    [...footprint.ids, ...network, unknown],
    [...footprint.kept, marked, changed, late],
  ];
  expect(await site.standing(gone)).toEqual([]);
  const survivors = [...kept, ...neighbour.ids, ...neighbour.kept];
  expect(await site.standing(survivors)).toEqual(survivors);
  expect(outcomesOf(receipt, kept)).toEqual(kept.map(() => 'kept'));
  const deleted = receipt.cloud.filter(({ outcome }) => outcome === 'deleted').map(({ id }) => id);
  expect(await site.standing(deleted)).toEqual([]);
  expect(deleted).toEqual(expect.arrayContaining([...footprint.needScope, unknown]));
  expect(new Set(receipt.objects.map(({ outcome }) => outcome))).toEqual(new Set(['deleted']));
  expect(receipt.objects).toContainEqual(
    expect.objectContaining({ kind: 'PersistentVolumeClaim', name: marked, reason: 'it went with the cluster' }),
  );
  expect([requestsAfterNodes, endpoint.contactsWhileDown]).toEqual([0, 0]);

  const stored = (await historyText(user)) + diskText(user);
  expect(stored).toContain('cleanup:eks:cluster');
  expect(endpoint.tokens.size).toBeGreaterThan(1);
  expect(stored).not.toMatch(/k8s-aws-v1|X-Amz-Signature|secret-of-the-operator/);

  // The same lock stands for the cluster now that it is gone, and all that is left is to stay.
  const again = await command('destroy', 'shop', ['--yes', '--delete-volumes']);
  expect([again.code, again.json.blockers[0].cause]).toEqual([3, 'not-found']);
  expect(JSON.stringify(again.json.blockers)).toContain(marked);
  expect(again.json.run.split('-')[0]).toBe(run.name.split('-')[0]);
});

it('sweeps what a cluster has left, with no kubeconfig', async () => {
  const [group, instance, volume] = [
    await site.group({ 'elbv2.k8s.aws/cluster': 'dead' }),
    await site.instance(owned('dead')),
    await site.volume(owned('dead')),
  ];
  expect((await refusalOf(targetOf('dead'))).fix).toContain('--allow-running-instances');
  const { code, json } = await command('destroy', 'dead', ['--yes', '--allow-running-instances'], {
    KUBECONFIG: undefined,
  });
  expect([code, json.objects]).toEqual([0, []]);
  expect(await site.standing([group, instance, volume])).toEqual([volume]);
  expect(outcomesOf(json, [group, instance, volume])).toEqual(['deleted', 'deleted', 'kept']);
  expect((await client.plan({ target: targetOf('dead', { ignoreNotFound: true }) })).cloud).toEqual([]);
});

it('is steered without the API server once the objects are gone, and a later run remembers what must stay', async () => {
  const { endpoint, ids } = await smallCluster('halted');
  await cluster.create(deployment('halted', { namespace: 'shop' }));
  const retained = await site.volume(owned('halted'));
  await addDisk(cluster, retained, 'Delete', { annotations: KEEP });
  aws.proxy.intercept('eks:DeleteCluster', async (call) => {
    endpoint.goDown();
    return refusal(call, 'AccessDeniedException', 403);
  });
  const request = { target: targetOf('halted'), autoApprove: true, deleteVolumes: true };
  const run = await client.destroy(request);
  await blockedOn(run, 'permission');
  await run.resume();
  expect((await client.why({ run: run.name })).blockers).toMatchObject([{ cause: 'permission' }]);
  const receipt = await run.cancel();
  expect(fieldOf(receipt, 'outcome')).toMatchObject({
    'Deployment/halted': 'deleted',
    [`PersistentVolumeClaim/${retained}`]: 'kept',
  });
  expect(receipt.notes.join()).not.toContain('out of date');
  expect(endpoint.contactsWhileDown).toBe(0);

  aws.proxy.reset();
  const second = await client.destroy({ ...request, target: targetOf('halted', { skipContents: true }) });
  expect((await second.wait()).phase).toBe('succeeded');
  expect(await site.standing([...ids, retained])).toEqual([retained]);
});

it('is not open together with a run that keeps something on the same cluster through a kubeconfig', async () => {
  await smallCluster('shared');
  for (const name of ['precious', 'plain'])
    await cluster.create(configMap(name, { namespace: 'shop', labels: { app: 'other' } }));
  const keeper = new Winddown({ env: { ...user.env, KUBECONFIG: cluster.kubeconfigFor() } });
  const keeping = {
    target: { type: 'selector', selector: 'app=other', namespace: 'shop', kinds: ['configmap'] },
    keep: ['configmap/precious'],
  };
  const requests = [
    [keeper, keeping],
    [client, { target: targetOf('shared', { skipContents: true }) }],
  ];
  const planned = (run) => run.wait({ until: ({ phase }) => phase !== 'planning' });
  for (const [[first, earlier], [second, later]] of [requests, requests.toReversed()]) {
    const run = await first.destroy(earlier);
    expect((await planned(run)).phase).toBe('awaiting-approval');
    expect(await planned(await second.destroy(later))).toMatchObject({
      phase: 'refused',
      blockers: [{ cause: 'conflict', fix: expect.stringContaining(run.name) }],
    });
    await run.cancel();
  }
});

describe('if something else deletes the cluster in mid-run', () => {
  /** Starts a run that an object holds up, and deletes its cluster. */
  async function loseCluster(name: string) {
    const { endpoint, ids } = await smallCluster(name);
    const held = await cluster.create(deployment(name, { namespace: 'shop', finalizers: ['example.com/held'] }));
    onTestFinished(() => cluster.patch(held, { metadata: { finalizers: null } }));
    const run = await client.destroy({ target: targetOf(name), autoApprove: true, gracePeriod: '2s' });
    await blockedOn(run, 'finalizer');
    await run.pause();
    endpoint.goDown();
    await site.admin.eks.deleteCluster({ name });
    return { run, endpoint, ids };
  }

  it('goes on with the sweep, and takes new credentials only for the same account', async () => {
    const { run, endpoint, ids } = await loseCluster('lost');
    const resume = (env) => new Winddown({ env: { ...user.env, ...env } }).run(run.name).resume();
    aws.proxy.expire('operator');
    await run.resume();
    await blockedOn(run, 'credentials');
    const { accessKeyId, secretAccessKey, sessionToken } = (await aws.account('999999999999')).credentials;
    await resume({
      AWS_ACCESS_KEY_ID: accessKeyId,
      AWS_SECRET_ACCESS_KEY: secretAccessKey,
      AWS_SESSION_TOKEN: sessionToken,
    });
    await blockedOn(run, 'cloud-account');
    expect((await client.why({ run: run.name })).blockers[0].message).toContain('999999999999');
    expect((await run.status()).objects.find(({ name }) => name === 'lost').outcome).toBe('terminating');

    await resume({ ...keysOf('renewed'), KUBECONFIG: undefined });
    const receipt = await run.wait();
    expect(receipt).toMatchObject({ phase: 'succeeded', remaining: 0 });
    expect(receipt.notes).toContainEqual(expect.stringContaining('Something else deleted the cluster'));
    expect(await site.standing(ids)).toEqual([]);
    expect(endpoint.contactsWhileDown).toBe(0);
  });

  it('leaves alone a new cluster that takes its name', async () => {
    const { run, endpoint } = await loseCluster('reborn');
    const namesake = await smallCluster('reborn');
    const ids = [...namesake.ids, ...(await site.nodeGroup('reborn', 'system'))];
    await run.resume();
    await blockedOn(run, 'cloud-ownership');
    const receipt = await run.cancel();
    expect(receipt.phase).toBe('cancelled');
    expect(new Set(receipt.objects.map(({ outcome }) => outcome))).toEqual(new Set(['deleted']));
    expect(await site.standing(ids)).toEqual(ids);
    expect([changesInAws(), namesake.endpoint.tokens.size, endpoint.contactsWhileDown]).toEqual([[], 0, 0]);
  });
});

it("runs over the API on a worker that has only a cloud profile, within a token's limits", async () => {
  const { ids } = await smallCluster('served');
  const web = await cluster.create(deployment('served', { namespace: 'shop' }));
  const temporal = await startTemporal();
  onTestFinished(() => temporal.stop());
  const everywhere = ['*', 'default', 'kube-system', 'kube-public', 'kube-node-lease'];
  const limits = {
    platform: { namespaces: everywhere },
    ordinary: {},
    team: { namespaces: ['shop'], cleanups: ['eks'] },
  };
  const tokenOf = (name: string) => `the-token-of-${name}`;
  const tokens = Object.entries(limits).map(([name, own]) => ({
    name,
    token: tokenOf(name),
    cloudProfiles: ['sandbox'],
    overrides: ['deleteLogs', ...(name === 'platform' ? [] : ['skipContents'])],
    ...own,
  }));
  const config = yamlFile({ clouds: { sandbox: { env: { ...aws.env, ...keysOf('worker') } } } });
  const [worker, api] = await Promise.all([
    temporal.startWorker({}, ['--config', config]),
    startApi({ ...temporal.env, KUBECONFIG: undefined }, ['--tokens', yamlFile({ tokens })]),
  ]);

  const statusOf = async (token: string, target, more = {}) => {
    const request = { target: targetOf('served', target), cloudProfile: 'sandbox', autoApprove: true, ...more };
    return (await api.post('/v1/runs', request, tokenOf(token))).status;
  };
  const forbidden = [
    statusOf('ordinary', { skipContents: true }),
    statusOf('team', { skipContents: true }),
    ...[{ skipContents: true }, { allowRunningInstances: true }, { alsoDelete: ['sg-1'] }].map((target) =>
      statusOf('platform', target),
    ),
    ...[{ deleteVolumes: true }, { allowManaged: true }, { cloudProfile: 'default' }].map((more) =>
      statusOf('platform', {}, more),
    ),
  ];
  expect(await Promise.all(forbidden)).toEqual(forbidden.map(() => 403));
  expect(aws.proxy.calls.filter(({ accessKeyId }) => accessKeyId === 'worker')).toEqual([]);

  // This caller has a kubeconfig, which must not be compared with the worker's.
  const remote = new Winddown({ env: user.env, server: api.url, token: tokenOf('platform') });
  const request = { target: targetOf('served', { deleteLogs: true }), cloudProfile: 'sandbox' };
  const { digest } = await remote.plan(request);
  const receipt = await (await remote.destroy({ ...request, expectPlan: digest })).wait();
  expect(receipt).toMatchObject({
    phase: 'succeeded',
    requestedBy: 'platform',
    overrides: [{ flag: '--delete-logs' }],
  });
  expect([await cluster.exists(web), await site.standing(ids)]).toEqual([false, []]);
  expect(worker.log()).not.toMatch(/k8s-aws-v1|secret-of-the-worker/);
});
