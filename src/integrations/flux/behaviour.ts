import type { Item, Json } from '../../kube/item.ts';
import { fixWithCommand } from '../../model/fix.ts';
import { describe, type ObjectName } from '../../model/ref.ts';
import { address } from '../../model/text.ts';
import { type Decisions, itemsToDelete, type PlanContext, type RuleRefusal } from '../../planning/context.ts';
import type { Behaviour, Restoration } from '../../planning/knowledge/behaviour.ts';
import { isCrd, kindTest } from '../../planning/observe/kinds.ts';
import type { Prune } from '../../planning/observe/pruning.ts';
import { markersOf } from '../../planning/rules/keep-markers.ts';
import { isHelmRecord } from '../helm/behaviour.ts';
import { RELEASE_NAME } from '../helm/integration.ts';
import { APPLY_POLICY, FINALIZER, HELM_RELEASE, KUSTOMIZATION } from './integration.ts';

/** Each kind labels what it applies with `GROUP/name` and `GROUP/namespace`. */
const LABEL_PREFIXES = { Kustomization: 'kustomize.toolkit.fluxcd.io', HelmRelease: 'helm.toolkit.fluxcd.io' };
const INVENTORY_ID = /^([^_]*)_(.+)_([^_]*)_([^_]+)$/;

const isManager = kindTest(KUSTOMIZATION, HELM_RELEASE);
const isHelmRelease = kindTest(HELM_RELEASE);

const isCurrentHelmRecord = (item: Item): boolean => isHelmRecord(item) && item.labels.status !== 'superseded';

const claimOf = ({ kind, namespace, name }: Item): string => `${kind}/${namespace}/${name}`;

const labelledBy = ({ labels }: Item): string[] =>
  Object.entries(LABEL_PREFIXES).flatMap(([kind, prefix]) =>
    labels[`${prefix}/name`] ? `${kind}/${labels[`${prefix}/namespace`]}/${labels[`${prefix}/name`]}` : [],
  );

/** A Helm record does not say whether a HelmRelease made it, so any of them may have. */
const claimsOn = (item: Item): string[] => [...labelledBy(item), ...(isCurrentHelmRecord(item) ? ['HelmRelease'] : [])];

/** Undefined where the manager keeps no list, as older HelmReleases do not. */
const inventoryOf = ({ body }: Item): ObjectName[] | undefined =>
  body?.status?.inventory?.entries?.map(({ id }: Json) => {
    const [, namespace = '', name = '', group = '', kind = ''] = INVENTORY_ID.exec(id) ?? [];
    return { group, kind, namespace, name: name.replaceAll('__', ':') };
  });

function prunesWhenDeleted(manager: Item): boolean {
  const spec = manager.body?.spec ?? {};
  if (!manager.finalizers.includes(FINALIZER) || spec.suspend) return false;
  if (isHelmRelease(manager)) return true;
  const policy = spec.deletionPolicy ?? 'MirrorPrune';
  return policy === 'MirrorPrune' ? spec.prune === true : policy !== 'Orphan';
}

/** Older versions of Flux prune an object marked `ssa: Ignore` if they applied it before it was marked. */
function isSparedByKustomization(manager: Item, item: Item): boolean {
  const wasApplied = labelledBy(item).includes(claimOf(manager));
  return markersOf(item).some(({ family, key }) => family === 'flux' && !(key === APPLY_POLICY && wasApplied));
}

function cascades(manager: Item): Prune | undefined {
  if (!isManager(manager) || !prunesWhenDeleted(manager)) return undefined;
  const claim = claimOf(manager);
  const inventory = inventoryOf(manager);
  const isUnlisted = isHelmRelease(manager) && !inventory;
  const owns = (item: Item): boolean => {
    const claims = labelledBy(item);
    const hasMoved = claims.some((each) => each.startsWith(`${manager.kind}/`) && each !== claim);
    if (hasMoved || !isHelmRelease(manager)) return !hasMoved;
    // Hooks and the CRDs of a chart's `crds/` carry the labels too, but not Helm's annotation, and Helm leaves them.
    const isInManifest = !!item.annotations[RELEASE_NAME];
    return isUnlisted ? isInManifest && claims.includes(claim) : isInManifest || !isCrd(item);
  };
  // The name is left out of the selector, as it may be too long for one.
  const labelSelector = `${LABEL_PREFIXES.HelmRelease}/namespace=${manager.namespace}`;
  return {
    elsewhere: !!manager.body?.spec?.kubeConfig,
    applied: isUnlisted ? { labelSelector } : (inventory ?? []),
    owns,
    // Helm reads `resource-policy` from its stored manifest, so the live object does not tell what a HelmRelease spares.
    spares: (item) => !isHelmRelease(manager) && isSparedByKustomization(manager, item),
    uninstalls: (record) => isHelmRelease(manager) && !manager.body?.spec?.kubeConfig && isRecordOf(manager, record),
    howToDisarm: fixWithCommand(
      `To delete the ${manager.kind} without what it applied, run this again once you have suspended it`,
      'kubectl',
      `patch ${address(manager)} --type merge -p '{"spec":{"suspend":true}}'`,
    ),
  };
}

/** Whether its controller is still at work on this cluster. */
function isActive({ body, deletionTimestamp }: Item): boolean {
  return !!body?.spec && !body.spec.suspend && !body.spec.kubeConfig && !deletionTimestamp;
}

function restores(manager: Item): Restoration | undefined {
  if (!isManager(manager) || !isActive(manager)) return undefined;
  if (isHelmRelease(manager) && manager.body?.spec.driftDetection?.mode !== 'enabled') return undefined;
  return { claim: claimOf(manager), inventory: inventoryOf(manager) };
}

/** Whether a Helm record is that of a HelmRelease. Its status has the name in use, which Flux shortens if it is long. */
function isRecordOf({ namespace, name, body }: Item, record: Item): boolean {
  const { spec = {}, status = {} }: Json = body ?? {};
  const defaultName = spec.targetNamespace ? `${spec.targetNamespace}-${name}` : name;
  const release = status.history?.[0]?.name ?? spec.releaseName ?? defaultName;
  const storage = status.storageNamespace ?? spec.storageNamespace ?? namespace;
  return record.labels.name === release && record.namespace === storage;
}

/** With or without drift detection, Flux installs a release again when its record is missing or says `uninstalled`. */
function refuseReinstalled({ request, members, graph, isReplan }: PlanContext, decisions: Decisions): RuleRefusal[] {
  if (request.allowManaged || isReplan) return [];
  const releases = graph.ofKind(isHelmRelease).filter((each) => !decisions.toDelete.has(each.uid) && isActive(each));
  if (releases.length === 0) return [];
  // Under --keep-history the record stays, but is marked as uninstalled.
  const uninstalled = request.target.type === 'helm' ? Array.from(members.values(), ({ item }) => item) : [];
  const records = [...itemsToDelete(decisions), ...uninstalled].filter(isCurrentHelmRecord);
  return releases.flatMap((release) => {
    const record = records.find((each) => isRecordOf(release, each));
    if (!record) return [];
    const message = `${describe(release)} would install the release ${record.labels.name} again`;
    return [
      {
        cause: 'managed',
        about: [release],
        message,
        fix: 'Suspend or delete the HelmRelease, or pass --allow-managed.',
      },
    ];
  });
}

export const flux: Behaviour = { cascades, claimsOn, restores, refuse: refuseReinstalled };
