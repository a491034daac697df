import { isSettled } from '../../model/outcomes.ts';
import type { Progress } from '../../model/receipt.ts';
import type { Step } from '../../model/steps.ts';
import type { StepContext } from './step-context.ts';

/** How far the run has got, for the heartbeat of this step. */
export function progressOf({ executionPlan, marks, waitingFor }: StepContext, step: Step): Progress {
  let gone = 0;
  let total = 0;
  let waves = 0;
  let wave: number | undefined;
  executionPlan.objects.forEach((entry, at) => {
    if (entry.action === 'keep') return;
    total++;
    waves = Math.max(waves, entry.wave);
    if (isSettled(marks[at])) gone++;
    else if (entry.goneTier === undefined) wave = Math.min(wave ?? entry.wave, entry.wave);
  });
  const isRestoring = (step.type === 'undo' && step.does !== 'discard') || undefined;
  return { step: step.summary, wave, waves, gone, total, waitingFor: waitingFor(), isRestoring };
}
