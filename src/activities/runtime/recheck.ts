import { ApplicationFailure, Context } from '@temporalio/activity';
import { ApplicationFailureCategory } from '@temporalio/common';
import { LRUCache } from 'lru-cache';
import { type Beat, hasNews, type Recheck, type StepCall, type StepResult } from '../../model/activity-calls.ts';
import type { Blocker } from '../../model/blocker.ts';
import { restMsAfter } from '../../model/pace.ts';
import { redactAll } from '../../model/secrets.ts';
import { reachForProbes } from './cluster-access.ts';
import type { Environment } from './environment.ts';
import { isCheckWorthwhile } from './probes.ts';

export const NOTHING_NEW = 'NothingNew';

/** However many runs are blocked, a worker rechecks about one in this time, which leaves it free for new runs. */
const SPACING_MS = 100;
/** Probes send no heartbeat, so they must end well within its timeout. */
const PROBE_TIMEOUT_MS = 4000;

const resting = new LRUCache<string, true>({ ttl: 30_000, ttlAutopurge: true });

/**
 * Answers only once a check finds something new. Until then it fails, and Temporal's retry is the durable timer for the
 * next attempt. That wakes no workflow and adds nothing to history, however long the run stays blocked.
 */
export async function untilChanged(
  environment: Environment,
  call: StepCall & { recheck: Recheck },
  check: (call: StepCall) => Promise<StepResult>,
): Promise<StepResult> {
  const context = Context.current();
  const { info, cancellationSignal } = context;
  const { blockers, since = Date.now(), until = Number.POSITIVE_INFINITY } = call.recheck;
  const key = `${info.workflowExecution?.runId}/${info.activityId}`;
  const restMs = (): number => restMsAfter(Date.now() - since, resting.size * SPACING_MS);
  const mayRest = (): boolean => Date.now() < until && !cancellationSignal.aborted;
  const isKnown = (found: Blocker[] = []): boolean => JSON.stringify(redactAll(found)) === JSON.stringify(blockers);
  const schedule = (info.heartbeatDetails as Beat | undefined)?.schedule ?? call.recheck.schedule;

  const nothingNew = (): ApplicationFailure => {
    const delayMs = Math.ceil(Math.max(Math.min(restMs(), until - Date.now()), 1));
    // A run that is cancelled while it rests never comes back to say so.
    resting.set(key, true, { ttl: 2 * delayMs + 30_000 });
    return ApplicationFailure.create({
      type: NOTHING_NEW,
      message: 'nothing new since the last check',
      category: ApplicationFailureCategory.BENIGN,
      // No failed attempt to list.
      details: [[]],
      nextRetryDelay: delayMs,
    });
  };

  if (schedule && mayRest()) {
    // If the run has no credentials, the full check says so without sending anything.
    const reached = await reachForProbes(environment, call).catch(() => undefined);
    if (reached) {
      const kube = reached.kube.until(AbortSignal.any([cancellationSignal, AbortSignal.timeout(PROBE_TIMEOUT_MS)]));
      if (!(await isCheckWorthwhile(kube, schedule, info.attempt - 1, restMs()).finally(reached.close)))
        throw nothingNew();
    }
  }

  const result = await check({ ...call, budgetSpentUntil: schedule?.dueAt }).catch((error: unknown) => {
    // The workflow then makes an ordinary call, whose quick retries tell a passing error from a lasting one.
    throw ApplicationFailure.fromError(error, { nonRetryable: true });
  });
  if (hasNews(result) || !isKnown(result.blockers) || !mayRest()) {
    resting.delete(key);
    return result;
  }
  context.heartbeat({ failures: [], schedule: result.schedule } satisfies Beat);
  throw nothingNew();
}
