// Reads a request of many steps as the ordinary requests that it stands for.

import { toMs } from '../model/duration.ts';
import { badField } from '../model/errors.ts';
import type { Request } from '../model/request.ts';
import type { Target } from '../model/targets.ts';
import { clustersOfUndo } from '../model/undo.ts';
import type { EachTarget } from '../planning/targets/each/schema.ts';
import type { RequestStep, SequenceTarget } from '../planning/targets/sequence/schema.ts';
import { isCloudCluster } from './cloud-cluster.ts';
import { descriptorOf, findDescriptor } from './index.ts';

export type ListedStep = { step: string; stage: number } & (
  | { waitMs: number }
  | { request: Request; context?: string; own: RequestStep }
);
export type ListedRequest = Extract<ListedStep, { request: Request }>;

export const hasSteps = ({ type }: Target): boolean => type === 'sequence' || type === 'each';

const stepsOf = (target: Target): SequenceTarget['steps'] =>
  target.type === 'sequence' ? (target as SequenceTarget).steps : [];

/** A step's options replace those at the top, except that it cannot cancel a wish to keep or an integration. */
export function requestOfStep(whole: Request, { target, context, ...own }: RequestStep): Request {
  const { expectPlan, hold, key, ...defaults } = whole;
  const given = Object.fromEntries(Object.entries(own).filter(([, value]) => value !== undefined));
  const integrations = [...(whole.integrations ?? []), ...(own.integrations ?? [])];
  return {
    ...defaults,
    ...given,
    target: target ?? { type: 'cleanups', cleanups: own.cleanups },
    keep: [...whole.keep, ...(own.keep ?? [])],
    integrations: integrations.length > 0 ? integrations : undefined,
  };
}

/** The steps that a sequence lists, with its parallel groups laid out. Any other request has none. */
export function listSteps(whole: Request): ListedStep[] {
  return stepsOf(whole.target).flatMap(({ wait, parallel, ...single }, stage): ListedStep[] => {
    const step = String(stage + 1);
    if (wait !== undefined) return [{ step, stage, waitMs: toMs(wait) }];
    return (parallel ?? [single]).map((own, at) => ({
      step: parallel ? `${step}.${at + 1}` : step,
      stage,
      request: requestOfStep(whole, own),
      context: own.context,
      own,
    }));
  });
}

export const listRequests = (whole: Request): ListedRequest[] => listSteps(whole).filter((step) => 'request' in step);

/** For `each` of a type of target: what the targets of all its matches have in common. */
export function standInOf(target: Target): Target | undefined {
  if (target.type !== 'each') return undefined;
  const { kinds, namespace, options } = target as EachTarget;
  const type = kinds.find((kind) => findDescriptor(kind)?.loadFinder);
  return type ? { ...options, type, namespace } : undefined;
}

/** Whether the request may have `undoFor`, which a sequence and `each` pass on to all their steps. */
export function canBeUndone(whole: Request): boolean {
  const targets = [
    standInOf(whole.target) ?? whole.target,
    ...listRequests(whole).map(({ request }) => request.target),
  ];
  return targets.every((target) => !descriptorOf(target).noUndoBecause);
}

/** Changes the target of every step that has one. */
export function mapStepTargets(target: Target, change: (target: Target) => Target): Target {
  if (target.type === 'each') {
    const standIn = standInOf(target);
    if (!standIn) return target;
    const { type, namespace, ...options } = JSON.parse(JSON.stringify(change(standIn)));
    return { ...target, namespace, options };
  }
  const changed = (step: RequestStep): RequestStep => (step.target ? { ...step, target: change(step.target) } : step);
  const steps = stepsOf(target).map((step) =>
    step.parallel ? { parallel: step.parallel.map(changed) } : changed(step),
  );
  return { ...target, steps };
}

/**
 * A run belongs to one cluster, which names its lock. For a sequence that is the cluster at its top, unless every step
 * names another: then it is that of the first step. Likewise, an undo needs the current context only if a step used it.
 */
export function homeOf(whole: Request): { profile?: string; context?: string } {
  const undone = clustersOfUndo(whole.target);
  if (undone.length > 0 && undone.every(({ context }) => context))
    return { profile: whole.profile, context: undone[0]?.context };
  const steps = listRequests(whole);
  const [first] = steps.some(({ own }) => !own.profile && !own.context) ? [] : steps;
  return { profile: first?.request.profile ?? whole.profile, context: first?.context };
}

/** Throws InputError for an option that makes no sense as the default of many steps. */
export function checkDefaults(whole: Request): void {
  const { target, cleanups, pin } = whole;
  if (!hasSteps(target)) return;
  if (cleanups.length > 0)
    throw badField('cleanups', 'would run once for every step: give them in a step of a sequence');
  if (pin) throw badField('pin', 'names one object, so it belongs in a step of a sequence');
  if (listRequests(whole).some(({ request }) => request.pin?.notice))
    throw badField('pin.notice', 'is only for a run of its own: put a wait before the step');
  const cluster = listRequests(whole).find(({ request }) => isCloudCluster(request.target));
  if (cluster) throw badField('target', `step ${cluster.step} destroys a whole cluster, which needs a run of its own`);
}
