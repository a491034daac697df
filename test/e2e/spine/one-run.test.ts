import { expect, it } from 'vitest';
import { cluster, destroy, fieldOf, user, winddown } from '../../support/e2e.ts';
import { ALL_DELETED, destroyAs, detach, gatedApp, receiptOf } from './fixtures.ts';

it.concurrent('two identical requests make one run, and a closed run never stops a new one', async () => {
  const app = await gatedApp();

  const [first, second] = await Promise.all([detach(user, ...app.target), detach(user, ...app.target)]);
  expect(second).toBe(first);
  await app.halfWay();
  await app.open();
  expect(fieldOf(await receiptOf(user, first), 'outcome')).toEqual(ALL_DELETED);

  const again = await destroy(...app.target);
  expect(again.code).toBe(0);
  expect(again.json.run).not.toBe(first);
  expect(again.json.objects.map(({ outcome }) => outcome)).toEqual(['absent', 'absent', 'absent']);
});

it.concurrent('a request with other options is refused while a run holds the target', async () => {
  const app = await gatedApp();
  const run = await detach(user, ...app.target, '--keep', 'cm/settings');

  const rival = await destroyAs(user, ...app.target);

  expect(rival.code).toBe(3);
  expect(rival.json.blockers).toMatchObject([{ cause: 'conflict', message: expect.stringContaining(run) }]);
  await app.halfWay();
  await app.open();
  await receiptOf(user, run);
  expect(await app.left()).toEqual(['settings']);
});

it.concurrent('list and status show an open run, and cancel ends it before the next wave', async () => {
  const app = await gatedApp();
  const run = await detach(user, ...app.target);
  await app.halfWay();

  expect((await winddown('list', '--phase', 'running')).stdout).toMatch(new RegExp(`^${run} +running`, 'm'));
  expect((await winddown('status', run, '-o', 'json')).json.phase).toBe('running');
  const cancelled = await winddown('cancel', run, '-o', 'json');

  expect(cancelled).toMatchObject({ code: 0, json: { phase: 'cancelled' } });
  expect(fieldOf(cancelled.json, 'outcome')).toMatchObject({
    'Pod/gate': 'terminating',
    'ConfigMap/settings': 'pending',
  });
  await app.open();
  expect((await winddown('status', run, '--follow')).code).toBe(1);
  expect(await cluster.exists(app.settings)).toBe(true);
});
