import type { KubeObject } from './cluster.ts';

/** Metadata besides the name, and under `body` the rest of the object. */
type Fields = Omit<KubeObject['metadata'], 'name'> & { body?: object };

const RBAC = 'rbac.authorization.k8s.io';

export const KEEP = { 'winddown.dev/keep': 'true' };
export const HELM_KEEP = { 'helm.sh/resource-policy': 'keep' };

export const kind =
  (apiVersion: string, kind: string, defaults: (name: string) => object = () => ({})) =>
  (name: string, { body, ...metadata }: Fields = {}): KubeObject => ({
    apiVersion,
    kind,
    metadata: { name, ...metadata },
    ...defaults(name),
    ...body,
  });

export const podSpec = (more: object = {}) => ({ containers: [{ name: 'main', image: 'none' }], ...more });

/** The spec of a Deployment, a ReplicaSet or a StatefulSet whose Pods are labelled `app: NAME`. */
export const replicated = (name: string, pod: object = {}, more: object = {}) => ({
  spec: {
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: podSpec(pod) },
    ...more,
  },
});

export const claimSpec = (more: object = {}) => ({
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, storageClassName: '', ...more },
});

export const namespace = kind('v1', 'Namespace');
export const configMap = kind('v1', 'ConfigMap');
export const configMapIn = (namespace: string | undefined, name: string, fields: Fields = {}) =>
  configMap(name, { namespace, ...fields });
export const secret = kind('v1', 'Secret');
export const serviceAccount = kind('v1', 'ServiceAccount');
export const role = kind(`${RBAC}/v1`, 'Role');
export const clusterRole = kind(`${RBAC}/v1`, 'ClusterRole');
export const pod = kind('v1', 'Pod', () => ({ spec: podSpec() }));
export const claim = kind('v1', 'PersistentVolumeClaim', () => claimSpec());
export const deployment = kind('apps/v1', 'Deployment', replicated);
export const service = kind('v1', 'Service', (name) => ({ spec: { selector: { app: name }, ports: [{ port: 443 }] } }));
export const job = kind('batch/v1', 'Job', () => ({
  spec: { template: { spec: podSpec({ restartPolicy: 'Never' }) } },
}));

/** Its claims are `data-NAME-N`. */
export function statefulSet(name: string, fields: Fields, more: object = {}): KubeObject {
  const volumeClaimTemplates = [{ metadata: { name: 'data' }, ...claimSpec({ storageClassName: 'none' }) }];
  const body = replicated(name, {}, { volumeClaimTemplates, podManagementPolicy: 'Parallel', ...more });
  return kind('apps/v1', 'StatefulSet')(name, { ...fields, body });
}

/** A volume that is reserved for a claim. No driver serves it. */
export function volumeFor({ metadata }: KubeObject, name: string, reclaimPolicy: string, fields: Fields = {}) {
  const spec = {
    capacity: { storage: '1Gi' },
    accessModes: ['ReadWriteOnce'],
    csi: { driver: 'stand-in.example.com', volumeHandle: name },
    persistentVolumeReclaimPolicy: reclaimPolicy,
    claimRef: { namespace: metadata.namespace, name: metadata.name, uid: metadata.uid },
  };
  return kind('v1', 'PersistentVolume')(name, { ...fields, body: { spec } });
}

/** A binding named after its role. */
export function binding({ kind: roleKind, metadata }: KubeObject, account: KubeObject): KubeObject {
  const subjects = [{ kind: 'ServiceAccount', name: account.metadata.name, namespace: account.metadata.namespace }];
  const body = { subjects, roleRef: { apiGroup: RBAC, kind: roleKind, name: metadata.name } };
  return kind(`${RBAC}/v1`, `${roleKind}Binding`)(metadata.name, { namespace: metadata.namespace, body });
}

/** A fail-closed webhook for these requests in one namespace. */
export function webhook(name: string, backend: KubeObject, rule: object, fields: Fields = {}): KubeObject {
  const { namespace } = backend.metadata;
  const webhooks = [
    {
      name: 'check.example.com',
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      failurePolicy: 'Fail',
      clientConfig: { service: { namespace, name: backend.metadata.name } },
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      rules: [{ apiVersions: ['*'], ...rule }],
    },
  ];
  const build = kind('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration');
  return build(name, { ...fields, body: { webhooks } });
}

/** An operator for the Widgets of a group: its ServiceAccount, RBAC, Secret and Deployment. */
export function operatorParts(group: string, namespace: string, resource = 'widgets'): KubeObject[] {
  const account = serviceAccount('operator', { namespace });
  const rights = clusterRole(group, {
    body: { rules: [{ apiGroups: [group], resources: [resource], verbs: ['*'] }] },
  });
  const volumes = [{ name: 'credentials', secret: { secretName: 'credentials' } }];
  const body = replicated('operator', { serviceAccountName: 'operator', volumes });
  return [
    account,
    rights,
    binding(rights, account),
    secret('credentials', { namespace }),
    deployment('operator', { namespace, body }),
  ];
}

/** Metadata that gives an object these owners. Offline, an object's name stands for its UID. */
export const ownedBy = (...owners: KubeObject[]) => ({
  ownerReferences: owners.map(({ apiVersion, kind, metadata: { name, uid = name } }) => ({
    apiVersion,
    kind,
    name,
    uid,
  })),
});

export const controlledBy = (owner: KubeObject) => ({
  ownerReferences: [{ ...ownedBy(owner).ownerReferences[0], controller: true }],
});

export function dependsOn(...dependencies: KubeObject[]) {
  const references = dependencies.map(({ apiVersion, kind, metadata: { namespace, name } }) =>
    [apiVersion.split('/').at(-2) ?? '', ...(namespace ? ['namespaces', namespace] : []), kind, name].join('/'),
  );
  return { 'config.kubernetes.io/depends-on': references.join(',') };
}
