// The plan and the receipt of a sequence: those of its steps laid end to end, with a line for each step.

import { countLateDeletions } from './deletion-count.ts';
import { firstMarkOf, isSettled } from './outcomes.ts';
import type { ExecutionPlan, Plan, PlanPart } from './plan.ts';
import { dataLossIn, mergeOverrides } from './plan-hazards.ts';
import type { Status } from './receipt.ts';
import type { RunState } from './run.ts';
import { type StepReport, stepTitle } from './sequence.ts';
import { outcomeOf, toPlannedObject, toSinglePlan, toSingleStatus } from './single-views.ts';

/** The plan of each step, with waves that count on from those of the stages before it. */
function plansOf(parts: PlanPart[]): { part: PlanPart; plan: Plan; waveOf(wave: number): number }[] {
  let wavesBefore = 0;
  return [...Map.groupBy(parts, ({ stage }) => stage).values()].flatMap((stage) => {
    const offset = wavesBefore;
    const waveOf = (wave: number): number => wave && wave + offset;
    const plans = stage.flatMap((part) => (part.plan ? [{ part, plan: toSinglePlan(part.plan), waveOf }] : []));
    for (const { plan } of plans)
      wavesBefore = plan.objects.reduce((most, { wave }) => Math.max(most, waveOf(wave)), wavesBefore);
    return plans;
  });
}

const labelled = (part: PlanPart, notes: string[]): string[] => notes.map((note) => `${stepTitle(part)}: ${note}`);

const overridesIn = (plans: { part: PlanPart; plan: Plan }[]): Plan['overrides'] =>
  mergeOverrides(plans.map(({ part, plan }) => ({ step: part.step, overrides: plan.overrides })));

export function toSequencePlan(whole: ExecutionPlan, parts: PlanPart[]): Plan {
  const { digest, cluster, target, request } = whole;
  const plans = plansOf(parts);
  const objects = plans.flatMap(({ part: { step }, plan, waveOf }) =>
    plan.objects.map((object) => ({ ...object, wave: waveOf(object.wave), step })),
  );
  const cloud = plans.flatMap(({ part: { step }, plan }) => plan.cloud.map((resource) => ({ ...resource, step })));
  return {
    digest,
    cluster,
    target,
    reason: request.reason,
    overrides: overridesIn(plans),
    dataLoss: dataLossIn(objects, cloud),
    objects,
    absent: plans.flatMap(({ part: { step }, plan }) => plan.absent.map((name) => ({ ...name, step }))),
    cloud,
    unread: plans.flatMap(({ plan }) => plan.unread),
    notes: [...whole.notes, ...plans.flatMap(({ part, plan }) => labelled(part, plan.notes))],
    steps: plans.flatMap(({ part: { step }, plan }) => plan.steps.map((own) => ({ ...own, step }))),
    sequence: parts.map(({ step, target, plan, waitMs, refusals }) => ({
      step,
      target,
      cluster: plan?.cluster,
      waitMs,
      refusals,
    })),
    each: request.target.type === 'each' || undefined,
  };
}

export function toSequenceStatus(state: RunState, whole: ExecutionPlan, parts: PlanPart[]): Status {
  const { summary, sequence } = state;
  const plans = plansOf(parts).map((each) => ({ ...each, report: sequence?.reports[each.part.step] }));
  const objects = plans.flatMap(({ part: { step }, plan, waveOf, report }) => {
    const current = Object.assign([...plan.objects], report?.revised);
    return current.map((object, at) => ({
      object: { ...toPlannedObject(object), wave: waveOf(object.wave), step },
      mark: report?.outcomes?.[at] ?? firstMarkOf(object),
    }));
  });
  const absent = plans.flatMap(({ part: { step }, plan }) =>
    plan.absent.map((name) => ({ ...name, step, outcome: 'absent' as const })),
  );
  const cloud = plans.flatMap(({ part: { step }, plan, report }) =>
    (report?.cloud ?? plan.cloud).map((resource) => ({ outcome: 'pending' as const, ...resource, step })),
  );
  const stepNotes = plans.flatMap(({ part, plan, report }) =>
    labelled(part, [...plan.notes, ...(report?.notes ?? [])]),
  );
  return {
    ...summary,
    overrides: overridesIn(plans),
    notes: [...new Set([...whole.notes, ...stepNotes, ...summary.notes])],
    objects: [
      ...objects.map(({ object, mark }) => ({ ...object, outcome: outcomeOf(object, mark, state) })),
      ...absent,
    ],
    cloud,
    remaining: objects.filter(({ mark }) => !isSettled(mark)).length,
    unread: plans.flatMap(({ plan }) => plan.unread),
    sequence: parts.map(({ step, target, plan, waitMs }) => {
      const { run, phase = 'pending', blockers = [] } = sequence?.reports[step] ?? {};
      return { step, target, cluster: plan?.cluster, waitMs, run, phase, blockers };
    }),
    each: sequence?.independent || undefined,
  };
}

/** What became of a step's objects, as its sequence records it. */
export function findingsOf(state: RunState, plan: ExecutionPlan): Partial<StepReport> {
  const entries = [...plan.objects.entries()];
  const hasChanged = plan.digest !== state.approved?.digest;
  const revised = entries.filter(([, { late, action }]) => late || (hasChanged && action === 'keep'));
  const { cloud } = toSingleStatus(state, plan);
  return {
    outcomes: state.outcomes,
    revised: Object.fromEntries(
      revised.map(([at, entry]) => [at, { ...toPlannedObject(entry), flagHint: entry.flagHint }]),
    ),
    lateDeletions: countLateDeletions(plan.objects) || undefined,
    cloud: cloud.length > 0 ? cloud : undefined,
  };
}
