import type { Integration } from '../../model/integration.ts';

const kind = 'Deployment.apps';

export const clusterAutoscaler: Integration = {
  name: 'cluster-autoscaler',
  description: 'The Cluster Autoscaler, which would add nodes, or take away those of the controllers',
  sources: [
    'cluster-autoscaler/charts/cluster-autoscaler/templates/deployment.yaml',
    'cluster-autoscaler/cloudprovider/aws/examples/cluster-autoscaler-autodiscover.yaml',
  ].map((file) => ({ repository: 'kubernetes/autoscaler', file, version: '55c37cd5eb' })),
  teardown: {
    stops: [
      // The chart puts the provider before the name, and the release before that.
      { kind, name: '*cluster-autoscaler' },
      { kind, when: [{ field: 'spec.template.spec.containers.command', equals: './cluster-autoscaler' }] },
    ],
  },
};
