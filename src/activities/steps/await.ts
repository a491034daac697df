import { setTimeout as sleep } from 'node:timers/promises';
import type { Item } from '../../kube/item.ts';
import { hasCondition } from '../../kube/item.ts';
import { waitFor } from '../../kube/track.ts';
import { describe } from '../../model/ref.ts';
import type { StepOf } from '../../model/steps.ts';
import type { StepHandler } from '../runtime/step-definition.ts';
import { sweep } from './delete.ts';
import { forceOverdue } from './force-overdue.ts';
import { verify } from './verify.ts';

type RootWait = Extract<StepOf<'await'>['until'], { object: unknown }>;

/** A root that is gone has nothing left to wait for. */
function isReached(until: RootWait, item: Item | undefined): boolean {
  if (!item) return true;
  if (until.is === 'only-finalizer') return item.finalizers.every((finalizer) => finalizer === until.finalizer);
  return hasCondition(item, until.condition);
}

export const awaitStep: StepHandler<'await'> = async (context, step, call) => {
  const { until, forceKinds } = step;
  if (until.is === 'gone') return sweep(context, step, call);
  if (until.is === 'settled') return verify(context, call.overdue);

  context.touched();
  if (until.is === 'elapsed') return sleep(until.ms, { done: true }, { signal: context.kube.signal });
  context.waitingFor = () => describe(until.object);
  const forcing = forceKinds && call.overdue && until.is === 'only-finalizer';
  const interim = forcing ? await forceOverdue(context, step.tier, forceKinds, until) : undefined;
  if (interim) return interim;

  const { held, item } = await waitFor(context.kube, until.object, (now) => isReached(until, now), call.patienceMs);
  if (!held) return call.overdue ? { blockers: await context.explain([until.object]) } : {};
  // A root that has gone may have a successor by now, with a claim to what the next steps would remove.
  const revised = !item && context.executionPlan.live ? await context.replan() : undefined;
  // What may have to be forced is waited for here, under this step's grace period.
  return revised ?? (forceKinds && !forcing ? sweep(context, step, call) : { done: true });
};
