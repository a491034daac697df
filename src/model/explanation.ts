import * as z from 'zod';
import { Blocker } from './blocker.ts';
import { Duration } from './duration.ts';
import { UserIntegrations } from './integration.ts';
import { PHASES } from './phase.ts';
import { Unread } from './plan.ts';
import { NamespaceName, ObjectName } from './ref.ts';
import { ProfileName } from './request.ts';
import { ObjectRef } from './targets.ts';

/** How long an object must have been terminating to count as stuck, unless the question says otherwise. */
export const TOO_LONG = '5m';

/** What `why` is asked about: one object, one run, or else all that has been terminating too long. */
export const Question = z
  .strictObject({
    object: ObjectRef.optional(),
    run: z.string().optional(),
    /** For `object`, the default is the context's namespace. Otherwise it is the whole cluster. */
    namespace: NamespaceName.optional(),
    /** On a shared Temporal: the cluster to read, which a worker then does. A run has its own. */
    profile: ProfileName.optional(),
    /** Default: 5m. */
    olderThan: Duration.optional(),
    /** Knowledge of finalizers and operators, in addition to the built-in one. */
    integrations: UserIntegrations.optional(),
  })
  .refine(
    ({ run, object, namespace, profile }) => run === undefined || !(object || namespace || profile),
    'a run takes no object or namespace, and no profile',
  )
  .refine(
    ({ run, object, olderThan }) => !olderThan || !(run || object),
    'an age cannot be used with an object or a run',
  );
export type Question = z.infer<typeof Question>;

/** The part of a question that takes reading a cluster. */
export interface ClusterQuestion extends Omit<Question, 'run' | 'profile'> {
  /** In place of an object: those that a run is waiting for. */
  awaited?: (ObjectName & { uid: string })[];
}

export const Explanation = z.object({
  run: z.string().optional(),
  phase: z.enum(PHASES).optional(),
  /** The reason that the run's request gave. */
  reason: z.string().optional(),
  /** The object that was named, or all that were found. Empty for a run. */
  objects: z.array(
    ObjectName.extend({
      uid: z.string().optional(),
      state: z.enum(['terminating', 'live', 'absent', 'unread']),
      since: z.string().optional(),
    }),
  ),
  blockers: z.array(Blocker),
  notes: z.array(z.string()),
  /** Kinds that could not be listed, and so may hide more. */
  unread: z.array(Unread),
});
export type Explanation = z.infer<typeof Explanation>;
