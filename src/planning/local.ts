import { type CloudCredentials, cleanupOpener } from '../clouds/open.ts';
import { CLOUDS } from '../integrations/clouds.ts';
import { firstClusterIdentity } from '../kube/cluster-identity.ts';
import { Kube } from '../kube/kube.ts';
import type { ClusterConfig } from '../kube/kubeconfig.ts';
import { withCluster } from '../kube/session.ts';
import type { ExecutionPlan } from '../model/plan.ts';
import type { Request } from '../model/request.ts';
import { firstLocateCluster } from '../targets/cloud-cluster.ts';
import { connectForPlan } from './cloud-cluster.ts';
import { makePlan, type Planning } from './plan.ts';
import type { FindingsByStep } from './recording/facts.ts';
import { planSequence, type Reached, type StepAccess } from './sequence/plan-sequence.ts';

type LocalOptions = Pick<Planning, 'checkPermissions' | 'limits'> & { findings?: FindingsByStep };

/** `config` is absent for a target that is itself the cluster. */
export async function planLocally(
  request: Request,
  config: ClusterConfig | undefined,
  credentials: CloudCredentials,
  { checkPermissions, limits, findings }: LocalOptions,
): Promise<ExecutionPlan> {
  const planOn = (kube: Kube, found: Pick<Planning, 'cluster' | 'inCloud'>): Promise<ExecutionPlan> =>
    makePlan(request, {
      kube,
      ...found,
      catalog: kube.knownCatalog,
      openCleanup: cleanupOpener(kube, CLOUDS, () => credentials),
      checkPermissions,
      limits,
      onObserved: (observed) => findings?.set(undefined, { observed }),
    });
  if (config) return withCluster(config, credentials.env, (kube, { cluster }) => planOn(kube, { cluster }));
  const located = await firstLocateCluster(request.target, credentials);
  const { kube, inCloud, close } = await connectForPlan(located, credentials.env, new AbortController().signal);
  return planOn(kube, { cluster: located.info, inCloud }).finally(close);
}

/** `contexts` holds the kubeconfig contexts that the steps name. */
export function planSequenceLocally(
  request: Request,
  config: ClusterConfig,
  contexts: ClusterConfig[],
  credentials: CloudCredentials,
  { checkPermissions, limits, findings }: LocalOptions,
): Promise<ExecutionPlan> {
  return withCluster(config, credentials.env, async (home, { cluster }) => {
    const connect = (context: ClusterConfig): Kube => Kube.connect(context, credentials.env, { shortLived: true });
    const others = new Map(contexts.map((each) => [each.context, connect(each)]));
    const reach = async ({ context = '' }: StepAccess): Promise<Reached> => {
      const kube = others.get(context) ?? home;
      return {
        kube,
        limits,
        cluster: kube === home ? cluster : (await firstClusterIdentity(kube, [])).cluster,
        catalog: kube.knownCatalog,
        cleanupsFor: async () => cleanupOpener(kube, CLOUDS, () => credentials),
      };
    };
    try {
      return await planSequence(request, { cluster, checkPermissions, reach, findings });
    } finally {
      await Promise.all([...others.values()].map(({ connection }) => connection.close()));
    }
  });
}
