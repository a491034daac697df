import type { StepResult } from '../model/activity-calls.ts';
import { describeSome } from '../model/ref.ts';
import { heldBackIn } from '../planning/order/held-back.ts';
import type { StepContext } from './runtime/step-context.ts';

/**
 * Lets objects go ahead of those that block the run. It changes only the plan's order: the steps then delete them as
 * they delete anything else, under the same rules.
 */
export async function proceed(context: StepContext): Promise<StepResult> {
  const { executionPlan, marks } = context;
  const heldBack = heldBackIn(executionPlan, marks);
  if (!heldBack) return {};
  const released = new Set(heldBack.entries);
  const objects = executionPlan.objects.map((entry) => (released.has(entry) ? heldBack.release(entry) : entry));
  context.executionPlan = { ...executionPlan, objects };
  const result = await context.replan({}, () => true);
  return {
    ...result,
    notes: [
      `winddown proceed allowed the deletion of ${describeSome(heldBack.entries)} without waiting for earlier waves`,
    ],
  };
}
