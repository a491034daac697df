import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { toMs } from '../model/duration.ts';
import { ConflictError } from '../model/errors.ts';
import { mayKeep } from '../model/footprint.ts';
import { shortHash } from '../model/hash.ts';
import { isFinal } from '../model/phase.ts';
import { DEFAULT_PROFILE } from '../model/profiles.ts';
import { DEFAULT_GIVE_UP_AFTER, DEFAULT_GRACE_PERIOD, type Request } from '../model/request.ts';
import {
  type ClusterIdentity,
  DESTROY_WORKFLOW,
  initialState,
  type RunInput,
  type RunMemo,
  type Unfinished,
} from '../model/run.ts';
import { HIDDEN_CONFLICT, maySee, staysWithin } from '../model/run-access.ts';
import { newRunName, workflowIdOfLock } from '../model/run-name.ts';
import { someOf } from '../model/text.ts';
import { describeTarget, identify } from '../targets/identity.ts';
import { lostByJoining } from '../targets/joining.ts';
import { profilesOf } from '../targets/profiles.ts';
import { namespacesNamedBy } from '../targets/request-policy.ts';
import { describeWorkflow, type LocatedRun } from './executions.ts';
import { requestOfRun } from './open-request.ts';
import { type Execution, pack } from './payload-store.ts';
import type { Started, StartOptions } from './runs.ts';
import type { Service } from './service.ts';
import { CALL_MS } from './service.ts';
import { type Succession, succeed, unlessUnavailable } from './succession.ts';

/** The request is in history only a few times, so it may be larger than a plan before it is split into chunks. */
const INLINE_REQUEST_CHARACTERS = 200_000;

function toInput(
  name: string,
  request: Request,
  options: StartOptions & { clusterIdentity: ClusterIdentity },
): Omit<RunInput, 'request'> {
  const {
    by,
    policy,
    clusterIdentity: { cluster },
    planOnly,
    mostEvents,
  } = options;
  const { profile, cloudProfile, autoApprove, expectPlan, hold = '0s' } = request;
  const { gracePeriod = DEFAULT_GRACE_PERIOD, giveUpAfter = options.defaultGiveUpAfter ?? DEFAULT_GIVE_UP_AFTER } =
    request;
  const giveUpAfterMs = giveUpAfter === 'never' ? undefined : toMs(giveUpAfter);
  const target = describeTarget(request.target, cluster);
  const { pin } = request;
  const startedAt = new Date().toISOString();
  return {
    run: { name, cluster, profile, cloudProfile, requestedBy: by, policy, clusterProof: options.clusterProof },
    settings: {
      autoApprove,
      expectPlan,
      holdMs: toMs(hold),
      gracePeriodMs: toMs(gracePeriod),
      giveUpAfterMs,
      planOnly,
      rehearse: options.rehearse,
      mostEvents,
      fewHeartbeats: options.fewHeartbeats,
      undoForMs: request.undoFor ? toMs(request.undoFor) : undefined,
    },
    state: initialState({
      run: name,
      phase: 'planning',
      target,
      cluster,
      profile,
      cloudProfile: profilesOf(request).cloudProfile,
      stepAccess: profilesOf(request).stepAccess,
      requestedBy: by,
      policy,
      namespaces: namespacesNamedBy(request),
      reason: request.reason,
      startedAt,
      notice: pin?.notice ? { uid: pin.uid, expiresAt: pin.expiresAt, forMs: toMs(pin.notice) } : undefined,
      blockers: [],
      notes: [],
    }),
  };
}

/** Other profiles and workers may reach this cluster with other rights, and whoever joins a run may approve it. */
const sharesRights = (service: Service, request: Request, { summary, description }: LocatedRun): boolean =>
  (summary.profile ?? DEFAULT_PROFILE) === (request.profile ?? DEFAULT_PROFILE) &&
  description.taskQueue === service.taskQueue;

/** What a new run with this lock would take over from the last one. */
async function unfinishedFor(service: Service, request: Request, lock: string): Promise<Unfinished | undefined> {
  const last = await describeWorkflow(service, workflowIdOfLock(lock)).catch(unlessUnavailable);
  if (!last || !isFinal(last.summary.phase) || !sharesRights(service, request, last)) return undefined;
  return (await succeed(service, last)).unfinished;
}

/** Starts a run, or joins the open one for the same request. `prepare` is called with each name before it is tried. */
export async function startRun(
  service: Service,
  request: Request,
  options: StartOptions & { clusterIdentity: ClusterIdentity },
  prepare: (run: string) => void,
): Promise<Started & Execution> {
  const identity = identify(request, options.clusterIdentity.cluster, options.clusterIdentity.kinds);
  // A plan takes no lock.
  const lock = options.planOnly ? shortHash(crypto.randomUUID(), 12) : identity.lock;
  const workflowId = workflowIdOfLock(lock);
  const name = newRunName(lock, options.keyHash);
  const { stored, pages } = await pack(request, INLINE_REQUEST_CHARACTERS);
  const input: RunInput = { ...toInput(name, request, options), request: stored };
  const memo: RunMemo = {
    summary: input.state.summary,
    scope: identity.scope,
    ...(options.keyHash && { key: options.keyHash }),
    ...(mayKeep(request) && { mayKeep: true }),
  };
  // What a run takes over from an unfinished one decides whether an absent target refuses it, and a plan must agree.
  const shown = options.planOnly ? await unfinishedFor(service, request, identity.lock) : undefined;
  prepare(name);

  // The first attempt fails if the target has had any run, so a new target needs no search for an earlier one.
  for (let succession: Succession | undefined; ; ) {
    try {
      const { firstExecutionRunId: runId } = await service.within(2 * CALL_MS, () =>
        service.client.workflow.start(DESTROY_WORKFLOW, {
          workflowId,
          taskQueue: service.taskQueue,
          workflowIdReusePolicy: succession ? 'ALLOW_DUPLICATE' : 'REJECT_DUPLICATE',
          args: [{ ...input, unfinished: succession?.unfinished ?? shown }],
          memo: {
            ...memo,
            ...(succession?.follows && { follows: succession.follows }),
            ...(options.planOnly && { planOnly: true }),
          },
          staticSummary: `${options.planOnly ? 'Plan' : 'Destroy'} ${name}`,
          workflowTaskTimeout: '5s',
        }),
      );
      await service.within(6 * CALL_MS, () => service.payloads.send(pages, { workflowId, runId }));
      return { run: name, joined: false, workflowId, runId };
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    }
    const open = await describeWorkflow(service, workflowId).catch(unlessUnavailable);
    if (!open && succession) throw new ConflictError(`workflow ${workflowId} is open, but is not a winddown run`);
    // Another request with the same key has been quicker, and its run may even have ended.
    if (open?.summary.run === name) return { run: name, joined: true, workflowId, runId: open.runId };
    const hasSameRights = !!open && sharesRights(service, request, open);
    if (!open || isFinal(open.summary.phase)) {
      succession = open && hasSameRights ? await succeed(service, open) : {};
      continue;
    }
    const { run } = open.summary;
    if (!maySee(options.policy, open.summary))
      throw new ConflictError(`${HIDDEN_CONFLICT.message}. ${HIDDEN_CONFLICT.fix}`);
    if (!hasSameRights)
      throw new ConflictError(`run ${run} is open for this target under another profile or task queue`);
    // Joining may approve a plan that has not been made yet, so that plan must be bound to the joiner's namespaces.
    if (!staysWithin(options.policy, open.summary))
      throw new ConflictError(`run ${run} is open for this target with wider limits than this token's`, { run });
    const lost = lostByJoining(
      { request: await requestOfRun(service, open), namespace: open.summary.cluster.namespace },
      { request, namespace: options.clusterIdentity.cluster.namespace },
    );
    if (lost.length > 0 || open.scope !== identity.scope) {
      const differences = lost.length > 0 ? ` (${someOf(lost, 5)})` : '';
      throw new ConflictError(
        `run ${run} is open for this target with other options${differences}: follow it, or winddown cancel ${run}`,
        { run },
      );
    }
    return { run, joined: true, workflowId, runId: open.runId };
  }
}
