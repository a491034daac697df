import { Context } from '@temporalio/activity';
import { emitEvent } from '../../kube/events.ts';
import type { StepCall, StepResult } from '../../model/activity-calls.ts';
import type { Blocker } from '../../model/blocker.ts';
import { hasCause } from '../../model/cause.ts';
import { messageOf, unexpectedError } from '../../model/errors.ts';
import { MARK } from '../../model/outcomes.ts';
import type { Step, StepOf } from '../../model/steps.ts';
import { recordFindings } from '../../planning/recording/record.ts';
import { EXPIRY_CHANGED } from '../../planning/targets/pin.ts';
import { verifyAfter } from '../steps/verify.ts';
import { withBackpressure } from './backpressure.ts';
import type { Environment } from './environment.ts';
import { blockersOf, briefMessageOf, retryable } from './errors.ts';
import { explainFailure, explainUnread } from './failure.ts';
import { heartbeating } from './heartbeat.ts';
import { awaitLateApproval } from './late-approval.ts';
import { passedUnattended, wasDownSince, workerStartedAfter } from './outage.ts';
import { scheduleAfter } from './probes.ts';
import { progressOf } from './progress.ts';
import { untilChanged } from './recheck.ts';
import { writeRecordsSoFar } from './records.ts';
import { RequestLog } from './request-log.ts';
import { holdOverSequenceMax } from './sequence-max.ts';
import { StepContext } from './step-context.ts';
import type { StepDefinition } from './step-definition.ts';

const CLUSTER_WENT_EARLY = 'Something else deleted the cluster before the run had emptied it.';

async function emit(context: StepContext, { tier }: Step, when: 'start' | 'error', error?: unknown): Promise<void> {
  const causes = blockersOf(error)?.map(({ cause }) => cause);
  const due = context.executionPlan.events.filter(
    (event) => (event.tier ?? tier) === tier && event.when === when && (!event.cause || causes?.includes(event.cause)),
  );
  await Promise.all(
    due.map((event) => emitEvent(context.kube, event.object, { ...event, message: event.message ?? messageOf(error) })),
  );
}

/** A blocked run is refused again at each check, so a refusal is recorded only if the run does not show it yet. */
function recordRefusal(
  { blocked, recheck }: StepCall,
  refused: StepContext['refused'],
): Pick<StepResult, 'plannerInput'> {
  if (!refused) return {};
  const isShown = ({ cause }: Blocker): boolean =>
    recheck?.blockers.some((shown) => shown.cause === cause) ?? !!blocked;
  return refused.refusals.every(isShown) ? {} : recordFindings(new Map([[undefined, refused]]), refused.refusals);
}

function runStep<Type extends Step['type']>(
  environment: Environment,
  definition: StepDefinition<Type>,
  call: StepCall,
): Promise<StepResult> {
  const { effect } = definition;
  let context: StepContext | undefined;
  let step: StepOf<Type> | undefined;
  const { cancellationSignal, info } = Context.current();

  const advance = async (): Promise<StepResult> => {
    context = await StepContext.open(environment, call);
    step = context.executionPlan.steps.find(({ id }) => id === call.step) as StepOf<Type>;
    // The cluster has gone early, and has taken this step's objects along.
    if (!context.hasApiServer && step.type !== 'cleanup') return { done: true, notes: [CLUSTER_WENT_EARLY] };
    const gated =
      effect === 'protects'
        ? undefined
        : ((await holdOverSequenceMax(context)) ?? (await awaitLateApproval(context, step, effect === 'runs-code')));
    if (gated) return gated;
    const late = context.entries((entry, mark) => !!entry.late && !entry.churns && mark === MARK.pending);
    if (late.length > 0 && effect === 'deletes')
      await environment.overlaps.check(call.run.name, context.executionPlan, late);
    await context.saver?.savePlan();
    if (call.firstCall && info.attempt === 1) await emit(context, step, 'start');
    const result = await definition.run(context, step, call);
    return result.done && call.thenVerify ? verifyAfter(context, step, result) : result;
  };

  const recover = async (error: unknown): Promise<StepResult> => {
    if (cancellationSignal.aborted) return {};
    if (context && step && info.attempt === 1) await emit(context, step, 'error', error);
    const blockers = blockersOf(error);
    if (blockers?.some(({ cause }) => cause === EXPIRY_CHANGED)) return { blockers, fatal: true };
    if (blockers) return { blockers: context ? await explainUnread(context, blockers) : blockers };
    const diagnosis = context && step && call.overdue ? await explainFailure(context, step, error) : undefined;
    if (diagnosis) return { blockers: diagnosis };
    // Quick retries have already shown that such errors last.
    const isLasting = call.recheck?.blockers.some((blocker) => hasCause(blocker, 'error'));
    if (isLasting) return { blockers: [unexpectedError(briefMessageOf(error))] };
    throw retryable(error);
  };

  const log = new RequestLog();
  const answer = async (): Promise<StepResult> => {
    const result = await advance().catch(recover);
    // A record that lists too much does no harm, so a failure here must not hide the blockers.
    if (context && result.blockers?.length && !result.revised) await writeRecordsSoFar(context).catch(() => {});
    const schedule = result.blockers?.length || call.recheck ? scheduleAfter(call, result, log, context) : undefined;
    const recorded = result.blockers?.length ? recordRefusal(call, context?.refused) : {};
    return { ...(context?.answer(result) ?? result), ...recorded, schedule };
  };
  return heartbeating(
    () => log.during(answer).finally(() => context?.close()),
    () => step && context && progressOf(context, step),
  );
}

/** A call may have waited in Temporal for days, so its deadline is checked here, before anything is sent. */
function reasonToDecline({ plannedAt, giveUpAt, blocked }: StepCall): StepResult['declined'] {
  if (plannedAt === undefined && workerStartedAfter(Context.current().info.scheduledTimestampMs)) return 'outdated';
  if (giveUpAt === undefined) return undefined;
  return (blocked ? Date.now() >= giveUpAt : passedUnattended(giveUpAt)) ? 'too-late' : undefined;
}

export function stepActivity<Type extends Step['type']>(
  environment: Environment,
  definition: StepDefinition<Type>,
): (call: StepCall) => Promise<StepResult> {
  const attempt = async (call: StepCall): Promise<StepResult> => {
    const wasDown = wasDownSince(call.plannedAt ?? 0, { retriesByDesign: !!call.recheck }) || undefined;
    const entriesAtInterruption = call.entriesAtInterruption ?? (wasDown && call.outcomes.length);
    return { ...(await runStep(environment, definition, { ...call, entriesAtInterruption })), wasDown };
  };
  return async (call) => {
    const declined = reasonToDecline(call);
    if (declined) return { declined };
    if (call.recheck) return untilChanged(environment, { ...call, recheck: call.recheck }, attempt);
    return definition.needsWatch ? attempt(call) : withBackpressure(call, attempt);
  };
}
