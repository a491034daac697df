import { afterAll, expect, it } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { eventually, ownCluster } from '../../support/e2e.ts';
import {
  causes,
  configMap,
  deployment,
  destroyObjects,
  webhook as failClosedWebhook,
  flatten,
  HOLD,
  namespaceOf,
  paste,
  reaches,
  service,
  stuck,
} from './support.ts';

// A dead APIService or conversion webhook holds every namespace of its cluster.
const { cluster, user, stop } = await ownCluster();
const client = new Winddown({ env: user.env });
afterAll(stop);

async function deadApi(group: string) {
  const [api] = await cluster.apply({
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: `v1.${group}` },
    spec: {
      group,
      version: 'v1',
      groupPriorityMinimum: 1,
      versionPriority: 1,
      insecureSkipTLSVerify: true,
      service: { namespace: 'default', name: 'api' },
    },
  });
  await eventually(async () => (await client.why()).unread.some((each) => each.group === group));
  return api;
}

it('names the APIService that holds a namespace, and forces past it only if it can hold no objects', async () => {
  await cluster.apply([service('default', 'api'), deployment('default', 'api', 0)]);
  const namespace = await cluster.namespace();
  const metrics = await deadApi('metrics.k8s.io');
  const run = await client.destroy({
    target: { type: 'namespace', name: namespace },
    autoApprove: true,
    gracePeriod: '200ms',
  });
  await reaches(run, 'blocked');
  await eventually(async () => !!(await cluster.get(namespaceOf(namespace))).status.conditions);
  await run.resume();

  const why = await client.why({ object: `ns/${namespace}` });
  expect(causes(why)).toEqual(['namespace-contents', 'api-service', 'scaled-to-zero']);
  expect(flatten(why.blockers)[1].message).toContain('Service default/api, which has no ready endpoint');
  expect((await run.status()).blockers).toEqual(why.blockers);

  await deadApi('store.example.com');
  await expect(run.force('kubernetes')).rejects.toThrow('may still hold store.example.com, which cannot be listed');
  expect(await cluster.exists(namespaceOf(namespace))).toBe(true);

  const { blockers } = await client.why({ object: 'things.store.example.com/a' });
  await paste(blockers[0].fix, user.env);
  await eventually(() => run.force('kubernetes'));
  const receipt = await run.wait();
  expect(receipt.objects.find(({ kind }) => kind === 'Namespace').outcome).toBe('forced');
  expect(await cluster.exists(namespaceOf(namespace))).toBe(false);
  await cluster.remove(metrics);
});

it('lists all that has been terminating too long, and explains each once', async () => {
  const namespace = await cluster.namespace();
  await stuck(configMap(namespace, 'inside'), 'test', cluster);
  await stuck(configMap('default', 'outside'), 'test', cluster);
  await cluster.remove(namespaceOf(namespace));

  expect((await user.run(['why', '-A'])).stdout).toMatch(/^Nothing.* has been terminating for 5m or longer/);
  const { json } = await user.run(['why', '-A', '--older-than', '0s', '-o', 'json']);
  expect(json.objects.map(({ name }) => name).sort()).toEqual(['inside', 'outside', namespace]);
  expect(json.blockers.map(({ cause }) => cause)).toEqual(['namespace-contents', 'finalizer']);
  const { objects } = await client.why({ namespace: 'default', olderThan: '0s' });
  expect(objects).toMatchObject([{ name: 'outside', state: 'terminating' }]);
});

it('lists what would hold the next deletion, although nothing is terminating that long', async () => {
  const namespace = await cluster.namespace();
  const unserved = await cluster.create(configMap(namespace, 'unserved', { finalizers: ['example.com/nobody'] }));
  const [hook, api] = [
    await cluster.create(failClosedWebhook(namespace, ['DELETE'])),
    await deadApi('idle.example.com'),
  ];
  const { objects, blockers } = await client.why();
  await Promise.all([hook, api].map((each) => cluster.remove(each)));

  expect(objects).toEqual([]);
  const saying = (cause, text) => expect.objectContaining({ cause, message: expect.stringContaining(text) });
  expect(blockers).toContainEqual(saying('api-service', api.metadata.name));
  expect(blockers).toContainEqual(saying('admission-webhook', `Service ${namespace}/hook`));
  expect(blockers).toContainEqual(saying('controller-gone', `${namespace}/${unserved.metadata.name}`));
});

it('blocks a run on a conversion webhook that dies under it', async () => {
  const group = 'convert.example.com';
  const crd = await cluster.installCrd({ group, kind: 'Widget', versions: ['v1', 'v2'] });
  const widget = await cluster.create({
    apiVersion: `${group}/v1`,
    kind: 'Widget',
    metadata: { name: 'w', finalizers: [HOLD] },
  });
  const run = await destroyObjects('default', ['widget/w'], {}, client);
  await reaches(run, 'blocked');
  const webhook = {
    conversionReviewVersions: ['v1'],
    clientConfig: { service: { namespace: 'default', name: 'convert' } },
  };
  await cluster.patch(crd, { spec: { conversion: { strategy: 'Webhook', webhook } } });

  const { blockers } = await eventually(async () => {
    const why = await client.why({ object: 'widget/w' });
    expect(causes(why)).toEqual(['conversion-webhook']);
    return why;
  });
  expect(blockers[0].message).toContain('Service default/convert, which does not exist');
  await run.resume();
  expect((await run.status()).blockers).toEqual(blockers);

  const namespace = await cluster.namespace();
  await cluster.create({ apiVersion: `${group}/v1`, kind: 'Widget', metadata: { namespace, name: 'inside' } });
  await cluster.remove(namespaceOf(namespace));
  const [held] = (await client.why({ object: `ns/${namespace}` })).blockers;
  expect([held.cause, held.fix, held.because[0]]).toEqual(['namespace-contents', blockers[0].fix, blockers[0]]);

  await paste(blockers[0].fix, user.env);
  await eventually(async () => !!(await cluster.patch(widget, { metadata: { finalizers: [] } })));
  await run.resume();
  expect((await run.wait()).phase).toBe('succeeded');
});

it('names the Flux Kustomization that puts an object back, unless it is suspended', async () => {
  const group = 'kustomize.toolkit.fluxcd.io';
  await cluster.installCrd({ group, kind: 'Kustomization' });
  const labels = { [`${group}/name`]: 'apps', [`${group}/namespace`]: 'default' };
  const [manager] = await cluster.apply([
    { apiVersion: `${group}/v1`, kind: 'Kustomization', metadata: { name: 'apps' }, spec: { prune: true } },
    configMap('default', 'synced', { labels }),
  ]);
  expect((await client.why({ object: 'cm/synced' })).blockers).toMatchObject([
    { cause: 'recreated', message: expect.stringContaining('recreated by Kustomization default/apps') },
  ]);
  await cluster.patch(manager, { spec: { suspend: true } });
  expect((await client.why({ object: 'cm/synced' })).blockers).toEqual([]);
});

it("names the APIService behind a run's kind once it stops answering", async () => {
  const group = 'moved.example.com';
  await cluster.installCrd({ group, kind: 'Gadget' });
  await cluster.create({ apiVersion: `${group}/v1`, kind: 'Gadget', metadata: { name: 'g', finalizers: [HOLD] } });
  const run = await destroyObjects('default', ['gadget/g'], {}, client);
  await reaches(run, 'blocked');
  await cluster.patch(
    { apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService', metadata: { name: `v1.${group}` } },
    {
      metadata: { labels: null },
      spec: { insecureSkipTLSVerify: true, service: { namespace: 'default', name: 'absent' } },
    },
  );
  await eventually(async () => {
    await run.resume();
    expect(flatten((await run.status()).blockers).map(({ message }) => message)).toContainEqual(
      expect.stringContaining('Service default/absent, which does not exist'),
    );
  });
  await run.cancel();
});
