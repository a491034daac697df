import { Client, Connection } from '@temporalio/client';
import { expect, it, onTestFinished } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { DEFAULT_TASK_QUEUE, DESTROY_WORKFLOW } from '../../../src/model/run.ts';
import { cluster, controlPlane, untilBlocked, user } from '../../support/e2e.ts';
import { startTemporal } from '../../support/temporal.ts';
import { named } from '../safety/scene.ts';
import { oneObject } from '../spine/fixtures.ts';

it("plans without its predecessor once Temporal no longer has that run's history", async () => {
  const temporal = await startTemporal();
  onTestFinished(temporal.stop);
  await temporal.startWorker({ KUBECONFIG: controlPlane.kubeconfig });
  const connection = await Connection.connect({ address: temporal.address });
  onTestFinished(() => connection.close());
  const { workflow } = new Client({ connection });
  const { namespace, object } = await oneObject();
  const run = await new Winddown({ env: { ...user.env, ...temporal.env } }).destroy({
    target: named(namespace, object),
  });
  await run.cancel();

  // Temporal deletes a history in its own time, so the run is started again with one that never was.
  const { workflowId } = await run.export();
  const { events } = await workflow.getHandle(workflowId).fetchHistory();
  const input = JSON.parse(String(events?.[0]?.workflowExecutionStartedEventAttributes?.input?.payloads?.[0]?.data));
  input.settings.autoApprove = true;
  input.unfinished = { playbook: { id: 'paged', pages: 1, execution: crypto.randomUUID() }, outcomes: '' };
  const memo = { summary: input.state.summary };
  await workflow.start(DESTROY_WORKFLOW, { workflowId, taskQueue: DEFAULT_TASK_QUEUE, args: [input], memo });

  const again = new Winddown({ env: { ...user.env, ...temporal.env } }).run(run.name);
  expect([(await again.wait(untilBlocked)).phase, await cluster.exists(object)]).toEqual(['succeeded', false]);
});
