import type { ClusterNames } from '../model/fix.ts';
import type { Kube } from './kube.ts';

/** How a suggested command names the cluster that `kube` reaches. */
export function clusterNamesOf(kube: Kube, kubeconfig?: string): ClusterNames {
  const { paths, context, profile, user } = kube.connection.config;
  // Without a context, a command for a cluster that a cloud has located would reach the reader's current one.
  return { context: paths.length > 0 || user.tokenSource ? context : undefined, profile, kubeconfig };
}
