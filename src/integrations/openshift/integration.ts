import type { Integration } from '../../model/integration.ts';

const repository = 'openshift/openshift-controller-manager';
const ACCOUNTS = ['builder', 'default', 'deployer'];

export const openshift: Integration = {
  name: 'openshift',
  description: 'OpenShift Projects, and what OpenShift puts into namespaces',
  sources: [
    { repository, file: 'pkg/authorization/defaultrolebindings/project_policy.go', version: '751f7e1804' },
    { repository, file: 'pkg/internalregistry/controllers/service_account_controller.go', version: '117e684f7c' },
  ],
  protects: [
    {
      objects: { kind: 'Project.project.openshift.io' },
      because: 'represents a Namespace, whose contents would be deleted without appearing in the plan',
      fix: 'winddown destroy namespace {name}',
    },
  ],
  namespaceFixtures: [
    { kind: 'ConfigMap', name: 'openshift-service-ca.crt' },
    {
      kind: 'RoleBinding.rbac.authorization.k8s.io',
      name: ['system:deployers', 'system:image-builders', 'system:image-pullers'],
    },
    // On other clusters these are ordinary names, so they count only with the annotation that OpenShift adds.
    {
      kind: 'ServiceAccount',
      name: ACCOUNTS,
      when: [{ annotation: 'openshift.io/internal-registry-pull-secret-ref' }],
    },
    {
      kind: 'Secret',
      when: [{ annotation: 'openshift.io/internal-registry-auth-token.service-account', oneOf: ACCOUNTS }],
    },
    // Older versions made a token for each account, and a pull secret from that.
    {
      kind: 'Secret',
      name: ACCOUNTS.map((account) => `${account}-dockercfg-*`),
      when: [{ annotation: 'openshift.io/token-secret.name' }],
    },
    {
      kind: 'Secret',
      name: ACCOUNTS.map((account) => `${account}-token-*`),
      when: [{ annotation: 'kubernetes.io/created-by', equals: 'openshift.io/create-dockercfg-secrets' }],
    },
  ],
  leftoverSecrets: [{ of: 'Service', annotation: 'service.beta.openshift.io/originating-service-name' }],
  fieldManagers: { deploy: ['oc'] },
  teardown: {
    // Its operators put all of this back, and its installer removes what is behind it.
    namespaces: ['openshift-*'],
    leaves: [
      { kind: ['config', 'operator', '*.operator', 'machineconfiguration'].map((group) => `*.${group}.openshift.io`) },
    ],
  },
};
