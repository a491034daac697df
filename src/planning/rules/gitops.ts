import type { Item } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { describe, describeSome, nameKey } from '../../model/ref.ts';
import { claimKey, gitOpsClaims, inventoryOf } from '../gitops.ts';
import { append } from '../graph.ts';
import { isGitOps } from '../kinds.ts';
import { doomedItems, type Fates, type Situation } from '../situation.ts';

export function selfHeals({ kind, body, deletionTimestamp }: Item): boolean {
  const spec = body?.spec;
  if (!spec || spec.suspend || deletionTimestamp) return false;
  if (kind === 'HelmRelease') return spec.driftDetection?.mode === 'enabled';
  const automated = spec.syncPolicy?.automated;
  return kind === 'Kustomization' || (automated?.selfHeal === true && automated.enabled !== false);
}

/** Deleting what a live Flux or Argo CD would restore is a false "done". */
export function refuseRestored({ request, graph, ledger }: Situation, fates: Fates): Blocker[] {
  if (request.allowManaged || ledger.length > 0) return [];
  const managers = graph.ofKind(isGitOps).filter((item) => !fates.doomed.has(item.uid) && selfHeals(item));
  if (managers.length === 0) return [];
  const claimed = new Map<string, Item[]>();
  for (const item of doomedItems(fates)) for (const claim of new Set(gitOpsClaims(item))) append(claimed, claim, item);

  return managers.flatMap((manager) => {
    // Labels are copied and reused, so where the manager lists its objects, only those count.
    const listed = inventoryOf(manager)?.map(nameKey);
    const inventory = listed && new Set(listed);
    const restored = (claimed.get(claimKey(manager)) ?? []).filter(
      (item) => inventory?.has(nameKey(item)) ?? item.owners.length === 0,
    );
    if (restored.length === 0) return [];
    const fix = `Remove them from Git, suspend or delete the ${manager.kind}, or pass --allow-managed.`;
    return [{ cause: 'managed', message: `${describe(manager)} would restore ${describeSome(restored)}`, fix }];
  });
}
