import { setTimeout as sleep } from 'node:timers/promises';
import type { CloudResource } from '../model/cloud.ts';
import { cloudKey } from '../model/cloud.ts';
import { tryEach } from './batch.ts';
import type { CleanupSession } from './cleanup.ts';

interface Drained {
  /** What the last listing found. Empty means that the stage is confirmed gone. */
  remaining: CloudResource[];
  /** Found, but not among the known resources. None of these has been touched. */
  unknown: CloudResource[];
  /** Why the last round of deletions left some resources in place. */
  held: string[];
  /** Fewer remain than in the first listing. */
  progressed: boolean;
}

/** Deletes a stage's known resources until a new listing is empty or has an unknown resource, or time runs out. */
export async function drainStage(
  session: CleanupSession,
  stage: string,
  known: CloudResource[],
  { patienceMs, signal }: { patienceMs: number; signal: AbortSignal },
): Promise<Drained> {
  const knownKeys = new Set(known.map(cloudKey));
  const deadline = Date.now() + patienceMs;
  let held: string[] = [];
  let initialCount: number | undefined;
  let fewest = Number.POSITIVE_INFINITY;
  let roundsWithoutProgress = 0;
  for (let round = 0; ; round++) {
    const remaining = await session.discover(stage, known);
    initialCount ??= remaining.length;
    const unknown = remaining.filter((resource) => !knownKeys.has(cloudKey(resource)));
    if (remaining.length === 0 || unknown.length > 0 || (round > 0 && Date.now() >= deadline)) {
      return { remaining, unknown, held, progressed: remaining.length < initialCount };
    }
    signal.throwIfAborted();
    held = await session.remove(stage, remaining);
    roundsWithoutProgress = remaining.length < fewest ? 0 : roundsWithoutProgress + 1;
    fewest = Math.min(fewest, remaining.length);
    // Most deletes are immediate, and each may free the next, so the listing is delayed only while nothing goes.
    const backoffMs = roundsWithoutProgress && Math.min(100 * 2 ** roundsWithoutProgress, 5000, deadline - Date.now());
    await sleep(Math.max(backoffMs, 0), undefined, { signal });
  }
}

/** The known resources that still exist after these stages have finished, because the target no longer owns them. */
export function survivorsOf(
  session: CleanupSession,
  stages: string[],
  known: CloudResource[],
): Promise<CloudResource[]> {
  return tryEach<string, CloudResource>(stages, async (stage) => {
    const resources = known.filter((resource) => resource.stage === stage);
    return resources.length > 0 && session.survivors ? session.survivors(stage, resources, known) : [];
  });
}
