import { expect, it, onTestFinished } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { startApiProxy } from '../../support/api-proxy.ts';
import { client, cluster, controlPlane, eventually, unique, user } from '../../support/e2e.ts';
import {
  causes,
  configMap,
  deployment,
  destroyObjects,
  flatten,
  HOLD,
  narrowKubeconfig,
  paste,
  reaches,
  stuck,
  webhook,
} from './support.ts';

it('names who set a finalizer whose controller is gone, with a fix that strips it from that object alone', async () => {
  const namespace = await cluster.namespace();
  const finalizers = [HOLD, 'example.com/other'];
  const held = await stuck(configMap(namespace, 'a', { finalizers }), 'lost-operator');

  const why = await client.why({ object: 'cm/a', namespace });
  expect(causes(why)).toEqual(['finalizer', 'controller-gone', 'finalizer', 'controller-gone']);
  const [first] = why.blockers;
  expect(first.message).toBe(`ConfigMap ${namespace}/a is held by finalizer ${HOLD}, set by lost-operator`);
  expect(first.risk).toContain('may leak');

  await paste(first.fix);
  await expect(paste(first.fix)).rejects.toThrow();
  expect((await cluster.get(held)).metadata.finalizers).toEqual(['example.com/other']);

  await cluster.patch(held, { metadata: { finalizers: [] } });
  await stuck(configMap(namespace, 'a', { finalizers }));
  await expect(paste(first.fix)).rejects.toThrow();
  expect((await cluster.get(held)).metadata.finalizers).toEqual(finalizers);
});

it('tells a controller that is scaled to zero from one that is not ready and one that is', async () => {
  const namespace = await cluster.namespace();
  const name = unique('operator');
  await cluster.create(deployment(namespace, name, 0));
  await stuck(configMap(namespace, 'a'), name);
  const deepest = async () => flatten((await client.why({ object: 'cm/a', namespace })).blockers).at(-1);

  const stopped = await deepest();
  expect(stopped).toMatchObject({ cause: 'scaled-to-zero', message: expect.stringContaining(`${namespace}/${name}`) });
  await paste(stopped.fix);
  expect((await deepest()).cause).toBe('not-ready');

  const pod = await eventually(async () => (await cluster.list('v1', 'Pod', namespace))[0] ?? false);
  await cluster.patchStatus(pod as never, {
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
  });
  await eventually(async () => (await deepest()).cause === 'controller-running');
});

it('finds an operator by its RBAC, and reports the cloud dependency that it has met', async () => {
  const namespace = await cluster.namespace();
  const group = `${unique('why')}.example.com`;
  await cluster.installCrd({ group, kind: 'Network' });
  const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { namespace, name: 'net' } };
  await cluster.apply([
    deployment(namespace, 'net', 0),
    deployment(namespace, 'manager', 0),
    { ...rbac, kind: 'Role', rules: [{ apiGroups: [group], resources: ['networks'], verbs: ['update'] }] },
    {
      ...rbac,
      kind: 'RoleBinding',
      roleRef: { kind: 'Role', name: 'net' },
      subjects: [{ kind: 'ServiceAccount', name: 'net', namespace }],
    },
  ]);
  const network = await stuck(
    { apiVersion: `${group}/v1`, kind: 'Network', metadata: { namespace, name: 'n' } },
    'manager',
  );
  const message = 'DependencyViolation: vpc-1 has dependencies';
  await cluster.patchStatus(network, { status: { conditions: [{ type: 'Synced', status: 'False', message }] } });

  const why = await client.why({ object: `networks.${group}/n`, namespace });
  expect(why.blockers[0].because).toMatchObject([
    { cause: 'cloud-dependency', message: expect.stringContaining(message) },
    {
      cause: 'scaled-to-zero',
      message: expect.stringContaining(`${namespace}/net, which may write networks.${group}`),
    },
  ]);
});

it('quotes the last warning since the deletion began', async () => {
  const namespace = await cluster.namespace();
  const { metadata } = await stuck(configMap(namespace, 'a'));
  const involvedObject = { kind: 'ConfigMap', namespace, name: 'a', uid: metadata.uid };
  const event = { apiVersion: 'v1', kind: 'Event', type: 'Warning', reason: 'Failed', involvedObject };
  await cluster.create({ ...event, metadata: { namespace, name: 'new' }, message: 'backup not done' });
  await cluster.create({
    ...event,
    metadata: { namespace, name: 'old' },
    message: 'ResourceInUse',
    lastTimestamp: '2020-01-01T00:00:00Z',
  });
  const { blockers } = await client.why({ object: 'cm/a', namespace });
  expect(blockers[0].because[0]).toMatchObject({
    cause: 'warning',
    message: expect.stringContaining('backup not done'),
  });
});

it('under a namespaced Role, does not claim that the controller is gone', async () => {
  const namespace = await cluster.namespace();
  await stuck(configMap(namespace, 'a'), 'some-operator');
  const narrow = new Winddown({ env: user.env, kubeconfig: await narrowKubeconfig(namespace, ['get']) });
  await eventually(async () => expect(causes(await narrow.why({ object: 'cm/a' }))).toEqual(['finalizer', 'unknown']));
  expect(causes(await narrow.why({ object: 'secret/a' }))).toEqual(['permission']);
});

it('gives a blocked run the same diagnosis, in a few reads, and still blocks when the diagnosis fails', async () => {
  const namespace = await cluster.namespace();
  const held = await stuck(configMap(namespace, 'a'), 'lost-operator');
  // A webhook that selects another namespace by its name costs no read.
  const elsewhere = await cluster.create(webhook(unique('elsewhere'), ['UPDATE']));
  onTestFinished(() => cluster.remove(elsewhere));
  const proxy = await startApiProxy(controlPlane);
  const proxied = new Winddown({ env: user.env, kubeconfig: proxy.kubeconfig });
  const direct = await proxied.why({ object: 'cm/a', namespace });
  expect(proxy.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
  expect(proxy.requests.length).toBeLessThanOrEqual(10);

  const run = await destroyObjects(namespace, ['cm/a'], {}, proxied);
  const { blockers } = await reaches(run, 'blocked');
  expect(blockers).toEqual([{ ...direct.blockers[0], fix: `winddown force ${run.name} --finalizer ${HOLD}` }]);
  expect((await client.why({ run: run.name })).blockers).toEqual(blockers);

  proxy.hook = ({ url }) => (url === '/apis' ? { status: 500 } : undefined);
  await run.resume();
  expect(await run.status()).toMatchObject({
    phase: 'blocked',
    blockers: [
      { message: expect.stringContaining(`still waiting for ConfigMap ${namespace}/a, and the diagnosis failed`) },
    ],
  });

  proxy.hook = undefined;
  await cluster.patch(held, { metadata: { finalizers: [] } });
  expect((await run.wait()).phase).toBe('succeeded');
  await proxy.stop();
});

it('explains a run that is still within its grace period', async () => {
  const namespace = await cluster.namespace();
  const held = await cluster.create(configMap(namespace, 'a', { finalizers: [HOLD] }));
  const run = await destroyObjects(namespace, ['cm/a'], { gracePeriod: '10m' });
  await eventually(async () => !!(await cluster.get(held)).metadata.deletionTimestamp);
  const why = await client.why({ run: run.name });
  expect(why).toMatchObject({ phase: 'running', blockers: [{ cause: 'finalizer' }] });
  await run.cancel();
});

it('blocks a run on missing permission and on expired credentials, and diagnoses by list where it may not get', async () => {
  const namespace = await cluster.namespace();
  await cluster.create(configMap(namespace, 'a', { finalizers: [HOLD] }));
  let status = 403;
  const proxy = await startApiProxy(controlPlane, ({ method, url }) => {
    if (method === 'GET' && url.endsWith('/configmaps/a')) return { status: 403 };
    return status === 401 || (method === 'DELETE' && status === 403) ? { status } : undefined;
  });
  const proxied = new Winddown({ env: user.env, kubeconfig: proxy.kubeconfig });
  const run = await destroyObjects(namespace, ['cm/a'], {}, proxied);
  const cause = async () => (await client.why({ run: run.name })).blockers[0]?.cause;
  await reaches(run, 'blocked');
  expect(await cause()).toBe('permission');
  status = 401;
  await eventually(async () => (await cause()) === 'credentials');
  status = 200;
  await run.resume();
  await reaches(run, 'blocked');
  expect(await cause()).toBe('finalizer');
  await run.cancel();
  await proxy.stop();
});

it('does not guess at a controller where nothing says who set the finalizer', async () => {
  const namespace = await cluster.namespace();
  await cluster.patch(await stuck(configMap(namespace, 'a')), { metadata: { managedFields: [{}] } });
  expect(causes(await client.why({ object: 'cm/a', namespace }))).toEqual(['finalizer', 'unknown']);
});
