import { expect, it } from 'vitest';
import { client, cluster, eventually, winddown } from '../../support/e2e.ts';
import { configMap, reaches } from '../why/support.ts';

async function start(options = {}) {
  const namespace = await cluster.namespace();
  const add = (name: string) => cluster.create(configMap(namespace, name, { labels: { app: 'shop' } }));
  const first = await add('first');
  const run = await client.destroy({ target: { type: 'selector', namespace, selector: 'app=shop' }, ...options });
  return { run, first, add };
}

it.concurrent('waits for an approval of its very digest, and asks again if the plan has changed', async () => {
  const { run, first, add } = await start();
  const { digest } = await reaches(run, 'awaiting-approval');
  await expect(run.approve('0000')).rejects.toThrow(`has digest ${digest}`);
  const second = await add('second');

  const { json } = await winddown('approve', run.name, '--digest', digest, '-o', 'json');
  expect(json.phase).toBe('awaiting-approval');
  expect(json.digest).not.toBe(digest);
  await expect(run.approve(digest)).rejects.toThrow(`has digest ${json.digest}`);
  expect([await cluster.exists(first), await cluster.exists(second)]).toEqual([true, true]);
  expect((await client.why({ run: run.name })).blockers[0].fix).toBe(
    `winddown approve ${run.name} --digest ${json.digest}`,
  );

  await run.approve(json.digest);
  expect((await run.wait()).phase).toBe('succeeded');
  expect([await cluster.exists(first), await cluster.exists(second)]).toEqual([false, false]);
});

it.concurrent('expires unapproved', async () => {
  const { run, first } = await start({ giveUpAfter: '500ms' });
  expect(await run.wait()).toMatchObject({ phase: 'cancelled', blockers: [{ cause: 'expired' }] });
  expect(await cluster.exists(first)).toBe(true);
});

it.concurrent('holds only once approved, and can be cancelled meanwhile', async () => {
  const { run, first } = await start({ hold: '1h' });
  await reaches(run, 'awaiting-approval');
  await run.approve();
  const { holdUntil } = await reaches(run, 'holding');
  expect(Date.parse(holdUntil) - Date.now()).toBeGreaterThan(50 * 60_000);
  await expect(run.resume()).rejects.toThrow('on hold until');
  expect(await run.cancel()).toMatchObject({ phase: 'cancelled', objects: [{ outcome: 'pending' }] });
  expect(await cluster.exists(first)).toBe(true);
});

it.concurrent('deletes once its hold is over', async () => {
  const { run, first } = await start({ autoApprove: true, hold: '1500ms' });
  const { phase, startedAt, finishedAt, holdUntil } = await run.wait();
  expect([phase, holdUntil]).toEqual(['succeeded', undefined]);
  expect(Date.parse(finishedAt) - Date.parse(startedAt)).toBeGreaterThanOrEqual(1500);
  expect(await cluster.exists(first)).toBe(false);
});

it.concurrent('checks the plan after its hold, even under --yes', async () => {
  const { run, first, add } = await start({ autoApprove: true, hold: '4s' });
  await reaches(run, 'holding');
  // Paused, it cannot outrun the change however slow the machine is.
  await run.pause();
  await add('second');
  await run.resume();
  expect((await reaches(run, 'awaiting-approval')).objects).toHaveLength(2);
  expect(await cluster.exists(first)).toBe(true);
  await run.approve();
  expect((await run.wait()).phase).toBe('succeeded');
});

it.concurrent('turns down wrong requests, and lists runs by phase', async () => {
  const { run } = await start();
  await reaches(run, 'awaiting-approval');
  await expect(run.force('a/b')).rejects.toThrow('it is awaiting-approval, not blocked');
  await expect(run.resume()).rejects.toThrow('waits for approval');
  const listed = async (phase) => (await client.list({ phases: [phase] })).runs.some((each) => each.run === run.name);
  await eventually(() => listed('awaiting-approval'));
  expect(await listed('blocked')).toBe(false);

  await run.cancel();
  for (const action of ['pause', 'resume', 'cancel'])
    await expect(run[action]()).rejects.toThrow('it has ended (cancelled)');
  expect(await winddown('approve', run.name)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('it has ended'),
  });
  expect(await winddown('pause', 'nonsense')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('there is no run'),
  });
  await eventually(() => listed('cancelled'));
  expect((await winddown('list', '--phase', 'cancelled,failed')).stdout).toContain(run.name);
  expect(await listed('awaiting-approval')).toBe(false);
});
