import type { Ref } from './ref.ts';

const SHORTEST_REST_MS = 2000;
const LONGEST_REST_MS = 300_000;

/** How long a blocked run rests: briefly at first, then ever longer, and scattered so that many do not wake together. */
export function restMsAfter(blockedMs: number, leastMs = 0): number {
  return Math.max(Math.min(blockedMs / 2, LONGEST_REST_MS), SHORTEST_REST_MS, leastMs) * (0.75 + Math.random() / 2);
}

const FREE_REPLANS = 3;
const FIRST_REPLAN_PAUSE_MS = 500;
const LONGEST_REPLAN_PAUSE_MS = 60_000;

/** The pause before a run plans again, when it has done so this many times in a row without getting any further. */
export const replanPauseMs = (replans: number): number =>
  replans <= FREE_REPLANS
    ? 0
    : Math.min(FIRST_REPLAN_PAUSE_MS * 2 ** (replans - FREE_REPLANS - 1), LONGEST_REPLAN_PAUSE_MS);

/** A blocked run may send 60 requests a minute. Full checks get half of that, and the probes between them the rest. */
const CHECK_REQUESTS_A_MINUTE = 30;
const MINUTE_MS = 60_000;

/** How long a blocked run that sends no probes must rest after this many requests. It allows for the scatter. */
export const restMsAfterSending = (requests: number): number => requests * 1400;

/** How far apart full checks must be if each sends this many requests. */
export function checkIntervalMs(requests: number): number {
  const checksAMinute = CHECK_REQUESTS_A_MINUTE / Math.max(requests, 1);
  return Math.ceil(MINUTE_MS / (checksAMinute >= 1 ? Math.floor(checksAMinute) : checksAMinute));
}

/** A read that the last full check made, and a hash of what it returned. */
export interface ProbedRead {
  path: string;
  query?: Record<string, string | number | undefined>;
  headers?: Record<string, string | undefined>;
  state: string;
}

/** An object that a rule named when it refused to let the run continue, with the resourceVersion that it saw. */
export type Obstacle = Ref & { resourceVersion: string };

/** When a blocked step may run in full again, and the few requests that can tell before then that it is worth doing. */
export interface CheckSchedule {
  dueAt: number;
  intervalMs: number;
  /** An object that the step waits for. */
  awaited?: Ref;
  /** An object whose DELETE has failed. */
  refused?: Ref;
  /** A few, all of one kind, so that one request reads them. */
  obstacles?: Obstacle[];
  /** The most telling come first. */
  reads: ProbedRead[];
  /** No probe can tell whether the blocker has cleared, so the next check is made as early as the budget allows. */
  unobservable?: boolean;
}
