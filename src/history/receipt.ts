import { recordFindings, type StepResult } from '../model/activity-calls.ts';
import { isFinal } from '../model/phase.ts';
import type { ExecutionPlan } from '../model/plan.ts';
import { RunSummary, type Status } from '../model/receipt.ts';
import { DESTROY_WORKFLOW, type PlanHead, type RunState, type StoredValue, VERIFY_STEP_ID } from '../model/run.ts';
import { toStatus } from '../model/views.ts';
import { type Deciders, decidersIn } from './deciders.ts';
import { attributesOf, firstOf } from './events.ts';
import type { Event, RunExport } from './format.ts';
import { recordSteps } from './step-entries.ts';

/** Undefined if its chunks were stored in an execution that has expired. */
export const openStored = <Value>(
  { parcels: payloads }: RunExport,
  stored: StoredValue<Value> | undefined,
): Value | undefined => stored && ('value' in stored ? stored.value : (payloads[stored.id] as Value | undefined));

function initialState(first: Event | undefined): RunState {
  const started = attributesOf(first, 'workflowExecutionStarted');
  const input = started?.workflowType?.name === DESTROY_WORKFLOW ? firstOf(started.input) : undefined;
  if (!input?.run || !input.request || !input.settings || !RunSummary.safeParse(input.state?.summary).success) {
    throw new Error('an execution does not begin with the start of a run');
  }
  return input.state;
}

/** The workflow's result if it has one. Otherwise what its input, its memo and the answers of its steps add up to. */
function lastState({ executions }: RunExport): RunState {
  const events = executions.at(-1)?.events ?? [];
  const result = firstOf(attributesOf(events.at(-1), 'workflowExecutionCompleted')?.result);
  const initial = executions.map(({ events: [first] }) => initialState(first)).at(-1) as RunState;
  // The first release kept no deciders in its state, so they are read from the events of every execution.
  let deciders: Deciders = {};
  for (const each of executions) deciders = decidersIn(each.events, { ...deciders, ...initialState(each.events[0]) });
  if (result) return { ...deciders, ...result };

  const state: RunState = structuredClone({ ...initial, ...deciders });
  for (const event of events) {
    state.summary =
      attributesOf(event, 'workflowPropertiesModified')?.upsertedMemo?.fields?.summary?.json ?? state.summary;
    if (state.sequence) recordSteps(state.sequence, event);
    const completed = attributesOf(event, 'activityTaskCompleted');
    const answer: (StepResult & Partial<PlanHead>) | undefined = firstOf(completed?.result);
    if (!completed || !answer) continue;
    const call = firstOf(attributesOf(events[Number(completed.scheduledEventId) - 1], 'activityTaskScheduled')?.input);
    // Later events change the sequence's state, and must not change the history with it.
    recordFindings(state, { ...answer, sequence: structuredClone(answer.sequence) });
    if (answer.done && call?.step) state.done.push(call.step);
    if (answer.verified) state.done.push(VERIFY_STEP_ID);
  }
  if (attributesOf(events.at(-1), 'workflowExecutionTerminated') && !isFinal(state.summary.phase)) {
    state.summary = { ...state.summary, phase: 'failed', finishedAt: events.at(-1)?.eventTime };
  }
  return state;
}

/** Where a run stood when it was exported, read from its events alone. */
export function readReceipt(history: RunExport): { receipt: Status; playbook?: ExecutionPlan; done: string[] } {
  const state = lastState(history);
  const executionPlan = openStored(history, state.playbook);
  return { receipt: toStatus(state, executionPlan), playbook: executionPlan, done: state.done };
}
