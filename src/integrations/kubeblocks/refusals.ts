import type { Item } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { type Fix, fixWithCommand } from '../../model/fix.ts';
import { describe, describeSome, toRef } from '../../model/ref.ts';
import { address, quote } from '../../model/text.ts';
import { type Decisions, itemsToDelete, type PlanContext, type RuleRefusal } from '../../planning/context.ts';
import { isClaim } from '../../planning/observe/kinds.ts';
import { keptByFlag } from '../../planning/rules/keep-flag.ts';
import { keptByMarker } from '../../planning/rules/keep-markers.ts';
import {
  ClusterObjects,
  factsOf,
  INSTANCE,
  isBackup,
  isCluster,
  isOldApi,
  pendingDeleteAdvice,
} from './cluster-objects.ts';
import { CLUSTER_FINALIZER, RETAIN_LABEL } from './integration.ts';

export function refuseDoNotTerminate(item: Item): Blocker | undefined {
  if (!isCluster(item) || item.body?.spec?.terminationPolicy !== 'DoNotTerminate') return undefined;
  const message = `${describe(item)} has terminationPolicy DoNotTerminate`;
  if (item.deletionTimestamp) return { cause: 'protected', ...pendingDeleteAdvice(message) };
  const fix = fixWithCommand(
    'To allow its deletion',
    'kubectl',
    `patch ${address(item)} --type merge -p '{"spec":{"terminationPolicy":"Delete"}}'`,
  );
  return { cause: 'protected', message, ...fix };
}

/** How to tell the operator, in its own terms, to spare one of the Cluster's objects. */
function wayToRetain(objects: ClusterObjects, cluster: Item, item: Item): string {
  if (objects.isVersion09) {
    return isBackup(item)
      ? `Label each Backup ${RETAIN_LABEL}=Retain and set its spec.deletionPolicy to Retain, or delete it first`
      : `Copy what is in them first, because KubeBlocks 0.9.2 and later ignore the label ${RETAIN_LABEL}`;
  }
  if (isOldApi(cluster)) return `Label each ${RETAIN_LABEL}=Retain`;
  if (isBackup(item)) return 'Set spec.deletionPolicy to Retain on each Backup';
  return isClaim(item)
    ? 'Set persistentVolumeClaimRetentionPolicy.whenDeleted to Retain on each component of the Cluster, and wait until its InstanceSets show it'
    : 'Copy it under another name and without its labels';
}

function refuseCluster(context: PlanContext, { toDelete, kept }: Decisions, cluster: Item): RuleRefusal[] {
  const objects = new ClusterObjects(factsOf(cluster, toRef(cluster)), context.graph.items);
  const isSurvivor = (item: Item): boolean => {
    const keep = kept.get(item.uid);
    // The Job of a Backup that stays, say, is not worth a refusal.
    if (keep) return keep.by !== 'survivor' || item.owners.length === 0 || isClaim(item);
    return !!(keptByFlag(context, item) ?? keptByMarker(context, item));
  };
  const groupOf = (item: Item): 'foreign' | 'survivors' | 'unplanned' | 'expected' => {
    if (toDelete.has(item.uid) || item.deletionTimestamp || !objects.operatorDeletes(item)) return 'expected';
    if (objects.own.has(item) && isSurvivor(item)) return 'survivors';
    // The operator has begun, so a refusal can now only report that a kept object will be deleted.
    if (cluster.deletionTimestamp) return 'expected';
    if (!objects.own.has(item)) return 'foreign';
    return isClaim(item) || isBackup(item) ? 'unplanned' : 'expected';
  };
  const { foreign, survivors, unplanned } = Object.groupBy(new Set([...objects.labelled, ...objects.own]), groupOf);

  const destroy = `destroy kubeblocks ${quote(cluster.name)} -n ${quote(cluster.namespace)}`;
  const orTakeOver = (advice: string): Fix =>
    fixWithCommand(`${advice}. Or stop the operator and run`, 'winddown', `${destroy} --take-over`);
  const refuse = (items: Item[] | undefined, what: string, fix: (first: Item) => Fix): RuleRefusal[] =>
    (items ?? []).slice(0, 1).map((first) => ({
      cause: 'operator-deletes',
      about: [cluster, ...(items ?? [])],
      message: `with ${describe(cluster)}, the KubeBlocks operator would delete ${what}: ${describeSome(items ?? [])}`,
      ...fix(first),
    }));
  return [
    ...refuse(survivors, 'what is to be kept', (first) => orTakeOver(wayToRetain(objects, cluster, first))),
    ...refuse(foreign, 'what only shares its name', () => orTakeOver(`Remove their label ${INSTANCE}`)),
    ...refuse(unplanned, 'data that this plan does not show', () => fixWithCommand('First run', 'winddown', destroy)),
  ];
}

/** Detaching protects nothing from an operator that selects by label. This holds however the Cluster was reached. */
export function refuseKubeBlocksLosses(context: PlanContext, decisions: Decisions): RuleRefusal[] {
  const { request, isReplan } = context;
  if (request.target.type === 'kubeblocks' && request.target.takeOver) return [];
  return itemsToDelete(decisions)
    .filter((item) => isCluster(item) && item.finalizers.includes(CLUSTER_FINALIZER))
    .filter((cluster) => cluster.body?.spec?.terminationPolicy !== 'DoNotTerminate')
    .filter((cluster) => !isReplan || !cluster.deletionTimestamp)
    .flatMap((cluster) => refuseCluster(context, decisions, cluster));
}
