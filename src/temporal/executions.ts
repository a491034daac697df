import { type WorkflowExecutionDescription, WorkflowNotFoundError } from '@temporalio/client';
import { decodeFromPayloadsAtIndex, decodeMapFromPayloads } from '@temporalio/common/internal/internal-non-workflow';
import type { Beat } from '../model/activity-calls.ts';
import { UnknownRunError } from '../model/errors.ts';
import { isFinal } from '../model/phase.ts';
import type { Progress, RunSummary } from '../model/receipt.ts';
import { DESTROY_WORKFLOW, type RunMemo } from '../model/run.ts';
import { noSuchRun } from '../model/run-name.ts';
import { workflowIdOfRun } from './names.ts';
import { CALL_MS, type Service } from './service.ts';

export const PAGE_SIZE = 1000;
const RUNNING = 1;

/** The last execution of a run's chain. */
export interface LocatedRun extends RunMemo {
  workflowId: string;
  runId: string;
  description: WorkflowExecutionDescription;
}

/** A workflow that was terminated from outside never got to say so in its memo. */
function summaryOf({ summary }: RunMemo, running: boolean): RunSummary {
  if (running || isFinal(summary.phase)) return summary;
  const blocker = {
    cause: 'terminated' as const,
    message: 'its workflow was ended directly in Temporal',
    fix: 'Run the same destroy again.',
  };
  return { ...summary, phase: 'failed', blockers: [blocker] };
}

export async function describeWorkflow(
  service: Service,
  workflowId: string,
  runId?: string,
): Promise<LocatedRun | undefined> {
  try {
    const description = await service.within(CALL_MS, () =>
      service.client.workflow.getHandle(workflowId, runId).describe(),
    );
    const memo = description.memo as RunMemo | undefined;
    if (!memo?.summary) return undefined;
    const summary = summaryOf(memo, description.status.name === 'RUNNING');
    return { scope: memo.scope, follows: memo.follows, summary, workflowId, runId: description.runId, description };
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}

/** An execution in a list. `at` is its position in the page, and `executionStart` is on the server's clock. */
export type Listed = RunMemo & { runId: string; at: number; executionStart: number };

/** Reads memos one by one: in the embedded engine, a workflow that someone else started cannot be decoded. */
export async function listPage(
  service: Service,
  filter: string,
  pageSize: number,
  cursor?: string,
): Promise<{ found: Listed[]; next: string | undefined }> {
  const { client } = service;
  const { executions, nextPageToken } = await service.within(2 * CALL_MS, () =>
    client.workflowService.listWorkflowExecutions({
      namespace: client.options.namespace,
      query: `WorkflowType = '${DESTROY_WORKFLOW}' AND ExecutionStatus != 'ContinuedAsNew' AND ${filter}`,
      pageSize,
      nextPageToken: cursor ? Buffer.from(cursor, 'base64url') : undefined,
    }),
  );
  const found = await Promise.all(
    executions.map(async ({ memo, status, execution, startTime }, at) => {
      const fields = await decodeMapFromPayloads(client.options.loadedDataConverter, memo?.fields).catch(
        () => undefined,
      );
      if (!fields?.summary || fields.planOnly) return [];
      const own = fields as unknown as RunMemo;
      const summary = summaryOf(own, status === RUNNING);
      return [
        { ...own, summary, runId: execution?.runId ?? '', at, executionStart: Number(startTime?.seconds) * 1000 },
      ];
    }),
  );
  return { found: found.flat(), next: Buffer.from(nextPageToken ?? []).toString('base64url') || undefined };
}

async function findRun(service: Service, run: string): Promise<LocatedRun> {
  const workflowId = workflowIdOfRun(run);
  const latest = await describeWorkflow(service, workflowId);
  if (latest?.summary.run === run) return latest;
  for (let cursor: string | undefined, more = !!latest; more; more = !!cursor) {
    const { found, next } = await listPage(service, `WorkflowId = '${workflowId}'`, PAGE_SIZE, cursor);
    const match = found.find(({ summary }) => summary.run === run);
    const earlier = match && (await describeWorkflow(service, workflowId, match.runId));
    if (earlier) return earlier;
    cursor = next;
  }
  throw noSuchRun(run);
}

/** A profile's name means something only to one task queue's workers, so a client sees only their runs. */
export async function locate(service: Service, run: string): Promise<LocatedRun> {
  const located = await findRun(service, run);
  const { taskQueue } = located.description;
  if (taskQueue === service.taskQueue) return located;
  throw new UnknownRunError(`run ${run} is on task queue ${taskQueue}: set WINDDOWN_TASK_QUEUE`);
}

/** What the steps in flight said in their last heartbeats. */
export async function progressOf({ client }: Service, { description }: LocatedRun): Promise<Progress[]> {
  const beats = (description.raw.pendingActivities ?? []).map(({ heartbeatDetails }) =>
    decodeFromPayloadsAtIndex<Beat | undefined>(client.options.loadedDataConverter, 0, heartbeatDetails?.payloads),
  );
  return (await Promise.all(beats)).flatMap((beat) => beat?.progress ?? []);
}
