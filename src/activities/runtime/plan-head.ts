import { publishedFootprint } from '../../model/footprint.ts';
import type { ExecutionPlan } from '../../model/plan.ts';
import type { PlanHead } from '../../model/run.ts';
import type { Step } from '../../model/steps.ts';
import { namespacesOf } from '../../planning/limits/changed-objects.ts';
import type { Planned } from '../../planning/recording/facts.ts';
import { recordPlannerInput } from '../../planning/recording/record.ts';
import type { Environment } from './environment.ts';

import { currentExecution } from './execution.ts';

/** Stores a plan, and returns the little that the workflow needs to know of it. `planned` is recorded for replay. */
export async function toHead(
  { payloads }: Environment,
  executionPlan: ExecutionPlan,
  pending: Step[],
  outcomes: string,
  planned?: Planned,
): Promise<PlanHead> {
  const steps = pending.map((step) => {
    const { id, type, summary, gracePeriodMs } = step;
    return { id, type, summary, gracePeriodMs, after: 'after' in step ? step.after : undefined };
  });
  const { cluster } = executionPlan;
  const stored = await payloads.store(executionPlan, currentExecution());
  return {
    playbook: stored,
    digest: executionPlan.digest,
    steps,
    outcomes,
    footprint: publishedFootprint(executionPlan),
    namespaces: namespacesOf(executionPlan),
    cluster: cluster.idAtWorker || cluster.isTarget ? cluster : undefined,
    plannerInput: planned && recordPlannerInput(planned),
  };
}
