import type { Item } from '../../kube/item.ts';
import { describe, resourceKey } from '../../model/ref.ts';
import { quote } from '../../model/text.ts';
import type { Decisions, Deletion, KeepRule, PlanContext, RuleRefusal } from '../context.ts';
import { isVolume } from '../observe/kinds.ts';
import { storageLeadersOf } from '../observe/storage-leaders.ts';
import { isPinned } from '../targets/scope.ts';

/** Volumes that an administrator declares by hand. Nothing deletes these, whatever their reclaim policy says. */
const STATIC_SOURCES = ['hostPath', 'local', 'nfs', 'iscsi', 'fc'];

/** Whether a driver deletes the storage, and then the PersistentVolume, once the claim is gone. */
export function isReclaimedByDriver(item: Item): boolean {
  const spec = isVolume(item) ? item.body?.spec : undefined;
  if (spec?.persistentVolumeReclaimPolicy !== 'Delete' || !spec.claimRef?.uid) return false;
  return 'pv.kubernetes.io/provisioned-by' in item.annotations || !STATIC_SOURCES.some((source) => source in spec);
}

type BoundTo = Pick<Item, 'kind' | 'namespace' | 'name' | 'uid'>;

/** The claim of a volume, unless that is going. */
function claimOutside({ graph, gone }: PlanContext, { toDelete }: Decisions, volume: Item): BoundTo | undefined {
  const { uid, namespace, name } = volume.body?.spec?.claimRef ?? {};
  if (volume.body?.status?.phase !== 'Bound') return undefined;
  if (toDelete.has(uid) || gone.has(uid) || graph.get(uid)?.deletionTimestamp) return undefined;
  return { kind: 'PersistentVolumeClaim', namespace, name, uid };
}

/** What an integration says that this object is the storage of, unless that is going. */
function leaderOutside({ graph }: PlanContext, { toDelete }: Decisions, { item, via }: Deletion): BoundTo | undefined {
  // What goes with its owner, its Namespace or its CRD was not picked out by the user.
  if (via === 'owner' || via === 'container') return undefined;
  const leaders = storageLeadersOf(graph, item);
  const [first] = leaders;
  return first && !leaders.some((each) => toDelete.has(each.uid) || each.deletionTimestamp) ? first : undefined;
}

/** Storage in the scope that is bound to something outside it. A DELETE would leave it terminating, and cannot be taken back. */
function boundOutside(context: PlanContext, decisions: Decisions): (Deletion & { boundTo: BoundTo })[] {
  return [...decisions.toDelete.values()].flatMap((deletion) => {
    const { item } = deletion;
    if (item.deletionTimestamp || context.previous.get(item.uid)?.action === 'await') return [];
    // Its claim has only just gone, so it still calls itself bound.
    if (context.scope.wholeCluster && context.members.get(item.uid)?.action === 'await') return [];
    const boundTo = isVolume(item)
      ? claimOutside(context, decisions, item)
      : leaderOutside(context, decisions, deletion);
    return boundTo ? [{ ...deletion, boundTo }] : [];
  });
}

export const keepBoundVolumes: KeepRule = (context, decisions) =>
  boundOutside(context, decisions)
    .filter((deletion) => !isPinned(deletion) || context.isReplan)
    .map(({ item, boundTo }) => ({
      item,
      by: 'volume',
      reason: `bound to ${describe(boundTo)}, which is outside the scope`,
    }));

export function refuseBoundVolumes(context: PlanContext, decisions: Decisions): RuleRefusal[] {
  return boundOutside(context, decisions)
    .slice(0, 5)
    .map(({ item, boundTo }) => ({
      cause: 'in-use',
      about: [item, boundTo],
      message: `${describe(item)} is bound to ${describe(boundTo)}, which is outside the scope`,
      fix: isVolume(item)
        ? `Delete the claim first, or with it. To leave the volume: --keep ${quote(`pv/${item.name}`)}`
        : `Delete ${describe(boundTo)} first, or with it. To leave the storage: --keep ${quote(`${resourceKey(item)}/${item.name}`)}`,
    }));
}
