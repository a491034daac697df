import type { Activities, StateCall, StepResult } from '../model/activity-calls.ts';
import type { Step } from '../model/steps.ts';
import { compensate } from './compensate.ts';
import { sequenceActivities } from './follow-steps.ts';
import { force } from './force.ts';
import { planningActivities } from './plan.ts';
import { proceed } from './proceed.ts';
import type { Environment } from './runtime/environment.ts';
import { blockersOf, retryable } from './runtime/errors.ts';
import { heartbeating } from './runtime/heartbeat.ts';
import { noteWorkerStart } from './runtime/outage.ts';
import { stepActivity } from './runtime/step-activity.ts';
import { StepContext } from './runtime/step-context.ts';
import { STEP_NAMES, STEPS } from './steps/index.ts';
import { beginUndoPeriod } from './undo/period.ts';

export function createActivities(environment: Environment): Activities {
  noteWorkerStart();
  const outsideSteps = (call: StateCall, work: (context: StepContext) => Promise<StepResult>): Promise<StepResult> =>
    heartbeating(async () => {
      let context: StepContext | undefined;
      try {
        context = await StepContext.open(environment, call);
        return context.answer(await work(context));
      } catch (error) {
        const blockers = blockersOf(error);
        if (!blockers) throw retryable(error);
        return context?.answer({ blockers }) ?? { blockers };
      } finally {
        context?.close();
      }
    });

  const toActivity = <Type extends Step['type']>(type: Type) => [type, stepActivity(environment, STEPS[type])];

  return {
    ...planningActivities(environment),
    ...sequenceActivities(environment),
    ...(Object.fromEntries(STEP_NAMES.map(toActivity)) as Pick<Activities, Step['type']>),
    force: (call) => outsideSteps(call, (context) => force(context, call.finalizer)),
    proceed: (call) => outsideSteps(call, proceed),
    beginUndoPeriod: (call) =>
      heartbeating(() => beginUndoPeriod(environment, call)).catch((error: unknown) =>
        Promise.reject(retryable(error)),
      ),
    settle: (call) => outsideSteps(call, compensate),
  };
}
