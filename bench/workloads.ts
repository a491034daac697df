// One workload for each target. No operator runs, so those that have one are taken over.
import type { Request } from '../src/client.ts';
import * as build from '../test/support/builders.ts';
import type { KubeObject } from '../test/support/cluster.ts';
import { configMap, type Lab, randomName, times } from './lab.ts';

/** Installs about `size` objects. `objects` are those of them, all of one kind, that must be gone afterwards, or back after an undo. */
type Workload = (lab: Lab, namespace: string, size: number) => Promise<Request & { objects: KubeObject[] }>;

const KYMA = 'operator.kyma-project.io';
const APP_MESH = 'appmesh.k8s.aws';

export const CRDS = [
  { group: 'apps.kubeblocks.io', kind: 'Cluster', versions: ['v1alpha1'] },
  { group: KYMA, kind: 'ModuleReleaseMeta', versions: ['v1beta2'] },
  { group: KYMA, kind: 'Manifest', versions: ['v1beta2'] },
  { group: APP_MESH, kind: 'Mesh', plural: 'meshes', scope: 'Cluster' as const, versions: ['v1beta2'] },
  { group: APP_MESH, kind: 'VirtualNode', versions: ['v1beta2'] },
  { group: 'hypershift.openshift.io', kind: 'HostedCluster', versions: ['v1beta1'] },
];

const object = (apiVersion: string, kind: string, metadata: object, spec?: object): KubeObject => ({
  apiVersion,
  kind,
  metadata: { name: randomName(), ...metadata },
  spec,
});

const many = (lab: Lab, size: number, ...shape: Parameters<typeof object>) =>
  lab.createAll(times(size, () => object(...shape)));

export const WORKLOADS: Record<string, Workload> = {
  async manifests(lab, namespace, size) {
    const objects = await many(lab, size, 'v1', 'ConfigMap', { namespace });
    const listed = objects.map(({ apiVersion, kind, metadata: { name } }) => ({ apiVersion, kind, name }));
    return { objects, target: { type: 'manifests', namespace, objects: listed } };
  },

  async selector(lab, namespace, size) {
    const objects = await many(lab, size, 'v1', 'ConfigMap', { namespace, labels: { app: 'shop' } });
    return { objects, target: { type: 'selector', namespace, selector: 'app=shop' } };
  },

  async 'own kind'(lab, namespace, size) {
    await lab.cluster.create(configMap(namespace, 'root'));
    const objects = await many(lab, size, 'v1', 'Secret', { namespace, labels: { root: 'root' } });
    const dependents = [{ kind: 'secret', match: { label: 'root' } }];
    return { objects, target: { type: 'objects', namespace, refs: ['configmap/root'], dependents } };
  },

  async namespace(lab, namespace, size) {
    return {
      objects: await many(lab, size, 'v1', 'ConfigMap', { namespace }),
      target: { type: 'namespace', name: namespace },
    };
  },

  async helm(lab, namespace, size) {
    const objects = times(size, () => configMap(namespace));
    await lab.helmInstall(namespace, objects);
    return { objects, target: { type: 'helm', namespace, name: 'app' } };
  },

  async inventory(lab, namespace, size) {
    const annotations = { 'config.k8s.io/owning-inventory': namespace };
    const objects = await many(lab, size, 'v1', 'ConfigMap', { namespace, annotations });
    await lab.cluster.create({
      ...object('v1', 'ConfigMap', {
        name: 'app',
        namespace,
        labels: { 'cli-utils.sigs.k8s.io/inventory-id': namespace },
      }),
      data: Object.fromEntries(objects.map(({ metadata }) => [`${namespace}_${metadata.name}__ConfigMap`, ''])),
    });
    return { objects, target: { type: 'inventory', namespace, name: 'app' } };
  },

  async kubeblocks(lab, namespace, size) {
    const held = { namespace, finalizers: ['cluster.kubeblocks.io/finalizer'] };
    await lab.cluster.create(
      object('apps.kubeblocks.io/v1alpha1', 'Cluster', { ...held, name: 'db' }, { terminationPolicy: 'Delete' }),
    );
    const labels = { 'app.kubernetes.io/instance': 'db', 'app.kubernetes.io/managed-by': 'kubeblocks' };
    const objects = await many(lab, size, 'v1', 'ConfigMap', { ...held, labels });
    return { objects, target: { type: 'kubeblocks', namespace, name: 'db', takeOver: true } };
  },

  async 'kyma-module'(lab, namespace, size) {
    const root = { name: 'module', namespace, finalizers: [`${KYMA}/mandatory-module`] };
    await lab.cluster.create(
      object(`${KYMA}/v1beta2`, 'ModuleReleaseMeta', root, { moduleName: 'module', mandatory: { version: '1.0.0' } }),
    );
    const objects = await many(lab, size, `${KYMA}/v1beta2`, 'Manifest', {
      namespace,
      labels: { [`${KYMA}/module-name`]: 'module' },
    });
    return { objects, target: { type: 'kyma-module', namespace, name: 'module', takeOver: true } };
  },

  async appmesh(lab, namespace, size) {
    const mesh = await lab.cluster.create(
      object(`${APP_MESH}/v1beta2`, 'Mesh', { finalizers: [`finalizers.${APP_MESH}/mesh-members`] }),
    );
    const { name, uid } = mesh.metadata;
    const objects = await many(
      lab,
      size,
      `${APP_MESH}/v1beta2`,
      'VirtualNode',
      { namespace },
      { meshRef: { name, uid } },
    );
    return { objects, target: { type: 'appmesh', name, deleteMembers: true, takeOver: true } };
  },

  async 'hypershift none'(lab, namespace, size) {
    const spec = { infraID: namespace, platform: { type: 'None' } };
    await lab.cluster.create(
      object('hypershift.openshift.io/v1beta1', 'HostedCluster', { name: 'hosted', namespace }, spec),
    );
    const labels = { 'hypershift.openshift.io/auto-created-for-infra': namespace };
    const objects = await many(lab, size, 'v1', 'Secret', { namespace, labels });
    return { objects, target: { type: 'hypershift', platform: 'none', namespace, name: 'hosted' } };
  },

  /** A CRD is gone only once its instances are. */
  async 'operator and instances'(lab, namespace, size) {
    const group = `${randomName()}.example.com`;
    const crd = await lab.cluster.installCrd({ group, kind: 'Widget', versions: ['v1'] });
    const parts = await lab.createAll(build.operatorParts(group, namespace));
    await many(lab, size, `${group}/v1`, 'Widget', { namespace: await lab.cluster.namespace('bench') });
    const listed = [crd, ...parts].map(({ apiVersion, kind, metadata: { name } }) => ({ apiVersion, kind, name }));
    return { objects: [crd], target: { type: 'manifests', namespace, objects: listed }, deleteInstances: true };
  },

  async 'sequence of 5 steps'(lab, namespace, size) {
    const labels = times(5, (at) => `step-${at}`);
    const parts = await Promise.all(
      labels.map((app) => many(lab, size / 5, 'v1', 'ConfigMap', { namespace, labels: { app } })),
    );
    const steps = labels.map((app) => ({ target: { type: 'selector', namespace, selector: `app=${app}` } }));
    return { objects: parts.flat(), target: { type: 'sequence', steps } };
  },

  async 'each of 10 owners'(lab, namespace, size) {
    const owners = await many(lab, 10, 'v1', 'ConfigMap', { namespace, labels: { app: 'preview' } });
    const owned = owners.map(({ apiVersion, kind, metadata: { name, uid } }) =>
      many(lab, size / 10 - 1, 'v1', 'ConfigMap', { namespace, ownerReferences: [{ apiVersion, kind, name, uid }] }),
    );
    const objects = [...owners, ...(await Promise.all(owned)).flat()];
    return { objects, target: { type: 'each', kinds: ['configmap'], namespace, selector: 'app=preview' } };
  },

  async undo(lab, namespace, size) {
    const { objects, target } = await WORKLOADS.selector(lab, namespace, size);
    const { run } = await (await lab.client.destroy({ target, undoFor: '1h', autoApprove: true })).wait();
    return { objects, target: { type: 'undo', run } };
  },

  async 'cluster-contents'(lab, namespace, size) {
    const objects = await lab.createAll(times(size, () => build.pod(randomName(), { namespace })));
    return { objects, target: { type: 'cluster-contents', name: 'test' } };
  },
};
