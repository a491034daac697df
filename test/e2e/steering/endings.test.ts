import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { type Hook, startApiProxy } from '../../support/api-proxy.ts';
import { client, cluster, controlPlane, user } from '../../support/e2e.ts';
import { causes, configMap, ownedBy, reaches } from '../why/support.ts';

const OURS = 'example.com/ours';

/** Two roots that our finalizer guards, with a dependent and a survivor, so that the run has a step of every sort. */
async function start(hook: Hook, options = {}, finalizers: string[] = []) {
  const namespace = await cluster.namespace();
  const roots = await cluster.apply([
    configMap(namespace, 'first', { finalizers, labels: { app: 'shop' } }),
    configMap(namespace, 'second'),
  ]);
  const secret = (name: string, more) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name, ...more } });
  const [dependent] = await cluster.apply([
    secret('dependent', { labels: { root: 'first' } }),
    secret('survivor', { ...ownedBy(roots[0]), annotations: { 'winddown.dev/keep': 'true' } }),
  ]);
  const proxy = await startApiProxy(controlPlane, hook);
  const dependents = [{ kind: 'secret', match: { label: 'root' } }];
  const target = { type: 'objects' as const, namespace, refs: ['cm/first', 'cm/second'], finalizer: OURS, dependents };
  const destroy = (more = {}) =>
    new Winddown({ env: user.env, kubeconfig: proxy.kubeconfig }).destroy({ target, autoApprove: true, ...more });
  const states = () =>
    Promise.all(
      roots.map(async (root) => {
        const { deletionTimestamp, finalizers: now = [] } = (await cluster.get(root))?.metadata ?? {};
        return (await cluster.exists(root)) ? [deletionTimestamp ? 'terminating' : 'live', ...now].join(' ') : 'gone';
      }),
    );
  return { run: await destroy(options), namespace, destroy, proxy, states, dependent };
}

const denying =
  (method: string, path: RegExp, body = /^/): Hook =>
  (request) =>
    request.method === method && path.test(request.url) && body.test(request.body) ? { status: 403 } : undefined;

const OWED = `terminating ${OURS}`;

describe.each(['cancel', 'give up'])('%s', (how) => {
  it.concurrent.each([
    ['guarding', denying('PATCH', /second$/), ['live', 'live']],
    ['detaching a survivor', denying('PATCH', /survivor$/), ['live', 'live']],
    ['deleting the roots', denying('DELETE', /second$/), [OWED, 'live']],
    ['deleting a dependent', denying('DELETE', /dependent$/), [OWED, OWED]],
    ['releasing', denying('PATCH', /second$/, /"finalizers":\[\]/), ['gone', OWED]],
  ])('while %s', async (_, hook, expected) => {
    const { run, destroy, proxy, states, dependent } = await start(
      hook,
      how === 'cancel' ? {} : { giveUpAfter: '100ms' },
    );
    if (how === 'cancel') await reaches(run, 'blocked');
    const { phase, blockers, notes } = await (how === 'cancel' ? run.cancel() : run.wait());
    expect([phase, blockers[0]?.cause]).toEqual(how === 'cancel' ? ['cancelled', undefined] : ['failed', 'gave-up']);
    expect(await states()).toEqual(expected);
    const owed = expected.includes(OWED) ? [expect.stringContaining('run the same destroy again to finish')] : [];
    expect(notes).toEqual(owed);

    proxy.hook = undefined;
    expect((await (await destroy()).wait()).phase).toBe('succeeded');
    expect([await states(), await cluster.exists(dependent)]).toEqual([['gone', 'gone'], false]);
    await proxy.stop();
  });
});

it.concurrent('takes back a guard that was in flight when the run was cancelled', async () => {
  const reached = Promise.withResolvers<void>();
  const { run, proxy, states } = await start(async ({ method, body }) => {
    if (method === 'DELETE') return { status: 403 };
    if (method !== 'PATCH' || !body.includes(OURS)) return;
    reached.resolve();
    await sleep(2000);
  });
  await reached.promise;
  await run.cancel();
  await sleep(500);
  expect(await states()).toEqual(['live', 'live']);
  await proxy.stop();
});

it.concurrent('leaves a finalizer that was there before the run', async () => {
  const { run, proxy, states } = await start(denying('DELETE', /./), {}, [OURS]);
  await reaches(run, 'blocked');
  await run.cancel();
  expect(await states()).toEqual([`live ${OURS}`, 'live']);
  await proxy.stop();
});

it.concurrent('does not force its own finalizer off while cleanup is owed', async () => {
  const { run, namespace, proxy, states } = await start(denying('DELETE', /dependent$/));
  await reaches(run, 'blocked');
  await expect(run.force(OURS)).rejects.toThrow('once its cleanup is done');
  expect(await states()).toEqual([OWED, OWED]);
  expect(causes(await client.why({ object: 'cm/first', namespace }))).toEqual(['finalizer', 'cleanup-owed']);
  await run.cancel();
  await proxy.stop();
});
