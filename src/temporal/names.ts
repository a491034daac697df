import { lockOfRun, noSuchRun } from '../model/run-name.ts';

const PREFIX = 'winddown-';

/** What this process calls itself in histories. Temporal's default has the host's name, and histories get passed on. */
export const IDENTITY = PREFIX + crypto.randomUUID().slice(0, 8);

/** Requests for one target share a workflow ID, which makes it their lock. */
export const workflowIdOfLock = (lock: string): string => PREFIX + lock;

export function workflowIdOfRun(run: string): string {
  const lock = lockOfRun(run);
  if (!lock) throw noSuchRun(run);
  return workflowIdOfLock(lock);
}
