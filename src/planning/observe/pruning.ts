import type { Item } from '../../kube/item.ts';
import type { Fix } from '../../model/fix.ts';
import type { ObjectName } from '../../model/ref.ts';
import { append, type Graph } from './graph.ts';

/** What a manager's controller deletes once the manager is deleted. */
export interface Prune {
  /** It applies to another cluster, so none of what it deletes can be seen. */
  elsewhere: boolean;
  /** What it says it has applied, or a label selector that finds at least that. */
  applied: ObjectName[] | { labelSelector: string };
  /** Whether one of those objects is really its own. */
  owns(item: Item): boolean;
  /** Whether its controller leaves one of its own objects in place. */
  spares(item: Item): boolean;
  /** Whether its controller uninstalls what a deployment tool's record lists, hooks included. */
  uninstalls?(record: Item): boolean;
  /** Tells the user how to delete the manager alone. */
  howToDisarm: Fix;
}

function appliedBy(graph: Graph, manager: Item, { elsewhere, applied, owns }: Prune): Item[] {
  if (elsewhere) return [];
  const found = Array.isArray(applied) ? applied.flatMap((name) => graph.named(name) ?? []) : [...graph.items];
  return found.filter((item) => item !== manager && owns(item));
}

/** Which of the observed objects GitOps controllers take along with which of their managers. */
export class Pruning {
  readonly #applied = new Map<Item, Item[]>();
  readonly #pruners = new Map<Item, Item[]>();

  constructor(graph: Graph, pruneOf: (manager: Item) => Prune | undefined) {
    for (const manager of graph.ofKind((kind) => graph.knowledge.isManager(kind))) {
      const prune = manager.body && pruneOf(manager);
      if (!prune) continue;
      const applied = appliedBy(graph, manager, prune);
      this.#applied.set(manager, applied);
      for (const item of applied) if (!prune.spares(item)) append(this.#pruners, item, manager);
    }
  }

  /** Includes what the controller spares. Empty unless the manager prunes. */
  appliedBy(manager: Item): Item[] {
    return this.#applied.get(manager) ?? [];
  }

  /** The managers whose deletion would take this object. */
  prunersOf(item: Item): Item[] {
    return this.#pruners.get(item) ?? [];
  }
}
