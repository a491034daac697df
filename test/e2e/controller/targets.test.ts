import { afterAll, beforeAll, expect, it } from 'vitest';
import { cluster, unique } from '../../support/e2e.ts';
import { ownerReference } from '../../support/roots.ts';
import { installUpstreamCrds } from '../../support/upstream-crds.ts';
import { crds, database, FINALIZER } from '../kubeblocks/database.ts';
import { fleet, kymaCrds, MANDATORY } from '../kyma/fleet.ts';
import { killStarted } from '../service/support.ts';
import { OPT_IN, startController, t, untilEvent, untilFinalizers, untilGone } from './support.ts';

const HOLD = 'winddown.dev/dependents';
const MESH = { group: 'appmesh.k8s.aws', versions: ['v1beta2'] };
const MEMBERS = ['VirtualService', 'VirtualRouter', 'VirtualNode', 'VirtualGateway', 'GatewayRoute'];

let f: Awaited<ReturnType<typeof fleet>>;
let orphaned: Awaited<ReturnType<typeof database>>;
let operated: typeof orphaned;

beforeAll(async () => {
  await Promise.all([
    installUpstreamCrds(cluster, 'kyma-current', kymaCrds('ModuleReleaseMeta', 'ModuleTemplate', 'Manifest')),
    installUpstreamCrds(cluster, 'kubeblocks-current', crds('apps', 'v1', 'Cluster')),
    installUpstreamCrds(cluster, 'appmesh', [
      { ...MESH, kind: 'Mesh', plural: 'meshes', scope: 'Cluster' },
      ...MEMBERS.map((kind) => ({ ...MESH, kind })),
    ]),
  ]);
  f = await fleet(cluster);
  orphaned = await database(cluster, 'v1', { terminationPolicy: 'DoNotTerminate' });
  operated = await database(cluster, 'v1', { terminationPolicy: 'Delete' });
  await startController([
    { target: 'kyma-module', namespaces: [f.namespace] },
    { target: 'kubeblocks', namespaces: [orphaned.namespace], takeOver: true },
    { target: 'kubeblocks', namespaces: [operated.namespace] },
    { target: 'appmesh' },
  ]);
});
afterAll(killStarted);

async function optIn({ root }) {
  await cluster.patch(root, { metadata: { labels: OPT_IN } });
  await untilFinalizers(root, [FINALIZER, HOLD]);
}

it.concurrent("Kyma: deleting a mandatory module deletes its Manifests, and no other module's", async () => {
  const spec = { moduleName: 'warden', ocmComponentName: 'example.com/warden', mandatory: { version: '1.0.0' } };
  const root = await f.root('ModuleReleaseMeta', 'warden', spec, []);
  const [other, ...own] = await Promise.all([f.manifest('a', { module: 'other' }), f.manifest('a'), f.manifest('b')]);
  await untilFinalizers(root, [HOLD]);
  await cluster.remove(root);
  await untilGone(root, ...own);
  await t.expectAlive(other);
});

it.concurrent('Kyma: a template that stops being mandatory loses only our finalizer', async () => {
  const root = await f.template({ component: { name: 'example.com/old', version: '1.0.0' } });
  await untilFinalizers(root, [MANDATORY, HOLD]);
  await cluster.patch(root, { spec: { mandatory: false } });
  await untilFinalizers(root, [MANDATORY]);
});

it.concurrent('KubeBlocks: DoNotTerminate is an Event, and the teardown follows a change of policy', async () => {
  const { root } = orphaned;
  const parts = await Promise.all([orphaned.child('v1', 'Secret', 'password'), orphaned.claim('data')]);
  await optIn(orphaned);
  await cluster.remove(root);
  await untilEvent(root, /^Warning TeardownRefused.*DoNotTerminate/);
  await t.expectAlive(...parts);
  await orphaned.setPolicy('Delete');
  await untilGone(root, ...parts);
});

it.concurrent('KubeBlocks: beside the operator, it lets the Cluster go once that is done', async (test) => {
  const { root } = operated;
  const secret = await operated.child('v1', 'Secret', 'password');
  const metadata = { name: 'collected', namespace: operated.namespace, ownerReferences: [ownerReference(root)] };
  const collected = await cluster.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata });
  await optIn(operated);
  await cluster.remove(root);
  await untilEvent(root, /DeletingCR|TeardownStarted/);
  expect(await t.finalizersOf(root)).toEqual([FINALIZER, HOLD]);
  test.onTestFinished((await operated.operator([secret])).stop);
  await untilGone(root, secret, collected);
});

it.concurrent('App Mesh: a deleted Mesh waits for its members', async () => {
  const apiVersion = `${MESH.group}/v1beta2`;
  const name = unique('mesh');
  const root = await cluster.create({ apiVersion, kind: 'Mesh', metadata: { name, labels: OPT_IN }, spec: {} });
  const spec = { meshRef: { name, uid: root.metadata.uid } };
  const metadata = { name, namespace: f.namespace };
  const member = await cluster.create({ apiVersion, kind: 'VirtualNode', metadata, spec });
  await untilFinalizers(root, [HOLD]);
  await cluster.remove(root);
  await untilEvent(root, /^Warning PendingMembersDeletion.*virtualNode: 1$/);
  await t.expectAlive(member);
  await cluster.remove(member);
  await untilGone(root);
});
