import { isBuiltIn } from '../../../kube/discovery.ts';
import { type Item, ownerKind } from '../../../kube/item.ts';
import type { GroupKind } from '../../../model/ref.ts';
import { closure, type Graph } from '../../observe/graph.ts';
import { isClaim, isContainer, isIngress, isService, isWorkload, kindTest } from '../../observe/kinds.ts';
import { podOf } from '../../observe/workloads.ts';

/** An object that no workload or custom resource owns, with all that it owns. A tree goes or stays as a whole. */
export interface Tree {
  root: Item;
  /** The root comes first. */
  items: Item[];
  /** Those that run until they are deleted, and that no other workload owns. */
  programs: Item[];
}

const runsToCompletion = kindTest('Job.batch', 'CronJob.batch');
const isPod = kindTest('Pod');

export const isLoadBalancer = (item: Item): boolean => isService(item) && item.body?.spec?.type === 'LoadBalancer';

/** Whether a load balancer or a disk may stand behind it. */
export const isBilled = (item: Item): boolean => isLoadBalancer(item) || isIngress(item) || isClaim(item);

export const isLongRunning = (item: Item): boolean =>
  isWorkload(item) &&
  !runsToCompletion(item) &&
  (podOf(item)?.spec?.restartPolicy ?? 'Always') === 'Always' &&
  !item.owners.some((owner) => isPod(item) || isWorkload(ownerKind(owner)));

const mayOwnTree = (kind: GroupKind): boolean => isWorkload(kind) || !isBuiltIn(kind);

/** `isCandidate` picks the built-in objects that count besides workloads, load balancers, Ingresses and claims. */
export function findTrees(graph: Graph, isCandidate: (item: Item) => boolean): Tree[] {
  const ownersOf = (item: Item): Item[] => item.owners.flatMap(({ uid }) => graph.get(uid) ?? []).filter(mayOwnTree);
  const below = (item: Item): Item[] => (isContainer(item) ? [] : graph.dependentsOf(item.uid));
  const candidates = [...graph.items].filter((item) => mayOwnTree(item) || isBilled(item) || isCandidate(item));
  const trees: Tree[] = [];
  const covered = new Set<Item>();
  const add = (root: Item): void => {
    const items = [...closure([root], below)];
    for (const item of items) covered.add(item);
    trees.push({ root, items, programs: items.filter(isLongRunning) });
  };
  for (const item of candidates) if (ownersOf(item).length === 0) add(item);
  // Objects that own each other have no root.
  for (const item of candidates) if (!covered.has(item) && closure(ownersOf(item), ownersOf).has(item)) add(item);
  return trees;
}
