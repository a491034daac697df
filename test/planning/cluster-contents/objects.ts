// The parts of a cluster, for plans that are made offline and for the real API server.

import { binding, claim, clusterRole, kind, podSpec, replicated, serviceAccount } from '../../support/builders.ts';

export const ingress = kind('networking.k8s.io/v1', 'Ingress', (name) => ({
  spec: { defaultBackend: { service: { name, port: { number: 443 } } } },
}));
export const loadBalancer = kind('v1', 'Service', (name) => ({
  spec: { type: 'LoadBalancer', selector: { app: name }, ports: [{ port: 443 }] },
}));
export const budget = kind('policy/v1', 'PodDisruptionBudget', (name) => ({
  spec: { maxUnavailable: 0, selector: { matchLabels: { app: name } } },
}));
export const autoscaler = kind('autoscaling/v2', 'HorizontalPodAutoscaler', (name) => ({
  spec: { maxReplicas: 3, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name } },
}));
export const node = kind('v1', 'Node');
export const nodePool = kind('karpenter.sh/v1', 'NodePool');
export const nodeClaim = kind('karpenter.sh/v1', 'NodeClaim');
export const nodeClass = kind('karpenter.k8s.aws/v1', 'EC2NodeClass');

export const NODE_FINALIZER = 'karpenter.sh/termination';
export const CLASS_FINALIZER = 'karpenter.k8s.aws/termination';
export const KARPENTER = { 'app.kubernetes.io/name': 'karpenter' };

export const workload = (type: string, namespace: string, name: string, pod = {}, metadata = {}) =>
  kind('apps/v1', type)(name, { namespace, ...metadata, body: replicated(name, pod) });

export const app = (namespace: string, name: string, pod = {}, metadata = {}) =>
  workload('Deployment', namespace, name, pod, metadata);

export const may = (group: string, ...resources: string[]) => ({ apiGroups: [group], resources, verbs: ['update'] });

/** A Deployment, which comes first, with the RBAC for one rule. */
export function controller(namespace: string, name: string, rule: object, pod = {}, metadata = {}) {
  const account = serviceAccount(name, { namespace });
  const rights = clusterRole(name, { body: { rules: [rule] } });
  return [
    app(namespace, name, { serviceAccountName: name, ...pod }, metadata),
    account,
    rights,
    binding(rights, account),
  ];
}

export const mounting = (claimName: string) => ({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] });
export const onHost = (path: string) => ({ volumes: [{ name: 'host', hostPath: { path } }] });

export const podOn = (nodeName: string, namespace: string, name: string, metadata = {}) =>
  kind('v1', 'Pod')(name, { namespace, ...metadata, body: { spec: podSpec({ nodeName }) } });

/** A claim and its volume, for a plan that is made offline. */
export function disk(namespace: string, name: string, policy = 'Delete', metadata = {}) {
  const uid = `claim-${name}`;
  const spec = {
    persistentVolumeReclaimPolicy: policy,
    csi: { driver: 'disks.example.com', volumeHandle: `vol-${name}` },
    claimRef: { namespace, name, uid },
  };
  return [
    claim(name, { namespace, uid, ...metadata, body: { spec: { volumeName: `pv-${name}` } } }),
    kind('v1', 'PersistentVolume')(`pv-${name}`, { body: { spec, status: { phase: 'Bound' } } }),
  ];
}
