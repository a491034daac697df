// The cloud IDs behind a cluster's objects. The objects go first, so a run remembers all that it has ever read.

import type { Item, Json } from '../../kube/item.ts';
import { BlockedError } from '../../model/errors.ts';
import type { Entry } from '../../model/plan.ts';
import { describe, type GroupKind } from '../../model/ref.ts';
import { honouredMarkers, reasonOfMarker } from '../../planning/rules/keep-markers.ts';
import type { TargetContext } from '../../planning/targets/scope.ts';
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

function verdictsOf(sources: Sources, objects: Entry[], { request, knowledge }: TargetContext): Verdicts {
  const entries = new Map(objects.map((entry) => [entry.uid, entry]));
  const stored = [...sources.volumes, ...sources.snapshotContents, ...sources.storageUsers];
  const items = new Map(stored.map((item) => [item.uid, item]));
  const namespaces = new Map(sources.namespaces.map((item) => [item.name, item]));
  const markers = { request, knowledge, scope: { members: [] }, members: new Map() };
  return {
    entryOf: (uid = '') => entries.get(uid),
    markerOn(uid = '') {
      const item = items.get(uid);
      const bearers = item ? [item, namespaces.get(item.namespace) ?? item] : [];
      return bearers.flatMap((bearer) => honouredMarkers(markers, bearer)).map(reasonOfMarker)[0];
    },
    deleteVolumes: request.deleteVolumes,
  };
}

/** Storage can outlive the cluster. A load balancer or an instance cannot, so a wish to keep one cannot be met. */
function refuseKeeps({ exposed, nodes }: Sources, { entryOf }: Verdicts): void {
  const backed = [
    ...exposed.filter((item) => hostsOf(item).length > 0).map((item) => ({ item, behind: 'load balancer' })),
    ...nodes.filter((item) => instanceOf(item).length > 0).map((item) => ({ item, behind: 'instance' })),
  ];
  const refusals = backed.flatMap(({ item, behind }) => {
    const { keptBy, reason } = entryOf(item.uid) ?? {};
    if (keptBy !== 'flag' && keptBy !== 'marker') return [];
    const fix = keptBy === 'flag' ? 'Leave it out of --keep.' : 'Remove the marker, or pass --ignore-keep.';
    const message = `${describe(item)} is to be kept (${reason}), but its ${behind} goes with the cluster`;
    return { cause: 'cannot-keep' as const, message, fix };
  });
  if (refusals.length > 0) throw new BlockedError(refusals);
}

/** Adds what `sources` show to what the run has recorded so far. `objects` are the plan's entries. */
export function record(sources: Sources, objects: Entry[], context: TargetContext, earlier?: Recorded): Recorded {
  const verdicts = verdictsOf(sources, objects, context);
  refuseKeeps(sources, verdicts);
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
