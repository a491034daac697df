import { crds } from '../../e2e/kubeblocks/database.ts';
import { apiVersion as KYMA, kymaCrds } from '../../e2e/kyma/fleet.ts';
import type { CrdOptions } from '../../support/cluster.ts';

export const WIDGETS = 'chaos.example.com/v1';
export const MESH = 'appmesh.k8s.aws/v1beta2';
export const HYPERSHIFT = 'hypershift.openshift.io/v1beta1';
export const WORKLOADS = 'workloads.kubeblocks.io/v1';
export const HYPERSHIFT_FINALIZER = 'hypershift.openshift.io/finalizer';
/** A stand-in operator takes it off a moment after the object's DELETE. */
export const SLOW = 'example.com/slow';

function crd(apiVersion: string, kind: string, more = {}): CrdOptions {
  const [group, version] = apiVersion.split('/');
  return { group, kind, versions: [version], ...more };
}

export const CRDS: CrdOptions[] = [
  crd(WIDGETS, 'Widget'),
  crd(MESH, 'Mesh', { plural: 'meshes', scope: 'Cluster' }),
  ...['VirtualService', 'VirtualNode'].map((kind) => crd(MESH, kind)),
  ...['HostedCluster', 'NodePool'].map((kind) => crd(HYPERSHIFT, kind)),
  ...kymaCrds('ModuleReleaseMeta', 'Manifest'),
  ...crds('apps', 'v1', 'Cluster'),
  crd(WORKLOADS, 'InstanceSet'),
  ...crds('dataprotection', 'v1alpha1', 'Backup'),
];

export const OPERATED = [
  { apiVersion: WIDGETS, kind: 'Widget', finalizer: SLOW },
  { apiVersion: MESH, kind: 'VirtualService', finalizer: SLOW },
  { apiVersion: KYMA, kind: 'Manifest', finalizer: SLOW },
  { apiVersion: WORKLOADS, kind: 'InstanceSet', finalizer: SLOW },
  { apiVersion: HYPERSHIFT, kind: 'HostedCluster', finalizer: HYPERSHIFT_FINALIZER },
];

export const apiVersionOf = (group: string) =>
  group ? `${group}/${CRDS.find((each) => each.group === group)?.versions?.[0] ?? 'v1'}` : 'v1';
