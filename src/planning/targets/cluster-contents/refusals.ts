import type { Item } from '../../../kube/item.ts';
import { BlockedError, badField } from '../../../model/errors.ts';
import { fixWithCommand } from '../../../model/fix.ts';
import type { Request } from '../../../model/request.ts';
import { flagName, quote } from '../../../model/text.ts';
import type { Graph } from '../../observe/graph.ts';
import { isNamespace } from '../../observe/kinds.ts';
import { isOfKind, keptByFlag, resolveKeepFlags, unmatchedKeep } from '../../rules/keep-flag.ts';
import { markersOf, reasonOfMarker } from '../../rules/keep-markers.ts';
import type { TargetContext } from '../scope.ts';

const NAMESPACE = { group: '', kind: 'Namespace' };

export function checkOptions(request: Request): void {
  if (request.cascade === 'orphan') throw badField('cascade', 'orphan would leave the cluster running');
  for (const field of ['keepInstances', 'deleteInstances', 'deleteCrds'] as const)
    if (request[field]) throw badField(field, `${flagName(field)} is for uninstalling an operator, not for a cluster`);
}

/** A deployment tool's marker on a Namespace only tells that tool not to delete the Namespace, which no teardown does. */
function ownMarkersOf({ knowledge }: TargetContext, namespace: Item): ReturnType<typeof markersOf> {
  const families = ['winddown', ...knowledge.added.map(({ name }) => name)];
  return markersOf(namespace, undefined, knowledge.markers).filter(
    ({ family, pruneOnly }) => families.includes(family) && !pruneOnly,
  );
}

/** No flag overrides this marker, because whoever set it did so to guard against a command with flags. */
export async function refuseMarkedCluster(context: TargetContext): Promise<void> {
  const system = await context.reader.get({ ...NAMESPACE, namespace: '', name: 'kube-system' });
  const [marker] = system ? ownMarkersOf(context, system) : [];
  if (!system || !marker) return;
  const verb = marker.key in system.annotations ? 'annotate' : 'label';
  throw new BlockedError({
    cause: 'protected',
    message: `this cluster is to be kept: its Namespace kube-system is ${reasonOfMarker(marker)}`,
    ...fixWithCommand(
      'If it is meant to go, remove the marker',
      'kubectl',
      `${verb} namespace kube-system ${quote(`${marker.key}-`)}`,
    ),
  });
}

/** By name: the namespaces that a marker or `--keep` protects, with the reason for what is in them. */
export function findKeptNamespaces(context: TargetContext, graph: Graph): Map<string, string> {
  const { request, reader, previous } = context;
  const keepFlags = resolveKeepFlags(request.keep, reader.catalog, false).filter((flag) => isOfKind(flag, NAMESPACE));
  const namespaces = graph.ofKind(isNamespace);
  const mistyped = keepFlags.find((flag) => flag.name && !namespaces.some(({ name }) => name === flag.name));
  if (mistyped && !previous) throw unmatchedKeep(mistyped);
  return new Map(
    namespaces.flatMap((namespace): [string, string][] => {
      const marker = ownMarkersOf(context, namespace).find(({ family }) => !request.ignoreKeep.includes(family));
      const why = keptByFlag({ keepFlags }, namespace)?.reason ?? (marker && reasonOfMarker(marker));
      return why ? [[namespace.name, `in Namespace ${namespace.name} (${why})`]] : [];
    }),
  );
}
