import { isBuiltIn } from '../../../kube/discovery.ts';
import { CRDS, type Item } from '../../../kube/item.ts';
import { resourceKey } from '../../../model/ref.ts';
import { hasControllerFinalizer } from '../../knowledge/finalizers.ts';
import { Graph } from '../../observe/graph.ts';
import * as kinds from '../../observe/kinds.ts';
import type { TargetContext } from '../scope.ts';
import type { TeardownRules } from './teardown-rules.ts';

export const isNode = kinds.kindTest('Node');
export const isAutoscaler = kinds.kindTest('HorizontalPodAutoscaler.autoscaling');
export const isBudget = kinds.kindTest('PodDisruptionBudget.policy');
const isRole = kinds.kindTest(`Role.${kinds.RBAC}`, `ClusterRole.${kinds.RBAC}`);

/** Without any of these a controller could be taken for an application, so not even `--allow-unread` goes on. */
const ESSENTIAL = [
  ...[kinds.isWorkload, kinds.isService, kinds.isIngress, kinds.isClaim, kinds.isVolume, kinds.isAdmission],
  ...[kinds.isBinding, isRole, isNode, isAutoscaler, isBudget],
];

/** Everything in the cluster, with one list for each kind. Few custom kinds need a second one for their bodies. */
export async function readCluster(
  { reader, knowledge, previous }: TargetContext,
  rules: TeardownRules,
): Promise<Graph> {
  reader.preferWholeCluster();
  const lists = reader.deletableTypes.map(async (type) => {
    if (ESSENTIAL.some((test) => test(type))) return reader.list(type, { full: true });
    const items = (await reader.tryList(type)) ?? [];
    if (isBuiltIn(type) || items.length === 0) return items;
    const needsBodies =
      items.some((item) => hasControllerFinalizer(item) || knowledge.needsBody(item)) || rules.needsBodies(type);
    return (needsBodies && (await reader.tryList(type, { full: true }))) || items;
  });
  const items = (await Promise.all(lists)).flat();

  // CRDs are large, and only a kind that has objects needs its conversion webhook.
  const inUse = new Set(previous ? [] : items.filter((item) => !isBuiltIn(item)).map(resourceKey));
  const readCrd = (crd: Item): Promise<Item | undefined> => reader.get({ ...CRDS, namespace: '', name: crd.name });
  const crds = await Promise.all(items.filter((item) => kinds.isCrd(item) && inUse.has(item.name)).map(readCrd));
  return new Graph([...items, ...crds.filter((crd) => crd !== undefined)], [], undefined, knowledge);
}
