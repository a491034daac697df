import type { ClusterInfo } from '../model/plan.ts';
import { Kube } from './kube.ts';
import type { ClusterConfig, Env } from './kubeconfig.ts';

/** Connects from this process, with no Temporal. A cluster that cannot be reached at all is bad input. */
export async function withCluster<Result>(
  config: ClusterConfig,
  env: Env,
  work: (kube: Kube, cluster: ClusterInfo) => Promise<Result>,
): Promise<Result> {
  const done = new AbortController();
  const kube = Kube.connect(config, env).until(done.signal);
  try {
    const cluster = await kube.identifyGiven();
    return await work(kube, cluster);
  } finally {
    done.abort();
    await kube.connection.close();
  }
}
