import { expect, it } from 'vitest';
import { cluster, fieldOf, unique } from '../../support/e2e.ts';
import { alive, dependsOn, KEEP, keyOf, newPackage, OWNER } from './package.ts';

it.concurrent('5, 6, 16, 19, 24, 25: a dry run only reports; a destroy removes the objects, then the inventory', async () => {
  const app = await newPackage();
  const base = app.configMap('base');
  const objects = await app.apply([base, app.configMap('top', dependsOn(base))]);
  const succeeded = { base: 'Successful', top: 'Successful' };
  expect((await app.events(['--dry-run'])).of('delete')).toEqual(succeeded);
  expect(await alive(...objects, app.record)).toEqual([true, true, true]);

  const { code, all, of } = await app.events();
  expect([code, of('delete'), of('wait'), of('prune')]).toEqual([0, succeeded, succeeded, {}]);
  expect(all[0]).toEqual({
    timestamp: expect.stringMatching(/^[\d-]+T[\d:]+Z$/),
    type: 'group',
    action: 'Delete',
    status: 'Started',
  });
  expect(all[1]).toMatchObject({ group: '', kind: 'ConfigMap', namespace: app.namespace, name: 'top' });
  expect(all.at(-2)).toMatchObject({
    type: 'summary',
    action: 'Delete',
    count: 2,
    successful: 2,
    skipped: 0,
    failed: 0,
  });
  expect(await alive(...objects, app.record)).toEqual([false, false, false]);
});

it.concurrent('24: an empty inventory goes too, and a missing one is nothing to do', async () => {
  const app = await newPackage();
  await app.apply([]);
  expect(fieldOf(await app.destroy(), 'outcome')).toEqual({ 'ConfigMap/inv': 'deleted' });
  expect(await app.destroy()).toMatchObject({ phase: 'succeeded', objects: [] });
});

it.concurrent('8, 9: a keep annotation abandons its object, unless its value is wrong or empty', async () => {
  const app = await newPackage();
  const [key] = Object.keys(KEEP);
  const objects = await app.apply(['keep', 'Keep', ''].map((value, at) => app.configMap(`c${at}`, { [key]: value })));
  expect((await app.destroy()).phase).toBe('succeeded');
  expect(await alive(...objects, app.record)).toEqual([true, false, false, false]);
  expect((await cluster.get(objects[0]))?.metadata.annotations).toEqual(KEEP);
});

it.concurrent('22: what the policy skips stays listed, and another inventory never loses its annotation', async () => {
  const app = await newPackage();
  const theirs = { [OWNER]: 'another' };
  const [own, unowned, foreign, marked] = await app.apply([
    app.configMap('own'),
    app.configMap('unowned', { [OWNER]: undefined }),
    app.configMap('foreign', theirs),
    app.configMap('marked', { ...theirs, ...KEEP }),
  ]);
  for (const [policy, left] of [
    ['strict', [foreign, marked, unowned]],
    ['adopt', [foreign, marked]],
  ] as const) {
    expect((await app.destroy({ policy })).phase).toBe('succeeded');
    expect(await app.listed()).toEqual(left.map(keyOf));
    expect(await alive(own, unowned, foreign)).toEqual([false, policy === 'strict', true]);
  }
  await app.destroy({ policy: 'force-adopt' });
  expect(await alive(foreign, app.record)).toEqual([false, false]);
  expect((await cluster.get(marked))?.metadata.annotations[OWNER]).toBe('another');
});

it.concurrent('17: what a skipped object depends on is skipped; a dependency that is gone is no error', async () => {
  const app = await newPackage();
  const base = app.configMap('base', dependsOn(app.configMap('long-gone')));
  await app.apply([base, app.configMap('top', { ...dependsOn(base), [OWNER]: 'another' })]);
  expect(Object.values(fieldOf(await app.destroy(), 'outcome'))).toEqual(['kept', 'kept', 'kept']);
  await app.destroy({ policy: 'force-adopt' });
  expect(await alive(base, app.record)).toEqual([false, false]);
});

it.concurrent('18, 34: a corrupt depends-on refuses the run, and --keep lets the valid objects go', async () => {
  const app = await newPackage();
  const invalid = app.configMap('invalid', { 'config.kubernetes.io/depends-on': 'nonsense' });
  const objects = await app.apply([invalid, app.configMap('valid')]);
  expect(await app.destroy()).toMatchObject({ phase: 'refused', blockers: [{ cause: 'depends-on' }] });
  expect(await alive(...objects)).toEqual([true, true]);
  await app.destroy({}, { keep: ['configmap/invalid'] });
  expect(await alive(...objects)).toEqual([true, false]);
  expect(await app.listed()).toEqual([keyOf(invalid)]);
});

it.concurrent('27, 28: dependents go first, and containers after their contents', async (test) => {
  const app = await newPackage();
  const group = `${unique('g')}.example.com`;
  const crd = await cluster.installCrd({ group, kind: 'Widget' });
  await cluster.patch(crd, { metadata: { annotations: { [OWNER]: app.id } } });
  const other = unique('other');
  const first = app.pod('first');
  const second = app.inNamespace(other, app.pod('second', dependsOn(first)));
  const spaces = [other, app.namespace].map(app.namespaceObject);
  const widget = app.object(`${group}/v1`, 'Widget', 'widget');
  await app.apply([...spaces, first, second, app.pod('third', dependsOn(second)), widget], [keyOf(crd)]);
  const { requests } = await app.proxy(test);

  expect((await app.destroy()).phase).toBe('succeeded');
  const deleted = requests.filter(({ method }) => method === 'DELETE').map(({ url }) => url.split('/').at(-1));
  expect([...new Set(deleted)]).toEqual([
    'widget',
    'third',
    'second',
    'first',
    crd.metadata.name,
    other,
    'inv',
    app.namespace,
  ]);
  expect(await alive(crd, ...spaces)).toEqual([false, false, false]);
});

it.concurrent('names a malformed key, or a ConfigMap that is no inventory, and changes nothing', async () => {
  const app = await newPackage();
  const [a] = await app.apply([app.configMap('a')], ['shop_under_score_apps_Deployment']);
  await expect(app.plan()).rejects.toThrow('malformed key "shop_under_score_apps_Deployment"');
  expect(await app.destroy()).toMatchObject({ phase: 'refused', blockers: [{ cause: 'bad-input' }] });
  await app.apply([], ['_web_apps_Deployment']);
  await expect(app.plan()).rejects.toThrow('lists Deployment web without a namespace');
  await expect(app.plan({ name: 'a' })).rejects.toThrow('is not an inventory');
  expect(await alive(a, app.record)).toEqual([true, true]);
});
