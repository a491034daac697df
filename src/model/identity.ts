import { hash } from 'node:crypto';
import { HOLD } from './markers.ts';
import type { ClusterInfo } from './plan.ts';
import { groupOf } from './ref.ts';
import { type Request, SCOPE_OPTIONS } from './request.ts';
import { canonicalRef } from './spellings.ts';
import type { ManifestObject, Target } from './targets.ts';
import { count } from './text.ts';

export const fingerprint = (value: unknown, length = 16): string =>
  hash('sha256', JSON.stringify(value), 'hex').slice(0, length);

const sortedSet = (values: string[]): string[] => [...new Set(values)].sort();

function manifestKeys(objects: ManifestObject[], namespace: string): string[] {
  return sortedSet(objects.map((o) => `${groupOf(o.apiVersion)}/${o.kind}/${o.namespace || namespace}/${o.name}`));
}

/** For a root that is given as `NAME` or `KIND/NAME`. A bare name may mean any of its kinds, so they share a lock. */
function splitRoot(type: string, namespace: string, given: string): { aim: unknown[]; kind?: string } {
  const [name, kind] = canonicalRef(given).split('/').reverse();
  if (type !== 'appmesh') return { aim: [type, namespace, name], kind };
  return { aim: [type, kind?.startsWith('virtualgateway') ? namespace : '', name] };
}

/** Splits a target into what it aims at and how, leaving out file names, order and waiting times. */
function splitTarget(target: Target, cluster: ClusterInfo): { aim: unknown[]; how: object } {
  if (target.type === 'namespace') return { aim: [target.type, target.name], how: {} };
  const { type, namespace = cluster.namespace, ...rest } = target;
  const { objects, refs, selector, allNamespaces, name, pruneTo, clusterGracePeriod, awsInfraGracePeriod, ...how } =
    rest as Partial<{
      objects: ManifestObject[];
      pruneTo: ManifestObject[];
      refs: string[];
      selector: string;
      allNamespaces: boolean;
      name: string;
      clusterGracePeriod: string;
      awsInfraGracePeriod: string;
    }>;
  const root = name === undefined ? undefined : splitRoot(type, namespace, name);
  const aim = objects
    ? [type, manifestKeys(objects, namespace)]
    : (root?.aim ?? [type, allNamespaces ? '' : namespace, refs ? sortedSet(refs.map(canonicalRef)) : selector]);
  // A run waits for the finalizers that it does not remove itself, so it must not lock out the run that does.
  if (target.type === 'objects' && (target.finalizer || target.dependents?.length)) aim.push(target.finalizer ?? HOLD);
  const given = Object.entries<unknown>({ ...how, kind: root?.kind }).filter(
    ([, value]) => value !== undefined && value !== false,
  );
  return { aim, how: { ...Object.fromEntries(given), pruneTo: pruneTo && manifestKeys(pruneTo, namespace) } };
}

/** `lock` is equal for requests that must not run side by side; `scope` also for those that may share a run. */
export function identify(request: Request, cluster: ClusterInfo): { lock: string; scope: string } {
  const { aim, how } = splitTarget(request.target, cluster);
  const lock = fingerprint([cluster.id, aim], 12);
  const normal = { ...request, keep: sortedSet(request.keep), ignoreKeep: sortedSet(request.ignoreKeep) };
  const pinned = request.pin ? [request.pin.uid] : [];
  return { lock, scope: fingerprint([lock, how, SCOPE_OPTIONS.map((option) => normal[option]), ...pinned]) };
}

function describeFiles(objects: ManifestObject[]): string {
  const [first, ...others] = new Set(objects.flatMap(({ source }) => source?.replace(/:\d+$/, '') ?? []));
  if (!first) return '';
  return ` from ${first.slice(-200)}${others.length > 0 ? ` and ${count(others.length, 'more file')}` : ''}`;
}

export function describeTarget(target: Target, cluster: ClusterInfo): string {
  if (target.type === 'namespace') return `namespace ${target.name}`;
  const namespace = target.namespace ?? cluster.namespace;
  switch (target.type) {
    case 'manifests':
      return count(target.objects.length, 'manifest') + describeFiles(target.objects);
    case 'selector':
      return `-l ${target.selector.slice(0, 200)} ${target.allNamespaces ? 'in all namespaces' : `in ${namespace}`}`;
    case 'objects': {
      const more = target.refs.length > 3 ? ` and ${target.refs.length - 3} more` : '';
      return `${target.refs.slice(0, 3).join(' ')}${more} in ${namespace}`;
    }
    case 'appmesh':
      return `appmesh ${target.name}`;
    default:
      return `${target.type} ${namespace}/${target.name}`;
  }
}
