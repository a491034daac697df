import { patched } from '@temporalio/workflow';
import type { ExecutionPlan } from '../model/plan.ts';
import type { StoredValue } from '../model/run.ts';
import { errorBlocker, runActivity } from './activities.ts';
import type { Run } from './run.ts';
import { block } from './waiting.ts';

const CARRYING = 'carrying';

/** Copies a large plan from the previous execution, whose history will expire. Until that works, the run is blocked. */
export async function copyPlan(run: Run, executionPlan: StoredValue<ExecutionPlan>): Promise<void> {
  const { state, input } = run;
  const { blockedSince } = state;
  while (!run.ending) {
    try {
      state.playbook = await runActivity('carry', executionPlan, 'Copy the plan to the new history');
      if (run.blockers.delete(CARRYING) && state.blockedSince !== undefined) state.blockedSince = blockedSince;
      return;
    } catch (error) {
      if (!patched('carry-blocks')) return;
      const blocker = errorBlocker(error);
      const message = `the plan could not be copied from the run's previous history: ${blocker.message}`;
      run.callsEnded++;
      await block(run, CARRYING, [{ ...blocker, message }], state.paused ? undefined : input.settings.giveUpAfterMs);
    }
  }
}
