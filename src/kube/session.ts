import type { ClusterIdentity, ClusterProof } from '../model/run.ts';
import { firstClusterIdentity } from './cluster-identity.ts';
import { readProof } from './cluster-proof.ts';
import { Kube } from './kube.ts';
import type { ClusterConfig, Env } from './kubeconfig.ts';

async function withConnection<Result>(
  config: ClusterConfig,
  env: Env,
  work: (kube: Kube) => Promise<Result>,
): Promise<Result> {
  const done = new AbortController();
  const kube = Kube.connect(config, env, { shortLived: true }).until(done.signal);
  try {
    return await work(kube);
  } finally {
    done.abort();
    await kube.connection.close();
  }
}

/** Connects from this process, with no Temporal. A cluster that cannot be reached at all is bad input. */
export function withCluster<Result>(
  config: ClusterConfig,
  env: Env,
  work: (kube: Kube, clusterIdentity: ClusterIdentity) => Promise<Result>,
): Promise<Result> {
  return withConnection(config, env, async (kube) => work(kube, await firstClusterIdentity(kube, [])));
}

/** What a shared worker needs in order to tell whether its own cluster is the one that the caller means. */
export function identifyForWorker(
  config: ClusterConfig,
  env: Env,
  aliases: string[],
  namespace = config.namespace,
): Promise<{ clusterIdentity: ClusterIdentity; clusterProof?: ClusterProof }> {
  return withConnection(config, env, async (kube) => {
    const [clusterIdentity, clusterProof] = await Promise.all([
      firstClusterIdentity(kube, aliases),
      // Most workers do not need it, and reading the identity reports whatever is wrong with the connection.
      readProof(kube, namespace).catch(() => undefined),
    ]);
    return { clusterIdentity, clusterProof };
  });
}
