import type { Integration } from '../../model/integration.ts';

const kind = ['Deployment.apps', 'DaemonSet.apps', 'StatefulSet.apps'];

// Their permissions and their access to the host usually tell as much. The names cover an add-on that has its rights from
// a group or from a kubeconfig of its own.
export const clusterAddOns: Integration = {
  name: 'cluster-add-ons',
  description: 'The usual names of network plugins, DNS, cloud controllers and storage drivers',
  sources: [
    { repository: 'aws/amazon-vpc-cni-k8s', file: 'charts/aws-vpc-cni', version: 'b52188387' },
    { repository: 'aws/eks-pod-identity-agent', file: 'charts/eks-pod-identity-agent', version: 'd4dc0f3' },
    { repository: 'coredns/helm', file: 'charts/coredns', version: 'caac031' },
    { repository: 'kubernetes/cloud-provider-aws', file: 'charts/aws-cloud-controller-manager', version: '63ec440c' },
    { repository: 'kubernetes-sigs/aws-ebs-csi-driver', file: 'charts/aws-ebs-csi-driver', version: '429e202e' },
  ],
  teardown: {
    spares: [
      { kind: 'DaemonSet.apps', name: ['aws-node', 'calico-node', 'cilium', 'kube-proxy', 'eks-pod-identity-agent'] },
      { kind: 'Deployment.apps', name: ['coredns', 'kube-dns'] },
      { kind, name: ['*cloud-controller-manager', '*-csi-controller', '*-csi-node'] },
    ],
  },
};
