import type { Item } from '../../kube/item.ts';
import { describe, describeSome, nameKey } from '../../model/ref.ts';
import { type Decisions, itemsToDelete, type PlanContext, type RuleRefusal } from '../context.ts';
import { append } from '../observe/graph.ts';
import { claimsOn, restorationOf } from '../observe/managers.ts';

/** A run that deletes what a live GitOps controller restores would report a success that does not last. */
export function refuseRestored(context: PlanContext, decisions: Decisions): RuleRefusal[] {
  const { request, graph, knowledge, isReplan, scope } = context;
  if (request.allowManaged || isReplan) return [];
  const goes = (uid: string): boolean => decisions.toDelete.has(uid);
  const isStopped = (uid: string): boolean =>
    goes(uid) || !!scope.wholeCluster?.controllersOfManagers[uid]?.every(goes);
  const managers = graph.ofKind((kind) => knowledge.isManager(kind)).filter(({ uid }) => !isStopped(uid));
  if (managers.length === 0) return [];
  const claimed = new Map<string, Item[]>();
  for (const item of itemsToDelete(decisions))
    for (const claim of new Set(claimsOn(item))) append(claimed, claim, item);

  return managers.flatMap((manager) => {
    const restoration = restorationOf(manager);
    if (!restoration) return [];
    // Labels are copied and reused, so where the manager lists its objects, only those count.
    const inventory = restoration.inventory && new Set(restoration.inventory.map(nameKey));
    const restored = (claimed.get(restoration.claim) ?? []).filter(
      (item) => inventory?.has(nameKey(item)) ?? item.owners.length === 0,
    );
    if (restored.length === 0) return [];
    const fix = `Remove them from Git, suspend or delete the ${manager.kind}, or pass --allow-managed.`;
    return [
      {
        cause: 'managed',
        about: [manager, ...restored],
        message: `${describe(manager)} would restore ${describeSome(restored)}`,
        fix,
      },
    ];
  });
}
