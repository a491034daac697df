import { randomUUID } from 'node:crypto';
import { globSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { afterAll, expect, it } from 'vitest';
import { sealingCodec } from '../../../src/engine/codec.ts';
import { homeOf } from '../../../src/engine/home.ts';
import { engineStatus } from '../../../src/engine/processes.ts';
import { workflowIdOfRun } from '../../../src/temporal/names.ts';
import { cluster, controlPlane, eventually } from '../../support/e2e.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { destroyAs, fileOf, oneObject } from './fixtures.ts';

const CLOUD_SECRET = randomUUID();
const own = await Sandbox.create(controlPlane.kubeconfig, {
  WINDDOWN_LOG_LEVEL: 'debug',
  AWS_SECRET_ACCESS_KEY: CLOUD_SECRET,
});
await own.run(['list']);
const home = homeOf(own.env);
const codec = sealingCodec(readFileSync(home.key));
/** What another user of the machine has: the port, but not the state folder. */
const stranger = new Client({ connection: Connection.lazy({ address: engineStatus(home).address }) });
afterAll(() => own.remove());

const historyOf = async (workflowId: string) =>
  (await stranger.workflow.getHandle(workflowId).fetchHistory()).events ?? [];

/** Every payload in a history, however deep. */
const payloadsIn = (value) =>
  value?.metadata?.encoding
    ? [value]
    : typeof value === 'object' && value && !ArrayBuffer.isView(value)
      ? Object.values(value).flatMap(payloadsIn)
      : [];

/** A run that has planned, and its first event. */
async function waitingRun() {
  const { object, target } = await oneObject();
  const { run } = (await own.run(['destroy', ...target, '--detach', '-o', 'json'])).json;
  const workflowId = workflowIdOfRun(run);
  const sealed = (await historyOf(workflowId))[0].workflowExecutionStartedEventAttributes?.input?.payloads ?? [];
  const status = async () => (await own.run(['status', run, '-o', 'json'])).json;
  return { object, run, workflowId, sealed, status };
}

it.concurrent('a client without the key cannot start a run, even with the very input of a real one', async () => {
  const { object, sealed } = await waitingRun();
  const input = JSON.parse(String(Buffer.from((await codec.decode(sealed))[0].data ?? [])));
  const workflowId = randomUUID();

  const args = [{ ...input, settings: { ...input.settings, autoApprove: true } }];
  await stranger.workflow.start('destroy', { workflowId, taskQueue: 'winddown', args });

  await eventually(async () => (await historyOf(workflowId)).some((event) => event.workflowTaskFailedEventAttributes));
  expect((await historyOf(workflowId)).filter((event) => event.activityTaskScheduledEventAttributes)).toEqual([]);
  expect(await cluster.exists(object)).toBe(true);
  expect((await own.run(['list'])).code).toBe(0);
  await stranger.workflow.getHandle(workflowId).terminate();
});

it.concurrent('a client without the key cannot approve a run', async () => {
  const { object, run, workflowId, status } = await waitingRun();
  const decision = { id: randomUUID(), run, action: 'approve', by: 'stranger', digest: (await status()).digest };

  const approving = stranger.withDeadline(Date.now() + 3000, () =>
    stranger.workflow.getHandle(workflowId).executeUpdate('approve', { args: [decision] }),
  );

  await expect(approving).rejects.toThrow();
  expect((await historyOf(workflowId)).filter((event) => event.workflowExecutionUpdateAcceptedEventAttributes)).toEqual(
    [],
  );
  expect(await cluster.exists(object)).toBe(true);
});

it.concurrent('a sealed input that is sent again deletes nothing', async () => {
  const { object, target } = await oneObject();
  const { run } = (await destroyAs(own, ...target)).json;
  const { input } = (await historyOf(workflowIdOfRun(run)))[0].workflowExecutionStartedEventAttributes ?? {};
  await cluster.create({ ...object, metadata: { name: 'settings', namespace: object.metadata.namespace } });
  const workflowId = randomUUID();

  await stranger.workflowService.startWorkflowExecution({
    namespace: 'default',
    workflowId,
    requestId: randomUUID(),
    workflowType: { name: 'destroy' },
    taskQueue: { name: 'winddown' },
    input,
  });

  const settled = (event) => event.timerStartedEventAttributes || event.workflowExecutionCompletedEventAttributes;
  await eventually(async () => (await historyOf(workflowId)).some(settled));
  expect(await cluster.exists(object)).toBe(true);
});

it.concurrent('resetting a workflow to before its pause deletes nothing', async () => {
  const { object, target } = await oneObject();
  const { run } = (await own.run(['destroy', ...target, '--yes', '--hold', '8s', '--detach', '-o', 'json'])).json;
  const workflowId = workflowIdOfRun(run);
  const holding = (await historyOf(workflowId)).findLast((event) => event.workflowTaskCompletedEventAttributes);
  expect((await own.run(['pause', run])).code).toBe(0);

  await stranger.workflowService.resetWorkflowExecution({
    namespace: 'default',
    workflowExecution: { workflowId },
    workflowTaskFinishEventId: holding?.eventId,
    requestId: randomUUID(),
    resetReapplyExcludeTypes: [1, 2],
  });

  const { json } = await own.run(['status', run, '--follow', '-o', 'json']);
  expect(json.blockers).toMatchObject([{ cause: 'tampered' }]);
  expect(await cluster.exists(object)).toBe(true);
});

it.concurrent('no Secret value or token is in a history, a log or any other file of the engine', async () => {
  const value = randomUUID();
  const namespace = await cluster.namespace();
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'database-password', namespace } };
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ data: btoa(value) }) };
  const manifest = { ...secret, metadata: { ...secret.metadata, annotations }, stringData: { password: value } };
  await cluster.create(manifest);
  // Its credentials stay on record while it is open.
  await waitingRun();

  const { code, json, stdout, stderr } = await destroyAs(own, '-f', fileOf([manifest]));

  expect(code).toBe(0);
  const sealed = payloadsIn(await historyOf(workflowIdOfRun(json.run))).filter(({ data }) => data?.length);
  const opened = (await codec.decode(sealed)).map(({ data }) => String(Buffer.from(data ?? []))).join('\n');
  const files = globSync(join(home.folder, '**')).filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  const stored = files.map((path) => readFileSync(path, 'latin1')).join('\n');
  expect(opened).toContain('database-password');
  expect(stored).toContain(workflowIdOfRun(json.run));
  for (const text of [opened, stored, stdout + stderr]) {
    const leaked = [value, btoa(value), controlPlane.token, CLOUD_SECRET].filter((each) => text.includes(each));
    expect(leaked).toEqual([]);
  }
  const database = files.filter((path) => path.startsWith(home.database)).map((path) => readFileSync(path, 'latin1'));
  expect(database.join().includes('database-password')).toBe(false);
  expect([home.folder, home.key].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});
