import type { Blocker } from '../model/blocker.ts';
import { isFinal, type Phase } from '../model/phase.ts';
import type { Playbook } from '../model/plan.ts';
import type { RunSummary } from '../model/receipt.ts';
import { BRIEF_WAIT_MS, type Decision, type FailedAttempt, type StepResult } from '../model/run.ts';
import type { Timeline, TimelineEntry } from '../model/timeline.ts';
import { failedAttempts } from './attempts.ts';
import { attributesOf, firstOf, summaryOf, timeOf } from './events.ts';
import type { Event, RunExport } from './format.ts';
import { readReceipt } from './receipt.ts';

const WAITS: Partial<Record<Phase, string>> = {
  'awaiting-approval': 'Wait for approval',
  holding: 'Hold',
  paused: 'Paused',
};

/** An entry while it is being built. */
type Draft = Omit<TimelineEntry, 'at' | 'durationMs'> & { from: number; to?: number };

interface Call {
  step: Draft;
  wait?: Draft;
  started?: Event;
}

export function describeDecision({ action, digest, finalizer }: Decision): string {
  if (action === 'approve') return `Approve plan ${digest}`;
  return action === 'force' ? `Force ${finalizer}` : action.charAt(0).toUpperCase() + action.slice(1);
}

const close = (draft: Draft | undefined, to: number, outcome: Draft['outcome'] = 'done'): void => {
  if (draft) Object.assign(draft, { to, outcome });
};

/** Folds events into entries. The many calls of a step that waits or is blocked become one entry. */
class Chronicle {
  readonly drafts: Draft[] = [];
  /** By step, until it is done. */
  readonly #steps = new Map<string, Draft>();
  /** By the event that scheduled them. */
  readonly #calls = new Map<string, Call>();
  readonly #decisions = new Map<string | undefined, Draft>();
  /** The waits and errors of each step. */
  readonly #parts = new Map<Draft, Map<string, Draft>>();
  #waiting: Draft | undefined;
  #blocked: Draft | undefined;
  #lastBlockedStep: Draft | undefined;

  read(event: Event): void {
    const at = timeOf(event);
    const summary = attributesOf(event, 'workflowPropertiesModified')?.upsertedMemo?.fields?.summary?.json;
    if (summary) this.#publish(summary, at);
    this.#readActivity(event, at);
    this.#readDecision(event, at);
    if (attributesOf(event, 'workflowExecutionContinuedAsNew')) {
      this.#add({ kind: 'note', from: at, title: 'Continued as new' });
    }
    const failed = attributesOf(event, 'workflowTaskFailed');
    if (failed?.cause?.match(/WORKER_UNHANDLED_FAILURE|NON_DETERMINISTIC/)) {
      this.#add({ kind: 'retry', from: at, title: 'The workflow', error: failed.failure?.message, count: 1 });
    }
  }

  #add(draft: Draft): Draft {
    this.drafts.push(draft);
    return draft;
  }

  #partOf(step: Draft, key: string, draft: Draft): Draft {
    const parts = this.#parts.get(step) ?? new Map<string, Draft>();
    const part = parts.get(key) ?? this.#add({ ...draft, step: step.step });
    this.#parts.set(step, parts.set(key, part));
    return part;
  }

  #readActivity(event: Event, at: number): void {
    const scheduled = attributesOf(event, 'activityTaskScheduled');
    if (scheduled) {
      const { name: type } = scheduled.activityType;
      const { step: id = type, patienceMs = 0 } = firstOf(scheduled.input) ?? {};
      const step =
        this.#steps.get(id) ?? this.#add({ kind: 'step', from: at, title: summaryOf(event) ?? id, step: id, type });
      this.#steps.set(id, Object.assign(step, { outcome: 'open', count: (step.count ?? 0) + 1 }));
      const wait =
        patienceMs > BRIEF_WAIT_MS
          ? this.#partOf(step, 'wait', { kind: 'wait', from: at, title: 'Wait within the grace period' })
          : undefined;
      if (wait) wait.outcome = 'open';
      this.#calls.set(event.eventId, { step, wait });
    }
    const started = this.#calls.get(attributesOf(event, 'activityTaskStarted')?.scheduledEventId ?? '');
    if (started) started.started = event;

    const completed = attributesOf(event, 'activityTaskCompleted');
    const failed = attributesOf(event, 'activityTaskFailed') ?? attributesOf(event, 'activityTaskTimedOut');
    const ended = completed ?? failed ?? attributesOf(event, 'activityTaskCanceled');
    const call = ended && this.#calls.get(ended.scheduledEventId);
    if (!call) return;
    close(call.wait, at);
    for (const attempt of failedAttempts(call.started, event)) this.#retry(call.step, attempt);
    if (failed) this.#lastBlockedStep = call.step;
    if (completed) this.#answer(call.step, firstOf(completed.result) ?? {}, at);
  }

  #retry(step: Draft, { at, message }: FailedAttempt): void {
    const retry = this.#partOf(step, `error ${message}`, {
      kind: 'retry',
      from: at,
      title: step.title,
      error: message,
    });
    retry.count = (retry.count ?? 0) + 1;
    if (retry.count > 1) retry.to = at;
  }

  #answer(step: Draft, result: StepResult & { refusals?: Blocker[] }, at: number): void {
    const { done, revised, fatal, blockers = [], refusals = [] } = result;
    if (revised) this.#add({ kind: 'note', from: at, step: step.step, title: 'A review changed the plan' });
    const troubled = blockers.length + refusals.length > 0;
    if (troubled) this.#lastBlockedStep = step;
    // Only a plan's steps answer `done`. The other activities are done once they answer.
    const single = ['force', 'settle', 'carry'].includes(step.type ?? '') || (step.type === 'plan' && !troubled);
    if (!done && !fatal && !single) return;
    close(step, at, !done && troubled ? 'failed' : 'done');
    this.#steps.delete(step.step ?? '');
  }

  #readDecision(event: Event, at: number): void {
    const accepted = attributesOf(event, 'workflowExecutionUpdateAccepted');
    const decision = firstOf(accepted?.acceptedRequest?.input?.args);
    if (decision) {
      const { action: type, by } = decision;
      const draft = this.#add({ kind: 'decision', from: at, title: describeDecision(decision), type, by });
      this.#decisions.set(accepted?.protocolInstanceId, draft);
    }
    const completed = attributesOf(event, 'workflowExecutionUpdateCompleted');
    const taken = completed && this.#decisions.get(completed.meta?.updateId);
    const failure = completed?.outcome?.failure;
    if (taken && failure) Object.assign(taken, { outcome: 'failed', error: failure.message });

    const terminated = attributesOf(event, 'workflowExecutionTerminated');
    const outside = terminated ?? attributesOf(event, 'workflowExecutionCancelRequested');
    if (!outside) return;
    const title = `${terminated ? 'Terminate' : 'Cancel'} through Temporal`;
    const type = terminated ? 'terminate' : 'cancel';
    this.#add({ kind: 'decision', from: at, title, type, by: outside.identity, error: terminated?.reason });
  }

  #publish({ phase, blockers }: RunSummary, at: number): void {
    const ending = isFinal(phase) && phase !== 'succeeded';
    if (this.#waiting?.type !== phase) {
      close(this.#waiting, at, ending ? 'stopped' : 'done');
      const title = WAITS[phase];
      this.#waiting = title ? this.#add({ kind: 'wait', from: at, title, type: phase, outcome: 'open' }) : undefined;
    }
    if (phase === 'failed' || phase === 'refused') {
      if (this.#lastBlockedStep?.outcome === 'open') close(this.#lastBlockedStep, at, 'failed');
    }
    // A diagnosis may say how long something has been stuck, which makes it no new blocker.
    const gist = (some: Blocker[] = []): string =>
      some.map(({ message }) => message.replace(/\d+\w{0,2}\b/g, '')).join();
    const current = isFinal(phase) ? [] : blockers;
    if (gist(current) === gist(this.#blocked?.blockers)) {
      if (this.#blocked) this.#blocked.blockers = current;
      return;
    }
    close(this.#blocked, at, ending ? 'stopped' : 'done');
    const step = this.#lastBlockedStep?.step;
    this.#blocked = current[0]
      ? this.#add({ kind: 'blocker', from: at, title: current[0].message, step, blockers: current, outcome: 'open' })
      : undefined;
  }
}

function wavesOf(playbook: Playbook | undefined, id: string | undefined): number[] | undefined {
  const step = playbook?.steps.find((each) => each.id === id);
  if (step?.type !== 'delete') return undefined;
  const own = playbook?.objects.filter(({ tier, action }) => tier === step.tier && action !== 'keep') ?? [];
  return [...new Set(own.map(({ wave }) => wave))].sort((a, b) => a - b);
}

/** Reads a timeline from events alone, so it works whether or not today's code can replay them. */
export function toTimeline(history: RunExport): Timeline {
  const { receipt, playbook } = readReceipt(history);
  const events = history.executions.flatMap((execution) => execution.events);
  const chronicle = new Chronicle();
  for (const event of events) chronicle.read(event);

  const ended = isFinal(receipt.phase);
  const end = Math.max(timeOf(events.at(-1) as Event), ended ? 0 : Date.parse(history.exportedAt));
  const opening: Draft = history.partial
    ? { kind: 'note', from: timeOf(events[0] as Event), title: "What came before has passed Temporal's retention" }
    : { kind: 'decision', from: timeOf(events[0] as Event), title: 'Start', type: 'start', by: receipt.requestedBy };
  const entries = [opening, ...chronicle.drafts]
    .sort((a, b) => a.from - b.from)
    .map(({ from, to, ...entry }): TimelineEntry => {
      const open = entry.outcome === 'open';
      const last = open ? end : to;
      return {
        ...entry,
        at: new Date(from).toISOString(),
        durationMs: last === undefined ? undefined : Math.max(last - from, 0),
        outcome: open && ended ? 'stopped' : entry.outcome,
        waves: entry.kind === 'step' ? wavesOf(playbook, entry.step) : undefined,
      };
    });
  return { run: history.run, phase: receipt.phase, until: new Date(end).toISOString(), entries, receipt };
}
