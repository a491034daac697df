// The plan and the receipt of a run with one target.

import { cloudKey } from './cloud.ts';
import { isGone, isSettled, MARK, type Outcome, toOutcome } from './outcomes.ts';
import { type Entry, type ExecutionPlan, type Plan, type PlannedCloudResource, PlannedObject } from './plan.ts';
import { dataLossIn, overridesOf } from './plan-hazards.ts';
import type { Status } from './receipt.ts';
import { reasonAfterRun } from './receipt-hints.ts';
import type { RunState } from './run.ts';
import type { Step } from './steps.ts';

const SHOWN_FIELDS = PlannedObject.keyof().options;

/** Leaves out the fields that only the activities need. */
export function toPlannedObject(entry: PlannedObject): PlannedObject {
  const object: Record<string, unknown> = {};
  for (const field of SHOWN_FIELDS) if (entry[field] !== undefined) object[field] = entry[field];
  return object as PlannedObject;
}

export const outcomeOf = ({ held }: PlannedObject, mark: string | undefined, { approved }: RunState): Outcome =>
  held && approved && mark === MARK.kept ? 'held' : toOutcome(mark);

const doesNothing = (step: Step, { objects }: ExecutionPlan): boolean =>
  step.type === 'release' &&
  !!step.onlyIfKept &&
  objects.some(({ uid, action }) => uid === step.object.uid && action !== 'keep');

export function toSinglePlan(executionPlan: ExecutionPlan): Plan {
  const { digest, cluster, target, absent, cloud, unread, notes } = executionPlan;
  const objects = executionPlan.objects.map(toPlannedObject);
  const steps = executionPlan.steps
    .filter((step) => !doesNothing(step, executionPlan))
    .map(({ type, summary }) => ({ type, summary }));
  const { reason } = executionPlan.request;
  const hazards = { overrides: overridesOf(executionPlan), dataLoss: dataLossIn(objects, cloud) };
  return { digest, cluster, target, reason, ...hazards, objects, absent, cloud, unread, notes, steps };
}

export const cleanupStepId = (provider: string, stage = '*'): string => `cleanup:${provider}:${stage}`;

function withOutcome(resource: PlannedCloudResource, { done, keptCloud }: RunState): Status['cloud'][number] {
  const scan = cleanupStepId(resource.provider);
  // The final scan overrules the stages. A late resource may have appeared after its stage, so only that scan can judge it.
  const judge = resource.late || done.includes(scan) ? scan : cleanupStepId(resource.provider, resource.stage);
  if (!done.includes(judge)) return { ...resource, outcome: 'pending' };
  if (!keptCloud?.[judge]?.includes(cloudKey(resource))) return { ...resource, outcome: 'deleted' };
  return {
    ...resource,
    outcome: 'kept',
    reason: `the evidence that it belongs to the target no longer applies (${resource.evidence})`,
  };
}

/** The outcome of each resource that the run set out to delete, followed by the others that it left in place. */
function cloudOutcomes(resources: PlannedCloudResource[], state: RunState): Status['cloud'] {
  const keyOf = (resource: PlannedCloudResource): string => `${resource.provider} ${cloudKey(resource)}`;
  const left = Object.entries(state.leftCloud ?? {}).flatMap(([provider, some]) =>
    some.map((resource) => ({ ...resource, provider, outcome: 'kept' as const })),
  );
  const all = [...resources.map((resource) => withOutcome(resource, state)), ...left];
  return [...new Map(all.map((resource) => [keyOf(resource), resource])).values()];
}

export function toSingleStatus(state: RunState, executionPlan: ExecutionPlan | undefined): Status {
  const { summary, outcomes, lateCloud } = state;
  const reasonOf = (entry: Entry, mark: string | undefined): string => {
    if (entry.action === 'keep' && isGone(mark) && summary.cluster.isTarget) return 'it went with the cluster';
    return executionPlan && summary.phase === 'succeeded' ? reasonAfterRun(entry, executionPlan.cluster) : entry.reason;
  };
  const objects: Status['objects'] = (executionPlan?.objects ?? []).map((entry, at) => ({
    ...toPlannedObject(entry),
    reason: reasonOf(entry, outcomes[at]),
    outcome: outcomeOf(entry, outcomes[at], state),
  }));
  const absent = (executionPlan?.absent ?? []).map((name) => ({ ...name, outcome: 'absent' as const }));
  const cloud = cloudOutcomes([...(executionPlan?.cloud ?? []), ...lateCloud], state);
  const remaining = [...outcomes].filter((mark) => !isSettled(mark)).length;
  // With --yes, nobody has seen the plan's notes.
  const notes = [...new Set([...(executionPlan?.notes ?? []), ...summary.notes])];
  const overrides = executionPlan && overridesOf(executionPlan);
  return {
    ...summary,
    overrides,
    notes,
    objects: [...objects, ...absent],
    cloud,
    remaining,
    unread: executionPlan?.unread ?? [],
  };
}
