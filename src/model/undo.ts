// What an undo's request, its plan and the objects on the cluster say about it.

import * as z from 'zod';
import { LIMITS } from './limits.ts';
import { DEFAULT_PROFILE, type Profiles } from './profiles.ts';
import { lockOfRun } from './run-name.ts';

/** On a restored object: the UID that it had before. A repeated undo recognises its own work by it. */
export const RESTORED_FROM = 'winddown.dev/restored-from';

/** On held storage: the run that holds it, the policy that it had, and when that is to be put back. */
export const HELD_BY = 'winddown.dev/held-by';
export const HELD_POLICY = 'winddown.dev/held-policy';
export const HELD_UNTIL = 'winddown.dev/held-until';

/** What "u" at the prompt asks for. */
export const DEFAULT_UNDO_FOR = '24h';

/** How a step of a sequence names its cluster. With neither field, it is the worker's own cluster or the caller's. */
const ClusterName = z.strictObject({
  profile: z.string().min(1).max(253).optional().describe('On a shared Temporal'),
  context: z.string().min(1).max(253).optional().describe('On the embedded engine'),
});
export type ClusterName = z.infer<typeof ClusterName>;

export const clusterNameKey = ({ profile = DEFAULT_PROFILE, context }: ClusterName): string =>
  JSON.stringify([profile, context]);

/** The distinct clusters of a sequence's steps. Undefined unless some step names a cluster of its own. */
export function clustersOfSteps({ profile, stepAccess = [] }: Profiles): ClusterName[] | undefined {
  const names = new Map(stepAccess.map((step: ClusterName) => [clusterNameKey(step), step]));
  if (names.keys().every((key) => key === clusterNameKey({ profile }))) return undefined;
  return [...names.values()].map(({ profile, context }) => ({ profile, context }));
}

export const UndoTarget = z.strictObject({
  type: z.literal('undo'),
  run: z
    .string()
    .refine((run) => !!lockOfRun(run), 'must be the name of a run, as winddown list shows it')
    .describe('A run that was started with `undoFor`'),
  only: z
    .array(z.string().regex(/^[^/]+(\/[^/]+)?$/, 'must be KIND or KIND/NAME'))
    .min(1)
    .optional()
    .describe('Restores only these objects, and what they need'),
  discard: z.boolean().optional().describe('Restores nothing, and ends the undo period now'),
  clusters: z
    .array(ClusterName)
    .min(1)
    .max(LIMITS.steps)
    .optional()
    .describe('For a sequence whose steps name their own clusters: the profile or the context of each step'),
  scheduled: z.boolean().optional().describe('Set by winddown on the run that waits for the end of the period'),
});
export type UndoTarget = z.infer<typeof UndoTarget>;

export const isUndo = (target: { type: string }): target is UndoTarget => target.type === 'undo';

/** The clusters that an undo names. Any other target has none. */
export const clustersOfUndo = (target: { type: string }): ClusterName[] => (isUndo(target) && target.clusters) || [];

export const OwnerReference = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  name: z.string(),
  uid: z.string(),
  controller: z.boolean().optional(),
  blockOwnerDeletion: z.boolean().optional(),
});
export type OwnerReference = z.infer<typeof OwnerReference>;

/** How an undo brings back one entry of its plan. */
export const Restoration = z.object({
  /**
   * - `create`: from its saved body.
   * - `mend`: it exists, and gets back its owners and whatever else the run took from it.
   * - `rewrite`: it is a deployment tool's record that the run changed, and that nothing has changed since.
   */
  by: z.enum(['create', 'mend', 'rewrite']),
  /** The file of the undo store that holds what was saved of it. */
  file: z.string(),
  owners: z.array(OwnerReference).optional(),
  /** It is a claim whose volume is gone, so it is created without one. */
  isEmpty: z.boolean().optional(),
});
export type Restoration = z.infer<typeof Restoration>;
