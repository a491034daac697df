import * as z from 'zod';
import type { Cause } from './cause.ts';
import { Ref } from './ref.ts';

/** Steps run in the order of their tiers. A target may place its own between these. */
export const TIER = {
  guard: -30,
  keep: -20,
  preDeleteHooks: -10,
  root: 0,
  gitOps: 10,
  custom: 20,
  operatorOwners: 25,
  admission: 30,
  workloads: 40,
  claims: 50,
  /** Custom resources that provide storage, and so cannot go while claims and volumes exist. */
  storage: 55,
  operators: 60,
  config: 70,
  postDeleteHooks: 80,
  cleanup: 85,
  crds: 90,
  release: 95,
  /** Where a root that was held by a finalizer is seen gone. */
  released: 96,
  namespaces: 100,
  /** What gives the run its own permissions. */
  ownGrants: 101,
  /** A deployment tool's record of what it installed, then the Namespace and the CRD that hold it. */
  records: 105,
  recordHolders: 110,
  verify: 200,
  /** The cleanups of a run that destroys its own cluster. */
  afterCluster: 205,
  actions: 210,
  /** The `goneTier` of a root that its operator keeps on purpose. The run waits neither for it nor for what it owns. */
  afterRun: 300,
} as const;

const common = {
  /** Stays the same when the run plans again. */
  id: z.string(),
  tier: z.number(),
  summary: z.string(),
  /** Replaces the request's grace period for this step. */
  gracePeriodMs: z.number().optional(),
};

const Annotations = z.record(z.string(), z.string().nullable());

export const Step = z.discriminatedUnion('type', [
  z.object({
    ...common,
    type: z.literal('guard'),
    object: Ref,
    finalizer: z.string().optional(),
    annotations: Annotations.optional(),
    /** What this run adds, to be taken back from a root that is still live if the run ends early. */
    undo: z.object({ finalizer: z.string().optional(), annotations: Annotations.optional() }),
  }),
  /** Applies `detach` and `patch` of every kept object. */
  z.object({ ...common, type: z.literal('keep') }),
  /** Deletes the objects of its tier, each once those before it are gone. */
  z.object({ ...common, type: z.literal('delete') }),
  z.object({
    ...common,
    type: z.literal('await'),
    until: z.discriminatedUnion('is', [
      /** The objects of its tier are gone. */
      z.object({ is: z.literal('gone') }),
      z.object({ is: z.literal('only-finalizer'), object: Ref, finalizer: z.string() }),
      z.object({ is: z.literal('condition'), object: Ref, condition: z.string() }),
      /** For a controller whose work cannot be seen. A wait that is interrupted begins again. */
      z.object({ is: z.literal('elapsed'), ms: z.number() }),
      /** A new read of the cluster finds nothing left in scope, and every kept object alive. */
      z.object({ is: z.literal('settled') }),
    ]),
    /** With `only-finalizer`: once overdue, strip the other finalizers, and those of these kinds in its tier. */
    forceKinds: z.array(z.string()).optional(),
  }),
  /** Starts or awaits one hook, or tidies up after all of an event. Manifests stay in `record` until the step runs. */
  z.object({
    ...common,
    type: z.literal('hook'),
    record: Ref,
    event: z.string(),
    stage: z.enum(['start', 'await', 'tidy']),
    index: z.int().optional(),
    /** Permissions to check before the first change. The objects do not exist yet, so their UIDs are empty. */
    needs: z.array(z.object({ verb: z.string(), object: Ref })),
  }),
  z.object({
    ...common,
    type: z.literal('cleanup'),
    provider: z.string(),
    /** Absent on the last scan, which covers every stage. */
    stage: z.string().optional(),
    /** The cleanup steps to wait for. It runs beside the others. */
    after: z.array(z.string()),
  }),
  z.object({
    ...common,
    type: z.literal('release'),
    object: Ref,
    finalizers: z.array(z.string()).optional(),
    /** Names the writer that brings a deployment tool's record up to date, and its input. */
    record: z.object({ format: z.string(), input: z.json() }).optional(),
    /** The record is also written when the run is blocked, is cancelled or gives up. */
    always: z.boolean().optional(),
    /** It does nothing unless `object` is kept, which a re-plan may still decide. */
    onlyIfKept: z.boolean().optional(),
  }),
  /** A step of an undo: restores its tier's objects, mends owners and policies, or ends the undo period. */
  z.object({ ...common, type: z.literal('undo'), does: z.enum(['restore', 'mend', 'discard']) }),
]);
export type Step = z.infer<typeof Step>;
export type StepOf<Type extends Step['type']> = Extract<Step, { type: Type }>;

/** A Kubernetes Event, sent best effort when a step of this tier starts, or when it meets an error. */
export const PlannedEvent = z.object({
  /** Default: any. */
  tier: z.number().optional(),
  when: z.enum(['start', 'error']),
  /** Only for an error that blocks with this cause. */
  cause: z.optional(z.string<Cause>()),
  object: Ref,
  type: z.enum(['Normal', 'Warning']),
  reason: z.string(),
  /** Default: the error's message. */
  message: z.string().optional(),
});
export type PlannedEvent = z.infer<typeof PlannedEvent>;

/** On the objects that a `hook` step creates. Its value names the run and the event. */
export const HOOK_RUN_ANNOTATION = 'winddown.dev/hook';
