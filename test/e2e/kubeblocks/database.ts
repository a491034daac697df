import { type Cluster, type KubeObject, unique } from '../../support/cluster.ts';
import { startOperator } from '../../support/operator.ts';
import { ownerReference } from '../../support/roots.ts';

export const FINALIZER = 'cluster.kubeblocks.io/finalizer';
export const PROTECTION = 'dataprotection.kubeblocks.io/finalizer';
export const INSTANCE = 'app.kubernetes.io/instance';
export const MANAGED_BY = 'app.kubernetes.io/managed-by';
export const RETAIN = { 'kubeblocks.io/backup-protection': 'Retain' };
export const CLUSTER_UID = 'dataprotection.kubeblocks.io/cluster-uid';
export const SLOW = 'example.com/slow';

export const crds = (group: string, version: string, ...kinds: string[]) =>
  kinds.map((kind) => ({ group: `${group}.kubeblocks.io`, kind, versions: [version] }));

const containers = [{ name: 'db', image: 'example.invalid/db' }];
export const podSet = {
  selector: { matchLabels: { app: 'db' } },
  template: { metadata: { labels: { app: 'db' } }, spec: { containers } },
};

/** A Cluster in a namespace of its own, and makers of the objects that carry its labels. */
export async function database(cluster: Cluster, version: string, spec: object, finalizers = [FINALIZER]) {
  const name = unique('db');
  const namespace = await cluster.namespace();
  const apiVersion = `apps.kubeblocks.io/${version}`;
  const makeRoot = () =>
    cluster.create({ apiVersion, kind: 'Cluster', metadata: { name, namespace, finalizers }, spec });
  const root = await makeRoot();

  const make = (apiVersion, kind, own, { owner, labels, finalizers, ...body } = {}) =>
    cluster.create({
      apiVersion,
      kind,
      metadata: {
        name: own,
        namespace: kind.startsWith('Cluster') ? undefined : namespace,
        labels: JSON.parse(JSON.stringify({ [INSTANCE]: name, [MANAGED_BY]: 'kubeblocks', ...labels })),
        ownerReferences: owner && [ownerReference(owner)],
        finalizers,
      },
      ...body,
    });
  return {
    name,
    namespace,
    root,
    makeRoot,
    make,
    /** A direct child: the Cluster owns it, and the Cluster's finalizer holds it. */
    child: (apiVersion, kind, own, more = {}) =>
      make(apiVersion, kind, own, { owner: root, finalizers: [FINALIZER], ...more }),
    claim: (own, more = {}) =>
      make('v1', 'PersistentVolumeClaim', own, {
        spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
        ...more,
      }),
    backup: (own, { deletionPolicy = 'Delete', labels = {}, ...more } = {}) =>
      make('dataprotection.kubeblocks.io/v1alpha1', 'Backup', own, {
        labels: { [MANAGED_BY]: undefined, ...labels },
        spec: { backupPolicyName: 'policy', backupMethod: 'snapshot', deletionPolicy },
        ...more,
      }),
    request: (target = {}, more = {}) => ({ target: { type: 'kubeblocks', namespace, name, ...target }, ...more }),
    setPolicy: (terminationPolicy) => cluster.patch(root, { spec: { terminationPolicy } }),

    /** Stands in for the operator: once the Cluster is terminating, it frees and deletes these, and then the Cluster. */
    operator: (objects: KubeObject[]) =>
      startOperator(cluster, {
        apiVersion,
        kind: 'Cluster',
        namespace,
        finalizer: FINALIZER,
        async cleanup() {
          for (const object of objects) {
            if (await cluster.exists(object)) await cluster.patch(object, { metadata: { finalizers: null } });
            await cluster.remove(object);
          }
        },
      }),
  };
}
