import type { Integration } from '../../model/integration.ts';
import type { Selection } from '../../model/selection.ts';

const kind = 'Deployment.apps';

export const WORKLOADS: Selection[] = [
  { kind, name: '*external-dns*' },
  { kind, when: [{ label: 'app.kubernetes.io/name', equals: 'external-dns' }] },
  { kind, when: [{ field: 'spec.template.spec.containers.name', equals: 'external-dns' }] },
];

// It only reads the cluster and uses no finalizer, so nothing but its name shows that it is a controller.
export const externalDns: Integration = {
  name: 'external-dns',
  description: 'ExternalDNS, which removes the records of deleted objects at its next synchronisation',
  sources: ['pkg/apis/externaldns/types.go', 'charts/external-dns/templates/deployment.yaml'].map((file) => ({
    repository: 'kubernetes-sigs/external-dns',
    file,
    version: '2bf1bf8af',
  })),
  teardown: {
    spares: WORKLOADS,
    deletes: [{ objects: { kind: 'DNSEndpoint.externaldns.k8s.io' }, stage: 'routes' }],
  },
};
