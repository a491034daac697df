import { expect, it } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { client, cluster, eventually, user } from '../../support/e2e.ts';
import {
  causes,
  configMap,
  deployment,
  destroyObjects,
  narrowKubeconfig,
  paste,
  reaches,
  service,
  stuck,
  webhook,
} from './support.ts';

/** The API server takes a moment to learn of a webhook. */
const untilFailing = (namespace: string) =>
  eventually(async () => {
    const reply = await cluster.request('DELETE', `/api/v1/namespaces/${namespace}/configmaps/a`, { dryRun: ['All'] });
    return reply.status === 500;
  });

it.concurrent('blocks a run on the webhook that fails its DELETE, and goes on once the fix is pasted', async () => {
  const namespace = await cluster.namespace();
  const [held] = await cluster.apply([
    configMap(namespace, 'a'),
    service(namespace, 'hook'),
    deployment(namespace, 'hook', 0),
    webhook(namespace, ['DELETE']),
  ]);
  await untilFailing(namespace);

  const why = await client.why({ object: 'cm/a', namespace });
  expect(causes(why)).toEqual(['admission-webhook', 'scaled-to-zero']);
  expect(why.blockers[0].message).toContain(`Service ${namespace}/hook, which has no ready endpoint`);

  const run = await destroyObjects(namespace, ['cm/a']);
  expect((await reaches(run, 'blocked')).blockers).toEqual(why.blockers);
  await paste(why.blockers[0].fix);
  expect((await run.wait()).phase).toBe('succeeded');
  expect(await cluster.exists(held)).toBe(false);
});

it.concurrent('names the webhook from the error where a Role hides its configuration', async () => {
  const namespace = await cluster.namespace();
  await cluster.apply([configMap(namespace, 'a'), webhook(namespace, ['DELETE'])]);
  const kubeconfig = await narrowKubeconfig(namespace, ['get', 'list', 'watch', 'delete']);
  await untilFailing(namespace);
  const run = await destroyObjects(namespace, ['cm/a'], {}, new Winddown({ env: user.env, kubeconfig }));
  expect((await reaches(run, 'blocked')).blockers).toMatchObject([
    { cause: 'admission-webhook', message: expect.stringContaining('check.example.com') },
  ]);
  await run.cancel();
});

it.concurrent('blames a dead webhook for a finalizer only if it would really be called', async () => {
  const namespace = await cluster.namespace();
  await stuck(configMap(namespace, 'a', { labels: { tier: 'db' } }));
  const firstCause = async (operations: string[], more = {}) => {
    await cluster.apply(webhook(namespace, operations, more));
    return (await client.why({ object: 'cm/a', namespace })).blockers[0];
  };
  const tier = (operator: string) => ({
    objectSelector: { matchExpressions: [{ key: 'tier', operator, values: ['db'] }] },
  });

  expect((await firstCause(['UPDATE'], tier('In'))).message).toMatch(
    /cannot have a finalizer removed.*hook, which does not exist/,
  );
  expect((await firstCause(['UPDATE'], tier('NotIn'))).cause).toBe('finalizer');
  expect((await firstCause(['CREATE', 'DELETE'])).cause).toBe('finalizer');
  expect((await firstCause(['*'], { failurePolicy: 'Ignore' })).cause).toBe('finalizer');
  const elsewhere = { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': `${namespace}-2` } } };
  expect((await firstCause(['*'], elsewhere)).cause).toBe('finalizer');
  await cluster.patch(
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    { metadata: { labels: { team: namespace } } },
  );
  // With the object selector, other tests' diagnoses pass over this webhook without reading their Namespace.
  const labelled = { ...tier('In'), namespaceSelector: { matchLabels: { team: namespace } } };
  expect((await firstCause(['UPDATE'], labelled)).message).toMatch(/cannot have a finalizer removed/);
});
