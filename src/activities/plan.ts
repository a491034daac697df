import { Context } from '@temporalio/activity';
import pMap from 'p-map';
import { readClusterIdentity } from '../kube/cluster-identity.ts';
import { expectCallersCluster } from '../kube/cluster-proof.ts';
import type { Kube } from '../kube/kube.ts';
import type { Activities, ApprovalCheck, PlanRefusal } from '../model/activity-calls.ts';
import type { Blocker } from '../model/blocker.ts';
import { BlockedError, badField, unexpectedError } from '../model/errors.ts';
import { parseInput } from '../model/input.ts';
import { restMsAfterSending } from '../model/pace.ts';
import type { ExecutionPlan } from '../model/plan.ts';
import { DEFAULT_PROFILE } from '../model/profiles.ts';
import type { RunRef } from '../model/run.ts';
import { isUndo } from '../model/undo.ts';
import { initialOutcomes, makePlanWithFacts } from '../planning/plan.ts';
import type { FindingsByStep } from '../planning/recording/facts.ts';
import { recordFindings } from '../planning/recording/record.ts';
import { checkCloudClusterOptions, identityOf, locateCluster } from '../targets/cloud-cluster.ts';
import { Request } from '../targets/request.ts';
import { enforceOnRequest } from '../targets/request-policy.ts';
import { hasSteps } from '../targets/sequences.ts';
import { unlessExpired } from '../temporal/payload-store.ts';
import { diagnose } from './diagnose.ts';
import { reachForPlan, withWorkersClusterId } from './runtime/cluster-access.ts';
import type { Environment } from './runtime/environment.ts';
import { blockersOf, briefMessageOf, retryable } from './runtime/errors.ts';
import { currentExecution } from './runtime/execution.ts';
import { observationOf } from './runtime/freshness.ts';
import { heartbeating } from './runtime/heartbeat.ts';
import { passedUnattended, wasDownSince } from './runtime/outage.ts';
import { toHead } from './runtime/plan-head.ts';
import { hasDeployedSince } from './runtime/redeployed.ts';
import { RequestLog } from './runtime/request-log.ts';
import { beginStep, planSteps } from './sequence.ts';
import { checkUndoable } from './undo/plan.ts';
import { planUndo } from './undo/plan-run.ts';

function refusalsOf(error: unknown): { refusals: Blocker[] } {
  const refusals = blockersOf(error);
  if (!refusals) throw retryable(error);
  return { refusals };
}

/** A run that is already blocked gets no quick retries, and is told how long its budget of requests makes it rest. */
async function planning<Result>(
  blocked: boolean | undefined,
  work: (findings: FindingsByStep) => Promise<Result>,
): Promise<Result | PlanRefusal> {
  const log = new RequestLog();
  const findings: FindingsByStep = new Map();
  try {
    return await heartbeating(() => log.during(() => work(findings)));
  } catch (error) {
    const recorded = error instanceof BlockedError ? recordFindings(findings, error.blockers) : {};
    if (!blocked) return { ...refusalsOf(error), ...recorded };
    return {
      ...recorded,
      refusals: blockersOf(error) ?? [unexpectedError(briefMessageOf(error))],
      restMs: restMsAfterSending(log.count),
    };
  }
}

/** Credentials are chosen by the run's profiles, so those must be the ones that its request shows. */
function checkProfiles(run: RunRef, request: Request): void {
  for (const field of ['profile', 'cloudProfile'] as const) {
    if ((run[field] ?? DEFAULT_PROFILE) !== (request[field] ?? DEFAULT_PROFILE))
      throw badField(field, `the run and its request name different profiles`);
  }
}

/** An approval that has waited through an interruption covers only what was there when it was given. */
async function reasonToVoid(
  kube: Kube,
  { objects }: ExecutionPlan,
  { givenAt, expiresAt, interrupted }: ApprovalCheck,
): Promise<'expired' | 'redeployed' | undefined> {
  if (!interrupted && !wasDownSince(givenAt)) return undefined;
  if (expiresAt !== undefined && passedUnattended(expiresAt)) return 'expired';
  return (await hasDeployedSince(kube, objects, givenAt)) ? 'redeployed' : undefined;
}

/** The activities that only read. */
export function planningActivities(
  environment: Environment,
): Pick<Activities, 'identify' | 'diagnose' | 'plan' | 'carry'> {
  const { access, payloads } = environment;
  return {
    identify: ({ profile, spellings: aliases, expected, inCloud }) =>
      heartbeating(async () => {
        const granted = await access({ profile, cloudProfile: inCloud?.cloudProfile }, currentExecution());
        if (inCloud) {
          const { target } = parseInput(Request, { target: inCloud.target });
          return identityOf(await locateCluster(target, granted.cloud(), Context.current().cancellationSignal));
        }
        const kube = granted.kube();
        if (expected) await expectCallersCluster(kube, expected);
        return readClusterIdentity(kube, aliases);
      }).catch(refusalsOf),

    diagnose: (call) => heartbeating(() => diagnose(environment, call)).catch(refusalsOf),

    plan: ({ run: given, request: stored, planOnly, rehearse, unfinished, startedAt, approval, blocked, assignment }) =>
      planning(blocked, async (findings) => {
        if (assignment) return beginStep(environment, given, assignment, startedAt, blocked ? undefined : findings);
        // Whoever can reach Temporal can start a workflow, so the client's validation does not count.
        const request = parseInput(Request, await payloads.open(stored, currentExecution()));
        checkProfiles(given, request);
        checkCloudClusterOptions(request);
        enforceOnRequest(given.policy, request, !planOnly && !rehearse);
        const run = await withWorkersClusterId(environment, given);
        if (isUndo(request.target)) {
          const head = await planUndo(environment, run, request, request.target, !planOnly);
          const isLate = approval?.expiresAt !== undefined && passedUnattended(approval.expiresAt);
          return { ...head, look: { at: Date.now(), tookMs: 0, fresh: false }, voided: isLate ? 'expired' : undefined };
        }
        if (request.undoFor) await checkUndoable(environment, run);
        // A large plan is stored in its own run's history, which may expire while this run waits to begin.
        const earlier =
          unfinished && (await payloads.open(unfinished.playbook, currentExecution()).catch(unlessExpired));
        if (hasSteps(request.target)) {
          const look = { at: Date.now(), tookMs: 0, fresh: false };
          const { head, plans } = await planSteps(environment, run, request, {
            planOnly,
            rehearse,
            unfinished: earlier,
            findings,
          });
          const reasons = approval
            ? await pMap(plans, ([kube, plan]) => reasonToVoid(kube, plan, approval), { concurrency: 8 })
            : [];
          return { ...head, ...recordFindings(findings), look, voided: reasons.find(Boolean) };
        }
        const reached = await reachForPlan(environment, run, request.target);
        try {
          const started = Date.now();
          const predecessor = earlier && { playbook: earlier, outcomes: unfinished.outcomes };
          const planned = await makePlanWithFacts(request, {
            ...reached,
            checkPermissions: !planOnly,
            predecessor,
            integrations: environment.integrations,
            onObserved: (observed) => findings.set(undefined, { observed }),
          });
          const executionPlan = planned.plan;
          const look = observationOf(started, planned);
          const voided = approval && (await reasonToVoid(reached.kube, executionPlan, approval));
          if (rehearse) await environment.overlaps.check(run.name, executionPlan);
          else if (!planOnly && voided !== 'expired')
            await environment.overlaps.admit(run.name, startedAt ?? '', executionPlan);
          const head = await toHead(
            environment,
            executionPlan,
            executionPlan.steps,
            initialOutcomes(executionPlan),
            planned,
          );
          return { ...head, look, voided };
        } finally {
          reached.close();
        }
      }),

    carry: (executionPlan) =>
      heartbeating(async () =>
        payloads.store(await payloads.open(executionPlan, currentExecution()), currentExecution()),
      ),
  };
}
