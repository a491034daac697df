import { beforeAll, expect, it } from 'vitest';
import { cluster, eventually, fieldOf, unique, user } from '../../support/e2e.ts';
import { rootTests } from '../../support/roots.ts';
import { installUpstreamCrds } from '../../support/upstream-crds.ts';
import { CLUSTER_UID, crds, database, FINALIZER, INSTANCE, PROTECTION, podSet, RETAIN, SLOW } from './database.ts';

const APPS = 'apps.kubeblocks.io/v1';
const COMPONENT_FINALIZER = 'component.kubeblocks.io/finalizer';
const takeOver = { takeOver: true };
const t = rootTests(cluster, user.env);

beforeAll(() =>
  installUpstreamCrds(cluster, 'kubeblocks-current', [
    ...crds('apps', 'v1', 'Cluster', 'Component'),
    { ...crds('apps', 'v1', 'ClusterDefinition')[0], scope: 'Cluster' },
    ...crds('workloads', 'v1', 'InstanceSet'),
    ...crds('dataprotection', 'v1alpha1', 'Backup'),
  ]),
);

const current = (terminationPolicy, spec = {}, finalizers?) =>
  database(cluster, 'v1', { terminationPolicy, ...spec }, finalizers);

async function component(db, name, setFinalizers = [], more = {}) {
  const labels = { 'apps.kubeblocks.io/component-name': name, ...more };
  const own = await db.child(APPS, 'Component', `${db.name}-${name}`, {
    labels,
    finalizers: [FINALIZER, COMPONENT_FINALIZER],
    spec: { compDef: name, replicas: 1 },
  });
  const set = await db.make('workloads.kubeblocks.io/v1', 'InstanceSet', name, {
    labels,
    owner: own,
    finalizers: [COMPONENT_FINALIZER, 'instanceset.workloads.kubeblocks.io/finalizer', ...setFinalizers],
    spec: podSet,
  });
  const secret = await db.make('v1', 'Secret', name, { labels, owner: own, finalizers: [COMPONENT_FINALIZER] });
  const claim = await db.claim(`data-${name}`, { labels, owner: set });
  return { labels, own, set, secret, claim, compute: [set, secret, own], all: [claim, set, secret, own] };
}

/** Someone who may do anything in one namespace, and nothing outside it. */
async function tenantOf(namespace) {
  const apiGroup = 'rbac.authorization.k8s.io';
  await cluster.create({
    apiVersion: `${apiGroup}/v1`,
    kind: 'RoleBinding',
    metadata: { name: 'tenant', namespace },
    roleRef: { apiGroup, kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'ServiceAccount', name: 'tenant', namespace }],
  });
  const token = await cluster.serviceAccountToken(namespace, 'tenant');
  return rootTests(cluster, { ...user.env, KUBECONFIG: cluster.kubeconfigFor({ token }) });
}

it.concurrent("takes components in their topology's order, and refuses without one", async () => {
  const clusterDef = unique('definition');
  const db = await current('Delete', { clusterDef, topology: 'proxied' }, [FINALIZER, PROTECTION]);
  const [proxy, store] = await Promise.all([component(db, 'proxy', [SLOW]), component(db, 'store')]);
  await expect(t.plan(db.request(takeOver))).rejects.toThrow(`ClusterDefinition ${clusterDef} does not exist`);
  const define = (...terminate) => {
    const components = ['proxy', 'store'].map((name) => ({ name, compDef: name }));
    const topologies = [{ name: 'proxied', components, orders: { terminate } }];
    return cluster.apply({
      apiVersion: APPS,
      kind: 'ClusterDefinition',
      metadata: { name: clusterDef },
      spec: { topologies },
    });
  };
  await define('proxy');
  await expect(t.plan(db.request())).rejects.toThrow(/does not list Component \S+-store/);
  await define('proxy', 'store');
  const tenant = await tenantOf(db.namespace);
  expect(fieldOf(await tenant.plan(db.request()), 'action')).toMatchObject({ 'InstanceSet/store': 'await' });
  await expect(tenant.plan(db.request(takeOver))).rejects.toThrow('ClusterDefinition');

  const run = await t.start(db.request(takeOver));
  await eventually(async () => expect(await t.finalizersOf(proxy.set)).toEqual([SLOW]), 60_000);
  await t.expectAlive(proxy.own, proxy.secret, ...store.all);
  await t.setFinalizers(proxy.set, []);

  const receipt = await run.wait();
  expect(receipt.phase).toBe('succeeded');
  const wave = fieldOf(receipt, 'wave');
  expect(wave[`Component/${db.name}-proxy`]).toBeLessThan(wave['InstanceSet/store']);
  await t.expectGone(db.root, ...proxy.all, ...store.all);
});

it.concurrent('takes all shards of a sharding in its one stage', async () => {
  const clusterDef = unique('definition');
  const db = await current('Delete', { clusterDef });
  const sharded = { 'apps.kubeblocks.io/sharding-name': 'data' };
  const parts = await Promise.all([
    component(db, 'router'),
    component(db, 'data-x7k', [SLOW], sharded),
    component(db, 'data-9qz', [], sharded),
    component(db, 'config'),
  ]);
  const [router, slowShard, otherShard, config] = parts;
  const topology = {
    name: 'sharded',
    components: ['router', 'config'].map((name) => ({ name, compDef: name })),
    shardings: [{ name: 'data', shardingDef: 'data' }],
    orders: { terminate: ['router', 'data', 'config'] },
  };
  await cluster.apply({
    apiVersion: APPS,
    kind: 'ClusterDefinition',
    metadata: { name: clusterDef },
    spec: { topologies: [topology] },
  });

  const run = await t.start(db.request(takeOver));
  await eventually(async () => expect(await t.finalizersOf(slowShard.set)).toEqual([SLOW]), 60_000);
  await eventually(() => t.expectGone(router.own, router.set, otherShard.set));
  await t.expectAlive(slowShard.own, ...config.all);
  await t.setFinalizers(slowShard.set, []);

  expect((await run.wait()).phase).toBe('succeeded');
  await t.expectGone(db.root, ...parts.flatMap(({ all }) => all));
});

it.concurrent('names --take-over, which finishes the Cluster and keeps what is not its alone', async () => {
  const db = await current('Delete');
  const store = await component(db, 'store');
  const shared = await db.make('v1', 'ServiceAccount', 'kb-store', { labels: store.labels, owner: store.own });
  const neighbour = await db.make(APPS, 'Component', 'neighbour-store', {
    labels: { [INSTANCE]: 'neighbour' },
    spec: { compDef: 'store', replicas: 1 },
  });
  const [good, failed, log] = await Promise.all([
    db.backup('good'),
    db.backup('failed'),
    db.backup('log', { labels: { 'dataprotection.kubeblocks.io/backup-type': 'Continuous' } }),
  ]);
  for (const backup of [failed, log]) await cluster.patchStatus(backup, { status: { phase: 'Failed' } });

  const { blockers } = await t.run(db.request(), 'blocked');
  expect(blockers.find(({ cause }) => cause === 'no-operator')?.fix).toContain('--take-over');
  expect(await t.finalizersOf(db.root)).toEqual([FINALIZER]);
  await t.expectAlive(failed, ...store.all);

  await t.run(db.request(takeOver));
  await t.expectGone(db.root, failed, ...store.all);
  await t.expectAlive(good, log, shared, neighbour);
});

it.concurrent('keeps volumes beside an operator only if that will retain them', async ({ onTestFinished }) => {
  const db = await current('Delete');
  const store = await component(db, 'store');
  const request = db.request({}, { keep: ['pvc'] });
  await expect(t.plan(request)).rejects.toThrow(/would delete what is to be kept: PersistentVolumeClaim \S+data-store/);

  await cluster.patch(store.set, { spec: { persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Retain' } } });
  onTestFinished((await db.operator(store.compute)).stop);
  await t.run(request);
  await t.expectGone(db.root, ...store.compute);
  await t.expectAlive(store.claim);
});

it.concurrent('keeps volumes in a take-over, and waits for the files of a Backup', async () => {
  const db = await current('WipeOut');
  const store = await component(db, 'store');
  const labels = { [CLUSTER_UID]: db.root.metadata.uid, [INSTANCE]: undefined };
  const stored = await db.backup('stored', { labels, finalizers: [PROTECTION] });
  const worker = await db.make('batch/v1', 'Job', 'remove-files', {
    owner: stored,
    spec: { suspend: true, template: { spec: { ...podSet.template.spec, restartPolicy: 'Never' } } },
  });
  const retained = await Promise.all([
    db.backup('by-field', { deletionPolicy: 'Retain' }),
    db.backup('by-label', { labels: RETAIN }),
  ]);
  await expect(t.plan(db.request())).rejects.toThrow(/what is to be kept: Backup \S+by-label$/);

  const request = db.request(takeOver, { keep: ['pvc'] });
  const run = await t.start(request);
  await t.untilTerminating(stored);
  expect(await t.finalizersOf(stored)).toEqual([PROTECTION]);
  await t.expectAlive(worker);
  await t.setFinalizers(stored, []);
  expect((await run.wait()).phase).toBe('succeeded');
  await t.expectGone(db.root, stored, worker, ...store.compute);
  await t.expectAlive(store.claim, ...retained);
  expect((await cluster.get(store.claim)).metadata.ownerReferences).toBeUndefined();
});

it.concurrent('leaves the volumes to a namesake that replaces the Cluster', async () => {
  const db = await current('Delete', {}, []);
  const store = await component(db, 'store', [SLOW]);
  const claim = await db.claim('loose');
  const run = await t.start(db.request(takeOver));
  await eventually(async () => expect(await t.finalizersOf(store.set)).toEqual([SLOW]), 60_000);

  await t.setFinalizers(db.root, []);
  const namesake = await eventually(db.makeRoot);
  await t.setFinalizers(store.set, []);

  expect(fieldOf(await run.wait(), 'outcome')).toMatchObject({ 'PersistentVolumeClaim/loose': 'kept' });
  await t.expectGone(...store.compute);
  await t.expectAlive(namesake, claim);
});

it.concurrent('neither deletes nor passes over data that the operator has left', async ({ onTestFinished }) => {
  const db = await current('WipeOut');
  const backup = await db.backup('nightly');
  onTestFinished((await db.operator([])).stop);
  const run = await t.start(db.request({}, { gracePeriod: '1s' }));
  await run.wait({ until: ({ blockers }) => blockers.some(({ cause }) => cause === 'left-behind') });
  expect((await run.cancel()).remaining).toBe(1);
  await t.expectGone(db.root);
  await t.expectAlive(backup);
});

it.concurrent('refuses a Cluster that is reached another way, if data outside that plan would go', async () => {
  const db = await current('WipeOut');
  await db.backup('nightly');
  const objects = [{ apiVersion: APPS, kind: 'Cluster', name: db.name }];
  await expect(t.plan({ target: { type: 'manifests', namespace: db.namespace, objects } })).rejects.toThrow(
    /data that this plan does not show: Backup \S+nightly/,
  );
  await expect(t.plan(db.request({}, { cascade: 'foreground' }))).rejects.toThrow(
    'would override the termination policy',
  );
});
