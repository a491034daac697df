import { ApplicationFailure, condition, defineUpdate, setHandler } from '@temporalio/workflow';
import type { StepResult } from '../model/activity-calls.ts';
import type { Blocker } from '../model/blocker.ts';
import { ACTIONS, type Action, type Decision } from '../model/run.ts';
import { reasonToForbid } from '../model/run-access.ts';
import { errorBlocker } from './activities.ts';
import { join } from './join.ts';
import type { Run } from './run.ts';
import { decideForSteps } from './sequence-decisions.ts';
import { stepsIn } from './sequence-steps.ts';
import { isOutOfTime } from './waiting.ts';

const CHECK_WAIT_MS = 30_000;

const isBlocked = ({ state: { summary, sequence } }: Run): boolean =>
  summary.blockers.length > 0 || (!!sequence && stepsIn(sequence, 'blocked').length > 0);

const namesLaterWave = (blockers: Blocker[]): boolean =>
  blockers.some(({ cause, because = [] }) => cause === 'later-wave' || namesLaterWave(because));

/** Why a decision must be turned down, if it must. */
function objection(run: Run, action: Action, decision: Decision): string | undefined {
  const { state, ending, input, suspended } = run;
  if (decision?.run !== input.run.name || decision.action !== action)
    return 'the decision is for another run or action';
  const forbidden = reasonToForbid(decision, state.summary);
  if (forbidden) return forbidden;
  if (state.decisions.includes(decision.id)) return 'that decision has been taken already';
  if (decision.expiresAt !== undefined && Date.now() > decision.expiresAt)
    return "the decision has expired: repeat it, or check this machine's clock";
  if (decision.unlessBegun && state.approved) return 'it has begun';
  const { phase } = state.summary;
  if (ending) return action === 'cancel' && ending.phase === 'cancelled' ? undefined : 'it is ending';
  if (isOutOfTime(run) && ['approve', 'force', 'proceed', 'join'].includes(action))
    return 'it is past its --give-up-after, and is ending';
  if (action === 'approve' && !state.asked) return `it is ${phase}, and waits for no approval`;
  if (action === 'approve' && decision.digest !== state.asked?.digest) {
    return `the plan that waits for approval has digest ${state.asked?.digest}`;
  }
  if (action === 'resume' && phase === 'awaiting-approval') return 'it is not paused, but waits for approval';
  if (action === 'resume' && phase === 'holding')
    return `it is not paused, but on hold until ${state.summary.holdUntil}`;
  if ((action === 'force' || action === 'proceed') && (!isBlocked(run) || !state.approved))
    return `it is ${phase}, not blocked`;
  if (action === 'proceed' && suspended) return 'another decision is under way';
  if (action === 'proceed' && !state.sequence && !namesLaterWave(state.summary.blockers))
    return 'its diagnosis names no later wave that could go ahead';
  if (action === 'force' && (!decision.finalizer || suspended))
    return suspended ? 'a finalizer is being removed by force' : 'no finalizer is named';
  return undefined;
}

/** Returns once nothing more will be sent to the cluster. */
async function quiesce(run: Run, overtaken = (): boolean => false): Promise<void> {
  run.activities.interrupt();
  await condition(() => run.activities.idle || overtaken());
}

/** Returns once a blocked run has checked again, so that the caller does not read the old diagnosis. */
async function checkNow(run: Run): Promise<void> {
  const wanted = run.callsEnded + (run.activities.idle ? 1 : 2);
  const checked = (): boolean =>
    run.callsEnded >= wanted || run.blockers.size === 0 || !!run.ending || !!run.state.paused || run.handingOver;
  for (const until = Date.now() + CHECK_WAIT_MS; !checked() && Date.now() < until; ) {
    const seen = run.callsEnded;
    run.wakeUps++;
    await condition(() => checked() || run.callsEnded !== seen, Math.max(until - Date.now(), 1), {
      summary: 'Wait for the next check',
    });
  }
}

/** Fails only if nothing was stripped. What is left after a partial force shows in the run's next diagnosis. */
async function strip(run: Run, finalizer: string): Promise<void> {
  const state = run.stateCall;
  if (!state || run.ending) throw ApplicationFailure.nonRetryable('it is ending');
  const result: StepResult = await run.activities
    .perform('force', { ...state, finalizer }, `Force ${finalizer}`)
    .catch((error: unknown) => ({ blockers: [errorBlocker(error)] }));
  run.record(result);
  run.publish();
  if (result.notes?.length) return;
  const problem = result.blockers?.map(({ message }) => message).join('; ');
  throw ApplicationFailure.nonRetryable(problem || `none of its blocked objects has finalizer ${finalizer}`);
}

/** The run stops being blocked, and each of its steps gets a new grace period. */
async function releaseLaterWaves(run: Run): Promise<void> {
  const state = run.stateCall;
  if (!state || run.ending) throw ApplicationFailure.nonRetryable('it is ending');
  const result: StepResult = await run.activities
    .perform('proceed', state, 'Let later waves go')
    .catch((error: unknown) => ({ blockers: [errorBlocker(error)] }));
  if (!result.revised) {
    const problem = result.blockers?.map(({ message }) => message).join('; ');
    throw ApplicationFailure.nonRetryable(problem || 'it has no later wave that could go ahead');
  }
  run.record(result);
  Object.assign(run.state, { deadlines: {}, blockedSince: undefined, progressAt: Date.now() });
  run.blockers.clear();
  run.wakeUps++;
  run.publish();
}

const HANDLERS: Record<Action, (run: Run, decision: Decision) => Promise<void>> = {
  join,

  async approve(run) {
    const { state } = run;
    if (state.approved) state.approved = state.asked;
    else run.stage = 'planning';
    state.asked = undefined;
    state.deadlines = {};
    run.blockers.clear();
    run.wakeUps++;
    run.publish();
  },

  async pause(run) {
    run.state.paused = true;
    run.noteInterruption();
    if (run.state.approved) await quiesce(run, () => !run.state.paused);
    if (!run.state.paused) throw ApplicationFailure.nonRetryable('it was resumed in the meantime');
    run.publish();
  },

  async resume(run) {
    // Time spent paused counts toward neither the grace period nor giving up.
    if (run.state.paused && run.blockers.size === 0) run.state.deadlines = {};
    if (run.state.paused) Object.assign(run.state, { blockedSince: undefined, progressAt: Date.now() });
    run.state.paused = false;
    run.wakeUps++;
    run.publish();
    await checkNow(run);
  },

  async cancel(run) {
    run.end('cancelled');
    await condition(() => run.activities.idle);
  },

  async proceed(run) {
    run.suspended = true;
    try {
      await quiesce(run);
      await releaseLaterWaves(run);
    } finally {
      run.suspended = false;
    }
  },

  async force(run, { finalizer = '' }) {
    run.suspended = true;
    try {
      await quiesce(run);
      await strip(run, finalizer);
    } finally {
      run.suspended = false;
    }
    await checkNow(run);
  },
};

function recordDecision({ state }: Run, { id, action, by }: Decision): void {
  state.decisions.push(id);
  if (action === 'approve') state.approvedBy = [...new Set([...(state.approvedBy ?? []), by])];
  if (action === 'cancel') state.cancelledBy ??= by;
}

/** Each action is a validated update, so a wrong request is turned down and leaves no trace in history. */
export function handleDecisions(run: Run): void {
  for (const action of ACTIONS) {
    const handler = (decision: Decision): Promise<void> => {
      recordDecision(run, decision);
      const { sequence, approved } = run.state;
      return sequence && approved ? decideForSteps(run, sequence, decision) : HANDLERS[action](run, decision);
    };
    setHandler(defineUpdate<void, [Decision]>(action), handler, {
      validator(decision) {
        const reason = objection(run, action, decision);
        if (reason) throw ApplicationFailure.nonRetryable(reason);
      },
    });
  }
}
