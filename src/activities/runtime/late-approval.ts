import type { StepResult } from '../../model/activity-calls.ts';
import type { Blocker } from '../../model/blocker.ts';
import { cloudKey } from '../../model/cloud.ts';
import { shortHash } from '../../model/hash.ts';
import { MARK } from '../../model/outcomes.ts';
import type { Entry } from '../../model/plan.ts';
import { describe, nameKey } from '../../model/ref.ts';
import { LATE_APPROVAL } from '../../model/run.ts';
import type { Step } from '../../model/steps.ts';
import { someOf } from '../../model/text.ts';
import { digestOf } from '../../planning/digest.ts';
import { isContainer } from '../../planning/observe/kinds.ts';
import { isPinned } from '../../planning/targets/scope.ts';
import { explainLateCloud, unapprovedCloud } from './late-cloud.ts';
import { findRedeployments } from './redeployed.ts';
import type { StepContext } from './step-context.ts';

/** An object that came back this often before the run was interrupted is being put back by a controller. */
const PUT_BACKS = 2;

/** Returns a test for the late entries that someone has deployed since the run was blocked, paused or down. */
function newlyDeployed({ executionPlan: { objects }, call }: StepContext): (entry: Entry, at: number) => boolean {
  const { entriesAtInterruption = objects.length } = call;
  if (entriesAtInterruption >= objects.length) return () => false;
  const planned = new Set(objects.map(({ uid }) => uid));
  const earlier = Map.groupBy(objects.slice(0, entriesAtInterruption), nameKey);
  const named = new Set(objects.filter(isPinned).map(nameKey));
  const isChurn = (entry: Entry): boolean =>
    !!entry.churns ||
    (entry.via === 'owner' && !entry.pruned) ||
    // The plan takes this for a named object that was put back, and `findRedeployments` checks who made it.
    (entry.via === 'residue' && named.has(nameKey(entry))) ||
    !!entry.owners?.some((owner) => planned.has(owner)) ||
    (earlier.get(nameKey(entry))?.length ?? 0) > PUT_BACKS;
  return (entry, at) => at >= entriesAtInterruption && !isChurn(entry);
}

function unapproved(context: StepContext): string[] {
  const { executionPlan, marks, call } = context;
  const { objects: approvedObjects = 0 } = call.approved ?? {};
  const isNew = newlyDeployed(context);
  const objects = executionPlan.objects
    .filter((entry, at) => {
      if (at < approvedObjects || marks[at] !== MARK.pending) return false;
      return entry.dataLoss || isContainer(entry) || isNew(entry, at);
    })
    .filter((entry) => !entry.churns)
    // Where an operator does the deleting, there is nothing for us to hold back.
    .filter((entry) => entry.action !== 'await' || entry.via === 'owner');
  const cloud = unapprovedCloud(call);
  return [...objects.map(describe), ...cloud.map(cloudKey)];
}

/** Whether the step may yet delete something. One that only waits needs no further reads. */
function mayDelete({ executionPlan, marks }: StepContext, { tier }: Step): boolean {
  const isUnsent = (at: number): boolean => marks[at] === MARK.pending || marks[at] === MARK.failed;
  return executionPlan.objects.some((entry, at) => entry.tier === tier && entry.action !== 'await' && isUnsent(at));
}

/**
 * A late volume, backup, bucket, Namespace or CRD holds the whole run until it is approved, kept or gone. Once the run
 * has been blocked, paused or down, so does anything that someone has deployed into its scope.
 */
export async function awaitLateApproval(
  context: StepContext,
  step: Step,
  runsCode: boolean,
): Promise<StepResult | undefined> {
  const { call } = context;
  const hasLate = unapproved(context).length > 0;
  const interrupted = call.entriesAtInterruption !== undefined;
  const redeployments =
    interrupted && (hasLate || runsCode || mayDelete(context, step)) ? await findRedeployments(context) : [];
  // Unlike a DELETE, a hook is not preceded by a re-plan of its own, which would find a release that has changed.
  if (!hasLate && redeployments.length === 0 && !(interrupted && runsCode)) return undefined;
  const revised = context.freshness.isFresh ? undefined : await context.replan();
  const late = [...unapproved(context), ...redeployments.map(({ description }) => description)];
  if (revised || late.length === 0) return revised;

  const { executionPlan } = context;
  const deployedUntil = redeployments.reduce((latest, { at }) => Math.max(latest, at), 0) || undefined;
  const planDigest = digestOf(executionPlan, call.lateCloud);
  // An object that was applied again has the same UID, so the plan's digest alone would still be the approved one.
  const digest = deployedUntil ? shortHash([planDigest, deployedUntil]) : planDigest;

  const blocker: Blocker = {
    cause: LATE_APPROVAL,
    message: `not in the approved plan: ${someOf(late, 10)}`,
    fix: `winddown approve ${call.run.name} --digest ${digest}`,
    risk: deployedUntil
      ? 'The rest of the plan is deleted, although the redeployed objects may be using it.'
      : 'The data in them is deleted.',
  };
  const asked = {
    digest,
    objects: executionPlan.objects.length,
    cloud: call.lateCloud.length,
    deployedUntil: deployedUntil ?? call.approved?.deployedUntil,
  };
  return { blockers: [blocker, ...explainLateCloud(call)], asked };
}
