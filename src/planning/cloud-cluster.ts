// Connects to a cluster that is itself the target, and whose API server may be absent.

import { NAMESPACES } from '../kube/item.ts';
import { Kube } from '../kube/kube.ts';
import type { Env } from '../kube/kubeconfig.ts';
import { messageOf } from '../model/errors.ts';
import type { ClusterInfo } from '../model/plan.ts';
import type { CloudCluster } from '../targets/cloud-cluster.ts';
import { offlineCluster } from './offline/objects.ts';
import type { ClusterInCloud } from './targets/scope.ts';

/** A private endpoint drops packets, and every attempt to connect would otherwise run into its own time limit. */
const ANSWER_WITHIN_S = 15;

export interface ClusterConnection {
  kube: Kube;
  close(): void;
}

/** Stands in for an API server that must not or cannot be asked. It holds nothing, and sends nothing. */
export const noApiServer = (signal: AbortSignal): ClusterConnection => ({
  kube: { ...offlineCluster([]), signal } as Kube,
  close: () => {},
});

/** It opens no watches that outlive it, since the API server is about to go. */
export function connectTo({ info, apiServer }: CloudCluster, env: Env, signal: AbortSignal): ClusterConnection {
  if (!apiServer) return noApiServer(signal);
  const closed = new AbortController();
  const config = {
    paths: [],
    context: info.name,
    namespace: info.namespace,
    cluster: { server: apiServer.url, 'certificate-authority-data': apiServer.certificateAuthority },
    user: { tokenSource: apiServer.token },
  };
  const kube = Kube.connect(config, env, { shortLived: true }).until(AbortSignal.any([signal, closed.signal]));
  return {
    kube,
    close() {
      closed.abort();
      kube.connection.close().catch(() => {});
    },
  };
}

/** The ID that a kubeconfig would find for the cluster, or the reason why its API server cannot be read. */
async function probe(kube: Kube): Promise<{ id?: string; unreachable?: string }> {
  const timeout = AbortSignal.timeout(ANSWER_WITHIN_S * 1000);
  try {
    const system = await kube.until(kube.signalOr(timeout)).get({ ...NAMESPACES, namespace: '', name: 'kube-system' });
    return { id: system?.uid };
  } catch (error) {
    kube.signal?.throwIfAborted();
    return { unreachable: timeout.aborted ? `no answer in ${ANSWER_WITHIN_S}s` : messageOf(error) };
  }
}

/** For a first plan. If the API server cannot be read, the plan finds no objects, and its target is told why. */
export async function connectForPlan(
  cluster: CloudCluster,
  env: Env,
  signal: AbortSignal,
): Promise<ClusterConnection & { inCloud: ClusterInCloud; cluster: ClusterInfo }> {
  const { apiServer, description, info } = cluster;
  const connection = connectTo(cluster, env, signal);
  const { id, unreachable } = apiServer ? await probe(connection.kube) : { unreachable: 'the cluster has none' };
  if (unreachable) connection.close();
  return {
    ...(unreachable ? noApiServer(signal) : connection),
    inCloud: { description, unreachable },
    cluster: { ...info, idAtWorker: id },
  };
}
