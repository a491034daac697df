import type { Item } from '../../kube/item.ts';
import type { Reader } from '../../kube/reader.ts';
import { fixWithCommand } from '../../model/fix.ts';
import { describe, describeSome, kindKey } from '../../model/ref.ts';
import { quote } from '../../model/text.ts';
import { type Decisions, itemsToDelete, type PlanContext, type RuleRefusal } from '../../planning/context.ts';
import type { Behaviour } from '../../planning/knowledge/behaviour.ts';
import type { Graph } from '../../planning/observe/graph.ts';
import { isCrd, isNamespace, kindTest } from '../../planning/observe/kinds.ts';
import type { Link } from '../../planning/observe/links.ts';
import { ANCHOR, HIERARCHY, SUBNAMESPACE_OF } from './integration.ts';

const isAnchor = kindTest(kindKey(ANCHOR));

/** A Namespace has a label with this ending for itself and for each of its ancestors. */
const TREE_LABEL = '.tree.hnc.x-k8s.io/depth';

const parentOf = (item: Item): string | undefined =>
  isNamespace(item) ? item.annotations[SUBNAMESPACE_OF] : undefined;

function anchorOf(graph: Graph, item: Item): Item | undefined {
  const namespace = parentOf(item);
  return namespace ? graph.named({ ...ANCHOR, namespace, name: item.name }) : undefined;
}

const lineageOf = ({ labels }: Item): string[] =>
  Object.keys(labels).flatMap((key) => (key.endsWith(TREE_LABEL) ? key.slice(0, -TREE_LABEL.length) : []));

async function observe(reader: Reader, candidates: Item[]): Promise<Item[]> {
  const subnamespaces = candidates.filter(parentOf);
  const lists = await Promise.all([
    reader.listNear(subnamespaces.map((item) => ({ ...ANCHOR, namespace: parentOf(item) ?? '' }))),
    reader.listNear(
      subnamespaces.flatMap(lineageOf).map((namespace) => ({ ...HIERARCHY, namespace })),
      true,
    ),
  ]);
  return lists.flat();
}

/** Whether the anchor might be deleted even if its CRD stayed. */
function goesWithoutCrd({ graph, members, pruning }: PlanContext, anchor: Item): boolean {
  const mayGoAnyway = (item: Item): boolean =>
    members.has(item.uid) || item.owners.length > 0 || pruning.prunersOf(item).length > 0;
  const seen = new Set<Item>();
  for (let each: Item | undefined = anchor; each && !seen.has(each); ) {
    seen.add(each);
    const namespace: Item | undefined = graph.containersOf(each).find(isNamespace);
    if (mayGoAnyway(each) || (namespace && mayGoAnyway(namespace))) return true;
    each = namespace && anchorOf(graph, namespace);
  }
  return false;
}

/** HNC leaves a Namespace that belongs to another parent, and takes a terminating CRD for an uninstall. */
function spares({ leader, follower }: Link, context: PlanContext, toDelete: Decisions['toDelete']): boolean {
  if (!isAnchor(leader)) return false;
  const { graph, previous } = context;
  if (parentOf(follower) !== leader.namespace) return true;
  const anchor = graph.get(leader.uid);
  const crd = anchor && graph.containersOf(anchor).find(isCrd);
  if (!anchor || !crd || previous.has(follower.uid)) return false;
  if (crd.deletionTimestamp) return true;
  // A CRD that stays may still be emptied, and then each anchor is deleted by itself.
  if (!toDelete.has(crd.uid)) return false;
  const entry = previous.get(anchor.uid);
  return entry ? !!entry.withContainer : !goesWithoutCrd(context, anchor);
}

function refuseWithoutAnchor(namespace: Item, anchor: Item): RuleRefusal {
  return {
    cause: 'managed',
    about: [namespace, anchor],
    message: `${describe(namespace)} is a subnamespace, which HNC recreates as long as ${describe(anchor)} exists`,
    ...fixWithCommand(
      '',
      'winddown',
      `destroy ${quote(`subnamespaceanchor/${anchor.name}`)} -n ${quote(anchor.namespace)}`,
    ),
  };
}

function refuseWithDescendants(graph: Graph, namespace: Item): RuleRefusal[] {
  const isAllowed = lineageOf(namespace).some(
    (name) => graph.named({ ...HIERARCHY, namespace: name, name: 'hierarchy' })?.body?.spec?.allowCascadingDeletion,
  );
  const descendants = graph
    .ofKind(isNamespace)
    .filter((each) => each !== namespace && `${namespace.name}${TREE_LABEL}` in each.labels);
  if (isAllowed || descendants.length === 0) return [];
  const patch = `'{"spec":{"allowCascadingDeletion":true}}'`;
  return [
    {
      cause: 'protected',
      about: [namespace, ...descendants],
      message: `HNC does not delete ${describe(namespace)} while it has descendants: ${describeSome(descendants)}`,
      ...fixWithCommand(
        'Delete those first, or allow it',
        'kubectl',
        `patch hierarchyconfiguration/hierarchy -n ${quote(namespace.name)} --type=merge -p ${patch}`,
      ),
    },
  ];
}

function refuse({ graph, isReplan }: PlanContext, decisions: Decisions): RuleRefusal[] {
  if (isReplan) return [];
  return itemsToDelete(decisions).flatMap((item) => {
    const anchor = item.deletionTimestamp ? undefined : anchorOf(graph, item);
    if (!anchor || anchor.deletionTimestamp) return [];
    return decisions.toDelete.has(anchor.uid) ? refuseWithDescendants(graph, item) : refuseWithoutAnchor(item, anchor);
  });
}

export const hnc: Behaviour = { observe, spares, refuse };
