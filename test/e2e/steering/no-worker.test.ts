import { afterAll, expect, it } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { TemporalRuns } from '../../../src/temporal/temporal-runs.ts';
import { cluster, controlPlane, eventually, user } from '../../support/e2e.ts';
import { startTemporal } from '../../support/temporal.ts';
import { configMap, destroyObjects, HOLD } from '../why/support.ts';

const temporal = await startTemporal();
afterAll(() => temporal.stop());

it.concurrent('says that no worker polls the queue, and goes on once one does, past a decision that has expired', async () => {
  const namespace = await cluster.namespace();
  const object = await cluster.create(configMap(namespace, 'a'));
  const client = new Winddown({ env: { ...user.env, ...temporal.env } });
  const run = await destroyObjects(namespace, ['cm/a'], {}, client);

  const shortLived = { id: 'late', run: run.name, action: 'cancel', by: 'test', expiresAt: Date.now() + 8000 } as const;
  const [why] = await Promise.all([
    client.why({ run: run.name }),
    expect(run.resume()).rejects.toThrow(/no worker.*may still take effect if one does within 2 minutes/),
    expect(TemporalRuns.connect({ ...user.env, ...temporal.env }).steer(shortLived)).rejects.toThrow(/no worker/),
  ]);
  expect(why).toMatchObject({ phase: 'blocked', blockers: [{ cause: 'no-worker' }] });
  const listed = async (phase) => (await client.list({ phases: [phase] })).runs;
  expect(await listed('blocked')).toMatchObject([{ run: run.name, blockers: [{ cause: 'no-worker' }] }]);
  expect(await listed('planning')).toEqual([]);
  expect(await cluster.exists(object)).toBe(true);

  await temporal.startWorker({ KUBECONFIG: controlPlane.kubeconfig });
  await eventually(async () => (await run.snapshot()).phase === 'succeeded');
  expect(await cluster.exists(object)).toBe(false);
});

it.concurrent('lists a run as blocked once its worker has died, and not before', async () => {
  const env = { ...temporal.env, KUBECONFIG: controlPlane.kubeconfig, WINDDOWN_TASK_QUEUE: 'deserted' };
  const [worker, namespace] = await Promise.all([temporal.startWorker(env), cluster.namespace()]);
  const object = await cluster.create(configMap(namespace, 'a', { finalizers: [HOLD] }));
  const client = new Winddown({ env });
  const run = await destroyObjects(namespace, ['cm/a'], { gracePeriod: '10m' }, client);
  const listed = async (phase) => (await client.list({ phases: [phase] })).runs;
  await eventually(async () => !!(await cluster.get(object)).metadata.deletionTimestamp);
  await eventually(async () => (await listed('running')).length === 1);

  await worker.kill();

  await eventually(async () => (await listed('blocked')).length === 1, 60_000);
  expect(await listed('blocked')).toMatchObject([{ run: run.name, blockers: [{ cause: 'no-worker' }] }]);
  expect((await run.snapshot()).phase).toBe('blocked');
});
