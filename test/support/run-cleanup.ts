import type { CleanupSession } from '../../src/clouds/cleanup.ts';
import { drainStage, survivorsOf } from '../../src/clouds/drain.ts';
import type { CloudResource } from '../../src/model/cloud.ts';
import { cloudKey } from '../../src/model/cloud.ts';

export interface CleanupResult {
  /** What the look before the first change found. */
  planned: CloudResource[];
  /** What turned up only later. A run would mark these late; here they are all accepted. */
  late: CloudResource[];
  /** What the last scan found. Empty means done. */
  remaining: CloudResource[];
  /** Why the stages that ran out of patience did not finish. */
  held: string[];
}

/** Looks at all stages at once, as planning and the last scan do. */
export async function discoverAll(session: CleanupSession, known: CloudResource[] = []): Promise<CloudResource[]> {
  return (await Promise.all(session.stages.map(({ name }) => session.discover(name, known)))).flat();
}

/** Looks at all stages, and gives the reason for each resource that stays, by its ID. */
export async function reasonsToStay(session: CleanupSession, known?: CloudResource[]): Promise<Record<string, string>> {
  const found = await discoverAll(session, known);
  const { resources } = await session.leftovers(known ?? found);
  return Object.fromEntries(resources.map(({ id, reason }) => [id, reason]));
}

/** The sorted IDs of those of `known` that a receipt would call kept, were all stages done. */
export async function survivorIds(session: CleanupSession, known: CloudResource[]): Promise<string[]> {
  const stages = session.stages.map(({ name }) => name);
  return (await survivorsOf(session, stages, known)).map(({ id }) => id).sort();
}

/**
 * Drives a session as a run does, without Temporal: plan, drain the stages side by side as `after` allows, scan.
 * A stage that runs out of patience or throws leaves those after it standing. An error is thrown once all have settled.
 */
export async function runCleanup(
  session: CleanupSession,
  { patienceMs = 30_000, planned: given }: { patienceMs?: number; planned?: CloudResource[] } = {},
): Promise<CleanupResult> {
  const { signal } = new AbortController();
  const planned = given ?? (await discoverAll(session));
  await session.checkPermissions?.(planned);
  const known = new Map(planned.map((resource) => [cloudKey(resource), resource]));
  const held: string[] = [];

  async function drain(stage: string): Promise<boolean> {
    await session.begin?.(stage);
    for (;;) {
      const drained = await drainStage(session, stage, [...known.values()], { patienceMs, signal });
      if (drained.remaining.length === 0) return true;
      if (drained.unknown.length === 0) {
        held.push(...drained.held);
        return false;
      }
      for (const resource of drained.unknown) known.set(cloudKey(resource), resource);
    }
  }

  const finished = new Map<string, Promise<boolean>>();
  for (const { name, after } of session.stages) {
    const before = after.map(
      (earlier) => finished.get(earlier) ?? Promise.reject(new Error(`${earlier} must be listed before ${name}`)),
    );
    finished.set(
      name,
      Promise.all(before).then((gone) => gone.every(Boolean) && drain(name)),
    );
  }
  await Promise.allSettled(finished.values());
  await Promise.all(finished.values());

  const seen = [...known.values()];
  return { planned, late: seen.slice(planned.length), remaining: await discoverAll(session, seen), held };
}
