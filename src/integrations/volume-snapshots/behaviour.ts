import type { Item } from '../../kube/item.ts';
import { describe, describeSome, kindKey, resourceKey } from '../../model/ref.ts';
import { splitKind } from '../../model/selection.ts';
import { quote } from '../../model/text.ts';
import type { Decisions, PlanContext, RuleRefusal } from '../../planning/context.ts';
import type { Behaviour, TeardownAdvice } from '../../planning/knowledge/behaviour.ts';
import { referentsOf, refersTo } from '../../planning/knowledge/matching.ts';
import type { Graph } from '../../planning/observe/graph.ts';
import { BINDINGS } from './integration.ts';

/** The snapshot that a content is bound to, if it exists. */
function snapshotOf(graph: Graph, item: Item): Item | undefined {
  const binding = BINDINGS.find(({ content }) => content === kindKey(item));
  const [referent] = binding ? referentsOf(item, { field: binding.field }) : [];
  if (!binding || !referent) return undefined;
  const snapshot = graph.named({ ...splitKind(binding.snapshot), namespace: referent.namespace, name: referent.name });
  return snapshot && refersTo(referent, snapshot) ? snapshot : undefined;
}

const retainedByGraph = new WeakMap<Graph, Set<Item | undefined>>();

function retainedContents(graph: Graph): Item[] {
  const contents = graph.ofKind((kind) => BINDINGS.some(({ content }) => content === kindKey(kind)));
  return contents.filter(({ body }) => body?.spec?.deletionPolicy === 'Retain');
}

const retainedSnapshots = (graph: Graph): Set<Item | undefined> =>
  new Set(retainedContents(graph).map((content) => snapshotOf(graph, content)));

/** As with a claim, a snapshot counts as data unless its content is known to be retained. */
function retains(item: Item, graph: Graph): boolean {
  const retained = retainedByGraph.get(graph) ?? retainedSnapshots(graph);
  retainedByGraph.set(graph, retained);
  return retained.has(item) && graph.linksToFollowers(item.uid).length === 0;
}

/**
 * A content that goes with its CRD or its owner would stay terminating for as long as its snapshot exists. The general
 * rule for storage covers one that is in the scope itself.
 */
function refuse({ graph }: PlanContext, decisions: Decisions): RuleRefusal[] {
  return [...decisions.toDelete.values()].flatMap(({ item: content, via }): RuleRefusal[] => {
    if (via !== 'container' && via !== 'owner') return [];
    const snapshot = content.deletionTimestamp ? undefined : snapshotOf(graph, content);
    if (!snapshot || snapshot.deletionTimestamp || decisions.toDelete.has(snapshot.uid)) return [];
    return [
      {
        cause: 'in-use',
        about: [content, snapshot],
        message: `${describe(content)} is bound to ${describe(snapshot)}, which stays`,
        fix: `Delete the snapshot first, or with it. To leave the content: --keep ${quote(`${resourceKey(content)}/${content.name}`)}`,
      },
    ];
  });
}

function adviseTeardown(graph: Graph): TeardownAdvice[] {
  const retained = retainedContents(graph);
  if (retained.length === 0) return [];
  return [
    { note: `These are retained, so their snapshots stay in the storage system: ${describeSome(retained, 20)}.` },
  ];
}

export const volumeSnapshots: Behaviour = { retains, refuse, adviseTeardown };
