import * as z from 'zod';
import { Blocker } from './blocker.ts';
import { OUTCOMES } from './outcomes.ts';
import { PHASES } from './phase.ts';
import { ClusterInfo, Override, PlannedCloudResource, PlannedObject, SequenceStepView, Unread } from './plan.ts';
import { Policy } from './policy.ts';

/** A run without its objects. It can be read while no worker is up. */
export const RunSummary = z.object({
  run: z.string(),
  phase: z.enum(PHASES),
  target: z.string(),
  cluster: ClusterInfo,
  profile: z.string().optional(),
  /** Absent if the run can use no cloud credentials. */
  cloudProfile: z.string().optional(),
  /** For a sequence: the distinct credentials that its steps use. */
  stepAccess: z
    .array(z.object({ profile: z.string(), cloudProfile: z.string(), context: z.string() }).partial())
    .optional(),
  /** For a step of a sequence: that sequence's run, the step's number in it, and the context that the step names. */
  partOf: z.object({ run: z.string(), step: z.string(), context: z.string().optional() }).optional(),
  requestedBy: z.string(),
  /** The limits of the named token that requested it. */
  policy: Policy.optional(),
  /** The namespaces that it names or changes, where `*` stands for cluster-scoped objects. They decide who sees it. */
  namespaces: z.array(z.string()).optional(),
  /** The request's own words. */
  reason: z.string().optional(),
  startedAt: z.iso.datetime(),
  finishedAt: z.iso.datetime().optional(),
  holdUntil: z.iso.datetime().optional(),
  /** The request's pin, until the notice that it asks for has been given in full. */
  notice: z.object({ uid: z.string(), expiresAt: z.string().optional(), forMs: z.number() }).optional(),
  /** The digest that `approve` must name. */
  digest: z.string().optional(),
  /** Why it is blocked, or was refused, or failed. */
  blockers: z.array(Blocker),
  /** What may have leaked, and what is left to do by hand. */
  notes: z.array(z.string()),
});
export type RunSummary = z.infer<typeof RunSummary>;

/** A row of a list of runs. */
export const ListedRun = RunSummary.extend({
  profile: z.string(),
  /** The cause of its first blocker: why it is blocked, was refused or has failed. */
  cause: z.string().optional(),
});
export type ListedRun = z.infer<typeof ListedRun>;

/** What a step in flight is doing. */
export const Progress = z.object({
  step: z.string(),
  wave: z.int().optional(),
  waves: z.int().optional(),
  gone: z.int(),
  total: z.int(),
  waitingFor: z.string().optional(),
  /** The step belongs to an undo, so `gone` counts the objects that it has finished restoring. */
  isRestoring: z.boolean().optional(),
});
export type Progress = z.infer<typeof Progress>;

/** Once the run has ended, this is its receipt. */
export const Status = RunSummary.extend({
  /** Whoever approved the plan, followed by those who approved late additions. With `autoApprove`, the requester. */
  approvedBy: z.array(z.string()).optional(),
  cancelledBy: z.string().optional(),
  /** The plan's safety options. Absent until the run has planned. */
  overrides: z.array(Override).optional(),
  objects: z.array(
    PlannedObject.partial({ uid: true, action: true, wave: true, reason: true }).extend({ outcome: z.enum(OUTCOMES) }),
  ),
  cloud: z.array(
    PlannedCloudResource.extend({
      outcome: z.enum(['deleted', 'kept', 'pending']),
      /** Why it was kept. */
      reason: z.string().optional(),
    }),
  ),
  remaining: z.int(),
  unread: z.array(Unread),
  progress: z.array(Progress).optional(),
  /** The steps of a sequence, or the matches of `each`. One that has begun has a run of its own, unless it is a wait. */
  sequence: z
    .array(
      SequenceStepView.extend({
        run: z.string().optional(),
        phase: z.enum([...PHASES, 'pending']),
        blockers: z.array(Blocker),
      }),
    )
    .optional(),
  each: z.boolean().optional(),
});
export type Status = z.infer<typeof Status>;
