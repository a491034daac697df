import type { Integration } from '../../model/integration.ts';

export const verticalPodAutoscaler: Integration = {
  name: 'vertical-pod-autoscaler',
  description: 'The Vertical Pod Autoscaler, which evicts Pods in order to resize them',
  sources: [
    {
      repository: 'kubernetes/autoscaler',
      file: 'vertical-pod-autoscaler/deploy/vpa-v1-crd-gen.yaml',
      version: '55c37cd5eb',
    },
  ],
  teardown: { stops: [{ kind: 'VerticalPodAutoscaler.autoscaling.k8s.io' }] },
};
