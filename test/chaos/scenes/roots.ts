// The targets that have an operator's root. Where winddown can take the operator's part, it does: that writes the most.
import { database, FINALIZER, podSet } from '../../e2e/kubeblocks/database.ts';
import { fleet } from '../../e2e/kyma/fleet.ts';
import * as build from '../../support/builders.ts';
import type { Lab } from '../lab.ts';
import { HYPERSHIFT, HYPERSHIFT_FINALIZER, MESH, SLOW, WORKLOADS } from './kinds.ts';
import type { Scene } from './scene.ts';

export async function kubeblocks({ cluster }: Lab): Promise<Scene> {
  const db = await database(cluster, 'v1', { terminationPolicy: 'Delete' });
  const [set, secret, settings, backup, neighbour] = await Promise.all([
    db.child(WORKLOADS, 'InstanceSet', 'store', { finalizers: [FINALIZER, SLOW], spec: podSet }),
    db.child('v1', 'Secret', 'password'),
    db.child('v1', 'ConfigMap', 'settings', { finalizers: [] }),
    db.backup('nightly', { owner: db.root, deletionPolicy: 'Retain' }),
    cluster.create(build.configMap('neighbour', { namespace: db.namespace })),
  ]);
  return {
    request: db.request({ takeOver: true }),
    doomed: [db.root, set, secret, settings],
    survivors: [backup],
    bystanders: [neighbour],
    order: [[set], [secret, settings]],
    root: db.root,
    victim: settings,
    early: db.root,
  };
}

export async function kymaModule({ cluster }: Lab): Promise<Scene> {
  const kyma = await fleet(cluster);
  const [root, slow, quick, other] = await Promise.all([
    kyma.root('ModuleReleaseMeta', 'warden', { moduleName: 'warden', mandatory: { version: '1.0.0' } }, []),
    kyma.manifest('a', { finalizers: [SLOW] }),
    kyma.manifest('b'),
    kyma.manifest('a', { module: 'other' }),
  ]);
  return {
    request: kyma.request('warden', { takeOver: true }),
    doomed: [root, slow, quick],
    survivors: [],
    bystanders: [other],
    order: [[slow, quick]],
    root,
    victim: quick,
    early: root,
  };
}

export async function appmesh({ cluster }: Lab): Promise<Scene> {
  const namespace = await cluster.namespace();
  const finalizers = ['finalizers.appmesh.k8s.aws/mesh-members'];
  const root = await cluster.create(build.kind(MESH, 'Mesh')(namespace, { finalizers }));
  const member = (kind: string, name: string, { uid = root.metadata.uid, ...metadata } = {}) => {
    const body = { spec: { meshRef: { name: namespace, uid } } };
    return cluster.create(build.kind(MESH, kind)(name, { namespace, body, ...metadata }));
  };
  const [service, node, stranger] = await Promise.all([
    member('VirtualService', 'shop', { finalizers: [SLOW] }),
    member('VirtualNode', 'web'),
    member('VirtualNode', 'stranger', { uid: 'an-earlier-mesh' }),
  ]);
  return {
    request: { target: { type: 'appmesh', name: namespace, deleteMembers: true, takeOver: true } },
    doomed: [root, service, node],
    survivors: [],
    bystanders: [stranger],
    order: [[service], [node]],
    root,
    victim: node,
    early: service,
    obstructed: { 'keep-marker': { left: [root, service], phase: 'blocked' } },
  };
}

/** OpenStack clusters are held and released like those on the clouds, and have an empty teardown. */
export const hypershift = (lab: Lab) =>
  hostedCluster(lab, 'openstack', { infraID: 'shop', platform: { type: 'OpenStack' } });

export async function hostedCluster({ cluster }: Lab, platform: string, spec): Promise<Scene> {
  const namespace = await cluster.namespace();
  const secret = (infraId: string) =>
    build.secret(`${infraId}-key`, {
      namespace,
      labels: { 'hypershift.openshift.io/auto-created-for-infra': infraId },
    });
  const [root, pool, key, otherKey] = await Promise.all(
    [
      build.kind(HYPERSHIFT, 'HostedCluster')('shop', {
        namespace,
        finalizers: [HYPERSHIFT_FINALIZER],
        body: { spec },
      }),
      build.kind(HYPERSHIFT, 'NodePool')('workers', { namespace, body: { spec: { clusterName: 'shop' } } }),
      secret(spec.infraID),
      secret(`${spec.infraID}-2`),
    ].map(cluster.create),
  );
  return {
    request: { target: { type: 'hypershift', platform, namespace, name: 'shop' } },
    doomed: [root, pool, key],
    survivors: [],
    bystanders: [otherKey],
    order: [[pool], [key]],
    root,
    victim: key,
    early: root,
  };
}
