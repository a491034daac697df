import { isBuiltIn } from '../../kube/discovery.ts';
import { type Item, ownerKind } from '../../kube/item.ts';
import { isCommonProgramName, isDeploymentTool } from '../../model/field-managers.ts';
import type { Entry } from '../../model/plan.ts';
import { resourceKey } from '../../model/ref.ts';
import { type Decisions, itemsToDelete, type PlanContext } from '../context.ts';
import { backendsOf } from '../observe/backends.ts';
import { isAdmission, isClaim, isContainer, isVolume, isWorkload, kindTest } from '../observe/kinds.ts';
import { programNames } from '../observe/operators.ts';
import type { Member } from '../targets/scope.ts';
import type { Recreated } from './recreated.ts';

/** A pipeline is often named after the app that it deploys, so the name that created a workload is not its own. */
const ownNames = (workload: Item): string[] => programNames(workload).filter((name) => name !== workload.manager);

/** What a plan must remember in order to tell later, when its workloads are gone, what they have put back. */
export function putBackEvidence(
  { graph, operators, previous }: PlanContext,
  decisions: Decisions,
): (item: Item) => Pick<Entry, 'writesAs' | 'writable'> {
  const isTopWorkload = (item: Item): boolean =>
    isWorkload(item) && !item.owners.some((owner) => isWorkload(ownerKind(owner)));
  const workloads = itemsToDelete(decisions).filter(isTopWorkload);
  const writable = new Map<string, boolean>();
  const isWritable = (item: Item): boolean => {
    const key = resourceKey(item);
    if (!writable.has(key))
      writable.set(
        key,
        workloads.some((workload) => operators.writes(workload, [item])),
      );
    return !!writable.get(key);
  };
  const isServed = (item: Item): boolean =>
    isAdmission(item) && backendsOf(graph, item).some(({ uid }) => decisions.toDelete.has(uid));
  return (item) => {
    const entry = previous.get(item.uid);
    if (entry) return { writesAs: entry.writesAs, writable: entry.writable };
    return {
      writesAs: isTopWorkload(item) ? ownNames(item) : isBuiltIn(item) ? undefined : item.controllers,
      writable: (workloads.length > 0 && (isServed(item) || isWritable(item))) || undefined,
    };
  };
}

/** Data is never deleted on this kind of evidence. */
const holdsData = (entry: Entry): boolean =>
  !!entry.dataLoss || isContainer(entry) || isClaim(entry) || isVolume(entry);

const AGGREGATOR = 'clusterrole-aggregation-controller';
const isClusterRole = kindTest('ClusterRole.rbac.authorization.k8s.io');

/**
 * Kubernetes applies the rules of an aggregated ClusterRole whenever one of its sources goes, and so creates the role
 * again if it has only just been deleted. With no rules left, that write records no field manager.
 */
const isAggregatedAgain = ({ item }: Recreated): boolean =>
  isClusterRole(item) && (item.manager ?? AGGREGATOR) === AGGREGATOR && Object.keys(item.labels).length === 0;

/**
 * The recreated objects that a controller has put back because of something in the plan. Any other may be someone's
 * new deployment, so its field manager must run in a planned workload or serve a planned custom resource. That a
 * workload was allowed to write the object proves nothing. The order deletes them again after the workloads and operators.
 */
export function putBack(recreated: Recreated[], entries: Entry[]): Member[] {
  if (recreated.length === 0) return [];
  const causes = entries.filter(({ writesAs, action }) => writesAs && action !== 'keep');
  const ours = new Set([...entries.map(({ uid }) => uid), ...recreated.map(({ item }) => item.uid)]);
  const isPutBack = ({ entry, item: { manager, owners } }: Recreated): boolean => {
    if (!manager || isDeploymentTool(manager) || owners.some(({ uid }) => !ours.has(uid))) return false;
    // Many programs are called `manager`, so such a name points at a workload only if that could write the object.
    const isAmbiguous = isCommonProgramName(manager) && !entry.writable;
    return causes.some(
      (cause) =>
        cause !== entry &&
        cause.tier >= entry.tier &&
        cause.writesAs?.includes(manager) &&
        !(isAmbiguous && isWorkload(cause)),
    );
  };
  // If someone else has brought a workload back, the app has been deployed again and all of it is theirs.
  if (recreated.some((each) => each.entry.writesAs && !isPutBack(each))) return [];
  return recreated
    .filter((each) => !holdsData(each.entry) && (isPutBack(each) || isAggregatedAgain(each)))
    .map(({ item }) => ({ item, via: 'residue', reason: `recreated by ${item.manager ?? AGGREGATOR} during the run` }));
}
