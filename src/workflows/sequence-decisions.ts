import { ApplicationFailure, condition } from '@temporalio/workflow';
import type { Decision } from '../model/run.ts';
import { type OpenStep, recordReports, type SequenceState } from '../model/sequence.ts';
import { errorBlocker, runActivity } from './activities.ts';
import type { Run } from './run.ts';
import { openSteps, publishSteps } from './sequence-steps.ts';

/** Returns the reason of each step that turned the decision down. */
export async function steerSteps(
  sequence: SequenceState,
  open: OpenStep[],
  { run, expiresAt, ...decision }: Decision,
): Promise<string[]> {
  if (open.length === 0) return [];
  const summary = `Pass the ${decision.action} on to the steps`;
  const { reports, objections } = await runActivity('steerSteps', { open, decision }, summary);
  recordReports(sequence, reports);
  return objections;
}

function concernedBy({ action, digest }: Decision, sequence: SequenceState): OpenStep[] {
  const open = openSteps(sequence);
  if (action === 'approve') return open.filter(({ step }) => sequence.reports[step]?.asks === digest);
  const isForBlocked = action === 'force' || action === 'proceed';
  return isForBlocked ? open.filter(({ step }) => sequence.reports[step]?.phase === 'blocked') : open;
}

/** Takes a decision for a sequence that has begun, by passing it on to the steps that are open. */
export async function decideForSteps(run: Run, sequence: SequenceState, decision: Decision): Promise<void> {
  const { state, input } = run;
  const { action, terms = {} } = decision;
  if (action === 'cancel') {
    run.cancellation ??= decision;
    run.end('cancelled');
  }
  if (action === 'pause') run.noteInterruption();
  if (action === 'pause' || action === 'resume') state.paused = action === 'pause';
  if (action === 'join') {
    const { gracePeriodMs, giveUpAfterMs } = terms;
    if (gracePeriodMs === undefined && giveUpAfterMs === undefined) return;
    input.settings.gracePeriodMs = gracePeriodMs ?? input.settings.gracePeriodMs;
    if (giveUpAfterMs !== undefined) input.settings.giveUpAfterMs = giveUpAfterMs ?? undefined;
  }
  // A step that is being started cannot be reached yet.
  await condition(() => !run.startingSteps);
  const concerned = concernedBy(decision, sequence);
  const objections = await steerSteps(sequence, concerned, decision)
    .catch((error: unknown) => {
      throw ApplicationFailure.nonRetryable(`it did not reach every step: ${errorBlocker(error).message}`);
    })
    .finally(() => {
      run.wakeUps++;
      if (!run.ending) publishSteps(run, sequence);
    });
  if (['approve', 'force', 'proceed'].includes(action) && objections.length === concerned.length)
    throw ApplicationFailure.nonRetryable(objections.slice(0, 3).join('; ') || 'none of its steps is blocked');
}
