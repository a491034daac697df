import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { Client, Connection } from '@temporalio/client';
import { afterAll, describe, expect, it } from 'vitest';
import { reservePort } from '../../../src/engine/ports.ts';
import { workflowIdOfRun } from '../../../src/temporal/names.ts';
import { CHANNEL_ARGS } from '../../../src/temporal/service.ts';
import { servingCertificate } from '../../support/control-plane.ts';
import { cluster, controlPlane, fieldOf, unique } from '../../support/e2e.ts';
import { startTemporal } from '../../support/temporal.ts';
import {
  ALL_DELETED,
  configMap,
  destroyAs,
  detach,
  fileOf,
  gatedApp,
  oneObject,
  ownEngine,
  receiptOf,
  userWith,
} from './fixtures.ts';
import { startTlsFront } from './tls-front.ts';

const temporal = await startTemporal({ namespace: 'teardown' });
afterAll(() => temporal.stop());
const client = new Client({
  connection: Connection.lazy({ address: temporal.address, channelArgs: CHANNEL_ARGS }),
  namespace: 'teardown',
});

/** The settings of a test's commands and workers, with a task queue that no other test's worker polls. */
const settings = () => ({ ...temporal.env, KUBECONFIG: controlPlane.kubeconfig, WINDDOWN_TASK_QUEUE: unique('queue') });

describe.concurrent('on a shared Temporal', () => {
  it('TLS, an API key and a namespace are used, and no engine is started', async (context) => {
    const certificate = servingCertificate(controlPlane);
    const apiKey = randomUUID();
    const front = await startTlsFront(temporal.address, apiKey, certificate);
    context.onTestFinished(front.stop);
    const env = {
      ...settings(),
      TEMPORAL_ADDRESS: front.address,
      TEMPORAL_API_KEY: apiKey,
      TEMPORAL_TLS_SERVER_CA_CERT_PATH: certificate.cert,
      TEMPORAL_TLS_SERVER_NAME: 'kubernetes',
    };
    const [worker, own, { object, target }] = await Promise.all([
      temporal.startWorker(env),
      ownEngine(context, env),
      oneObject(),
    ]);

    const denied = await own.run(['destroy', ...target, '--yes'], { env: { TEMPORAL_API_KEY: 'wrong' } });
    expect(denied).toMatchObject({ code: 1, stderr: expect.stringContaining(`Temporal at ${front.address}: bad key`) });
    expect(await cluster.exists(object)).toBe(true);
    const { code, json, stderr } = await destroyAs(own, ...target);

    expect(code, stderr).toBe(0);
    expect(await cluster.exists(object)).toBe(false);
    expect((await client.workflow.getHandle(workflowIdOfRun(json.run)).describe()).status.name).toBe('COMPLETED');
    expect(existsSync(own.env.WINDDOWN_HOME)).toBe(false);
    expect(await worker.stop()).toBe(0);
    expect([apiKey, controlPlane.token].filter((secret) => worker.log().includes(secret))).toEqual([]);
  });

  it('a request and a plan past the payload limit travel in pages, which a fresh worker reads back', {
    timeout: 240_000,
  }, async () => {
    const env = settings();
    const [first, app] = await Promise.all([temporal.startWorker(env), gatedApp()]);
    const absent = Array.from({ length: 8000 }, () => configMap(app.namespace, randomBytes(120).toString('hex')));
    const run = await detach(userWith(env), ...app.target, '-f', fileOf(absent));
    await app.halfWay();

    await first.kill();
    await app.open();
    const second = await temporal.startWorker(env);

    const receipt = await receiptOf(userWith(env), run);
    await second.kill();
    expect(receipt.phase).toBe('succeeded');
    expect(fieldOf(receipt, 'outcome')).toMatchObject(ALL_DELETED);
    expect(receipt.objects.filter(({ outcome }) => outcome === 'absent')).toHaveLength(absent.length);
    expect(await app.left()).toEqual([]);
    const { events } = await client.workflow.getHandle(workflowIdOfRun(run)).fetchHistory();
    expect(events?.filter((event) => event.workflowExecutionSignaledEventAttributes).length).toBeGreaterThan(4);
  });

  it('a service that is down, or lacks the namespace, is named', async () => {
    const port = await reservePort();

    const [down, unknown] = await Promise.all([
      userWith({ TEMPORAL_ADDRESS: `127.0.0.1:${port}` }).run(['status', '3f9a1c2b7e04-5d21aa']),
      userWith({ ...temporal.env, TEMPORAL_NAMESPACE: 'nowhere' }).run(['destroy', 'cm/any', '--yes']),
    ]);

    expect(down).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`cannot reach Temporal at 127.0.0.1:${port}`),
    });
    expect(down.stderr).toMatch(/ECONNREFUSED [\d.:]+\n$/);
    expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining('nowhere') });
  });
});
