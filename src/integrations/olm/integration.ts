import type { Integration } from '../../model/integration.ts';

const CSV = 'ClusterServiceVersion.operators.coreos.com';
const copy = [{ label: 'olm.copiedFrom' }];

/** These cannot have a namespaced owner, so OLM records their ClusterServiceVersion in labels. */
export const LABELLED_KINDS = [
  'ClusterRole.rbac.authorization.k8s.io',
  'ClusterRoleBinding.rbac.authorization.k8s.io',
  'MutatingWebhookConfiguration.admissionregistration.k8s.io',
  'ValidatingWebhookConfiguration.admissionregistration.k8s.io',
  'APIService.apiregistration.k8s.io',
];

export const olm: Integration = {
  name: 'olm',
  description: 'Operator Lifecycle Manager v0: Subscriptions, ClusterServiceVersions, and what it makes for them',
  sources: ['pkg/controller/operators/olm/operator.go', 'pkg/lib/ownerutil/util.go'].map((file) => ({
    repository: 'openshift/operator-framework-olm',
    file: `staging/operator-lifecycle-manager/${file}`,
    version: 'ebb467559',
  })),
  kinds: ['*.operators.coreos.com'],
  ownerNamespaceKeys: ['olm.owner.namespace'],
  takesAlong: [
    {
      leader: { kind: CSV, unless: copy },
      follower: {
        kind: LABELLED_KINDS,
        when: [{ label: 'olm.owner.kind', equals: 'ClusterServiceVersion' }],
      },
      followerRef: { label: 'olm.owner', namespace: { label: 'olm.owner.namespace' } },
      deletedBy: 'controller',
      relation: 'made for',
    },
  ],
  order: [
    // A Subscription would install its ClusterServiceVersion again.
    { delete: { kind: 'Subscription.operators.coreos.com' }, stage: 'first' },
    // Without its OperatorGroup, a ClusterServiceVersion fails while its operator still has work to do.
    { delete: { kind: 'OperatorGroup.operators.coreos.com' }, stage: 'afterVolumes' },
  ],
  finalizers: [
    {
      name: 'operators.coreos.com/csv-cleanup',
      controller: 'olm-operator',
      waitsFor: 'the ClusterRoles, bindings and webhook configurations labelled olm.owner are gone',
      advice: 'Check that olm-operator is running, and read its log.',
      risk: 'Those objects stay, and a webhook among them has no backend.',
    },
  ],
  namespaceFixtures: [{ kind: CSV, when: copy }],
  teardown: {
    // It would install an operator again that has to go.
    stops: [{ kind: 'Subscription.operators.coreos.com' }],
  },
};
