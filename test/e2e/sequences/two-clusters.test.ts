import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { afterAll, expect, it } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { homeOf } from '../../../src/engine/home.ts';
import { configMapIn, namespace } from '../../support/builders.ts';
import { cluster, controlPlane, eventually, ownCluster, unique, user } from '../../support/e2e.ts';
import { helmFor } from '../../support/helm.ts';
import { startTemporal } from '../../support/temporal.ts';
import { inRepository, killStarted, startApi, startNode, yamlFile } from '../service/support.ts';
import { detach, fileOf, ownEngine, receiptOf } from '../spine/fixtures.ts';
import { boundClaim, policyOf } from '../undo/support.ts';
import {
  configMaps,
  contextsOf,
  held,
  letGo,
  namespaceStep,
  objectStep,
  phasesOf,
  sequenceOf,
  terminating,
} from './support.ts';

const [second, temporal] = await Promise.all([ownCluster(), startTemporal()]);
afterAll(async () => {
  killStarted();
  await Promise.all([second.stop(), temporal.stop()]);
});

const bothClusters = () => contextsOf({ eu: controlPlane.kubeconfig, us: second.controlPlane.kubeconfig });

/** A namespace of one name on both clusters, each with a ConfigMap that says which cluster it is on. */
async function namespaceOnBoth() {
  const name = unique('customer');
  const settings = configMapIn(name, 'settings');
  const both = Object.entries({ eu: cluster, us: second.cluster });
  for (const [region, on] of both) {
    await on.create(namespace(name));
    await on.create({ ...settings, data: { region } });
  }
  return { name, settingsOn: () => Promise.all(both.map(async ([, on]) => (await on.get(settings))?.data.region)) };
}

/** A stand-in for the customer service. It never answers the first DELETE. */
async function startCustomers({ onTestFinished }) {
  const customers = { hasRow: true, deletes: 0, url: '' };
  const server = createServer(({ method }, response) => {
    if (method === 'DELETE' && ++customers.deletes === 1) return;
    response.writeHead(customers.hasRow ? 200 : 404).end();
    if (method === 'DELETE') customers.hasRow = false;
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(customers, { url: `http://127.0.0.1:${server.address().port}` });
}

it.concurrent('the offboarding example survives a kill -9 in each of its steps', {
  timeout: 300_000,
}, async (context) => {
  const customers = await startCustomers(context);
  const acme = namespace('acme');
  await Promise.all([cluster.create(acme), second.cluster.create(acme)]);
  const [inRelease, inNamespace] = [configMapIn('acme', 'shop', held), configMapIn('acme', 'data', held)];
  await (await helmFor(controlPlane.kubeconfig, 'acme', user.folder)).install([inRelease]);
  await second.cluster.create(inNamespace);

  const env = { ...temporal.env, KUBECONFIG: bothClusters().KUBECONFIG, CUSTOMERS_URL: customers.url };
  const startWorker = () => startNode([inRepository('examples/offboard/worker.ts')], env);
  let worker = startWorker();
  const crash = async () => {
    await worker.stop('SIGKILL');
    worker = startWorker();
  };
  await worker.logs('"state":"RUNNING"');
  const example = readFileSync(inRepository('examples/offboard/request.yaml'), 'utf8');
  const run = await new Winddown({ env: temporal.env, ignoreKubeconfig: true }).destroy(
    load(example.replace('wait: 7d', 'wait: 5s')) as never,
  );
  const reaches = (test) => run.wait({ until: test, signal: AbortSignal.timeout(90_000) });
  expect(await reaches(({ phase }) => phase !== 'planning')).toMatchObject({
    phase: 'awaiting-approval',
    blockers: [],
  });
  await run.approve();

  await terminating(inRelease);
  await crash();
  expect((await second.cluster.get(inNamespace)).metadata.deletionTimestamp).toBeUndefined();
  await letGo(inRelease);

  await terminating(inNamespace, second.cluster);
  await crash();
  await letGo(inNamespace, second.cluster);

  const { holdUntil } = await reaches(({ holdUntil }) => !!holdUntil);
  await crash();
  expect([await cluster.exists(acme), await second.cluster.exists(acme), customers.deletes]).toEqual([false, false, 0]);

  await eventually(() => customers.deletes > 0, 90_000);
  expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(holdUntil));
  await crash();

  const receipt = await run.wait();
  expect(receipt).toMatchObject({ phase: 'succeeded', remaining: 0, reason: 'Offboard acme, ticket 4711' });
  expect(phasesOf(receipt)).toEqual(Array(5).fill('succeeded'));
  expect(receipt.cloud).toMatchObject([{ step: '4', id: 'acme', outcome: 'deleted' }]);
  expect(customers.hasRow).toBe(false);
});

it.concurrent('after a crash, the embedded engine uses a context only if it is unchanged', async (context) => {
  const { KUBECONFIG, files } = bothClusters();
  const own = await ownEngine(context, { KUBECONFIG });
  const [gate] = await configMaps(held);
  const twin = configMapIn(gate.metadata.namespace, 'twin');
  await second.cluster.create(namespace(gate.metadata.namespace));
  await Promise.all([cluster.create(twin), second.cluster.create(twin)]);
  const run = await detach(
    own,
    '--request',
    fileOf([sequenceOf([objectStep(gate), objectStep(twin, { context: 'us' })])]),
  );
  await terminating(gate);

  await own.kill('worker');
  const original = readFileSync(files[1]);
  writeFileSync(files[1], readFileSync(files[0], 'utf8').replaceAll('"eu"', '"us"'));
  await letGo(gate);

  const blocked = await own.run(['status', run, '--follow', '-o', 'json']);
  expect(blocked).toMatchObject({ code: 4, json: { blockers: [{ cause: 'credentials-lost' }] } });
  expect(await own.run(['resume', run])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cannot give these credentials'),
  });
  writeFileSync(files[1], original);
  await own.run(['resume', run]);
  expect((await receiptOf(own, run)).phase).toBe('succeeded');
  expect([await cluster.exists(twin), await second.cluster.exists(twin)]).toEqual([true, false]);
});

it.concurrent("a step cannot reach another context of the API server's kubeconfig", async () => {
  const api = await startApi({ KUBECONFIG: bothClusters().KUBECONFIG });
  const map = await second.cluster.create(configMapIn(await second.cluster.namespace(), 'elsewhere'));
  const request = sequenceOf([{ parallel: [objectStep(map, { context: 'us' })] }], { autoApprove: true });

  for (const path of ['/v1/plans', '/v1/runs']) {
    const { status, body } = await api.post(path, request);
    expect({ status, detail: body.detail }).toEqual({
      status: 403,
      detail: expect.stringMatching(/^step 1.1: context/),
    });
  }
  expect(await second.cluster.exists(map)).toBe(true);
});

it.concurrent("an API token's limits apply to every step, and to every cluster of an undo", {
  timeout: 180_000,
}, async () => {
  const env = { ...temporal.env, WINDDOWN_TASK_QUEUE: 'limits' };
  const token = 'a-token-that-may-use-only-eu';
  const tokens = yamlFile({ tokens: [{ name: 'eu-team', token, profiles: ['eu'], cloudProfiles: [] }] });
  const clusters = { default: {}, eu: { context: 'eu' }, us: { context: 'us' } };
  const undo = { folder: join(user.folder, unique('undo')), key: 'k'.repeat(64) };
  const [api] = await Promise.all([
    startApi(env, ['--tokens', tokens]),
    temporal.startWorker({ ...env, KUBECONFIG: bothClusters().KUBECONFIG }, ['--config', yamlFile({ clusters, undo })]),
  ]);
  const [map] = await configMaps({});
  const inEu = objectStep(map, { profile: 'eu' });
  const inUs = namespaceStep('elsewhere', { profile: 'us' });

  for (const step of [
    inUs,
    { parallel: [inUs] },
    namespaceStep('by-default'),
    { profile: 'eu', cleanups: [{ name: 'row' }] },
  ]) {
    const { status, body } = await api.post('/v1/runs', sequenceOf([inEu, step], { autoApprove: true }), token);
    expect({ status, detail: body.detail }).toEqual({ status: 403, detail: expect.stringMatching(/^step 2/) });
  }
  const { body: wider } = await api.post('/v1/runs', sequenceOf([inEu, inUs]));
  expect((await api.post(`/v1/runs/${wider.run}/approve`, {}, token)).status).toBe(404);
  expect((await api.get('/v1/runs', token)).body.runs).toEqual([]);
  expect(await cluster.exists(map)).toBe(true);
  await api.post(`/v1/runs/${wider.run}/cancel`, {});

  const { body: own } = await api.post('/v1/runs', sequenceOf([inEu], { autoApprove: true }), token);
  expect(await api.reaches(own.run, 'succeeded')).toMatchObject({ sequence: [{ step: '1', phase: 'succeeded' }] });
  expect((await api.get('/openapi.json')).status).toBe(200);

  // As in the offboarding example, the first step deletes inside a namespace that another profile then deletes.
  const { name, settingsOn } = await namespaceOnBoth();
  const first = await cluster.create(configMapIn(name, 'first'));
  const steps = [objectStep(first), { parallel: ['eu', 'us'].map((profile) => namespaceStep(name, { profile })) }];
  const { run } = (await api.post('/v1/runs', sequenceOf(steps, { autoApprove: true, undoFor: '1h' }))).body;
  await api.reaches(run, 'succeeded');
  const undoAsTeam = (clusters) =>
    api.post('/v1/runs', { target: { type: 'undo', run, clusters }, profile: 'eu', autoApprove: true }, token);
  expect((await api.post(`/v1/runs/${run}/undo`, {}, token)).status).toBe(404);
  expect((await undoAsTeam([{ profile: 'eu' }, { profile: 'us' }])).status).toBe(403);
  for (const clusters of [undefined, [{ profile: 'eu' }]])
    expect((await undoAsTeam(clusters)).body.detail).toContain('nothing is saved');

  const { body: undoing } = await api.post(`/v1/runs/${run}/undo`, {});
  expect((await api.post(`/v1/runs/${undoing.run}/approve`, {}, token)).status).toBe(404);
  expect(await settingsOn()).toEqual([undefined, undefined]);
  await api.post(`/v1/runs/${undoing.run}/approve`, {});
  expect(phasesOf(await api.reaches(undoing.run, 'succeeded'))).toEqual(['succeeded', 'succeeded']);
  expect(await settingsOn()).toEqual(['eu', 'us']);
  expect([await cluster.exists(first), await second.cluster.exists(first)]).toEqual([true, false]);
});

const withBothContexts = () => new Winddown({ env: { ...user.env, KUBECONFIG: bothClusters().KUBECONFIG } });
const finished = async (started) => (await started).wait({ until: ({ phase }) => phase === 'blocked' });

it.concurrent('an undo restores each cluster from what was saved of it, in reverse order', {
  timeout: 180_000,
}, async () => {
  const client = withBothContexts();
  const { name, settingsOn } = await namespaceOnBoth();
  const { claim, volume } = await boundClaim(name, 'Delete', 'data', second.cluster);
  const steps = [namespaceStep(name), namespaceStep(name, { context: 'us' })];
  const { run, phase } = await finished(client.destroy(sequenceOf(steps, { undoFor: '1h', autoApprove: true })));
  expect([phase, await settingsOn(), await policyOf(volume, second.cluster)]).toEqual([
    'succeeded',
    [undefined, undefined],
    'Retain',
  ]);

  const swapped = contextsOf({ eu: second.controlPlane.kubeconfig, us: controlPlane.kubeconfig });
  const confused = new Winddown({ env: { ...user.env, KUBECONFIG: swapped.KUBECONFIG } });
  expect(await finished(confused.undo(run, { autoApprove: true }))).toMatchObject({
    phase: 'refused',
    blockers: [{ cause: 'wrong-cluster' }],
  });
  await expect(client.plan(await client.undoRequest(run, { only: ['pvc', 'secret/none'] }))).rejects.toThrow(
    'nothing that matches secret/none',
  );

  const partly = await finished(client.undo(run, { only: ['pvc/data'], autoApprove: true }));
  expect(partly).toMatchObject({ phase: 'succeeded', sequence: [{ cluster: { name: 'us' } }] });
  expect((await second.cluster.get(volume)).spec.claimRef.uid).toBe((await second.cluster.get(claim)).metadata.uid);
  expect([await policyOf(volume, second.cluster), await cluster.exists(namespace(name))]).toEqual(['Delete', false]);

  expect(await finished(client.undo(run, { autoApprove: true }))).toMatchObject({
    phase: 'succeeded',
    sequence: [
      { step: '1', cluster: { name: 'us' } },
      { step: '2', cluster: { name: 'eu' } },
    ],
  });
  expect([await settingsOn(), await cluster.exists(claim)]).toEqual([['eu', 'us'], false]);

  expect((await finished(client.undo(run, { discard: true, autoApprove: true }))).phase).toBe('succeeded');
  expect(existsSync(join(homeOf(user.env).undo, run))).toBe(false);
  await eventually(async () => {
    const timers = (await client.list()).runs.filter(({ target }) => target === `end of the undo period of ${run}`);
    return timers.map(({ phase }) => phase).join() === 'cancelled,cancelled';
  });
});

it.concurrent('the undo period ends by itself on each cluster', { timeout: 180_000 }, async () => {
  const { name } = await namespaceOnBoth();
  const { claim, volume } = await boundClaim(name, 'Delete', 'data', second.cluster);
  const steps = [objectStep(configMapIn(name, 'settings'), { context: 'eu' }), objectStep(claim, { context: 'us' })];
  const request = sequenceOf(steps, { undoFor: '1s', autoApprove: true });
  const { run, objects } = await finished(withBothContexts().destroy(request));
  expect(objects).toContainEqual(expect.objectContaining({ kind: 'PersistentVolume', outcome: 'held' }));

  await eventually(async () => (await policyOf(volume, second.cluster)) === 'Delete', 60_000);
  await second.cluster.remove(volume);
  await eventually(() => !existsSync(join(homeOf(user.env).undo, run)), 60_000);
});
