import { beforeAll, expect, it } from 'vitest';
import { startApiProxy } from '../../support/api-proxy.ts';
import { cluster, controlPlane, destroy, eventually, fieldOf, user } from '../../support/e2e.ts';
import { startOperator } from '../../support/operator.ts';
import { rootTests } from '../../support/roots.ts';
import { installUpstreamCrds } from '../../support/upstream-crds.ts';
import { apiVersion, DECLARATIVE, fleet, kymaCrds, MANDATORY } from './fleet.ts';
import { templateTests } from './templates.ts';

const kind = 'ModuleReleaseMeta';
const spec = { moduleName: 'warden', ocmComponentName: 'example.com/warden', mandatory: { version: '1.0.0' } };
const t = rootTests(cluster, user.env);

beforeAll(() => installUpstreamCrds(cluster, 'kyma-current', kymaCrds(kind, 'ModuleTemplate', 'Manifest')));

templateTests(cluster, t);

it.concurrent('counts the clusters, and leaves the deleting to lifecycle-manager', async ({ onTestFinished }) => {
  const f = await fleet(cluster);
  const { namespace } = f;
  const root = await f.root(kind, 'warden', spec);
  const manifests = await Promise.all([f.manifest('a'), f.manifest('b', { version: '0.9.0' })]);
  const other = await f.manifest('a', { module: 'other' });
  const cleanup = () => Promise.all(manifests.map((manifest) => cluster.remove(manifest)));
  const operator = await startOperator(cluster, { apiVersion, kind, finalizer: MANDATORY, namespace, cleanup });
  onTestFinished(operator.stop);
  await expect(t.plan({ ...f.request('warden'), keep: ['manifests/a-warden'] })).rejects.toThrow('would be kept');

  const result = await destroy('kyma-module', 'warden', '-n', namespace);
  expect(result.code, result.stderr).toBe(0);
  expect(result.json.notes).toContain('Uninstalls warden from 2 clusters.');
  expect(fieldOf(result.json, 'action')).toMatchObject({ 'Manifest/a-warden': 'await', 'Manifest/b-warden': 'await' });
  expect(operator.cleaned).toEqual([`${namespace}/warden`]);
  await t.expectGone(root, ...manifests);
  await t.expectAlive(other);
});

it.concurrent('names --take-over, which finishes the root and any late Manifest', async () => {
  const f = await fleet(cluster);
  const root = await f.root(kind, 'warden', spec);
  const slow = await f.manifest('a', { finalizers: [DECLARATIVE] });
  const { blockers } = await t.run(f.request('warden'), 'blocked');
  expect(blockers.find(({ cause }) => cause === 'no-operator')?.fix).toContain('--take-over');
  await t.expectAlive(slow);

  const run = await t.start(f.request('warden', { takeOver: true }));
  await t.untilTerminating(slow);
  const late = await f.manifest('b');
  expect(await t.finalizersOf(slow)).toEqual([DECLARATIVE]);
  await t.setFinalizers(slow, []);
  expect((await run.wait()).phase).toBe('succeeded');
  await t.expectGone(root, slow, late);
});

it.concurrent('lets no failing Manifest starve the others', async ({ onTestFinished }) => {
  const f = await fleet(cluster);
  const root = await f.root(kind, 'warden', spec);
  const [failing, ...rest] = await Promise.all(['a', 'b', 'c'].map((kyma) => f.manifest(kyma)));
  const proxy = await startApiProxy(controlPlane, ({ method, url }) =>
    method === 'DELETE' && url.includes('/a-warden') ? { status: 403 } : undefined,
  );
  onTestFinished(proxy.stop);
  const proxied = rootTests(cluster, { ...user.env, KUBECONFIG: proxy.kubeconfig });

  const run = await proxied.start(f.request('warden', { takeOver: true }));
  await run.wait({ until: ({ phase }) => phase === 'blocked' });
  await t.expectGone(...rest);
  await t.expectAlive(failing);
  expect(await t.finalizersOf(root)).toEqual([MANDATORY]);
  expect(await t.eventsOf(root)).toContainEqual(
    expect.stringContaining('Warning DeletingMandatoryModuleManifestError'),
  );
  const deleted = proxy.requests.filter(({ method }) => method === 'DELETE');
  expect(deleted[0].url).toContain('/modulereleasemetas/');

  proxy.hook = undefined;
  await eventually(() => t.expectGone(root, failing));
  expect((await run.wait()).phase).toBe('succeeded');
});

it.concurrent('finds Manifests by the module name, and names one that is never reconciled', async () => {
  const f = await fleet(cluster);
  await f.root(kind, 'warden-release', spec);
  const labels = { 'operator.kyma-project.io/skip-reconciliation': 'true' };
  const skipped = await f.manifest('a', { labels, finalizers: [DECLARATIVE] });
  const plain = await f.manifest('b');

  const { blockers } = await t.run(f.request('warden-release'), 'blocked');
  expect(blockers.find(({ cause }) => cause === 'skip-reconciliation')?.message).toContain('a-warden');
  expect(await t.finalizersOf(skipped)).toEqual([DECLARATIVE]);
  await t.expectGone(plain);
});

it.concurrent('refuses a module with channels', async () => {
  const f = await fleet(cluster);
  await f.root(
    kind,
    'warden',
    { ...spec, mandatory: undefined, channels: [{ channel: 'fast', version: '1.0.0' }] },
    [],
  );
  await expect(t.plan(f.request('warden'))).rejects.toThrow('is not a mandatory module');
});
