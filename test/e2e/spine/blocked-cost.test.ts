import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { afterAll, expect, it } from 'vitest';
import { isCheckWorthwhile } from '../../../src/activities/runtime/probes.ts';
import { Winddown } from '../../../src/client.ts';
import { Kube } from '../../../src/kube/kube.ts';
import { loadClusterConfig } from '../../../src/kube/kubeconfig.ts';
import { isFinal } from '../../../src/model/phase.ts';
import { startApiProxy } from '../../support/api-proxy.ts';
import * as make from '../../support/builders.ts';
import { eventually, ownCluster, untilBlocked } from '../../support/e2e.ts';
import { listed } from '../safety/scene.ts';
import { letGo } from '../sequences/support.ts';
import { HOLD } from './fixtures.ts';

const CRDS = 300;
const own = await ownCluster({ controllers: false });
afterAll(() => own.stop());
const { cluster } = own;

await pMap(
  Array.from({ length: CRDS }, (_, at) => `things${at}`),
  (plural) =>
    cluster.create({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `${plural}.crowd.example.com` },
      spec: {
        group: 'crowd.example.com',
        scope: 'Namespaced',
        names: { plural, kind: `K${plural}` },
        versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
      },
    }),
  { concurrency: 8 },
);

async function blockedRun({ onTestFinished }, finalizers: string[]) {
  const namespace = await cluster.namespace();
  const object = await cluster.create(make.configMap('settings', { namespace, labels: { app: 'shop' }, finalizers }));
  const proxy = await startApiProxy(own.controlPlane);
  onTestFinished(() => proxy.stop());
  const client = new Winddown({ env: { ...own.user.env, KUBECONFIG: proxy.kubeconfig, WINDDOWN_WATCH_CACHE: 'off' } });
  const target = { type: 'selector' as const, namespace, selector: 'app=shop' };
  const run = await client.destroy({ target, autoApprove: true, gracePeriod: '1s' });
  expect((await run.wait(untilBlocked)).phase).toBe('blocked');
  return { run, object, proxy };
}

it('a blocked run sends at most 60 requests a minute among 300 CRDs, and goes on once it can', async (context) => {
  const { run, object, proxy } = await blockedRun(context, [HOLD]);
  const [before, since] = [proxy.requests.length, Date.now()];
  const sent = () => proxy.requests.slice(before);

  await eventually(() => sent().filter(({ url }) => url.includes('fieldSelector')).length >= 6, 60_000);

  expect(before).toBeGreaterThan(CRDS);
  expect(sent().length).toBeLessThanOrEqual(60 * Math.ceil((Date.now() - since) / 60_000));
  await letGo(object, cluster);
  expect((await run.wait()).phase).toBe('succeeded');
}, 180_000);

it('a blocked run among 300 CRDs detaches a dependent that is marked meanwhile', async ({ onTestFinished }) => {
  const namespace = await cluster.namespace();
  const owner = await cluster.create(make.pod('owner', { namespace, finalizers: [HOLD] }));
  const data = await cluster.create(make.claim('data', { namespace, ...make.controlledBy(owner) }));
  const client = new Winddown({ env: { ...own.user.env, WINDDOWN_WATCH_CACHE: 'off' } });
  const target = { type: 'objects' as const, namespace, refs: ['pod/owner'] };
  const run = await client.destroy({ target, autoApprove: true, gracePeriod: '1s' });
  onTestFinished(async () => void (await run.cancel()));
  expect((await run.wait(untilBlocked)).phase).toBe('blocked');

  await cluster.patch(data, { metadata: { annotations: make.KEEP } });

  await eventually(async () => expect((await cluster.get(data)).metadata.ownerReferences ?? []).toEqual([]));
});

/**
 * A run that removes an operator, and is refused in mid-run because two instances have appeared. It has already made
 * the one early check that its budget allows for a change.
 */
async function refusedRun({ onTestFinished }) {
  const [namespace, tenant] = await Promise.all([cluster.namespace(), cluster.namespace()]);
  const group = `${namespace}.example.com`;
  await cluster.installCrd({ group, kind: 'Widget' });
  const parts = await cluster.apply(make.operatorParts(group, namespace));
  const create = (name: string) =>
    cluster.create(make.kind(`${group}/v1`, 'Widget')(name, { namespace: tenant, finalizers: [`${group}/cleanup`] }));
  const planned = await create('planned');
  const proxy = await startApiProxy(own.controlPlane);
  const client = new Winddown({ env: { ...own.user.env, KUBECONFIG: proxy.kubeconfig, WINDDOWN_WATCH_CACHE: 'off' } });

  const run = await client.destroy({ target: listed(planned, ...parts), autoApprove: true });
  onTestFinished(async () => {
    if (!isFinal((await run.snapshot()).phase)) await run.cancel();
    await proxy.stop();
  });
  const addInstance = async (name: string, thenChange: () => Promise<unknown>) => {
    const instance = await create(name);
    await thenChange();
    const blocker = { cause: 'instances', message: expect.stringContaining(`${tenant}/${name}`) };
    await eventually(async () => expect((await run.snapshot()).blockers).toMatchObject([blocker]));
    return instance;
  };
  await eventually(async () => !!(await cluster.get(planned)).metadata.deletionTimestamp);
  const first = await addInstance('first', () => letGo(planned, cluster));
  const second = await addInstance('second', () => cluster.patch(first, { metadata: { labels: { edited: 'yes' } } }));

  const sent = (resource: string) => proxy.requests.filter(({ url }) => url.includes(`/${resource}?`)).length;
  return {
    run,
    parts,
    first,
    second,
    create,
    addInstance,
    // Only a full check lists the empty kinds.
    checks: () => sent('things0'),
    probes: () => sent('widgets'),
  };
}

const finalize = (object) => cluster.remove(object).then(() => letGo(object, cluster));

it.concurrent('a refused run among 300 CRDs continues once the last object in its way has gone', async (context) => {
  const { run, parts, first, second, checks, probes } = await refusedRun(context);
  const checksBefore = checks();

  await finalize(second);
  const probesBefore = probes();
  await eventually(() => probes() >= probesBefore + 2);
  expect(checks()).toBe(checksBefore);
  expect(await Promise.all(parts.map(cluster.exists))).not.toContain(false);
  await finalize(first);

  await eventually(async () => expect((await run.snapshot()).phase).toBe('succeeded'));
  expect(await Promise.all(parts.map(cluster.exists))).not.toContain(true);
});

it.concurrent('a refused run keeps to its budget while the objects in its way are replaced', async (context) => {
  const { first, second, create, addInstance, checks } = await refusedRun(context);
  const third = await addInstance('third', () => Promise.all([first, second].map(finalize)));
  const checksBefore = checks();

  await create('fourth');
  await finalize(third);

  // A run with no budget left sends nothing, so only time can show that it has rested and woken up again.
  await sleep(12_000);
  expect(checks()).toBe(checksBefore);
});

it('still repeats a read while it probes an awaited object, a failed DELETE and an obstacle', async (context) => {
  const namespace = await cluster.namespace();
  const { name, uid, resourceVersion } = (await cluster.create(make.configMap('settings', { namespace }))).metadata;
  const object = { group: '', version: 'v1', kind: 'ConfigMap', resource: 'configmaps', namespace, name, uid };
  const kube = Kube.connect(loadClusterConfig({ kubeconfig: own.controlPlane.kubeconfig }, {}), {});
  context.onTestFinished(() => kube.connection.close());
  const schedule = {
    dueAt: Date.now() + 600_000,
    intervalMs: 600_000,
    awaited: object,
    // The wrong UID makes the dry run fail again.
    refused: { ...object, uid: 'another' },
    obstacles: [{ ...object, resourceVersion }],
  };
  const changedRead = { path: `/api/v1/namespaces/${namespace}/configmaps`, state: 'earlier' };

  expect(await isCheckWorthwhile(kube, { ...schedule, reads: [] }, 0, 2000)).toBe(false);
  expect(await isCheckWorthwhile(kube, { ...schedule, reads: [changedRead] }, 0, 2000)).toBe(true);
});
