import type { Integration } from '../../model/integration.ts';

export const REPLICATIONS = ['TenantResource.capsule.clastix.io', 'GlobalTenantResource.capsule.clastix.io'];
const FINALIZER = 'controller.projectcapsule.dev/finalize';

export const capsule: Integration = {
  name: 'capsule',
  description: 'Capsule Tenants, and what Capsule puts into their namespaces',
  sources: [
    'internal/controllers/tenant/metadata.go',
    'internal/webhook/generic/managed.go',
    'internal/webhook/tenant/validation/protected.go',
    'pkg/api/meta/labels.go',
    'pkg/api/processor/processor_func.go',
  ].map((file) => ({ repository: 'projectcapsule/capsule', file, version: '65a4e19e' })),
  kinds: ['*.capsule.clastix.io'],
  takesAlong: [
    {
      leader: { kind: REPLICATIONS, finalizer: FINALIZER, unless: [{ field: 'spec.pruningOnDelete', equals: false }] },
      follower: { kind: '*' },
      leaderRef: { field: 'status.processedItems' },
      deletedBy: 'controller',
      relation: 'replicated by',
    },
  ],
  protects: [
    {
      objects: { kind: 'Tenant.capsule.clastix.io', when: [{ field: 'spec.preventDeletion', equals: true }] },
      because: 'has spec.preventDeletion set',
      fix: `kubectl patch tenants.capsule.clastix.io/{name} --type=merge -p '{"spec":{"preventDeletion":false}}'`,
    },
  ],
  // Capsule puts these back, and lets only its administrators delete them before their Namespace is terminating.
  namespaceFixtures: [
    {
      kind: [
        'RoleBinding.rbac.authorization.k8s.io',
        'NetworkPolicy.networking.k8s.io',
        'LimitRange',
        'ResourceQuota',
        'RuleStatus.capsule.clastix.io',
      ],
      when: [{ label: 'projectcapsule.dev/managed-by', equals: 'controller' }],
    },
  ],
  finalizers: [
    {
      name: FINALIZER,
      controller: 'Capsule',
      waitsFor: "a Tenant's namespaces are gone, or what another resource manages has been released",
      advice: 'Its status lists what is left. Run `winddown why` on each of those.',
      risk: 'What it manages may stay, with nothing to update it.',
    },
  ],
  operator: {
    workloads: [
      { kind: ['Deployment.apps', 'DaemonSet.apps'], when: [{ label: 'app.kubernetes.io/name', equals: 'capsule' }] },
    ],
    creates: [
      { kind: 'CapsuleConfiguration.capsule.clastix.io', name: 'default' },
      { kind: '*.capsule.clastix.io', when: [{ label: 'projectcapsule.dev/managed-by', equals: 'controller' }] },
    ],
  },
  recorded: { nestedKeys: ['created'] },
};
