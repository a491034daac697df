// A cluster's ID is the UID of `kube-system`, which credentials that are confined by RoleBindings cannot read. A caller
// therefore sends other evidence along, by which such a worker can tell that both mean the same cluster.

import type { CallerCluster } from '../model/caller-cluster.ts';
import type { ClusterInfo } from '../model/plan.ts';
import type { ClusterProof } from '../model/run.ts';
import { addressIdOf, expectCluster, identifyCluster } from './cluster-identity.ts';
import { codeOf } from './errors.ts';
import { NAMESPACES } from './item.ts';
import type { Kube } from './kube.ts';

/** Undefined if the namespace is absent, or may not be read. A RoleBinding can allow reading its own namespace. */
async function uidOf(kube: Kube, name: string): Promise<string | undefined> {
  const namespace = await kube.get({ ...NAMESPACES, namespace: '', name }).catch((error: unknown) => {
    if (codeOf(error) !== 403) throw error;
  });
  return namespace?.uid;
}

export async function readProof(kube: Kube, namespace: string): Promise<ClusterProof> {
  const [addressId, uid] = await Promise.all([addressIdOf(kube), uidOf(kube, namespace)]);
  return { addressId, namespace, uid };
}

/** Adds `idAtWorker` if these credentials find another ID for what the proof shows to be the same cluster. */
export async function recognize(kube: Kube, cluster: ClusterInfo, proof: ClusterProof): Promise<ClusterInfo> {
  const { id } = await identifyCluster(kube);
  if (id === cluster.id) return cluster;
  const uid = proof.uid && (await uidOf(kube, proof.namespace));
  const isSame = uid ? uid === proof.uid : id === proof.addressId;
  return isSame ? { ...cluster, idAtWorker: id } : cluster;
}

/** Throws BlockedError unless these credentials reach the cluster that the caller of an API has described. */
export async function expectCallersCluster(kube: Kube, { proof, ...described }: CallerCluster): Promise<void> {
  const cluster = { ...described, server: '' };
  await expectCluster(kube, proof ? await recognize(kube, cluster, proof) : cluster);
}
