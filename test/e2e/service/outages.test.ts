import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, describe, expect, it } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { cluster, controlPlane, eventually, user } from '../../support/e2e.ts';
import { startTemporal } from '../../support/temporal.ts';
import {
  configMap,
  FINALIZER,
  inRepository,
  killStarted,
  release,
  requestFor,
  sample,
  startApi,
  startNode,
  TOKEN,
} from './support.ts';

/** Without their deadlines, these calls take over half a minute or never end. */
const SECONDS = 20_000;

async function promptly<Result>(work: Promise<Result>) {
  const started = Date.now();
  const result = await work;
  expect(Date.now() - started).toBeLessThan(SECONDS);
  return result;
}

const held = async () => configMap(await cluster.namespace(), { finalizers: [FINALIZER] });
const terminating = (map) => eventually(async () => !!(await cluster.get(map)).metadata.deletionTimestamp);

afterAll(killStarted);

describe.concurrent('outages', () => {
  it('keeps a following client through a stop and a kill of the API', async () => {
    const map = await held();
    let api = await startApi();
    const { run } = (await api.post('/v1/runs', requestFor(map))).body;
    const follower = startNode([inRepository('examples/follow-over-http.ts'), api.url, run], {
      WINDDOWN_API_TOKEN: TOKEN,
    });
    const restart = () => startApi({}, ['--port', new URL(api.url).port]);
    await eventually(() => follower.output.stdout.includes('awaiting-approval'));

    expect(await api.stop()).toBe(0);
    api = await restart();
    await api.post(`/v1/runs/${run}/approve`);
    await eventually(() => follower.output.stdout.includes('running'));

    await api.stop('SIGKILL');
    await release(map);
    api = await restart();
    expect(await follower.exited).toBe(0);
    expect(follower.output.stdout).toMatch(/succeeded\n$/);
    expect(await cluster.exists(map)).toBe(false);
  });

  it('says so while Temporal is down, carries on when it is back, and hands over at SIGTERM', async ({
    onTestFinished,
  }) => {
    const temporal = await startTemporal();
    onTestFinished(temporal.stop);
    const { env } = temporal;
    const startWorker = () => temporal.startWorker({ KUBECONFIG: controlPlane.kubeconfig });
    const [api, worker, map] = await Promise.all([startApi(env), startWorker(), held()]);
    const request = requestFor(map, { autoApprove: true });
    const { run } = (await api.post('/v1/runs', request)).body;
    await terminating(map);
    const elsewhere = new Winddown({ env: { ...env, TEMPORAL_NAMESPACE: 'nonesuch' } });
    await expect(elsewhere.list()).rejects.toThrow('has no namespace "nonesuch"');
    await expect(elsewhere.run(run).status()).rejects.toThrow('has no namespace "nonesuch"');

    await temporal.kill();
    const asked = ['/healthz', '/v1/runs', `/v1/runs/${run}`, `/v1/runs/${run}/events`].map((path) => api.get(path));
    const sent = [api.post('/v1/runs', request), api.post('/v1/plans', request), api.post(`/v1/runs/${run}/pause`)];
    for (const answer of await promptly(Promise.all([...asked, ...sent])))
      expect(answer).toMatchObject({ status: 503, type: 'application/problem+json' });
    const commands = [['destroy', 'configmap/absent', '--yes'], ['status', run, '--follow'], ['worker']];
    const [metrics, ...ended] = await promptly(
      Promise.all([api.get('/metrics'), ...commands.map((args) => user.run(args, { env }))]),
    );
    for (const each of ended)
      expect(each).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(`cannot reach Temporal at ${temporal.address}`),
      });
    expect(sample(metrics.body, 'winddown_temporal_up')).toBe(0);
    expect((await api.get('/livez')).status).toBe(200);

    await temporal.restart();
    await eventually(async () => (await api.get('/healthz')).status === 200);
    await eventually(async () => (await api.get(`/v1/runs/${run}`)).body.progress?.length > 0, 60_000);
    expect(await worker.stop()).toBe(0);
    await Promise.all([startWorker(), release(map)]);
    await api.reaches(run, 'succeeded');
  }, 180_000);

  it('gives up on a Temporal that accepts connections and never answers', async ({ onTestFinished }) => {
    const mute = createServer((socket) => socket.unref().on('error', () => {})).listen(0, '127.0.0.1');
    onTestFinished(() => void mute.close());
    await once(mute, 'listening');
    const client = new Winddown({
      env: { TEMPORAL_ADDRESS: `127.0.0.1:${mute.address().port}` },
      ignoreKubeconfig: true,
    });
    const calls = [client.ping(), client.list(), client.destroy({ target: { type: 'namespace', name: 'absent' } })];
    for (const { reason } of await promptly(Promise.allSettled(calls)))
      expect(reason).toMatchObject({
        name: 'UnavailableError',
        message: expect.stringContaining('cannot reach Temporal'),
      });
  });
});
