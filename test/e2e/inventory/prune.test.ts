import { expect, it } from 'vitest';
import { cluster, eventually, fieldOf, unique } from '../../support/e2e.ts';
import { alive, DETACH, dependsOn, ID_LABEL, KEEP, keyOf, newPackage, OWNER } from './package.ts';

it.concurrent('1: an empty inventory, or one equal to the desired set, loses nothing', async () => {
  const app = await newPackage();
  const a = app.configMap('a');
  await app.apply([]);
  expect(await app.prune([a])).toMatchObject({ phase: 'succeeded', objects: [] });
  await app.apply([a]);
  expect(await app.prune([a, app.record])).toMatchObject({ phase: 'succeeded', objects: [] });
  expect(await app.listed()).toEqual([keyOf(a)]);
});

it.concurrent('2: a disjoint desired set prunes every entry, and an empty one is refused', async () => {
  const app = await newPackage();
  const [a, b] = await app.apply([app.configMap('a'), app.configMap('b')]);
  for (const nothing of [[], [app.record]]) {
    expect(await app.prune(nothing)).toMatchObject({ phase: 'refused', blockers: [{ cause: 'protected' }] });
  }
  expect(await alive(a, b)).toEqual([true, true]);
  await app.prune([app.configMap('c')]);
  expect(await alive(a, b)).toEqual([false, false]);
  expect(await app.listed()).toEqual([]);
});

it.concurrent('3, 14, 32: only omitted entries go; those of an unknown kind or already gone are dropped', async () => {
  const app = await newPackage();
  const role = app.object('rbac.authorization.k8s.io/v1', 'Role', 'system:reader');
  const stale = [`${app.namespace}_w_gone.example.com_Widget`, keyOf(app.configMap('deleted'))];
  const [a] = await app.apply([app.configMap('a'), role], stale);
  const before = (await cluster.get(app.record))?.data;

  const receipt = await app.prune([a]);
  expect(fieldOf(receipt, 'outcome')).toEqual({
    'Role/system:reader': 'deleted',
    'Widget/w': 'absent',
    'ConfigMap/deleted': 'absent',
  });
  expect(await alive(role)).toEqual([false]);
  expect((await cluster.get(a))?.metadata.resourceVersion).toBe(a.metadata.resourceVersion);
  expect((await cluster.get(app.record))?.data).toEqual({ [keyOf(a)]: before[keyOf(a)] });
});

it.concurrent('4: a Pod goes before its PodDisruptionBudget and its Role', async () => {
  const app = await newPackage();
  const budget = app.object('policy/v1', 'PodDisruptionBudget', 'a', {}, { spec: {} });
  await app.apply([budget, app.object('rbac.authorization.k8s.io/v1', 'Role', 'a'), app.pod('a')]);
  const waves = fieldOf(await app.plan(app.pruneTo([app.configMap('other')])), 'wave');
  expect(waves).toEqual({ 'Pod/a': 1, 'PodDisruptionBudget/a': 2, 'Role/a': 2 });
});

it.concurrent('7, 31: an object that is desired under its other group stays, with one entry', async () => {
  const app = await newPackage();
  const defaultBackend = { service: { name: 'web', port: { number: 80 } } };
  const ingress = app.object('networking.k8s.io/v1', 'Ingress', 'web', {}, { spec: { defaultBackend } });
  const involvedObject = { namespace: app.namespace };
  const [event] = await cluster.apply(app.object('v1', 'Event', 'note', {}, { involvedObject }));
  const oldKeys = [`${app.namespace}_web_extensions_Ingress`, `${app.namespace}_note_events.k8s.io_Event`];
  const [, a] = await app.apply([ingress, app.configMap('a')], oldKeys);

  const receipt = await app.prune([ingress, event]);
  expect(fieldOf(receipt, 'outcome')).toEqual({
    'Ingress/web': 'kept',
    'Event/note': 'kept',
    'ConfigMap/a': 'deleted',
  });
  expect(await alive(ingress, event, a)).toEqual([true, true, false]);
  expect(await app.listed()).toEqual([keyOf(event), keyOf(ingress)]);
  expect((await cluster.get(event))?.metadata.annotations[OWNER]).toBe(app.id);
});

it.concurrent('6, 8, 22, 26: marked objects are abandoned, though not by a dry run', async () => {
  const app = await newPackage();
  const [a, ...marked] = await app.apply([app.configMap('a'), app.configMap('b', KEEP), app.configMap('c', DETACH)]);
  const owners = () => Promise.all(marked.map(async (each) => (await cluster.get(each))?.metadata.annotations[OWNER]));

  expect((await app.events(['--dry-run'], [a])).of('prune')).toEqual({ b: 'Skipped', c: 'Skipped' });
  expect(await owners()).toEqual([app.id, app.id]);
  expect(await app.listed()).toHaveLength(3);

  expect((await app.events([], [a])).of('prune')).toEqual({ b: 'Skipped', c: 'Skipped' });
  expect(await alive(...marked)).toEqual([true, true]);
  expect(await owners()).toEqual([undefined, undefined]);
  expect(await app.listed()).toEqual([keyOf(a)]);
});

it.concurrent('10, 30: a Namespace that holds the inventory or a desired object stays, and stays listed', async () => {
  const app = await newPackage();
  const spaces = [app.namespace, unique('used'), unique('soon-used')].map(app.namespaceObject);
  const [pod, unapplied] = [1, 2].map((at) => app.inNamespace(spaces[at].metadata.name, app.pod('a')));
  await app.apply([...spaces, pod]);

  const receipt = await app.prune([pod, unapplied], { allowCollateral: true });
  expect(receipt.objects.map(({ kind, outcome }) => `${kind} ${outcome}`)).toEqual(Array(3).fill('Namespace kept'));
  expect(await app.listed()).toEqual([...spaces, pod].map(keyOf).sort());
  expect((await cluster.get(spaces[1]))?.metadata.annotations[OWNER]).toBe(app.id);
});

it.concurrent('17, 29: what a desired object depends on stays, at any depth', async () => {
  const app = await newPackage();
  const deep = app.configMap('deep');
  const needed = app.pod('needed', dependsOn(deep));
  const objects = await app.apply([app.pod('desired', dependsOn(needed)), needed, deep]);
  expect((await app.prune([app.pod('desired')])).phase).toBe('succeeded');
  expect(await alive(...objects)).toEqual([true, true, true]);
  expect(await app.listed()).toHaveLength(3);
});

it.concurrent('keeps what a desired workload mounts, but not what only its old ReplicaSet did', async () => {
  const app = await newPackage();
  const deployment = (name) => {
    const containers = [{ name: 'a', image: 'a', envFrom: [{ configMapRef: { name } }] }];
    const template = { metadata: { labels: { app: 'web' } }, spec: { containers } };
    return app.object(
      'apps/v1',
      'Deployment',
      'web',
      {},
      { spec: { selector: { matchLabels: { app: 'web' } }, template } },
    );
  };
  await cluster.apply(deployment('v1'));
  await eventually(
    async () => expect(await cluster.list('apps/v1', 'ReplicaSet', app.namespace)).toHaveLength(1),
    30_000,
  );
  const [web] = await app.apply([deployment('v2'), app.configMap('v1'), app.configMap('v2')]);
  expect(fieldOf(await app.prune([web]), 'outcome')).toEqual({ 'ConfigMap/v1': 'deleted', 'ConfigMap/v2': 'kept' });
});

it.concurrent('cuts a desired object loose from an owner that is pruned', async () => {
  const app = await newPackage();
  const [owner, child] = await app.apply([app.configMap('owner'), app.configMap('child')]);
  const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid: owner.metadata.uid }];
  await cluster.patch(child, { metadata: { ownerReferences } });
  expect((await app.prune([child])).phase).toBe('succeeded');
  expect(await alive(owner, child)).toEqual([false, true]);
  expect((await cluster.get(child))?.metadata.ownerReferences).toBeUndefined();
  expect(await app.listed()).toEqual([keyOf(child)]);
});

it.concurrent('35: manifests whose inventory has the same name but another ID are an error', async () => {
  const app = await newPackage();
  const [a] = await app.apply([app.configMap('a')]);
  const template = { ...app.record, metadata: { ...app.record.metadata, labels: { [ID_LABEL]: 'another' } } };
  const { code, all } = await app.events([], [template, app.configMap('b')]);
  expect(code).toBe(2);
  expect(all).toMatchObject([{ type: 'error', error: expect.stringContaining('is for inventory ID another') }]);
  expect(await alive(a)).toEqual([true]);
});
