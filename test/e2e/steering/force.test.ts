import { expect, it } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { startApiProxy } from '../../support/api-proxy.ts';
import { client, cluster, controlPlane, eventually, fieldOf, unique, user, winddown } from '../../support/e2e.ts';
import { configMap, destroyObjects, HOLD, namespaceOf, ownedBy, reaches, stuck } from '../why/support.ts';

const OTHER = 'example.com/other';

it.concurrent('strips the named finalizer from its own objects only, and says what may have leaked', async () => {
  const namespace = await cluster.namespace();
  const [, both, other] = await cluster.apply([
    configMap(namespace, 'held', { finalizers: [HOLD] }),
    configMap(namespace, 'both', { finalizers: [HOLD, OTHER] }),
    configMap(namespace, 'other', { finalizers: [OTHER] }),
  ]);
  const stranger = await stuck(configMap(namespace, 'stranger'));
  const run = await destroyObjects(namespace, ['cm/held', 'cm/both', 'cm/other']);
  await reaches(run, 'blocked');
  await expect(run.force('example.com/typo')).rejects.toThrow('none of its blocked objects has finalizer');

  const { code, json } = await winddown('force', run.name, '--finalizer', HOLD, '-o', 'json');
  expect([code, json.phase]).toEqual([0, 'blocked']);
  expect((await cluster.get(both)).metadata.finalizers).toEqual([OTHER]);
  expect((await cluster.get(stranger)).metadata.finalizers).toEqual([HOLD]);

  for (const object of [both, other]) await cluster.patch(object, { metadata: { finalizers: [] } });
  const receipt = await run.wait();
  expect(fieldOf(receipt, 'outcome')).toEqual({
    'ConfigMap/held': 'forced',
    'ConfigMap/both': 'forced',
    'ConfigMap/other': 'deleted',
  });
  expect(receipt.notes).toEqual([
    expect.stringContaining('The effects of finalizers'),
    expect.stringMatching(/example.com\/hold was forced off .*held.* may have leaked/),
  ]);
});

it.concurrent('works bottom-up, and counts as forced only what lost the finalizer', async () => {
  const namespace = await cluster.namespace();
  const held = (name: string, more = {}) => cluster.create(configMap(namespace, name, { finalizers: [HOLD], ...more }));
  const top = await held('a-top');
  await held('c-leaf', ownedBy(await held('b-middle', ownedBy(top))));
  const denied = await held('denied');
  await held('unanswered');
  const proxy = await startApiProxy(controlPlane, ({ method, url }) => {
    if (method === 'PATCH' && url.endsWith('/denied')) return { status: 403 };
    if (method === 'PATCH' && url.endsWith('/unanswered')) return { after: () => 'reset' };
  });
  const proxied = new Winddown({ env: user.env, kubeconfig: proxy.kubeconfig });
  const run = await destroyObjects(
    namespace,
    ['cm/a-top', 'cm/denied', 'cm/unanswered'],
    { cascade: 'foreground' },
    proxied,
  );
  await reaches(run, 'blocked');
  await eventually(async () => !!(await cluster.get(configMap(namespace, 'c-leaf'))).metadata.deletionTimestamp);

  await run.force(HOLD);
  const patched = proxy.requests.filter(({ method }) => method === 'PATCH').map(({ url }) => url.split('/').at(-1));
  expect([...new Set(patched)].filter((name) => name.includes('-'))).toEqual(['c-leaf', 'b-middle', 'a-top']);
  await expect(run.force(HOLD)).rejects.toThrow('cannot patch ConfigMap');

  await cluster.patch(denied, { metadata: { finalizers: [] } });
  expect(fieldOf(await run.wait(), 'outcome')).toEqual({
    'ConfigMap/a-top': 'forced',
    'ConfigMap/b-middle': 'forced',
    'ConfigMap/c-leaf': 'forced',
    'ConfigMap/unanswered': 'forced',
    'ConfigMap/denied': 'deleted',
  });
  await proxy.stop();
});

it.concurrent('finalizes no namespace that has contents, by either kind of finalizer', async () => {
  const name = unique('forced');
  const namespace = await cluster.create({ ...namespaceOf(name), metadata: { name, finalizers: [OTHER] } });
  const content = await stuck(configMap(name, 'a'));
  await cluster.remove(namespace);
  const run = await client.destroy({ target: { type: 'namespace', name }, autoApprove: true, gracePeriod: '200ms' });
  await reaches(run, 'blocked');

  for (const finalizer of ['kubernetes', OTHER]) {
    await expect(run.force(finalizer)).rejects.toThrow(`Namespace ${name} cannot be finalized, because it still holds`);
  }
  expect(await cluster.get(namespace)).toMatchObject({
    metadata: { finalizers: [OTHER] },
    spec: { finalizers: ['kubernetes'] },
  });

  await run.force(HOLD);
  expect(await cluster.exists(content)).toBe(false);
  await eventually(() => run.force(OTHER), 60_000);
  expect(fieldOf(await run.wait(), 'outcome')).toMatchObject({
    'ConfigMap/a': 'forced',
    [`Namespace/${name}`]: 'forced',
  });
});

it.concurrent('finalizes no CRD that has objects', async () => {
  const namespace = await cluster.namespace();
  const group = `${unique('forced')}.example.com`;
  const crd = await cluster.installCrd({ group, kind: 'Widget' });
  await stuck({ apiVersion: `${group}/v1`, kind: 'Widget', metadata: { namespace, name: 'w' } });
  await cluster.remove(crd);
  const run = await destroyObjects(namespace, [`crd/widgets.${group}`]);
  await reaches(run, 'blocked');
  await expect(run.force('customresourcecleanup.apiextensions.k8s.io')).rejects.toThrow(
    `still holds Widget ${namespace}/w`,
  );
  await run.force(HOLD);
  expect((await run.wait()).phase).toBe('succeeded');
});
