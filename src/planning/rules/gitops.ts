import type { Item, Json } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { describe, describeSome } from '../../model/ref.ts';
import { append } from '../graph.ts';
import { isGitOps } from '../kinds.ts';
import { doomedItems, type Fates, type Situation } from '../situation.ts';

const FLUX: Record<string, string> = {
  Kustomization: 'kustomize.toolkit.fluxcd.io',
  HelmRelease: 'helm.toolkit.fluxcd.io',
};

/** How an object names the Flux or Argo CD objects that may have applied it. */
export function gitOpsClaims({ labels, annotations }: Item): string[] {
  const flux = Object.entries(FLUX).flatMap(([kind, prefix]) =>
    labels[`${prefix}/name`] ? [`${kind}/${labels[`${prefix}/namespace`]}/${labels[`${prefix}/name`]}`] : [],
  );
  const argo = [
    annotations['argocd.argoproj.io/tracking-id']?.split(':')[0],
    labels['argocd.argoproj.io/instance'],
    labels['app.kubernetes.io/instance'],
  ];
  // An Application outside Argo CD's own namespace is tracked as `namespace_name`.
  return [...flux, ...argo.flatMap((name) => (name ? [`Application/${name.split('_').at(-1)}`] : []))];
}

const claimKey = ({ kind, namespace, name }: Item): string =>
  FLUX[kind] ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;

function selfHeals({ kind, body, deletionTimestamp }: Item): boolean {
  const spec = body?.spec;
  if (!spec || spec.suspend || deletionTimestamp) return false;
  if (kind === 'HelmRelease') return spec.driftDetection?.mode === 'enabled';
  const automated = spec.syncPolicy?.automated;
  return kind === 'Kustomization' || (automated?.selfHeal === true && automated.enabled !== false);
}

const inventoryId = ({ namespace = '', name, group = '', kind }: Json): string =>
  `${namespace}_${name.replaceAll(':', '__')}_${group}_${kind}`;

/** Labels are copied and reused, so where the manager lists its objects, only those count. */
function inventoryOf({ body }: Item): Set<string> | undefined {
  const ids = body?.status?.inventory?.entries?.map(({ id }: Json) => id) ?? body?.status?.resources?.map(inventoryId);
  return ids && new Set(ids);
}

/** Deleting what a live Flux or Argo CD would restore is a false "done". */
export function refuseRestored({ request, graph, ledger }: Situation, fates: Fates): Blocker[] {
  if (request.allowManaged || ledger.length > 0) return [];
  const managers = graph.ofKind(isGitOps).filter((item) => !fates.doomed.has(item.uid) && selfHeals(item));
  if (managers.length === 0) return [];
  const claimed = new Map<string, Item[]>();
  for (const item of doomedItems(fates)) for (const claim of new Set(gitOpsClaims(item))) append(claimed, claim, item);

  return managers.flatMap((manager) => {
    const inventory = inventoryOf(manager);
    const restored = (claimed.get(claimKey(manager)) ?? []).filter(
      (item) => inventory?.has(inventoryId(item)) ?? item.owners.length === 0,
    );
    if (restored.length === 0) return [];
    const fix = `Remove them from Git, suspend or delete the ${manager.kind}, or pass --allow-managed.`;
    return [{ cause: 'managed', message: `${describe(manager)} would restore ${describeSome(restored)}`, fix }];
  });
}
