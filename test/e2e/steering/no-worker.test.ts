import { expect, it, onTestFinished } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { TemporalRuns } from '../../../src/temporal/temporal-runs.ts';
import { cluster, controlPlane, eventually, user } from '../../support/e2e.ts';
import { startTemporal } from '../../support/temporal.ts';
import { configMap, destroyObjects } from '../why/support.ts';

it('says that no worker polls the queue, and goes on once one does, past a decision that has expired', async () => {
  const temporal = await startTemporal();
  onTestFinished(() => temporal.stop());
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
  expect(await cluster.exists(object)).toBe(true);

  await temporal.startWorker({ KUBECONFIG: controlPlane.kubeconfig });
  await eventually(async () => (await run.snapshot()).phase === 'succeeded');
  expect(await cluster.exists(object)).toBe(false);
});
