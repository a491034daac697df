import { afterAll, beforeAll, expect, it } from 'vitest';
import { connect, type KubeObject } from '../../support/cluster.ts';
import { cluster, controlPlane, eventually, unique } from '../../support/e2e.ts';
import { BIN } from '../../support/sandbox.ts';
import { type SharedTemporal, startTemporal } from '../../support/temporal.ts';
import { installChart } from '../service/chart.ts';
import { configMap, killStarted, startNode, urlIn } from '../service/support.ts';
import { CLEANUP, EXPIRES, OPT_IN, PAST, shops, startController, t, untilEvent, untilGone } from './support.ts';

const home = unique('winddown');
/** The admission policy is bound only to objects with this label, so that it leaves other tests alone. */
const GUARDED = { guarded: home };

let temporal: SharedTemporal;
let release: Awaited<ReturnType<typeof installChart>>;
/** They may create and patch namespaces and ConfigMaps, but delete neither. */
let editor: ReturnType<typeof connect>;

const namespace = (prefix: string, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: unique(prefix), labels: GUARDED, ...metadata },
});
const answerTo = async (who, object, metadata, subresource = '') =>
  who.request('PATCH', `${await cluster.pathOf(object)}${subresource}?dryRun=All`, { metadata });

beforeAll(async () => {
  temporal = await startTemporal();
  const previews = { kind: 'namespace', expiry: true, names: ['preview-*'] };
  const hurried = { ...previews, kind: 'configmaps', namespaces: [home], minNotice: '0s' };
  const values = {
    temporal: { address: temporal.address },
    controller: { kinds: [previews, hurried] },
    admissionPolicy: { matchResources: { objectSelector: { matchLabels: GUARDED } } },
  };
  release = await installChart(values, {}, home);
  await cluster.apply(`
{ apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: { name: ${home} },
  rules: [{ apiGroups: [''], resources: [namespaces, namespaces/status, configmaps], verbs: [create, patch] }] }
---
{ apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: { name: ${home} },
  roleRef: { kind: ClusterRole, name: ${home} }, subjects: [{ kind: ServiceAccount, name: editor, namespace: ${home} }] }`);
  editor = connect({ ...controlPlane, token: await cluster.serviceAccountToken(home, 'editor') });

  // The API server takes a moment to learn of a policy.
  const probe = await configMap(home, { labels: GUARDED });
  const isEnforced = async () => /only those/.test((await answerTo(editor, probe, { labels: OPT_IN })).body.message);
  await eventually(isEnforced, 60_000);
});
afterAll(() => {
  killStarted();
  return temporal.stop();
});

it.concurrent('with its ServiceAccount, gives notice and expires a namespace on a shared Temporal', async () => {
  const pods = await Promise.all([release.container('controller'), release.container('worker')]);
  const [controller, worker] = pods.map(({ args, env }) => startNode([BIN, ...args], env));
  await Promise.all([controller.logs('"Watching"'), worker.logs('"state":"RUNNING"')]);
  const health = urlIn(controller.output.stderr) + pods[0].spec.readinessProbe.httpGet.path;
  await eventually(async () => (await fetch(health)).status === 200);

  const expired = { annotations: { [EXPIRES]: PAST } };
  const before = Date.now();
  const [preview, production, map] = await Promise.all([
    cluster.create(namespace('preview', expired)),
    cluster.create(namespace('production', expired)),
    configMap(home, { name: unique('preview'), labels: GUARDED, ...expired }),
  ]);
  const notice = await untilEvent(preview, /ExpiryNotice/);
  expect(Date.parse(/at (\S+Z)/.exec(notice)[1])).toBeGreaterThanOrEqual(before + 3600_000);
  await untilEvent(production, /ExpiryIgnored/);
  await untilEvent(map, /TeardownStarted: It expired at 2020/);
  await untilGone(map);
  await t.expectAlive(preview, production);
  expect(await controller.stop()).toBe(0);
});

it.concurrent("lets only those who may delete an object change winddown's labels and annotations", async () => {
  const marks = { 'winddown.dev/keep': 'true', 'winddown.dev/ttl': '300d' };
  const [plain, marked] = await Promise.all(
    [{}, { annotations: marks }].map((more) => cluster.create(namespace('shop', more))),
  );
  const forbidden: [KubeObject, object, string?][] = [
    [plain, { annotations: { [EXPIRES]: PAST } }],
    [plain, { annotations: { [EXPIRES]: PAST } }, '/status'],
    [plain, { annotations: { 'winddown.dev/run': '{}' } }],
    [plain, { labels: OPT_IN }],
    [marked, { annotations: { 'winddown.dev/ttl': '1s' } }],
    [marked, { annotations: { 'winddown.dev/keep': 'false' } }],
    [marked, { annotations: null }],
  ];
  for (const change of forbidden) {
    const { status, body } = await answerTo(editor, ...change);
    expect([status, body.message]).toEqual([403, expect.stringMatching(/may set or remove winddown.dev\//)]);
    expect((await answerTo(cluster, ...change)).status).toBe(200);
  }
  await expect(editor.create(namespace('shop', { annotations: marks }))).rejects.toThrow('only those who may delete');
  expect((await answerTo(editor, marked, { annotations: { owner: 'me' } })).status).toBe(200);
  expect((await answerTo(editor, plain, { labels: { 'winddown.dev/keep': 'true' } })).status).toBe(200);

  const controller = await release.clientOf('controller');
  expect((await answerTo(controller, plain, { annotations: { 'winddown.dev/run': '{}' } })).status).toBe(200);
  expect((await answerTo(controller, plain, { annotations: { [EXPIRES]: PAST } })).status).toBe(403);
});

it.concurrent('keeps the trace of an orphaning deletion until a controller has seen it', async () => {
  const s = await shops();
  const held = { finalizers: [CLEANUP], annotations: { 'winddown.dev/controller-finalizer': CLEANUP } };
  const root = await s.root({ labels: { ...OPT_IN, ...GUARDED }, ...held });
  const part = await s.part(root);
  await cluster.request('DELETE', await cluster.pathOf(root), { propagationPolicy: 'Orphan' });
  // This is the garbage collector's patch.
  expect((await answerTo(cluster, root, { finalizers: [CLEANUP] })).body.message).toContain('has yet to see');

  await startController([s.entry]);
  await untilEvent(root, /TeardownSkipped: It was deleted with the Orphan policy/);
  await untilGone(root);
  await t.expectAlive(part);
});

it('goes with its admission policy when winddown destroys the release', () => release.expectDestroyed());
