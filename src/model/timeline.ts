import * as z from 'zod';
import { Blocker } from './blocker.ts';
import { Status } from './receipt.ts';

export const TimelineEntry = z.object({
  kind: z.enum(['step', 'wait', 'retry', 'blocker', 'decision', 'note']),
  at: z.iso.datetime(),
  durationMs: z.number().optional().describe('Absent for what took no time. What is still open counts until `until`'),
  title: z.string(),
  outcome: z.enum(['done', 'open', 'stopped', 'failed']).optional(),
  step: z.string().optional().describe('The step that it is, or belongs to. `replay --until` takes this'),
  type: z.string().optional().describe("A step's type, a decision's action, or the phase of a wait"),
  waves: z.array(z.int()).optional().describe("The plan's waves that a step deletes"),
  count: z.int().optional().describe('How often a step was called, or an error came'),
  by: z.string().optional().describe('Who asked for a decision'),
  error: z.string().optional(),
  blockers: z.array(Blocker).optional(),
});
export type TimelineEntry = z.infer<typeof TimelineEntry>;

/** What happened in a run, oldest first. */
export const Timeline = z.object({
  run: z.string(),
  phase: Status.shape.phase,
  until: z.iso.datetime().describe('When the run ended, or when its history was read'),
  entries: z.array(TimelineEntry),
  notReached: z
    .array(TimelineEntry.pick({ step: true, title: true, waves: true }))
    .describe('Steps that have not begun'),
  receipt: Status.describe('For an open run, as of the last step that answered'),
});
export type Timeline = z.infer<typeof Timeline>;
