import type { Item, Json } from '../kube/item.ts';
import { waitFor } from '../kube/track.ts';
import { describe } from '../model/ref.ts';
import type { StepOf } from '../model/steps.ts';
import { sweep } from './delete.ts';
import type { StepHandler } from './step.ts';
import { verify } from './verify.ts';

type RootWait = Extract<StepOf<'await'>['until'], { object: unknown }>;

/** A root that is gone has nothing left to wait for. */
function isReached(until: RootWait, item: Item | undefined): boolean {
  if (!item) return true;
  if (until.is === 'only-finalizer') return item.finalizers.every((finalizer) => finalizer === until.finalizer);
  return !!item.body?.status?.conditions?.some(
    ({ type, status }: Json) => type === until.condition && status === 'True',
  );
}

export const awaitStep: StepHandler<'await'> = async (turn, step, call) => {
  const { until } = step;
  if (until.is === 'gone') return sweep(turn, step, call);
  if (until.is === 'settled') return verify(turn);

  turn.touched();
  turn.waitingFor = () => describe(until.object);
  const { held } = await waitFor(turn.kube, until.object, (item) => isReached(until, item), call.patienceMs);
  return held || !call.overdue ? { done: held } : { blockers: await turn.explain([until.object]) };
};
