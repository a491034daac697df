import type { Item } from '../../../kube/item.ts';
import type { ExecutionPlan } from '../../../model/plan.ts';
import { closure, type Graph } from '../../observe/graph.ts';
import { isNode } from './read.ts';
import { STAGE } from './stages.ts';
import { itemsOf, type Observations, type Verdicts } from './verdicts.ts';

const goingNodes = (verdicts: Verdicts): Item[] =>
  itemsOf(verdicts, ({ action }) => action === 'delete').filter(isNode);

/** The spared workloads whose Pods all run on nodes that go. */
export function findHomeless({ graph }: Observations, verdicts: Verdicts): Set<Item> {
  const names = new Set(goingNodes(verdicts).map(({ name }) => name));
  const programs = [...verdicts].flatMap(([tree, { action }]) => (action === 'spare' ? tree.programs : []));
  const losesAllNodes = (program: Item): boolean => {
    const parts = [...closure([program], ({ uid }) => graph.dependentsOf(uid))];
    const nodes = parts.flatMap(({ body }): string[] => body?.spec?.nodeName ?? []);
    return nodes.length > 0 && nodes.every((name) => names.has(name));
  };
  return new Set(names.size > 0 ? programs.filter(losesAllNodes) : []);
}

/** The controller that removes nodes could not finish once it had drained the last node that it can run on. */
export function keepLastNodes(seen: Observations, verdicts: Verdicts, homeless: ReadonlySet<Item>): void {
  const { graph } = seen;
  const going = new Set(goingNodes(verdicts));
  if (graph.ofKind(isNode).some((node) => !going.has(node))) return;
  const finalizers = [...new Set([...going].flatMap((node) => node.finalizers))];
  const removesNodes = (program: Item): boolean =>
    homeless.has(program) && finalizers.some((finalizer) => graph.knowledge.servesFinalizer(program, finalizer));
  for (const tree of verdicts.keys())
    if (tree.programs.some(removesNodes))
      verdicts.set(tree, { action: 'keep', reason: 'removes the nodes, and has no other node to run on' });
}

/** From then on an aggregated API or a conversion webhook may have no node, so its kinds cannot be listed any more. */
export const haveNodesBegunToGo = (graph: Graph, previous: ExecutionPlan | undefined): boolean =>
  !!previous?.objects.some(({ tier, action, uid }) => {
    const item = graph.get(uid);
    return tier === STAGE.nodes && action === 'delete' && (!item || !!item.deletionTimestamp);
  });
