import * as z from 'zod';
import { InputError, messageOf } from '../model/errors.ts';
import { parseInput } from '../model/input.ts';

export const FORMAT = 'winddown-history';
export const VERSION = 1;

/** An event in Temporal's JSON form, but with each payload written out as `{ "json": VALUE }`. */
const Event = z.looseObject({ eventId: z.string(), eventTime: z.iso.datetime(), eventType: z.string() });
export type Event = z.infer<typeof Event>;

const Execution = z.object({ runId: z.string().min(1), eventCount: z.int().min(1), events: z.array(Event) });
export type Execution = z.infer<typeof Execution>;

/** A run's whole history. It needs no server and no key to be read. */
const SingleExport = z.object({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  run: z.string(),
  workflowId: z.string().min(1),
  exportedAt: z.iso.datetime(),
  partial: z.boolean().describe('Earlier executions had passed their retention'),
  executions: z.array(Execution).min(1).describe('Oldest first. Each was continued as the next'),
  parcels: z.record(z.string(), z.unknown()).describe('The large plans and requests that travelled in pages, by ID'),
});
export const RunExport = SingleExport.extend({
  steps: z
    .record(z.string(), SingleExport)
    .optional()
    .describe("For a sequence: its steps' own runs, by their numbers"),
});
export type RunExport = z.infer<typeof RunExport>;

type Fields = Record<string, unknown>;

/** The execution that an event names as the one before its own, or as the one after. */
export const previousRunId = (first?: Event): string | undefined =>
  (first?.workflowExecutionStartedEventAttributes as Fields | undefined)?.continuedExecutionRunId as string | undefined;
export const nextRunId = (last?: Event): string | undefined =>
  (last?.workflowExecutionContinuedAsNewEventAttributes as Fields | undefined)?.newExecutionRunId as string | undefined;

const AFTER_TASK_STARTED = /^EVENT_TYPE_WORKFLOW_(TASK_(COMPLETED|FAILED|TIMED_OUT)|EXECUTION_(TERMINATED|TIMED_OUT))$/;

/** On an event that fails this, Temporal's replayer would hang, or blame the code. */
function fits(event: Event, index: number, events: Event[]): boolean {
  const name = event.eventType.replace(/^EVENT_TYPE_/, '').toLowerCase();
  const attributes = event[`${name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())}EventAttributes`];
  if (typeof attributes !== 'object' || !attributes || Array.isArray(attributes)) return false;
  const task = /^(.*_TASK)_(?!SCHEDULED)/.exec(event.eventType)?.[1];
  const scheduled = events[Number((attributes as Fields).scheduledEventId) - 1];
  if (task && scheduled?.eventType !== `${task}_SCHEDULED`) return false;
  return (
    events[index - 1]?.eventType !== 'EVENT_TYPE_WORKFLOW_TASK_STARTED' || AFTER_TASK_STARTED.test(event.eventType)
  );
}

/** What is missing from a chain, if anything. Temporal's replayer would pass a history that merely stops early. */
function gapIn({ executions, partial }: RunExport): string | undefined {
  if (!partial && previousRunId(executions[0]?.events[0])) return 'its first execution is missing';
  for (const [at, { events, eventCount }] of executions.entries()) {
    const name = `execution ${at + 1}`;
    if (events.length !== eventCount) return `${name} has ${events.length} of its ${eventCount} events`;
    const misplaced = events.findIndex(({ eventId }, index) => eventId !== String(index + 1));
    if (misplaced >= 0) return `${name} lacks event ${misplaced + 1}`;
    const misfit = events.findIndex((event, index) => !fits(event, index, events));
    if (misfit >= 0) return `event ${misfit + 1} of ${name} is malformed`;
    if (nextRunId(events.at(-1)) !== executions[at + 1]?.runId) return `the execution after ${name} is missing`;
  }
  return undefined;
}

export const damaged = (reason: string): InputError => new InputError(`the history is truncated or damaged: ${reason}`);

/** Throws InputError for anything but a whole export. */
export function parseExport(text: string): RunExport {
  let document: Partial<Fields> | null;
  try {
    document = JSON.parse(text);
  } catch (error) {
    throw new InputError(`this is not a history, or it is truncated: ${messageOf(error)}`);
  }
  if (document?.format !== FORMAT) throw new InputError('this is not a history: winddown export RUN writes one');
  if (typeof document.version === 'number' && document.version > VERSION) {
    throw new InputError(`the history has format version ${document.version}, which needs a newer winddown`);
  }
  let parsed: RunExport;
  try {
    parsed = parseInput(RunExport, document);
  } catch (error) {
    throw damaged(messageOf(error));
  }
  const gap = [parsed, ...Object.values(parsed.steps ?? {})].map(gapIn).find(Boolean);
  if (gap) throw damaged(gap);
  return parsed;
}
