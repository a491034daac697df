import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { SYSTEM_NAMESPACES } from '../../../src/model/namespace-globs.ts';
import { describe } from '../../../src/model/ref.ts';
import { quote } from '../../../src/model/text.ts';
import { app, loadBalancer } from '../../planning/cluster-contents/objects.ts';
import * as make from '../../support/builders.ts';
import { eventually, ownCluster } from '../../support/e2e.ts';
import { BIN, Sandbox } from '../../support/sandbox.ts';
import { inTerminal } from '../../support/terminal.ts';
import { killStarted, startApi, yamlFile } from '../service/support.ts';
import { buildCloudCluster, installCrds, SERVICE_FINALIZER } from './cloud-cluster.ts';

const target = { type: 'cluster-contents', name: 'test' };
const system = make.namespace('kube-system');

let own: Awaited<ReturnType<typeof ownCluster>>;
let cloud: Awaited<ReturnType<typeof buildCloudCluster>>;

beforeAll(async () => {
  own = await ownCluster({ prepare: installCrds });
  cloud = await buildCloudCluster(own.cluster);
});
afterAll(async () => {
  killStarted();
  await cloud?.stop();
  await own?.stop();
});

async function liveAmong(objects) {
  const found = await Promise.all(objects.map(own.cluster.get));
  return found.flatMap((each) =>
    each && !each.metadata.deletionTimestamp ? describe({ namespace: '', ...each.metadata, kind: each.kind }) : [],
  );
}
const mark = (value) => own.cluster.patch(system, { metadata: { annotations: { 'winddown.dev/keep': value } } });

it('changes nothing for another name, a marked cluster, or a tenant', async () => {
  const destroy = (name, env = {}, ...flags) =>
    own.user.run(['destroy', target.type, name, '--yes', ...flags], { env });
  expect(await destroy('prod')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is not the context in use'),
  });

  await mark('true');
  const marked = await destroy('test', {}, '-o', 'json');
  expect(marked.json).toMatchObject({ phase: 'refused', blockers: [{ cause: 'protected' }] });
  await mark(null);

  const rights = make.role('all', {
    namespace: 'shop',
    body: { rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }] },
  });
  await own.cluster.apply([rights, make.binding(rights, make.serviceAccount('tenant', { namespace: 'shop' }))]);
  const KUBECONFIG = own.cluster.kubeconfigFor({ token: await own.cluster.serviceAccountToken('shop', 'tenant') });
  const tenant = await destroy('test', { KUBECONFIG }, '--allow-unread', '-o', 'json');
  expect(tenant.json).toMatchObject({ phase: 'refused', blockers: [{ cause: 'permission' }] });
  expect(await liveAmong(cloud.going)).toHaveLength(cloud.going.length);
});

it('offers no undo at the prompt, and takes the answer u for a no', async () => {
  const command = [process.execPath, BIN, 'destroy', target.type, target.name].map(quote).join(' ');
  const terminal = inTerminal(`exec ${command}`, own.user.env);
  await terminal.shows('[y/N] (d for details) ');

  terminal.type('u\r');

  expect(await terminal.code).toBe(1);
  expect(terminal.screen()).toContain('Cancelled. Nothing was changed.');
  expect(await liveAmong(cloud.going)).toHaveLength(cloud.going.length);
});

it('gives the API the same plan as the library, unless the token is limited to namespaces', async () => {
  const tokens = [
    { name: 'admin', token: 'the-secret-token-of-admin', namespaces: ['*', ...SYSTEM_NAMESPACES] },
    { name: 'shop', token: 'the-secret-token-of-shop', namespaces: ['shop', 'kube-system'] },
  ];
  const api = await startApi({ KUBECONFIG: own.controlPlane.kubeconfig }, ['--tokens', yamlFile({ tokens })]);
  const { digest } = await new Winddown({ env: own.user.env }).plan({ target });
  expect((await api.post('/v1/plans', { target }, tokens[0].token)).body.digest).toBe(digest);
  for (const path of ['/v1/plans', '/v1/runs'])
    expect((await api.post(path, { target }, tokens[1].token)).status).toBe(403);
});

it("spares the workload that runs under the caller's own ServiceAccount", async () => {
  const account = make.serviceAccount('teardown', { namespace: 'shop' });
  const reader = make.clusterRole('reader', {
    body: { rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list'] }] },
  });
  const runner = app('shop', 'runner', { serviceAccountName: 'teardown' });
  await own.cluster.apply([account, reader, make.binding(reader, account), runner]);
  const KUBECONFIG = own.cluster.kubeconfigFor({ token: await own.cluster.serviceAccountToken('shop', 'teardown') });
  const actionAs = async (env) =>
    (await new Winddown({ env }).plan({ target })).objects.find(({ name }) => name === 'runner').action;
  expect([await actionAs({ ...own.user.env, KUBECONFIG }), await actionAs(own.user.env)]).toEqual(['keep', 'delete']);
});

it('empties the cluster with no flag, through a late object, a late marker and a kill -9', async () => {
  const user = await Sandbox.create(own.controlPlane.kubeconfig);
  onTestFinished(() => user.remove());
  const client = new Winddown({ env: user.env });
  const { gates } = cloud;
  await eventually(async () => (await cloud.evict()) === 429);
  const following = user.run(['destroy', target.type, 'test', '--yes', '-o', 'json']);

  await Promise.race([gates.ingress.reached, following.then(({ stderr }) => expect.fail(stderr))]);
  const [late] = await own.cluster.apply(loadBalancer('late', { namespace: 'shop', finalizers: [SERVICE_FINALIZER] }));
  gates.ingress.open();

  await gates.bucket.reached;
  await mark('true');
  gates.bucket.open();
  const { run, blockers } = (await following).json;
  expect(blockers).toMatchObject([{ cause: 'protected' }]);
  expect(await liveAmong([cloud.web, late])).toEqual(['Deployment shop/web']);
  await mark(null);
  await client.run(run).resume();

  await gates.volume.reached;
  await user.kill('worker', 'server');
  gates.volume.open();

  const { code, json, stderr } = await user.run(['status', run, '--wait', '-o', 'json']);
  expect(code, stderr).toBe(0);
  expect(json).toMatchObject({ phase: 'succeeded', remaining: 0 });
  expect((await Promise.all(cloud.going.map(own.cluster.get))).filter(Boolean)).toEqual([]);
  expect(await liveAmong(cloud.staying)).toHaveLength(cloud.staying.length);
  expect(cloud.external()).toEqual(['archive', 'ledger']);
  expect(cloud.seen).toEqual({ restored: 0, hasRecord: false });
  expect(json.notes.join('\n')).toMatch(
    /archive \(archive\)[\s\S]*outlive the cluster: PersistentVolumeClaim shop\/ledger/,
  );

  const again = await client.plan({ target });
  expect(again.objects.filter(({ action }) => action !== 'keep')).toEqual([]);
});
