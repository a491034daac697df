import { beforeAll, expect, it } from 'vitest';
import { cluster, destroy, eventually, fieldOf, unique, user } from '../../support/e2e.ts';
import { startOperator } from '../../support/operator.ts';
import { rootTests } from '../../support/roots.ts';
import { installUpstreamCrds } from '../../support/upstream-crds.ts';

const group = 'appmesh.k8s.aws';
const apiVersion = `${group}/v1beta2`;
const MEMBERS = 'finalizers.appmesh.k8s.aws/mesh-members';
const ROUTES = 'finalizers.appmesh.k8s.aws/virtualgateway-members';
const AWS = 'finalizers.appmesh.k8s.aws/aws-appmesh-resources';
const KINDS = ['VirtualService', 'VirtualRouter', 'VirtualNode', 'VirtualGateway', 'GatewayRoute', 'BackendGroup'];
const t = rootTests(cluster, user.env);
const refTo = ({ metadata: { name, namespace, uid } }) => ({ name, namespace, uid });

beforeAll(() =>
  installUpstreamCrds(cluster, 'appmesh', [
    { group, kind: 'Mesh', plural: 'meshes', scope: 'Cluster', versions: ['v1beta2'] },
    ...KINDS.map((kind) => ({ group, kind, versions: ['v1beta2'] })),
  ]),
);

async function mesh(finalizers = [MEMBERS]) {
  const name = unique('mesh');
  const namespace = await cluster.namespace();
  const root = await cluster.create({ apiVersion, kind: 'Mesh', metadata: { name, finalizers }, spec: {} });
  return {
    name,
    namespace,
    root,
    member: (kind, metadata = {}, spec = {}) =>
      cluster.create({
        apiVersion,
        kind,
        metadata: { name: unique('member'), namespace, ...metadata },
        spec: { meshRef: refTo(root), ...spec },
      }),
    request: (more = {}) => ({ target: { type: 'appmesh', name, ...more } }),
  };
}

it.concurrent('waits for members in any namespace, a late one too, and then lets the Mesh go', async () => {
  const m = await mesh();
  const members = await Promise.all([
    m.member('VirtualNode', { namespace: await cluster.namespace() }),
    ...['GatewayRoute', 'VirtualNode', 'VirtualService'].map((kind) => m.member(kind)),
  ]);
  const others = await Promise.all([
    m.member('VirtualNode', {}, { meshRef: { name: m.name, uid: 'an-earlier-mesh' } }),
    m.member('VirtualRouter', {}, { meshRef: undefined }),
    m.member('BackendGroup'),
  ]);
  const run = await t.start(m.request({ takeOver: true }));
  await eventually(
    async () =>
      expect(await t.eventsOf(m.root)).toContainEqual(
        expect.stringMatching(
          /^Warning PendingMembersDeletion: .* virtualService: 1, virtualNode: 2, gatewayRoute: 1$/,
        ),
      ),
    60_000,
  );
  await t.expectAlive(...members);

  const late = await m.member('VirtualRouter');
  await Promise.all(members.map((member) => cluster.remove(member)));
  await run.wait({ until: ({ progress }) => !!progress?.[0]?.waitingFor?.includes(late.metadata.name) });
  expect(await t.finalizersOf(m.root)).toEqual([MEMBERS]);
  await cluster.remove(late);

  expect((await run.wait()).phase).toBe('succeeded');
  await t.expectGone(m.root);
  await t.expectAlive(...others);
});

it.concurrent('names the members, then --take-over, and leaves the finalizer to the controller until then', async () => {
  const m = await mesh();
  const node = await m.member('VirtualNode');
  const { blockers } = await t.run(m.request(), 'blocked');
  expect(blockers.find(({ cause }) => cause === 'members')?.message).toContain(node.metadata.name);

  const second = await t.run(m.request({ deleteMembers: true }), 'blocked');
  expect(second.blockers.find(({ cause }) => cause === 'no-operator')?.fix).toContain('--take-over');
  await t.expectGone(node);
  expect(await t.finalizersOf(m.root)).toEqual([MEMBERS]);

  const result = await destroy('appmesh', m.name, '--take-over');
  expect(result.code, result.stderr).toBe(0);
  await t.expectGone(m.root);
});

it.concurrent('deletes members in order, and never strips what guards AWS', async () => {
  const m = await mesh();
  const route = await m.member('GatewayRoute', { finalizers: [AWS] });
  const gateway = await m.member('VirtualGateway', { finalizers: [ROUTES] });
  const rest = await Promise.all(['VirtualService', 'VirtualRouter', 'VirtualNode'].map((kind) => m.member(kind)));
  const backends = await m.member('BackendGroup');
  const request = m.request({ deleteMembers: true, takeOver: true });

  const blocked = await t.run(request, 'blocked');
  const waves = fieldOf(blocked, 'wave');
  const ordered = [m.root, route, gateway, ...rest];
  expect(ordered.map(({ kind, metadata }) => waves[`${kind}/${metadata.name}`])).toEqual([1, 2, 3, 4, 5, 6]);
  expect(await t.finalizersOf(route)).toEqual([AWS]);
  await t.expectAlive(gateway, ...rest);

  await t.setFinalizers(route, []);
  await t.run(request);
  await t.expectGone(...ordered, backends);
});

it.concurrent('waits with a VirtualGateway for its own routes, beside a controller', async ({ onTestFinished }) => {
  const m = await mesh();
  const { namespace } = m;
  const gateway = await m.member('VirtualGateway', { name: 'edge', finalizers: [ROUTES] });
  const route = await m.member('GatewayRoute', {}, { virtualGatewayRef: refTo(gateway) });
  const other = await m.member('GatewayRoute', {}, { virtualGatewayRef: { ...refTo(gateway), uid: 'earlier' } });
  const cleanup = () => t.expectGone(route);
  const operator = await startOperator(cluster, {
    apiVersion,
    kind: 'VirtualGateway',
    finalizer: ROUTES,
    namespace,
    cleanup,
  });
  onTestFinished(operator.stop);

  await t.run(m.request({ name: 'virtualgateway/edge', namespace, deleteMembers: true }));
  expect(operator.cleaned).toEqual([`${namespace}/edge`]);
  expect(await t.eventsOf(gateway)).toContainEqual(expect.stringMatching(/PendingMembersDeletion.* gatewayRoute: 1$/));
  await t.expectGone(gateway, route);
  await t.expectAlive(m.root, other);
});

it.concurrent('holds a Mesh that has no finalizer, and refuses to strand a kept member', async () => {
  const m = await mesh([]);
  const node = await m.member('VirtualNode');
  await expect(t.plan({ ...m.request({ deleteMembers: true }), keep: ['virtualnodes'] })).rejects.toThrow(
    'would be kept',
  );
  const run = await t.start(m.request());
  await t.untilTerminating(m.root);
  await cluster.remove(node);
  expect((await run.wait()).phase).toBe('succeeded');
  await t.expectGone(m.root);
});
