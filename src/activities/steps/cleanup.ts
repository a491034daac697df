import type { CleanupSession } from '../../clouds/cleanup.ts';
import { drainStage, survivorsOf } from '../../clouds/drain.ts';
import { isCloud } from '../../integrations/clouds.ts';
import { Reader } from '../../kube/reader.ts';
import type { StepCall, StepResult } from '../../model/activity-calls.ts';
import { type CloudResource, cloudKey } from '../../model/cloud.ts';
import { toMs } from '../../model/duration.ts';
import { BlockedError } from '../../model/errors.ts';
import { LIMITS } from '../../model/limits.ts';
import { DEFAULT_GRACE_PERIOD } from '../../model/request.ts';
import { someOf } from '../../model/text.ts';
import { withFindings } from '../../planning/cleanups.ts';
import { knowledgeOf } from '../../planning/knowledge/knowledge.ts';
import { scopeOf } from '../../planning/targets/index.ts';
import { asLate } from '../runtime/late-cloud.ts';
import type { StepContext } from '../runtime/step-context.ts';
import type { StepHandler } from '../runtime/step-definition.ts';

/** Progress restarts the grace period, so the workflow must hear of it this often. */
const LONGEST_TIMEOUT_MS = 30_000;

/** How many times the last scan empties one stage before it concludes that something is putting its resources back. */
const MAX_SCAN_REMOVALS = 3;

const knownOf = ({ executionPlan, call }: StepContext, provider: string): CloudResource[] =>
  [...executionPlan.cloud, ...call.lateCloud].filter((resource) => resource.provider === provider);

/** The check after the grace period must return a diagnosis soon. Any other call has the whole period to answer. */
function silenceMs({ executionPlan }: StepContext, { overdue, blocked, gracePeriodMs }: StepCall): number {
  const graceMs = gracePeriodMs ?? toMs(executionPlan.request.gracePeriod ?? DEFAULT_GRACE_PERIOD);
  return overdue && !blocked ? Math.min(graceMs, LONGEST_TIMEOUT_MS) : graceMs;
}

async function drain(
  context: StepContext,
  session: CleanupSession,
  provider: string,
  stage: string,
  call: StepCall,
): Promise<StepResult> {
  const known = knownOf(context, provider);
  const timeoutMs = Math.min(call.patienceMs, LONGEST_TIMEOUT_MS);
  const signal = context.kube.signal ?? new AbortController().signal;
  context.waitingFor = () => `${provider} ${stage}`;
  const { remaining, unknown, held, progressed } = await drainStage(session, stage, known, {
    patienceMs: timeoutMs,
    signal,
  });
  if (remaining.length === 0) return { done: true };
  // They are recorded before they are touched, so that the receipt has them even after a crash.
  if (unknown.length > 0) return { progressed: true, lateCloud: asLate(unknown, provider, session, call) };
  if (progressed || !call.overdue) return { progressed };

  const messages = held.length > 0 ? held : remaining.map(({ type, id }) => `${type} ${id} is still there`);
  const fix = `Remove whatever blocks its deletion in ${provider}. The run keeps checking. To check now: winddown resume ${call.run.name}`;
  return { blockers: messages.slice(0, 10).map((message) => ({ cause: 'cloud-dependency', message, fix })) };
}

/** Both go into one result, so a crash cannot leave a step done without its list of kept resources. */
async function finish(
  session: CleanupSession,
  stages: string[],
  known: CloudResource[],
  step: string,
): Promise<StepResult> {
  const survivors = await survivorsOf(session, stages, known);
  return { done: true, keptCloud: { [step]: survivors.map(cloudKey) } };
}

async function reportLeftovers(session: CleanupSession, provider: string, known: CloudResource[]): Promise<StepResult> {
  if (!session.leftovers) return {};
  const { resources, unchecked } = await session.leftovers(known);
  const unlisted = resources.length - LIMITS.cloudResources;
  const notes =
    unlisted > 0 ? [...unchecked, `${unlisted} more resources stay in ${provider} than are listed`] : unchecked;
  return { leftCloud: { [provider]: resources.slice(0, LIMITS.cloudResources) }, notes };
}

/** Lists every stage again, and removes whatever it finds, until one scan finds nothing. */
async function lastScan(
  context: StepContext,
  session: CleanupSession,
  provider: string,
  call: StepCall,
): Promise<StepResult> {
  const known = knownOf(context, provider);
  const stages = session.stages.map(({ name }) => name);
  const lateKeys = new Set(call.lateCloud.filter((each) => each.provider === provider).map(cloudKey));
  const knownKeys = new Set(known.map(cloudKey));
  const removals = new Map<string, number>();
  for (;;) {
    const found = (await Promise.all(stages.map((name) => session.discover(name, known)))).flat();
    const [first] = found;
    if (!first) {
      return {
        ...(await finish(session, stages, known, call.step)),
        ...(await reportLeftovers(session, provider, known)),
      };
    }
    // A planned resource that is found after its stage has ended may be a new one with the same name.
    const lateCloud = asLate(
      found.filter((each) => !lateKeys.has(cloudKey(each))),
      provider,
      session,
      call,
    ).filter((each) => !knownKeys.has(cloudKey(each)) || each.data || each.needsApproval);
    if (lateCloud.length > 0) return { progressed: true, lateCloud };

    removals.set(first.stage, (removals.get(first.stage) ?? 0) + 1);
    if ((removals.get(first.stage) ?? 0) > MAX_SCAN_REMOVALS) {
      throw new BlockedError({
        cause: 'recreated',
        message: `${provider} resources keep reappearing after the run deletes them: ${someOf(found.map(cloudKey))}`,
        fix: `Stop what creates them. The run keeps checking. To check now: winddown resume ${call.run.name}`,
      });
    }
    const result = await drain(context, session, provider, first.stage, call);
    if (!result.done) return result;
  }
}

/** Asks the target again, which throws a `BlockedError` if a new cluster has taken the identity of the planned one. */
async function recheckTarget({ kube, executionPlan }: StepContext): Promise<void> {
  const { request, cluster } = executionPlan;
  const knowledge = knowledgeOf(executionPlan);
  await scopeOf({ reader: await Reader.open(kube), request, cluster, knowledge, previous: executionPlan });
}

/** Runs one stage of a cleanup, or its last scan, which also removes whatever it finds. */
export const cleanup: StepHandler<'cleanup'> = async (context, { provider, stage }, call) => {
  const planned = context.executionPlan.cleanups.find((each) => each.provider === provider);
  if (call.entriesAtInterruption !== undefined && isCloud(provider) && context.hasApiServer)
    await recheckTarget(context);
  const scope = withFindings(planned?.scope, planned?.findings);
  const session = await context.openCleanup(provider, scope, silenceMs(context, call));
  context.touched();
  try {
    if (session.account !== planned?.account) {
      throw new BlockedError({
        cause: 'cloud-account',
        message: `the plan is for ${provider} account ${planned?.account}, but these credentials reach ${session.account}`,
        fix: `With credentials for that account: winddown resume ${call.run.name}`,
      });
    }
    if (!stage) return await lastScan(context, session, provider, call);
    await session.begin?.(stage);
    const result = await drain(context, session, provider, stage, call);
    return result.done ? await finish(session, [stage], knownOf(context, provider), call.step) : result;
  } finally {
    session.close?.();
  }
};
