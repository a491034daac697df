import type { UndoTarget } from '../../../model/undo.ts';
import type { TargetNaming } from '../../../targets/descriptor.ts';

/** Restoring and discarding share a lock. The run that waits for the end of the period has one of its own. */
export const undo: TargetNaming<UndoTarget> = {
  type: 'undo',
  identify: ({ run, only, discard, scheduled, clusters }) => ({
    lockKey: [run, !!scheduled],
    spansClusters: !!clusters,
    options: { only, discard, clusters },
  }),
  noUndoBecause: 'does not apply to an undo',
  describe({ run, only, discard, scheduled }) {
    if (scheduled) return `end of the undo period of ${run}`;
    return discard ? `discarding the undo of ${run}` : `undo of ${only ? `${only.join(', ')} in ` : ''}${run}`;
  },
};
