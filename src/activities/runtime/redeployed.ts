// Signs that someone has deployed a plan's objects again, which neither its UIDs nor its digest show.

import type { Item } from '../../kube/item.ts';
import type { Kube } from '../../kube/kube.ts';
import { sight } from '../../kube/track.ts';
import { readWhereAllowed } from '../../kube/where-allowed.ts';
import { isDeploymentTool } from '../../model/field-managers.ts';
import { isSettled } from '../../model/outcomes.ts';
import type { Entry } from '../../model/plan.ts';
import { describe } from '../../model/ref.ts';
import { HOOK_RUN_ANNOTATION } from '../../model/steps.ts';
import { BUILT_IN_KNOWLEDGE } from '../../planning/knowledge/knowledge.ts';
import { isPinned } from '../../planning/targets/scope.ts';
import type { StepContext } from './step-context.ts';

export interface Redeployment {
  description: string;
  /** On the cluster's clock. */
  at: number;
}

const timeOf = (timestamp: string | undefined): number => (timestamp ? Date.parse(timestamp) : 0);

const isDeployedWork = (entry: Entry): boolean => entry.action !== 'keep' && !entry.churns;

/** Reads what has each entry's name now, leaving out what is terminating. */
function readLive(kube: Kube, entries: Entry[]): Promise<[Entry, Item][]> {
  return readWhereAllowed(entries, async (some) => {
    const live: [Entry, Item][] = [];
    await sight(kube, some, (entry, now) => now && !now.deletionTimestamp && live.push([entry, now]));
    return live;
  });
}

/** For a run that has yet to begin: whether anything that it would delete was created or applied after `time`. */
export async function hasDeployedSince(kube: Kube, entries: Entry[], time: number): Promise<boolean> {
  const live = await readLive(kube, entries.filter(isDeployedWork));
  return live.some(([, { createdAt, appliedAt }]) => Math.max(timeOf(createdAt), timeOf(appliedAt)) > time);
}

/**
 * For a run that has begun: the objects that have been applied again in place, and the named ones that have come back.
 * Applying an unchanged manifest leaves no trace, so a recreated object may be the only sign that the rest is in use again.
 */
export async function findRedeployments(context: StepContext): Promise<Redeployment[]> {
  if (!context.hasApiServer) return [];
  const { plannedAt = 0, approved } = context.call;
  const entries = context.entries((entry, mark) => isDeployedWork(entry) && (isPinned(entry) || !isSettled(mark)));
  const live = await readLive(context.kube, entries);
  if (!live.some(([entry, now]) => entry.uid === now.uid)) return [];

  const controllers = new Set(context.executionPlan.objects.flatMap(({ writesAs }) => writesAs ?? []));
  const isPutBack = ({ manager = '' }: Item): boolean => controllers.has(manager) && !isDeploymentTool(manager);
  const found = live.flatMap(([entry, now]): Redeployment[] => {
    if (entry.uid === now.uid) {
      const at = timeOf(now.appliedAt);
      return !entry.late && at > plannedAt ? [{ description: `${describe(now)} (applied again)`, at }] : [];
    }
    const isChurn =
      now.owners.length > 0 ||
      BUILT_IN_KNOWLEDGE.isFixture(now) ||
      isPutBack(now) ||
      HOOK_RUN_ANNOTATION in now.annotations;
    return isChurn ? [] : [{ description: `${describe(now)} (created again)`, at: timeOf(now.createdAt) }];
  });
  return found
    .filter(({ at }) => at > (approved?.deployedUntil ?? 0))
    .sort((a, b) => a.description.localeCompare(b.description));
}
