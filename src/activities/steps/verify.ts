import { codeOf } from '../../kube/errors.ts';
import { sight } from '../../kube/track.ts';
import type { StepResult } from '../../model/activity-calls.ts';
import type { Blocker } from '../../model/blocker.ts';
import { isSettled, MARK } from '../../model/outcomes.ts';
import { describe, kindKey, type Ref } from '../../model/ref.ts';
import { type Step, TIER } from '../../model/steps.ts';
import type { StepContext } from '../runtime/step-context.ts';

/** The dependents that `--cascade orphan` was to leave, and that are gone or going. Unreadable ones are passed over. */
async function lostOrphans({ kube, executionPlan: { orphans = [], objects } }: StepContext): Promise<Ref[]> {
  if (orphans.length === 0) return [];
  const planned = new Set(objects.map(({ uid }) => uid));
  const lost: Ref[] = [];
  const check = (some: Ref[]): Promise<unknown> =>
    sight(kube, some, (orphan, now) => {
      if (now?.uid !== orphan.uid || now.deletionTimestamp) lost.push(orphan);
    }).catch((error: unknown) => {
      if (codeOf(error) !== 403) throw error;
    });
  const unplanned = orphans.filter(({ uid }) => !planned.has(uid));
  await Promise.all(Array.from(Map.groupBy(unplanned, kindKey).values(), check));
  return lost;
}

/** The last step: checks that nothing is left to delete and every kept object is alive, and reports what has come back. */
export async function verify(context: StepContext, overdue: boolean): Promise<StepResult> {
  const outlasts = context.executionPlan.objects.map(({ tier, goneTier = tier }) => goneTier === TIER.afterRun);
  const revised = await context.replan({ overdue, final: true }, (outcomes) =>
    [...outcomes].some((mark, at) => !isSettled(mark) && !outlasts[at]),
  );
  if (revised) return revised;

  const lost = [...context.entries((_, mark) => mark === MARK.lost), ...(await lostOrphans(context))];
  const spared = context.entries(({ via, keptBy }) => via === 'explicit' && keptBy !== undefined && keptBy !== 'flag');
  const blockers: Blocker[] = [
    ...lost.map(
      (entry): Blocker => ({
        cause: 'survivor-lost',
        message: `${describe(entry)} was to be kept, but something else has deleted it`,
        fix: 'The audit log tells what deleted it. Restore it from a backup.',
      }),
    ),
    ...spared.map(
      (entry): Blocker => ({
        cause: 'kept',
        message: `${describe(entry)} was named, but is still there: ${entry.reason}`,
        fix: 'Run the command again to see how to keep the object or delete it anyway.',
      }),
    ),
  ];
  const { notes } = context;
  return blockers.length > 0 ? { blockers: blockers.slice(0, 20), fatal: true, notes } : { done: true, notes };
}

/**
 * Makes the last check in the activity of the step before it, if the run has gone exactly as planned.
 * Unless the check passes, its findings are dropped, and the workflow runs it as a step of its own.
 */
export async function verifyAfter(context: StepContext, step: Step, result: StepResult): Promise<StepResult> {
  const { call, executionPlan, marks } = context;
  const hasLate = call.lateCloud.length > 0 || executionPlan.objects.some(({ late }) => late);
  const isPlain = !hasLate && call.entriesAtInterruption === undefined && executionPlan.events.length === 0;
  if (step.type !== 'delete' || !isPlain) return result;
  const check = await verify(context, false).catch((): StepResult => ({}));
  if (check.done) return { ...result, verified: true, notes: [...(result.notes ?? []), ...(check.notes ?? [])] };
  Object.assign(context, { executionPlan, marks });
  context.freshness.noteWait();
  return result;
}
