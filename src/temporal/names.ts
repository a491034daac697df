import { UnknownRunError } from '../model/errors.ts';

const PREFIX = 'winddown-';
const RUN_NAME = /^([0-9a-f]{12})-[0-9a-f]{6}$/;

/** What this process calls itself in histories. Temporal's default has the host's name, and histories get passed on. */
export const IDENTITY = PREFIX + crypto.randomUUID().slice(0, 8);

/** Requests for one target share a workflow ID, which makes it their lock. */
export const workflowIdOfLock = (lock: string): string => PREFIX + lock;

/** The lock, then a few characters that tell this run from others on the same target. */
export const newRunName = (lock: string): string => `${lock}-${crypto.randomUUID().slice(0, 6)}`;

export const isRunName = (text: string): boolean => RUN_NAME.test(text);

export function workflowIdOfRun(run: string): string {
  const lock = RUN_NAME.exec(run)?.[1];
  if (!lock) throw new UnknownRunError(`there is no run "${run}": winddown list shows their names`);
  return workflowIdOfLock(lock);
}
