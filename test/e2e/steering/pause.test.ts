import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { startApiProxy } from '../../support/api-proxy.ts';
import { client, cluster, controlPlane, eventually, newUser, user } from '../../support/e2e.ts';
import { configMap, destroyObjects, HOLD, reaches } from '../why/support.ts';

/** A run with two slow DELETEs in flight at a time, and many more to send. */
async function underWay() {
  const namespace = await cluster.namespace();
  const names = Array.from({ length: 60 }, (_, at) => `item-${at}`);
  await Promise.all(names.map((name) => cluster.create(configMap(namespace, name))));
  const proxy = await startApiProxy(controlPlane, ({ method }) => (method === 'DELETE' ? sleep(700) : undefined));
  onTestFinished(() => proxy.stop());
  const slow = new Winddown({ env: { ...user.env, WINDDOWN_CONCURRENCY: '2' }, kubeconfig: proxy.kubeconfig });
  const run = await destroyObjects(
    namespace,
    names.map((name) => `cm/${name}`),
    { gracePeriod: '10m' },
    slow,
  );
  const sent = () => proxy.requests.filter(({ method }) => method === 'DELETE').length;
  const left = async () =>
    (await cluster.list('v1', 'ConfigMap', namespace)).filter(({ metadata }) => names.includes(metadata.name)).length;
  await eventually(() => sent() > 0);
  return { run, proxy, sent, left };
}

it('deletes nothing more once pause has returned, and finishes after resume', async () => {
  const { run, proxy, sent, left } = await underWay();
  await run.pause();
  const atPause = [sent(), await left()];
  expect(atPause[1]).toBeGreaterThan(0);
  await sleep(1500);
  expect([sent(), await left()]).toEqual(atPause);
  expect(await run.status()).toMatchObject({ phase: 'paused', remaining: atPause[1] });

  proxy.hook = undefined;
  await run.resume();
  expect((await run.wait()).phase).toBe('succeeded');
  expect(await left()).toBe(0);
});

it('waits for DELETEs in flight when cancelled, so that the receipt is true', async () => {
  const { run, sent, left } = await underWay();
  const { phase, objects } = await run.cancel();
  const pending = objects.filter(({ outcome }) => outcome === 'pending').length;
  expect(phase).toBe('cancelled');
  expect(pending).toBeGreaterThan(0);
  await sleep(1000);
  expect([await left(), sent()]).toEqual([pending, objects.length - pending]);
});

it('stays paused through a crash, though its blocker has cleared', async () => {
  const namespace = await cluster.namespace();
  const [held, later] = await cluster.apply([
    {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { namespace, name: 'a', finalizers: [HOLD] },
      spec: { containers: [{ name: 'a', image: 'none' }] },
    },
    configMap(namespace, 'later'),
  ]);
  const own = await newUser();
  const run = await destroyObjects(namespace, ['pod/a', 'cm/later'], {}, new Winddown({ env: own.env }));
  await reaches(run, 'blocked');
  await run.pause();
  await cluster.patch(held, { metadata: { finalizers: [] } });
  await own.kill('worker', 'server');

  expect((await run.status()).phase).toBe('paused');
  expect(await cluster.exists(later)).toBe(true);
  await run.resume();
  expect((await run.wait()).phase).toBe('succeeded');
  expect(await cluster.exists(later)).toBe(false);
});

it('does not begin when approved while paused', async () => {
  const namespace = await cluster.namespace();
  await cluster.create(configMap(namespace, 'a', { finalizers: [HOLD] }));
  const run = await destroyObjects(namespace, ['cm/a'], { autoApprove: false });
  await reaches(run, 'awaiting-approval');
  await run.pause();
  await run.approve();
  expect((await client.why({ run: run.name })).blockers[0].cause).toBe('paused');
  expect((await cluster.get(configMap(namespace, 'a'))).metadata.deletionTimestamp).toBeUndefined();
  await run.cancel();
});
