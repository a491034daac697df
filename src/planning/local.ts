import { type CloudCredentials, cleanupOpener } from '../clouds/open.ts';
import { Kube } from '../kube/kube.ts';
import type { ClusterConfig } from '../kube/kubeconfig.ts';
import type { ClusterInfo, Plan } from '../model/plan.ts';
import type { Request } from '../model/request.ts';
import { toPlan } from '../model/views.ts';
import { makePlan } from './plan.ts';

/** Connects from this process, with no Temporal. A cluster that cannot be reached at all is bad input. */
export async function withCluster<Result>(
  config: ClusterConfig,
  env: CloudCredentials['env'],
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

export function planLocally(request: Request, config: ClusterConfig, credentials: CloudCredentials): Promise<Plan> {
  return withCluster(config, credentials.env, async (kube, cluster) => {
    const openCleanup = cleanupOpener(kube, () => credentials);
    return toPlan(await makePlan(request, { kube, cluster, openCleanup, checkPermissions: false }));
  });
}
