import { Context } from '@temporalio/activity';
import pMap from 'p-map';
import type { SequenceActivities } from '../model/activity-calls.ts';
import { ConflictError } from '../model/errors.ts';
import type { OpenStep, StepReports } from '../model/sequence.ts';
import type { Environment } from './runtime/environment.ts';
import { retryable } from './runtime/errors.ts';
import { heartbeating } from './runtime/heartbeat.ts';
import { passedUnattended } from './runtime/outage.ts';

const CALLS_AT_ONCE = 8;
const FIRST_REST_MS = 50;
const LONGEST_REST_MS = 2000;
/** However many steps are open, Temporal is asked about no more than 50 of them in a second. */
const REST_FOR_EACH_STEP_MS = 20;

const rethrow = (error: unknown): never => {
  throw retryable(error);
};

/** How a sequence's workflow, which can neither read nor update another workflow, keeps up with its steps. */
export function sequenceActivities({ steps }: Environment): SequenceActivities {
  const changesIn = async (open: OpenStep[]): Promise<StepReports> => {
    const read = async ({ step, run, version }: OpenStep) => [step, await steps.reportOf(run, version)] as const;
    const reports = await pMap(open, read, { concurrency: CALLS_AT_ONCE });
    return Object.fromEntries(reports.flatMap(([step, report]) => (report ? [[step, report]] : [])));
  };

  const untilChanged: SequenceActivities['followSteps'] = async ({ open, timeoutMs, giveUpAt }) => {
    const finished = new AbortController();
    // When steps run one after another, each would otherwise start only at the next poll. This cuts one rest short.
    const [only] = open.length === 1 ? open : [];
    let closed = only && steps.untilClosed(only.run, finished.signal).then(() => 'closed');
    try {
      for (const startedAt = Date.now(); ; ) {
        if (giveUpAt !== undefined && passedUnattended(giveUpAt)) return { reports: {}, tooLate: true };
        // The rest comes first, because the workflow calls again as soon as it has an answer.
        const restMs = Math.min(FIRST_REST_MS + (Date.now() - startedAt) / 20, LONGEST_REST_MS);
        const rest = Context.current().sleep(restMs + REST_FOR_EACH_STEP_MS * open.length);
        if ((await Promise.race([rest, closed ?? rest])) === 'closed') closed = undefined;
        const reports = await changesIn(open);
        if (Object.keys(reports).length > 0 || Date.now() - startedAt >= timeoutMs) return { reports };
      }
    } finally {
      finished.abort();
    }
  };

  return {
    followSteps: (call) =>
      heartbeating(
        () => untilChanged(call),
        () => ({ step: 'Steps', gone: call.ended, total: call.total }),
      ).catch((error: unknown) => (Context.current().cancellationSignal.aborted ? { reports: {} } : rethrow(error))),

    steerSteps: ({ open, decision }) =>
      heartbeating(async () => {
        const objections: string[] = [];
        const steer = ({ run }: OpenStep): Promise<unknown> =>
          steps.steer({ ...decision, run }).catch((error: unknown) => {
            if (!(error instanceof ConflictError)) throw error;
            objections.push(error.message.slice(0, 300));
          });
        // A step may take seconds to stop or to check again, and does not load Temporal meanwhile.
        await pMap(open, steer, { concurrency: 10 * CALLS_AT_ONCE });
        return { reports: await changesIn(open), objections };
      }).catch(rethrow),
  };
}
