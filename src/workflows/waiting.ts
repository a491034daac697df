// How long a run waits while it is blocked or unapproved, and when it gives up.

import { condition } from '@temporalio/workflow';
import type { Blocker } from '../model/blocker.ts';
import { restMsAfter } from '../model/pace.ts';
import type { Run } from './run.ts';

export const DAY_MS = 24 * 3600_000;

/** How long a run may wait before it has begun. */
export const startTimeoutMs = ({ input }: Run): number => input.settings.giveUpAfterMs ?? DAY_MS;

/** Whether the run's deadline has passed. After an outage, a decision may arrive before the timer that ends the run. */
export function isOutOfTime(run: Run): boolean {
  const { blockedSince, paused, approved } = run.state;
  if (run.askedAt !== undefined) return Date.now() >= run.askedAt + startTimeoutMs(run);
  if (!approved || paused || run.blockers.size === 0 || blockedSince === undefined) return false;
  return Date.now() >= blockedSince + (run.input.settings.giveUpAfterMs ?? Number.POSITIVE_INFINITY);
}

/** When a run that should have got further at `dueAt` has been without a worker for too long. Undefined: never. */
export function giveUpTime({ input, state }: Run, dueAt: number): number | undefined {
  const { giveUpAfterMs } = input.settings;
  return giveUpAfterMs === undefined || state.paused ? undefined : dueAt + giveUpAfterMs;
}

export function giveUp(run: Run): void {
  const blockers = run.allBlockers;
  const message = `${blockers.length > 0 ? 'blocked' : 'without a worker'} for longer than --give-up-after`;
  const fix = 'Run the same destroy again. That starts a new run, so use its name in the commands below.';
  run.end('failed', [{ cause: 'gave-up', message, fix }, ...blockers]);
}

/** Waits on a durable timer, unless the run ends or someone asks it to check again at once. */
export function rest(run: Run, ms: number, summary: string): Promise<boolean> {
  const seen = run.wakeUps;
  return condition(() => !!run.ending || run.wakeUps !== seen, Math.ceil(ms), { summary });
}

/** Blocks the run until it is time to check again. Ends the run if it has been blocked for too long. */
export async function block(
  run: Run,
  key: string,
  blockers: Blocker[],
  giveUpAfterMs = Number.POSITIVE_INFINITY,
  leastRestMs = 0,
): Promise<void> {
  run.blockers.set(key, blockers);
  run.noteInterruption();
  run.state.blockedSince ??= Date.now();
  const blockedMs = Date.now() - run.state.blockedSince;
  if (blockedMs >= giveUpAfterMs) return giveUp(run);
  run.publish();
  await rest(
    run,
    Math.min(restMsAfter(blockedMs, leastRestMs), giveUpAfterMs - blockedMs),
    'Blocked: wait before checking again',
  );
}
