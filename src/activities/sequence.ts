// Planning a sequence, and beginning one of its steps. Neither changes anything.

import { identifyCluster } from '../kube/cluster-identity.ts';
import type { Kube } from '../kube/kube.ts';
import type { PlanResult } from '../model/activity-calls.ts';
import { toMs } from '../model/duration.ts';
import { InputError } from '../model/errors.ts';
import { mayKeep } from '../model/footprint.ts';
import { firstMarkOf } from '../model/outcomes.ts';
import type { ExecutionPlan } from '../model/plan.ts';
import type { Request } from '../model/request.ts';
import type { PlanHead, RunRef, StepAssignment } from '../model/run.ts';
import { recordReports, type SequenceState, type SequenceStep } from '../model/sequence.ts';
import type { Target } from '../model/targets.ts';
import { isUndo } from '../model/undo.ts';
import { initialOutcomes } from '../planning/plan.ts';
import type { FindingsByStep } from '../planning/recording/facts.ts';
import { replan } from '../planning/replan/replan.ts';
import {
  planSequence,
  type Reached,
  type SequencePlanning,
  type StepAccess,
} from '../planning/sequence/plan-sequence.ts';
import { keepsForLateObjects } from '../planning/sequence/shared-keeps.ts';
import { DEFAULT_PARALLEL, type EachTarget } from '../planning/targets/each/schema.ts';
import { identify } from '../targets/identity.ts';
import { profilesOf } from '../targets/profiles.ts';
import { listRequests } from '../targets/sequences.ts';
import { reachCluster } from './runtime/cluster-access.ts';
import type { Environment } from './runtime/environment.ts';
import { currentExecution } from './runtime/execution.ts';
import { observationOf } from './runtime/freshness.ts';
import { passedUnattended, wasDownSince } from './runtime/outage.ts';
import { toHead } from './runtime/plan-head.ts';
import { originOfStep } from './undo/origin.ts';

export function toSequenceState({ request: whole, parts = [] }: ExecutionPlan): SequenceState {
  const accesses = new Map<string, SequenceState['accesses'][number]>();
  const ownOptions = new Map(listRequests(whole).map(({ step, own }) => [step, own]));
  const steps = parts.map(({ step, stage, target, waitMs, plan, context }): SequenceStep => {
    if (!plan) return { step, stage, target, waitMs };
    const { request, cluster, kinds } = plan;
    const { profile, cloudProfile } = profilesOf(request);
    const access = { cluster, profile, cloudProfile, context };
    const key = JSON.stringify(access);
    accesses.set(key, access);
    const { gracePeriod, giveUpAfter } = ownOptions.get(step) ?? {};
    const child = {
      ...identify(request, cluster, kinds),
      mayKeep: mayKeep(request) || undefined,
      access: [...accesses.keys()].indexOf(key),
      gracePeriodMs: gracePeriod ? toMs(gracePeriod) : undefined,
      giveUpAfterMs: giveUpAfter === 'never' ? null : giveUpAfter ? toMs(giveUpAfter) : undefined,
    };
    return { step, stage, target, child };
  });
  const each = whole.target.type === 'each' ? (whole.target as EachTarget) : undefined;
  const parallel = each?.parallel ?? DEFAULT_PARALLEL;
  const state = { steps, accesses: [...accesses.values()], parallel, independent: !!each, reports: {} };
  for (const { step, refusals } of parts)
    if (refusals) recordReports(state, { [step]: { phase: 'refused', blockers: refusals } });
  return state;
}

/** Returns the head of the sequence's plan, and each step's plan with the connection that it was made through. */
export async function planSteps(
  environment: Environment,
  run: RunRef,
  request: Request,
  {
    planOnly,
    rehearse,
    unfinished,
    findings,
  }: { planOnly?: boolean; rehearse?: boolean } & Pick<SequencePlanning, 'unfinished' | 'findings'>,
): Promise<{ head: PlanHead; plans: [Kube, ExecutionPlan][] }> {
  const reached = new Map<string, Kube>();
  const keyOf = ({ profile, cloudProfile }: StepAccess, context?: string): string =>
    JSON.stringify([profile, cloudProfile, context]);
  const reach = async (access: StepAccess): Promise<Reached> => {
    const own = { ...run, ...access };
    const isHome = access.profile === run.profile && !access.context;
    const cluster = isHome
      ? run.cluster
      : await identifyCluster((await environment.access(own, currentExecution())).kube());
    const reachFor = (target: Target) => reachCluster(environment, { ...own, cluster }, target);
    const { kube, limits } = await reachFor(request.target);
    reached.set(keyOf(access, access.context), kube);
    return { kube, cluster, limits, cleanupsFor: async (target) => (await reachFor(target)).openCleanup };
  };
  const whole = await planSequence(request, {
    cluster: run.cluster,
    checkPermissions: !planOnly,
    integrations: environment.integrations,
    unfinished,
    findings,
    reach,
    predecessorOf: (lock, own) =>
      environment.steps.predecessorOf(lock, own.profile, { mustBeFree: !planOnly && !rehearse, policy: run.policy }),
    check: planOnly ? undefined : environment.overlaps.checkerForSteps(run.name),
  });
  const plans = (whole.parts ?? []).flatMap(({ plan, context }): [Kube, ExecutionPlan][] => {
    const kube = plan && reached.get(keyOf(plan.request, context));
    return plan && kube ? [[kube, plan]] : [];
  });
  return { head: { ...(await toHead(environment, whole, [], '')), sequence: toSequenceState(whole) }, plans };
}

/**
 * Takes up the plan that was approved for a step, and applies the rules to it again, as a run does before any DELETE.
 * Whatever has come into its scope since then is late, and the approval does not grow to cover it.
 */
export async function beginStep(
  environment: Environment,
  run: RunRef,
  { step, plan: stored, parent, plannedAt, interrupted, giveUpAt }: StepAssignment,
  startedAt = '',
  findings?: FindingsByStep,
): Promise<PlanResult> {
  await environment.steps.checkParent(parent);
  const { request: whole, parts = [] } = await environment.payloads.open(stored, parent);
  const { plan: approved, stage } = parts.find((part) => part.step === step) ?? {};
  if (!approved) throw new InputError(`its sequence has no plan for step ${step}`);
  const terms = {
    voided: giveUpAt !== undefined && passedUnattended(giveUpAt) ? ('expired' as const) : undefined,
    approved: { digest: approved.digest, objects: approved.objects.length, cloud: 0 },
  };
  // The plan of an undo is never revised. It overwrites nothing, whatever has happened since it was made.
  if (isUndo(whole.target)) {
    const head = await toHead(environment, approved, approved.steps, approved.objects.map(firstMarkOf).join(''));
    return { ...head, ...terms, look: { at: Date.now(), tookMs: 0, fresh: false } };
  }
  const earlier = stage && run.sequence ? await environment.steps.sequenceNamed(run.sequence) : undefined;
  const keptElsewhere = keepsForLateObjects(parts, { step, plan: approved }, earlier?.sequence.reports);
  const planned = { ...approved, keptElsewhere, undoOrigin: originOfStep(whole, parts, approved.cluster) };
  const { kube } = await reachCluster(environment, run, planned.request.target);
  const started = Date.now();
  const next = await replan(kube, planned, initialOutcomes(planned), [], {
    onObserved: (observed) => findings?.set(undefined, { observed }),
  });
  const look = observationOf(started, next.planned);
  const [plan, steps] = next.changed ? [next.playbook, next.steps] : [planned, planned.steps];
  await environment.overlaps.admit(run.name, startedAt, plan);
  return {
    ...(await toHead(environment, plan, steps, next.outcomes, next.changed ? next.planned : undefined)),
    look,
    ...terms,
    interrupted: interrupted || wasDownSince(plannedAt),
  };
}
