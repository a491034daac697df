import { beforeAll, expect, it } from 'vitest';
import { cluster, eventually, fieldOf, unique, user } from '../../support/e2e.ts';
import { ownerReference, rootTests } from '../../support/roots.ts';

const group = `${unique('own')}.example.com`;
const FINALIZER = 'example.com/cleanup';
const SLOW = ['example.com/slow'];
const t = rootTests(cluster, user.env);
const byLabel = { kind: 'configmap', match: { label: 'shop' } };
const byReference = { kind: `tills.${group}`, match: { field: 'spec.shopRef' } };

beforeAll(() => Promise.all(['Shop', 'Till'].map((kind) => cluster.installCrd({ group, kind }))));

async function shop({ name = unique('shop'), finalizers = [] } = {}) {
  const namespace = await cluster.namespace();
  const make = (apiVersion, kind, metadata, spec?) =>
    cluster.create({ apiVersion, kind, metadata: { namespace, ...metadata }, spec });
  const makeRoot = () => make(`${group}/v1`, 'Shop', { name, finalizers });
  return {
    name,
    namespace,
    makeRoot,
    root: await makeRoot(),
    config: (own, metadata = {}) => make('v1', 'ConfigMap', { name: own, labels: { shop: name }, ...metadata }),
    till: (own, shopRef) => make(`${group}/v1`, 'Till', { name: own }, { shopRef }),
    request: (dependents, more = {}) => ({
      target: {
        type: 'objects',
        namespace,
        refs: [`shops.${group}/${name}`],
        finalizer: FINALIZER,
        dependents,
        ...more,
      },
    }),
  };
}

it.concurrent('holds the root while each order goes, and takes a dependent that comes late', async () => {
  const s = await shop();
  const first = await s.config('first', { finalizers: SLOW });
  const second = await s.till('second', { name: s.name });
  const kept = await s.config('kept', { annotations: { for: s.name }, ownerReferences: [ownerReference(s.root)] });
  const keep = { kind: 'configmap', match: { annotation: 'for' }, action: 'keep' };
  const run = await t.start(s.request([byLabel, { ...byReference, order: 1 }, keep]));

  await t.untilTerminating(first);
  await t.untilTerminating(s.root);
  await t.expectAlive(second);
  expect(await t.finalizersOf(s.root)).toEqual([FINALIZER]);
  const late = await s.config('late');
  await t.setFinalizers(first, []);

  expect(fieldOf(await run.wait(), 'late')).toMatchObject({ 'ConfigMap/late': true });
  await t.expectGone(s.root, first, second, late);
  expect((await cluster.get(kept)).metadata.ownerReferences).toBeUndefined();
});

it.concurrent('awaits without deleting, and a second run finishes the terminating root', async () => {
  const s = await shop();
  const till = await s.till('till', { uid: s.root.metadata.uid });
  const request = s.request([{ ...byReference, action: 'await' }], { finalizer: undefined });

  expect(JSON.stringify((await t.run(request, 'blocked')).blockers)).toContain('Till');
  await t.expectAlive(till);
  expect(await t.finalizersOf(s.root)).toEqual(['winddown.dev/dependents']);

  await cluster.remove(till);
  await t.run(request);
  await t.expectGone(s.root);
});

it.concurrent("leaves a namesake's dependents, and refuses one that could be either's", async () => {
  const s = await shop();
  const twin = await shop({ name: s.name });
  const everywhere = s.request([{ ...byReference, allNamespaces: true }]);
  const elsewhere = await shop();
  const unclear = await elsewhere.till('unclear', { name: s.name });
  await expect(t.plan(everywhere)).rejects.toThrow(/Till \S+unclear may belong to/);
  await cluster.remove(unclear);

  const ours = await twin.till('ours', { name: s.name, namespace: s.namespace });
  const theirs = [
    await twin.till('by-name', { name: s.name }),
    await s.till('by-uid', { name: s.name, uid: twin.root.metadata.uid }),
    await s.till('other-kind', { name: s.name, kind: 'Market' }),
  ];
  await t.run(everywhere);
  await t.expectGone(s.root, ours);
  await t.expectAlive(twin.root, ...theirs);
});

it.concurrent('stops matching by name once a namesake has replaced the root', async () => {
  const s = await shop();
  const first = await s.config('first', { finalizers: SLOW });
  const byName = await s.till('by-name', s.name);
  const byUid = await s.till('by-uid', s.root.metadata.uid);
  const run = await t.start(s.request([byLabel, { ...byReference, order: 1 }]));
  await t.untilTerminating(first);

  await t.setFinalizers(s.root, []);
  const namesake = await eventually(s.makeRoot);
  await t.setFinalizers(first, []);

  expect((await run.wait()).phase).toBe('succeeded');
  await t.expectGone(byUid);
  await t.expectAlive(namesake, byName);
});

it.concurrent('names an unknown kind or a bad finalizer', async () => {
  const s = await shop();
  await expect(t.plan(s.request([{ ...byLabel, kind: 'nonesuch' }]))).rejects.toThrow('no kind "nonesuch"');
  await expect(t.plan(s.request([], { finalizer: 'a b' }))).rejects.toThrow('target.finalizer');
});
