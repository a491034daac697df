import {
  allHandlersFinished,
  CancellationScope,
  condition,
  defineQuery,
  defineSignal,
  makeContinueAsNewFunc,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { BAD_INPUT, CHUNK_SIGNAL, type Chunk, type RunInput, type RunState, STATE_QUERY } from '../model/run.ts';
import { errorBlocker, runActivity } from './activities.ts';
import { obtainApproval } from './approval.ts';
import { copyPlan } from './copy-plan.ts';
import { interpret } from './interpreter.ts';
import { Run } from './run.ts';
import { beginStep } from './sequence-begin-step.ts';
import { interpretSequence } from './sequence-interpreter.ts';
import { handleDecisions } from './update-handlers.ts';

const CHUNKS_WAIT_MS = 60_000;

/** Chunks are read from history, not from here. Only those of the request have to be waited for. */
async function receiveChunks(run: Run): Promise<void> {
  const { request } = run.input;
  const arrived = new Set<number>();
  setHandler(defineSignal<[Chunk]>(CHUNK_SIGNAL), (chunk) => {
    if ('id' in request && chunk?.id === request.id) arrived.add(chunk.index);
  });
  if (run.state.approved || run.input.assignment || 'value' in request) return;
  if (await condition(() => arrived.size >= request.pages || !!run.ending, CHUNKS_WAIT_MS)) return;
  run.end('failed', [
    { cause: 'error', message: 'only part of the request arrived', fix: 'Run the same destroy again.' },
  ]);
}

async function compensate(run: Run): Promise<void> {
  const state = run.stateCall;
  if (!state?.approved || run.state.pending.length === 0) return;
  const result = await runActivity('settle', state, "Remove winddown's finalizers and check what is left").catch(
    (error: unknown) => ({
      blockers: [errorBlocker(error)],
    }),
  );
  run.record(result);
  const notes = result.blockers?.map(
    ({ message }) => `outcomes may be out of date, and a finalizer may be left behind: ${message}`,
  );
  run.record({ notes });
}

/** A step of a sequence has no period of its own: that of the whole sequence covers it. */
async function beginUndoPeriod(run: Run): Promise<void> {
  const {
    run: ref,
    settings: { undoForMs },
  } = run.input;
  if (!undoForMs || !run.state.approved || ref.sequence) return;
  const call = { run: ref, undoForMs };
  const result = await runActivity('beginUndoPeriod', call, 'Begin the undo period', { maximumAttempts: 12 }).catch(
    (error: unknown) => {
      const fix = `End it with: winddown undo ${ref.name} --discard`;
      return { notes: [`Its undo period will not end by itself: ${errorBlocker(error).message}. ${fix}`] };
    },
  );
  run.record(result);
}

async function conduct(run: Run): Promise<RunState> {
  const { state, input } = run;
  // Only an earlier execution may pass a plan. One from outside has passed none of the worker's checks.
  if ((state.approved || state.playbook || state.sequence) && !workflowInfo().continuedFromExecutionRunId) {
    Object.assign(state, { approved: undefined, playbook: undefined, sequence: undefined, pending: [], outcomes: '' });
    run.end('refused', [{ cause: BAD_INPUT, message: 'a new run cannot bring its own plan', fix: 'Send a request.' }]);
  }
  await receiveChunks(run);
  if (!state.approved) await (input.assignment ? beginStep(run, input.assignment) : obtainApproval(run));
  else if (state.playbook && 'id' in state.playbook) await copyPlan(run, state.playbook);
  if (state.sequence && state.approved) await interpretSequence(run, state.sequence);
  else if (!run.ending) await interpret(run);

  run.handingOver = true;
  const mayClose = (): boolean => allHandlersFinished() && run.notifier.idle;
  await condition(mayClose);
  if (!run.ending) {
    const next = makeContinueAsNewFunc<typeof destroy>({ memo: { ...workflowInfo().memo, summary: state.summary } });
    // The plan contains the request, so the next execution does not need it.
    return next({ ...input, request: { id: '', pages: 0 }, unfinished: undefined, assignment: undefined, state });
  }
  await compensate(run);
  await beginUndoPeriod(run);
  run.notifier.tellOfEnd(run.ending);
  await condition(mayClose);
  run.publish(run.ending.phase);
  return state;
}

/** One destroy request, from its plan to its receipt. However the run ends, the workflow completes with its state. */
export function destroy(input: RunInput): Promise<RunState> {
  const run = new Run(input);
  setHandler(defineQuery<RunState>(STATE_QUERY), () => run.state);
  handleDecisions(run);
  // A cancellation through Temporal's own tools ends the run as `cancel` does.
  CancellationScope.current().cancelRequested.catch(() => run.end('cancelled'));
  return CancellationScope.nonCancellable(() => conduct(run));
}
