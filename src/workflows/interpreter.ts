import { CancellationScope, condition, sleep, workflowInfo } from '@temporalio/workflow';
import { BRIEF_WAIT_MS, type StepHead, type StepResult } from '../model/run.ts';
import { errorBlocker } from './activities.ts';
import type { Run } from './run.ts';

/** An activity waits this long at most, so that its findings reach history. */
const LONG_WAIT_MS = 300_000;
const FIRST_ERROR_PAUSE_MS = 2000;
const LONGEST_ERROR_PAUSE_MS = 60_000;

const graceOf = (run: Run, step: StepHead): number => step.gracePeriodMs ?? run.input.settings.gracePeriodMs;

/** The pause doubles while the errors last, but a `resume` or the end of the grace period cuts it short. */
async function pauseAfterError(run: Run, step: StepHead): Promise<void> {
  const leftMs = (run.state.deadlines[step.id] ?? 0) - Date.now();
  const wantedMs = Math.min(FIRST_ERROR_PAUSE_MS * 2 ** run.errorsInARow++, LONGEST_ERROR_PAUSE_MS, leftMs);
  await run.rest(Math.max(wantedMs, FIRST_ERROR_PAUSE_MS), 'Wait after an error');
}

/**
 * Calls a step's activity once. Most steps finish in their first, brief call and need no timer. Later calls race the
 * grace period, and once that is over they only look and diagnose. Returns undefined if the call told nothing.
 */
async function call(run: Run, step: StepHead): Promise<(StepResult & { interrupted: boolean }) | undefined> {
  const state = run.stateCall;
  if (!state) return undefined;
  const deadline = run.state.deadlines[step.id];
  const leftMs = (deadline ?? Number.POSITIVE_INFINITY) - Date.now();
  const overdue = leftMs <= 0;
  const blocked = run.blockers.has(step.id);
  const waiting = deadline !== undefined && !overdue && !blocked;
  const patienceMs = overdue ? 0 : waiting ? LONG_WAIT_MS : Math.min(graceOf(run, step), BRIEF_WAIT_MS);
  run.state.deadlines[step.id] ??= Date.now() + graceOf(run, step);

  const activity = new CancellationScope();
  const timer = new CancellationScope();
  if (waiting) {
    const interrupt = (): void => activity.cancel();
    timer.run(() => sleep(leftMs, { summary: 'Grace period' })).then(interrupt, () => {});
  }
  try {
    const input = { ...state, step: step.id, patienceMs, overdue, blocked, firstCall: deadline === undefined };
    const result = await run.perform(step.type, input, step.summary, activity);
    run.errorsInARow = 0;
    return { ...result, interrupted: activity.consideredCancelled };
  } catch (error) {
    if (activity.consideredCancelled) return undefined;
    if (overdue) return { blockers: [errorBlocker(error)], interrupted: false };
    await pauseAfterError(run, step);
    return undefined;
  } finally {
    timer.cancel();
    run.looks++;
  }
}

function finish({ state }: Run, step: StepHead): void {
  state.pending = state.pending.filter((other) => other !== step);
  delete state.deadlines[step.id];
  // A step that comes round again, for an object that keeps being put back, is no progress.
  if (state.done.includes(step.id)) return;
  state.done.push(step.id);
  state.blockedSince = undefined;
}

async function advance(run: Run, step: StepHead): Promise<void> {
  const result = await call(run, step);
  if (!result) return;
  const { state } = run;
  const { done, progressed, revised, blockers = [], fatal, asked, interrupted } = result;
  run.record(result);
  if (done) finish(run, step);
  if (progressed)
    state.deadlines[step.id] = Date.now() + graceOf(run, step) - Math.min(graceOf(run, step) / 2, BRIEF_WAIT_MS);
  if (revised) run.blockers.clear();
  if (fatal) return run.end('failed', blockers);

  if (blockers.length > 0) {
    state.asked = asked;
    state.summary.digest = asked?.digest ?? state.summary.digest;
    await run.block(revised ? (state.pending[0]?.id ?? step.id) : step.id, blockers, run.input.settings.giveUpAfterMs);
  } else if (done || !interrupted) {
    run.blockers.delete(step.id);
    if (run.blockers.size === 0) state.asked = undefined;
    run.publish();
  }
}

async function drive(run: Run, step: StepHead): Promise<void> {
  const { state } = run;
  const stopped = (): boolean => !!run.ending || run.historyFull || !state.pending.includes(step);
  const mayGo = (): boolean =>
    !state.paused && !run.suspended && !state.pending.some(({ id }) => step.after?.includes(id));
  for (;;) {
    await condition(() => stopped() || mayGo());
    if (stopped()) return;
    await advance(run, step);
  }
}

/** Works through the pending steps, until none is left, the run ends, or its history is full. */
export async function interpret(run: Run): Promise<void> {
  run.stage = 'running';
  run.beganAtEvent = workflowInfo().historyLength;
  run.publish();
  while (!run.ending && !run.historyFull) {
    const { pending } = run.state;
    if (pending.length === 0) return run.end('succeeded');
    // Cleanup stages that follow one another run side by side, as far as their `after` allows.
    const firstOther = pending.findIndex((step) => step.type !== 'cleanup');
    await Promise.all(
      pending.slice(0, firstOther < 0 ? undefined : Math.max(firstOther, 1)).map((step) => drive(run, step)),
    );
  }
}
