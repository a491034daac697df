import type { ClusterNames } from '../model/fix.ts';
import type { Kube } from './kube.ts';

/** How a suggested command names the cluster that `kube` reaches. */
export function clusterNamesOf(kube: Kube, kubeconfig?: string): ClusterNames {
  const { paths, context, profile } = kube.connection.config;
  return { context: paths.length > 0 ? context : undefined, profile, kubeconfig };
}
