// The cloud IDs behind a cluster's objects. The objects go first, so a run remembers all that it has ever read.

import type { Item, Json } from '../../kube/item.ts';
import { BlockedError } from '../../model/errors.ts';
import type { Entry } from '../../model/plan.ts';
import { describe, type GroupKind } from '../../model/ref.ts';
import { Graph } from '../../planning/observe/graph.ts';
import {
  isOfKind,
  keptByFlag,
  namesAnObject,
  resolveKeepFlags,
  unmatchedKeep,
} from '../../planning/rules/keep-flag.ts';
import { keptByMarker } from '../../planning/rules/keep-markers.ts';
import { findKeptNamespaces } from '../../planning/targets/cluster-contents/refusals.ts';
import type { Keep, TargetContext } from '../../planning/targets/scope.ts';
import { sortedSet } from '../../targets/parts.ts';
import type { Recorded } from './cloud/scope.ts';
import { externalDnsIn } from './external-dns.ts';
import { mergeHandles, storageBehind, type Verdicts } from './storage.ts';

const SNAPSHOTS = 'snapshot.storage.k8s.io';

const KINDS = {
  volumes: [{ group: '', kind: 'PersistentVolume' }],
  snapshotContents: [{ group: SNAPSHOTS, kind: 'VolumeSnapshotContent' }],
  storageUsers: [
    { group: '', kind: 'PersistentVolumeClaim' },
    { group: SNAPSHOTS, kind: 'VolumeSnapshot' },
  ],
  namespaces: [{ group: '', kind: 'Namespace' }],
  exposed: [
    { group: '', kind: 'Service' },
    { group: 'networking.k8s.io', kind: 'Ingress' },
    { group: 'gateway.networking.k8s.io', kind: 'Gateway' },
  ],
  nodes: [{ group: '', kind: 'Node' }],
  workloads: [{ group: 'apps', kind: 'Deployment' }],
} satisfies Record<string, GroupKind[]>;

export type Sources = Record<keyof typeof KINDS, Item[]>;

/** Throws if a kind cannot be listed: a volume that was missed would lose the protection of its policy. */
export async function readSources({ reader }: TargetContext): Promise<Sources> {
  const read = async ([name, kinds]: [string, GroupKind[]]): Promise<[string, Item[]]> => [
    name,
    (await Promise.all(kinds.map((kind) => reader.list(kind, { full: true })))).flat(),
  ];
  return Object.fromEntries(await Promise.all(Object.entries(KINDS).map(read))) as Sources;
}

function hostsOf({ body }: Item): string[] {
  const { loadBalancer, addresses = [] } = body?.status ?? {};
  return [
    ...(loadBalancer?.ingress ?? []).map(({ hostname }: Json) => hostname),
    ...addresses.map(({ type, value }: Json) => type === 'Hostname' && value),
  ].filter(Boolean);
}

/** `aws:///ZONE/i-ID`. A Fargate node's provider ID names no instance. */
const instanceOf = ({ body }: Item): string[] => /^aws:.*\/(i-[0-9a-f]+)$/.exec(body?.spec?.providerID)?.slice(1) ?? [];

/** Why the user wants an object itself kept, which a plan under `--skip-contents` does not say. */
function keepsOf({
  request,
  knowledge,
  reader,
}: TargetContext): (item: Item) => Pick<Keep, 'by' | 'reason'> | undefined {
  const keepFlags = resolveKeepFlags(request.keep, reader.catalog, false);
  const markers = { request, knowledge, scope: { members: [] }, members: new Map() };
  return (item) => keptByFlag({ keepFlags }, item) ?? keptByMarker(markers, item);
}

function verdictsOf(sources: Sources, objects: Entry[], context: TargetContext): Verdicts {
  const entries = new Map(objects.map((entry) => [entry.uid, entry]));
  const stored = [...sources.volumes, ...sources.snapshotContents, ...sources.storageUsers];
  const items = new Map(stored.map((item) => [item.uid, item]));
  const namespaces = new Map(sources.namespaces.map((item) => [item.name, item]));
  const keepOf = keepsOf(context);
  return {
    entryOf: (uid = '') => entries.get(uid),
    keepOn(uid = '') {
      const item = items.get(uid);
      return item && (keepOf(item) ?? keepOf(namespaces.get(item.namespace) ?? item))?.reason;
    },
    deleteVolumes: context.request.deleteVolumes,
  };
}

/** The safety rules check a name only if the plan deletes objects of its kind, and here it deletes none. */
function checkKeepNames(graph: Graph, { request, reader }: TargetContext): void {
  const mistyped = resolveKeepFlags(request.keep, reader.catalog, false).find(
    (flag) => graph.ofKind((kind) => isOfKind(flag, kind)).length > 0 && !namesAnObject(flag, graph),
  );
  if (mistyped) throw unmatchedKeep(mistyped);
}

/** Storage can outlive the cluster. A load balancer or an instance cannot, so a wish to keep one cannot be met. */
function refuseKeeps({ exposed, nodes }: Sources, graph: Graph, { entryOf }: Verdicts, context: TargetContext): void {
  const backed = [
    ...exposed.filter((item) => hostsOf(item).length > 0).map((item) => ({ item, behind: 'load balancer' })),
    ...nodes.filter((item) => instanceOf(item).length > 0).map((item) => ({ item, behind: 'instance' })),
  ];
  const keptNamespaces = findKeptNamespaces(context, graph);
  const keepOf = keepsOf(context);
  const reasonToKeep = (item: Item): string | undefined => {
    const entry = entryOf(item.uid);
    if (!entry) return keepOf(item)?.reason;
    return entry.keptBy === 'flag' || entry.keptBy === 'marker' ? entry.reason : undefined;
  };
  const refusals = backed.flatMap(({ item, behind }) => {
    const reason = reasonToKeep(item) ?? keptNamespaces.get(item.namespace);
    if (!reason) return [];
    const message = `${describe(item)} is to be kept (${reason}), but its ${behind} goes with the cluster`;
    const fix =
      'Mark or --keep only the claims whose data must stay. --ignore-keep overrides a marker, but for claims too.';
    return { cause: 'cannot-keep' as const, message, fix };
  });
  if (refusals.length > 0) throw new BlockedError(refusals);
}

/** Adds what `sources` show to what the run has recorded so far. `objects` are the plan's entries. */
export function record(sources: Sources, objects: Entry[], context: TargetContext, earlier?: Recorded): Recorded {
  const verdicts = verdictsOf(sources, objects, context);
  const graph = new Graph(Object.values(sources).flat(), [], undefined, context.knowledge);
  if (objects.length === 0 && !context.previous) checkKeepNames(graph, context);
  refuseKeeps(sources, graph, verdicts, context);
  const storage = storageBehind(sources.volumes, sources.snapshotContents, verdicts);
  const externalDns = [...(earlier?.externalDns ?? []), ...externalDnsIn(sources.workloads)];
  const byOwner = new Map(
    externalDns.map((each) => [JSON.stringify([each.ownerId, each.txtPrefix, each.txtSuffix]), each]),
  );
  return {
    volumes: mergeHandles(earlier?.volumes ?? [], storage.volumes),
    snapshots: mergeHandles(earlier?.snapshots ?? [], storage.snapshots),
    accessPoints: mergeHandles(earlier?.accessPoints ?? [], storage.accessPoints),
    loadBalancerHosts: sortedSet([...(earlier?.loadBalancerHosts ?? []), ...sources.exposed.flatMap(hostsOf)]),
    instanceIds: sortedSet([...(earlier?.instanceIds ?? []), ...sources.nodes.flatMap(instanceOf)]),
    externalDns: [...byOwner.values()],
  };
}
