import { expect, it } from 'vitest';
import * as make from '../../support/builders.ts';
import { cluster, destroy, eventually, fieldOf, plan, unique } from '../../support/e2e.ts';
import {
  HOLD,
  isBlocked,
  label,
  letGo,
  listed,
  named,
  remaining,
  standing,
  start,
  untilTerminating,
  untilThereAre,
  widgets,
  withManifests,
} from './scene.ts';

const { KEEP, HELM_KEEP } = make;

const ownersOf = async (object) => (await cluster.get(object))?.metadata.ownerReferences ?? [];

it.concurrent('keeps the Namespace of a kept claim', async () => {
  const namespace = unique('chart');
  const chart = [
    make.namespace(namespace),
    make.claim('data', { namespace, annotations: HELM_KEEP }),
    make.configMap('settings', { namespace }),
  ];
  await cluster.apply(chart);

  const result = await withManifests('destroy', chart);

  expect(result.code, result.stderr).toBe(0);
  expect(await standing(chart)).toEqual([`Namespace/${namespace}`, 'PersistentVolumeClaim/data']);
  expect(fieldOf(result.json, 'reason')[`Namespace/${namespace}`]).toContain('holds PersistentVolumeClaim');
});

it.concurrent('detaches a kept claim from a doomed owner at any depth', async () => {
  const namespace = await cluster.namespace();
  const chain = await cluster.apply(make.configMap('level-0'), namespace);
  for (const level of [1, 2, 3]) {
    chain.push(
      await cluster.create(make.configMap(`level-${level}`, { namespace, ...make.controlledBy(chain[level - 1]) })),
    );
  }
  const [data, sibling] = await cluster.apply(
    [
      make.claim('data', { annotations: KEEP, ...make.ownedBy(chain[3]) }),
      make.secret('sibling', make.ownedBy(chain[3])),
    ],
    namespace,
  );

  const result = await destroy('cm/level-0', '-n', namespace);

  expect(result.code, result.stderr).toBe(0);
  expect(fieldOf(result.json, 'outcome')[label(data)]).toBe('kept');
  expect(await remaining([...chain, sibling])).toEqual([]);
  expect([await standing([data]), await ownersOf(data)]).toEqual([[label(data)], []]);
});

it.concurrent('honours a marker that is only on the live object, or only in the manifest', async () => {
  const namespace = await cluster.namespace();
  const objects = ['live', 'declared', 'plain'].map((name) => make.configMap(name, { namespace }));
  await cluster.apply(objects);
  await cluster.patch(objects[0], { metadata: { annotations: HELM_KEEP } });
  objects[1].metadata.annotations = HELM_KEEP;

  expect((await withManifests('destroy', objects)).code).toBe(0);
  expect(await remaining(objects)).toEqual(['ConfigMap/live', 'ConfigMap/declared']);
});

it.concurrent('honours markers and new owners that come while the run is under way', async (context) => {
  const namespace = await cluster.namespace();
  const objects = await cluster.apply(
    [
      make.pod('gate', { finalizers: [HOLD] }),
      ...['marked', 'adopted', 'claimed', 'parent'].map((name) => make.configMap(name)),
    ],
    namespace,
  );
  const [gate, marked, adopted, claimed, parent] = objects;
  const [child, outsider] = await cluster.apply(
    [make.secret('child', make.ownedBy(parent)), make.secret('outsider')],
    namespace,
  );
  const run = await start(context, { target: listed(...objects) });
  await untilTerminating(gate);

  for (const object of [marked, child]) await cluster.patch(object, { metadata: { annotations: KEEP } });
  await cluster.patch(adopted, { metadata: make.ownedBy(outsider) });
  await cluster.patch(claimed, { metadata: { annotations: { 'meta.helm.sh/release-name': 'other' } } });
  await letGo(gate);
  const receipt = await run.wait();

  expect(receipt.phase).toBe('succeeded');
  expect(await remaining([...objects, child])).toEqual([marked, adopted, claimed, child].map(label));
  expect(await ownersOf(child)).toEqual([]);
  expect(fieldOf(receipt, 'reason')[label(adopted)]).toBe(
    'has been taken over by Secret outsider since the plan was made',
  );
});

it.concurrent('leaves a namespace standing if a claim in it is marked while the run is under way', async (context) => {
  const name = await cluster.namespace();
  const [gate, data, settings] = await cluster.apply(
    [make.pod('gate', { finalizers: [HOLD] }), make.claim('data'), make.configMap('settings')],
    name,
  );
  const run = await start(context, { target: { type: 'namespace', name } });
  await untilTerminating(gate);

  await cluster.patch(data, { metadata: { annotations: KEEP } });
  await letGo(gate);

  expect(await run.wait()).toMatchObject({ phase: 'failed', blockers: [{ cause: 'kept' }] });
  expect(await standing([make.namespace(name), data, settings])).toEqual([`Namespace/${name}`, label(data)]);
});

it.concurrent.for(['10m', '1s'])(
  'detaches a claim that is marked while a finalizer holds its owner, with a grace period of %s',
  async (gracePeriod, context) => {
    const namespace = await cluster.namespace();
    const [owner] = await cluster.apply(make.pod('owner', { finalizers: [HOLD] }), namespace);
    const [data] = await cluster.apply(make.claim('data', make.controlledBy(owner)), namespace);
    const run = await start(context, { target: named(namespace, owner), gracePeriod });
    await (gracePeriod === '1s' ? run.wait({ until: isBlocked }) : untilTerminating(owner));

    await cluster.patch(data, { metadata: { annotations: KEEP } });
    await eventually(async () => expect(await ownersOf(data)).toEqual([]));
    await letGo(owner);

    expect((await run.wait()).phase).toBe('succeeded');
    expect(await standing([data])).toEqual([label(data)]);
  },
);

it.concurrent('fails if something else deletes a survivor', async (context) => {
  const namespace = await cluster.namespace();
  const [gate, kept] = await cluster.apply(
    [make.pod('gate', { finalizers: [HOLD] }), make.configMap('kept', { annotations: KEEP })],
    namespace,
  );
  const run = await start(context, { target: listed(gate, kept) });
  await untilTerminating(gate);

  await cluster.remove(kept);
  await letGo(gate);

  expect(await run.wait()).toMatchObject({ phase: 'failed', blockers: [{ cause: 'survivor-lost' }] });
});

it.concurrent('refuses a named namespace that a marker would spare, until --keep or --ignore-keep', async () => {
  const name = await cluster.namespace();
  const objects = await cluster.apply(
    [make.claim('data', { annotations: HELM_KEEP }), make.configMap('settings')],
    name,
  );
  const all = [make.namespace(name), ...objects];

  const refused = await destroy('namespace', name);
  expect(refused.code).toBe(3);
  expect(refused.json.blockers[0].fix).toMatch(/--keep persistentvolumeclaims\/data .* --ignore-keep helm/);
  expect((await destroy('namespace', name, '--keep', 'pvc/data,cm/setings')).code).toBe(2);
  expect((await destroy('namespace', name, '--ignore-keep', 'kapp')).code).toBe(3);
  expect(await standing(all)).toHaveLength(3);

  expect((await destroy('namespace', name, '--keep', 'pvc/data')).code).toBe(0);
  expect(await standing(all)).toEqual([`Namespace/${name}`, 'PersistentVolumeClaim/data']);

  expect((await destroy('namespace', name, '--ignore-keep', 'helm')).code).toBe(0);
  expect(await remaining(all)).toEqual([]);
});

it.concurrent('does not report a dependent with a surviving owner as going', async () => {
  const namespace = await cluster.namespace();
  const owners = await cluster.apply([make.configMap('doomed'), make.configMap('stays')], namespace);
  const [shared] = await cluster.apply(make.secret('shared', make.ownedBy(...owners)), namespace);

  const both = await plan('cm', 'doomed', 'stays', '-n', namespace);
  const result = await destroy('cm/doomed', '-n', namespace);

  expect(fieldOf(both.json, 'action')[label(shared)]).toBe('cascade');
  expect(fieldOf(result.json, 'outcome')).toEqual({ 'ConfigMap/doomed': 'deleted' });
  expect(await standing([shared])).toEqual([label(shared)]);
});

it.concurrent('keeps a Pod that its ReplicaSet would adopt again, with what it mounts', async () => {
  const namespace = await cluster.namespace();
  const body = make.replicated('web', { volumes: [{ name: 'a', configMap: { name: 'settings' } }] }, { replicas: 2 });
  const objects = await cluster.apply([make.deployment('web', { body }), make.configMap('settings')], namespace);
  const [kept] = await untilThereAre(2, 'v1', 'Pod', namespace);

  const result = await withManifests('destroy', objects, '--keep', label(kept));

  expect(result.code, result.stderr).toBe(0);
  expect(await remaining(objects)).toEqual(['ConfigMap/settings']);
  expect(await cluster.list('apps/v1', 'ReplicaSet', namespace)).toEqual([]);
  expect((await cluster.list('v1', 'Pod', namespace)).map(label)).toEqual([label(kept)]);
  expect(await ownersOf(kept)).toEqual([]);
});

it.concurrent('keeps a selector match that is controlled from outside the scope', async () => {
  const namespace = await cluster.namespace();
  const objects = await cluster.apply(
    [make.deployment('web'), make.configMap('ours', { labels: { app: 'web' } })],
    namespace,
  );
  const pods = await untilThereAre(1, 'v1', 'Pod', namespace);

  const result = await destroy('-l', 'app=web', '-n', namespace);

  expect(result.code, result.stderr).toBe(0);
  expect(await standing([...objects, ...pods])).toEqual(['Deployment/web', label(pods[0])]);
});

it.concurrent('leaves a namesake of a named object alone', async (context) => {
  const namespace = await cluster.namespace();
  const [gate, settings] = await cluster.apply(
    [make.pod('gate', { finalizers: [HOLD] }), make.configMap('settings')],
    namespace,
  );
  const run = await start(context, { target: named(namespace, gate, settings) });
  await untilTerminating(gate);

  await cluster.remove(settings);
  await cluster.apply(make.configMap('settings'), namespace);
  await letGo(gate);

  expect(fieldOf(await run.wait(), 'outcome')).toEqual({ 'Pod/gate': 'deleted', 'ConfigMap/settings': 'replaced' });
  expect(await standing([settings])).toEqual([label(settings)]);
});

it.concurrent('honours a marker in the second of two manifests for one object', async () => {
  const namespace = await cluster.namespace();
  const plain = make.configMap('twice', { namespace });
  await cluster.create(plain);

  const result = await withManifests('plan', [plain, make.configMap('twice', { namespace, annotations: make.KEEP })]);

  expect(fieldOf(result.json, 'action')).toEqual({ 'ConfigMap/twice': 'keep' });
});

it.concurrent('saves a marked dependent whose other owner is gone, and leaves one whose other owner lives', async (context) => {
  const namespace = await cluster.namespace();
  const [gone, last] = await cluster.apply([make.configMap('gone'), make.configMap('last')], namespace);
  const elsewhere = await cluster.create(make.clusterRole(namespace));
  // The garbage collector is slow to notice a new kind, so the reference to `gone` outlasts it.
  const { widget } = await widgets();
  const [marked, shared] = await cluster.apply(
    [
      widget('marked', { finalizers: [], annotations: make.KEEP, ...make.ownedBy(gone, last) }),
      widget('shared', { finalizers: [], ...make.ownedBy(elsewhere, last) }),
    ],
    namespace,
  );
  await cluster.remove(gone);

  const receipt = await (await start(context, { target: named(namespace, last) })).wait();
  expect(fieldOf(receipt, 'outcome')).toEqual({ 'ConfigMap/last': 'deleted', 'Widget/marked': 'kept' });
  expect((await cluster.get(marked))?.metadata).not.toHaveProperty('ownerReferences');
  expect(await standing([shared])).toEqual(['Widget/shared']);
});
