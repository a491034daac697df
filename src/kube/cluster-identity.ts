// Which cluster a connection reaches.

import { BlockedError, ClusterAccessError, TransientError } from '../model/errors.ts';
import { shortHash } from '../model/hash.ts';
import type { ClusterInfo } from '../model/plan.ts';
import type { ClusterIdentity } from '../model/run.ts';
import type { Connection } from './connection.ts';
import { codeOf } from './errors.ts';
import { NAMESPACES } from './item.ts';
import type { Kube } from './kube.ts';

const IDENTITY_TRUSTED_MS = 1000;

const lastIdentity = new WeakMap<Connection, { id: string; at: number }>();

export async function identifyCluster(kube: Kube): Promise<ClusterInfo> {
  const { cluster, context, namespace, profile } = kube.connection.config;
  const system = await kube.get({ ...NAMESPACES, namespace: '', name: 'kube-system' }).catch((error: unknown) => {
    if (codeOf(error) !== 403) throw error;
  });
  const server = cluster.server.replace(/\/\/[^/]*@/, '//');
  const id = system?.uid ?? (await addressIdOf(kube));
  lastIdentity.set(kube.connection, { id, at: Date.now() });
  return { id, server, name: context, namespace, ...(profile && { profile }) };
}

/** The cluster's identity and what it takes these kinds to mean, which together name a run's lock. */
export async function readClusterIdentity(kube: Kube, aliases: string[]): Promise<ClusterIdentity> {
  const [cluster, catalog] = await Promise.all([
    identifyCluster(kube),
    // A plan usually follows, and reading discovery now saves it a round trip. It reports any error itself.
    aliases.length > 0 ? kube.catalog() : (kube.knownCatalog ?? kube.catalog().catch(() => undefined)),
  ]);
  return { cluster, kinds: catalog?.resolveAll(aliases) ?? {} };
}

/** As `readClusterIdentity`, at a command's first contact: a cluster that cannot be reached at all is bad input. */
export function firstClusterIdentity(kube: Kube, aliases: string[]): Promise<ClusterIdentity> {
  return readClusterIdentity(kube, aliases).catch((error: unknown) => {
    throw error instanceof TransientError ? new ClusterAccessError(error.message) : error;
  });
}

/** Throws unless this is the cluster with that identity. An identity that was read within the last second counts. */
export async function expectCluster(kube: Kube, cluster: ClusterInfo): Promise<void> {
  const last = lastIdentity.get(kube.connection);
  const ids = [cluster.id, cluster.idAtWorker];
  if (last && ids.includes(last.id) && Date.now() - last.at < IDENTITY_TRUSTED_MS) return;
  const actual = await identifyCluster(kube);
  if (ids.includes(actual.id)) return;
  const addressId = await addressIdOf(kube);
  if (ids.includes(addressId)) return;
  const { profile } = kube.connection.config;
  throw new BlockedError({
    cause: 'wrong-cluster',
    message: `the request is for cluster ${cluster.name} (${cluster.id}), but its credentials reach ${actual.server} (${actual.id})`,
    fix:
      profile && actual.id === addressId
        ? `The worker may not read kube-system. If its cluster is the one that you mean, pass --profile ${profile} and no --context.`
        : 'Use a context or a profile that reaches the same cluster.',
  });
}

/** Reads the identity again in the background if it will soon expire, so that the next `expectCluster` need not wait. */
export function renewIdentity(kube: Kube): void {
  const last = lastIdentity.get(kube.connection);
  if (last && Date.now() - last.at > IDENTITY_TRUSTED_MS / 2) identifyCluster(kube).catch(() => {});
}

/** The ID that stands in for the UID of `kube-system` where that cannot be read. */
export async function addressIdOf(kube: Kube): Promise<string> {
  return shortHash([kube.connection.config.cluster.server, await kube.connection.certificateAuthority()], 32);
}
