import { expect, it } from 'vitest';
import { cluster, eventually, fieldOf, untilBlocked, user } from '../../support/e2e.ts';
import { alive, dependsOn, HOLD, KEEP, keyOf, LET_GO, newPackage, OWNER } from './package.ts';

const isDelete =
  (name) =>
  ({ method, url }) =>
    method === 'DELETE' && url.endsWith(`/${name}`);
const terminating = (object) => eventually(async () => !!(await cluster.get(object))?.metadata.deletionTimestamp);

it.concurrent('11, 15, 21: an object or inventory that vanishes is a success; DELETEs carry the propagation', async (test) => {
  const app = await newPackage();
  const proxy = await app.proxy(test, async (request) => {
    if (isDelete('a')(request)) await Promise.all([app.configMap('a'), app.record].map(cluster.remove));
  });
  for (const [cascade, propagationPolicy] of [
    ['background', 'Background'],
    ['foreground', 'Foreground'],
  ]) {
    const [{ metadata }] = await app.apply([app.configMap('a')]);
    const receipt = await app.destroy({}, { cascade });
    expect([receipt.phase, ...receipt.objects.map(({ outcome }) => outcome)]).toEqual([
      'succeeded',
      'deleted',
      'deleted',
    ]);
    const { body = '' } = proxy.requests.findLast(isDelete('a')) ?? {};
    expect(JSON.parse(body)).toMatchObject({ propagationPolicy, preconditions: { uid: metadata.uid } });
  }
});

it.concurrent('12, 17, 20: after a failed DELETE the others go, and it stays listed with its dependency', async (test) => {
  const app = await newPackage();
  const base = app.configMap('base');
  const [, denied, free] = await app.apply([base, app.configMap('denied', dependsOn(base)), app.configMap('free')]);
  await app.proxy(test, (request) => (isDelete('denied')(request) ? { status: 403 } : undefined));

  const { code, of, all } = await app.events(['--give-up-after', '1ms', '--wait']);
  expect([code, of('delete')]).toEqual([1, { denied: 'Failed', base: 'Skipped', free: 'Successful' }]);
  expect(all.find(({ status }) => status === 'Failed').error).toMatch(/\w/);
  expect(await alive(base, denied, free)).toEqual([true, true, false]);
  expect(await app.listed()).toEqual([base, denied].map(keyOf));
});

it.concurrent('13: an entry that cannot be read refuses the run, and is not taken for gone', async (test) => {
  const app = await newPackage();
  const objects = await app.apply([
    app.object('v1', 'Service', 'web', {}, { spec: { clusterIP: 'None' } }),
    app.configMap('a'),
  ]);
  await app.proxy(test, ({ url }) => (url.includes('/services') ? { status: 403 } : undefined));
  expect(await app.destroy()).toMatchObject({ phase: 'refused', blockers: [{ cause: 'permission' }] });
  expect(await alive(...objects)).toEqual([true, true]);
  expect(await app.listed()).toHaveLength(2);
});

it.concurrent('17, 20, 33: a held Pod times out and stays listed; once it is let go, destroy completes', async () => {
  const app = await newPackage();
  const base = app.pod('base');
  const [, held, free] = await app.apply([base, app.pod('held', dependsOn(base)), app.pod('free')]);
  await cluster.patch(held, HOLD);

  const { code, of } = await app.events(['--grace-period', '1s']);
  expect([code, of('wait')]).toEqual([4, { held: 'Timeout', free: 'Successful' }]);
  expect(await alive(base, held, free)).toEqual([true, true, false]);
  expect(await app.listed()).toEqual([base, held].map(keyOf));

  await cluster.patch(held, LET_GO);
  expect((await app.destroy({}, { gracePeriod: '1s' })).phase).toBe('succeeded');
  expect(await alive(base, app.record)).toEqual([false, false]);
});

it.concurrent('23: events stream while the run waits, and cancelling ends them with an error', async () => {
  const app = await newPackage();
  const [held] = await app.apply([app.configMap('held'), app.configMap('free')]);
  await cluster.patch(held, HOLD);
  const { child, finished } = user.spawn(['destroy', 'inventory', 'inv', '-n', app.namespace, '-y', '-o', 'events']);
  let soFar = '';
  child.stdout?.on('data', (chunk) => {
    soFar += chunk;
  });
  await eventually(() => soFar.includes('"name":"held","status":"Pending"'), 60_000);
  await (await app.start()).cancel();

  const { code, stdout } = await finished;
  expect(code).toBe(1);
  expect(JSON.parse(stdout.trim().split('\n').at(-1) ?? '')).toMatchObject({
    type: 'error',
    error: 'the run is cancelled',
  });
  expect(await app.listed()).toEqual([keyOf(held)]);
});

it.concurrent('keeps the inventory for what is applied in mid-run, and leaves that alone', async () => {
  const app = await newPackage();
  const [held] = await app.apply([app.configMap('held')]);
  await cluster.patch(held, HOLD);
  const run = await app.start();
  await terminating(held);
  const [late] = await app.apply([app.configMap('late')], [keyOf(held)]);
  await cluster.patch(held, LET_GO);

  expect(fieldOf(await run.wait(), 'outcome')).toEqual({ 'ConfigMap/held': 'deleted', 'ConfigMap/inv': 'kept' });
  expect(await alive(late)).toEqual([true]);
  expect(await app.listed()).toEqual([keyOf(late)]);
});

it.concurrent('lists an object until it is abandoned, and spares the annotation of one that changed hands', async (test) => {
  const app = await newPackage();
  const [marked] = await app.apply([app.configMap('marked', KEEP)]);
  const proxy = await app.proxy(test, ({ method, url }) =>
    method === 'PATCH' && url.endsWith('/marked') ? { status: 403 } : undefined,
  );
  const run = await app.start();
  await run.wait(untilBlocked);
  expect(await app.listed()).toEqual([keyOf(marked)]);

  await cluster.patch(marked, { metadata: { annotations: { [OWNER]: 'another' } } });
  proxy.hook = undefined;
  expect((await run.wait()).phase).toBe('succeeded');
  expect((await cluster.get(marked))?.metadata.annotations[OWNER]).toBe('another');
});
