const SHORTEST_REST_MS = 2000;
const LONGEST_REST_MS = 300_000;

/** How long a blocked run rests: briefly at first, then ever longer, and scattered so that many do not wake together. */
export function restMsAfter(blockedMs: number, leastMs = 0): number {
  return Math.max(Math.min(blockedMs / 2, LONGEST_REST_MS), SHORTEST_REST_MS, leastMs) * (0.75 + Math.random() / 2);
}
