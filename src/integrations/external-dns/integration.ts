import type { Integration } from '../../model/integration.ts';
import type { Selection } from '../../model/selection.ts';

const kind = 'Deployment.apps';

export const WORKLOADS: Selection[] = [
  { kind, name: '*external-dns*' },
  { kind, when: [{ label: 'app.kubernetes.io/name', equals: 'external-dns' }] },
  { kind, when: [{ field: 'spec.template.spec.containers.name', equals: 'external-dns' }] },
];

/** Services that have a record without having a load balancer. The first prefix is that of older versions. */
export const NAMED_SERVICES: Selection[] = ['external-dns.alpha.kubernetes.io', 'external-dns.kubernetes.io'].flatMap(
  (prefix) =>
    ['hostname', 'internal-hostname'].map((key) => ({
      kind: 'Service',
      when: [{ annotation: `${prefix}/${key}` }],
      unless: [{ field: 'spec.type', equals: 'LoadBalancer' }],
    })),
);

// It only reads the cluster and uses no finalizer, so nothing but its name shows that it is a controller.
export const externalDns: Integration = {
  name: 'external-dns',
  description: 'ExternalDNS, which removes the records of deleted objects at its next synchronisation',
  sources: [
    'pkg/apis/externaldns/types.go',
    'source/annotations/annotations.go',
    'charts/external-dns/templates/deployment.yaml',
  ].map((file) => ({
    repository: 'kubernetes-sigs/external-dns',
    file,
    version: '2bf1bf8af',
  })),
  teardown: {
    spares: WORKLOADS,
    deletes: [{ kind: 'DNSEndpoint.externaldns.k8s.io' }, ...NAMED_SERVICES].map((objects) => ({
      objects,
      stage: 'routes',
    })),
  },
};
