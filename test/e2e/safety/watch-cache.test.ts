// A cluster with enough custom kinds that empty ones are skipped, behind a network that can stall or cut any connection.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { Kube } from '../../../src/kube/kube.ts';
import { loadClusterConfig } from '../../../src/kube/kubeconfig.ts';
import { Reader } from '../../../src/kube/reader.ts';
import { startApiProxy } from '../../support/api-proxy.ts';
import { binding, clusterRole, configMapIn, dependsOn, KEEP, ownedBy, serviceAccount } from '../../support/builders.ts';
import { connect } from '../../support/cluster.ts';
import { eventually, ownCluster, unique } from '../../support/e2e.ts';
import { startNetworkProxy } from '../../support/network-proxy.ts';

const GROUP = 'crowd.example.com';
const KINDS = Array.from({ length: 52 }, (_, at) => `Kind${at}x`);
const HOLD = 'example.com/hold';

const { controlPlane, cluster, user, stop } = await ownCluster({
  prepare: (access) => Promise.all(KINDS.map((kind) => connect(access).installCrd({ group: GROUP, kind }))),
});
const network = await startNetworkProxy(controlPlane);
const client = new Winddown({ env: { ...user.env, KUBECONFIG: network.kubeconfig } });
afterAll(async () => {
  network.stop();
  await stop();
});

const custom = (kind, namespace, more = {}) => ({
  apiVersion: `${GROUP}/v1`,
  kind,
  metadata: { name: unique('object'), namespace, ...more },
});
const watchOf = (kind, proxy = network) =>
  [...proxy.links].find(
    ({ socketUrl }) => socketUrl?.includes(`/${kind.toLowerCase()}s?`) && !socketUrl.includes('field'),
  );

const destroy = (objects, by = client) =>
  by.destroy({
    target: {
      type: 'objects',
      namespace: objects[0].metadata.namespace,
      refs: objects.map(({ metadata }) => `configmap/${metadata.name}`),
    },
    autoApprove: true,
  });

async function requestsToDestroyOne() {
  const object = await cluster.create(configMapIn('default', unique('plain')));
  const before = network.totals.requests;
  expect((await (await destroy([object])).wait()).phase).toBe('succeeded');
  expect(await cluster.exists(object)).toBe(false);
  return network.totals.requests - before;
}

it('skips the empty custom kinds in later commands', async () => {
  expect(await requestsToDestroyOne()).toBeGreaterThan(KINDS.length);
  await eventually(() => KINDS.every((kind) => watchOf(kind)));
  await eventually(async () => (await requestsToDestroyOne()) < KINDS.length);
});

it('opens its watches after one command, on a cluster too distant for the plan to wait for them', async () => {
  const distant = await startNetworkProxy(controlPlane, 450);
  const kube = Kube.connect(loadClusterConfig({ kubeconfig: distant.kubeconfig }, {}), {});
  onTestFinished(async () => {
    await kube.connection.close();
    distant.stop();
  });
  const listOne = (reader) => reader.tryList(reader.catalog.resolve(KINDS[30]), { namespace: 'default' });

  expect(await Reader.run(kube, listOne, { isFirstPlan: true })).toEqual([]);

  await eventually(() => !!watchOf(KINDS[30], distant), 30_000);
});

const FAULTS = {
  healthy() {},
  cut: (link) => link.cut(),
  stalled: (link) => void link.stall(),
  lagging: (link) => void setTimeout(link.stall(), 600),
};
const scenes = ['before the command', 'during the run'].flatMap((when) =>
  Object.keys(FAULTS).map((fault) => [when, fault]),
);

// Each scene harms the watch of one kind only, while every other connection stays healthy.
it.concurrent.each(scenes.map((scene, at) => [...scene, KINDS[at]]))(
  'keeps a marked dependent that is created %s, when its watch is %s',
  async (when, fault, kind) => {
    const namespace = await cluster.namespace();
    const owner = await cluster.create(configMapIn(namespace, 'owner'));
    const gate = await cluster.create(
      configMapIn(namespace, 'gate', { finalizers: [HOLD], annotations: dependsOn(owner) }),
    );
    const addDependent = () => {
      FAULTS[fault](watchOf(kind));
      return cluster.create(custom(kind, namespace, { ...ownedBy(owner), annotations: KEEP }));
    };

    const early = when === 'before the command' && (await addDependent());
    const run = await destroy(early ? [owner] : [gate, owner]);
    if (!early) await eventually(async () => !!(await cluster.get(gate)).metadata.deletionTimestamp);
    const dependent = early || (await addDependent());
    await cluster.patch(gate, { metadata: { finalizers: [] } });

    const { phase, objects } = await run.wait();
    expect([phase, objects.find((object) => object.kind === kind)?.outcome]).toEqual(['succeeded', 'kept']);
    expect(await cluster.exists(owner)).toBe(false);
    expect((await cluster.get(dependent)).metadata.ownerReferences).toBeUndefined();
  },
);

it.concurrent.each([
  ['is empty otherwise', 0, KINDS[10]],
  ['is emptied first', 1, KINDS[11]],
])('spares a Namespace that %s for a marked object that no watch has reported', async (_, contents, kind) => {
  const name = await cluster.namespace();
  if (contents > 0) await cluster.create(configMapIn(name, 'settings'));
  watchOf(kind).dropEvents();
  await cluster.create(custom(kind, name, { annotations: KEEP }));

  const { blockers } = await (await client.destroy({ target: { type: 'namespace', name }, autoApprove: true })).wait();

  expect(blockers).toMatchObject([{ cause: 'kept' }]);
  const { metadata } = await cluster.get({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  expect(metadata.deletionTimestamp).toBeUndefined();
});

it('sees a marked dependent whose CRD is newer than the last discovery', async () => {
  await cluster.installCrd({ group: GROUP, kind: 'Newcomer' });
  const owner = await cluster.create(configMapIn('default', unique('owner')));
  const dependent = await cluster.create(custom('Newcomer', 'default', { ...ownedBy(owner), annotations: KEEP }));
  expect((await (await destroy([owner])).wait()).phase).toBe('succeeded');
  expect((await cluster.get(dependent)).metadata.ownerReferences).toBeUndefined();
});

it('shares the lists of the whole cluster among ten namespace runs that plan at once', async () => {
  const names = await Promise.all(Array.from({ length: 10 }, () => cluster.namespace()));
  await Promise.all(names.map((name) => cluster.create(configMapIn(name, 'settings'))));
  const isWholeList = ({ url }) => url.startsWith('/api/v1/configmaps?');
  // A plan asks for its RoleBindings together with the whole lists, so the first list is held until all ten have asked.
  const yetToAsk = new Set(names);
  const allHaveAsked = Promise.withResolvers<void>();
  const proxy = await startApiProxy(controlPlane, async (request) => {
    yetToAsk.delete(/namespaces\/([^/]+)\/rolebindings\?/.exec(request.url)?.[1]);
    if (yetToAsk.size === 0) allHaveAsked.resolve();
    if (isWholeList(request)) await allHaveAsked.promise;
  });
  onTestFinished(() => proxy.stop());
  const through = new Winddown({ env: { ...user.env, KUBECONFIG: proxy.kubeconfig } });

  const planned = await Promise.all(
    names.map(async (name) => {
      const run = await through.destroy({ target: { type: 'namespace', name } });
      const { objects } = await run.wait({ until: ({ phase }) => phase === 'awaiting-approval' });
      await run.cancel();
      return objects.filter((object) => object.name === 'settings').map(({ namespace }) => namespace);
    }),
  );

  expect(planned).toEqual(names.map((name) => [name]));
  expect(proxy.requests.filter(isWholeList).length).toBeLessThan(names.length);
});

/** Connects as a ServiceAccount that may read everything, and returns once a watch answers for `kind`. */
async function warmReader(kind) {
  const proxy = await startNetworkProxy(controlPlane);
  const account = await cluster.create(serviceAccount(unique('reader'), { namespace: 'default' }));
  const rules = [{ apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list', 'watch'] }];
  const grant = await cluster.create(
    binding(await cluster.create(clusterRole(unique('read'), { body: { rules } })), account),
  );
  const tokenFile = join(user.folder, unique('token'));
  writeFileSync(tokenFile, await cluster.serviceAccountToken('default', account.metadata.name));
  const kube = Kube.connect({ ...loadClusterConfig({ kubeconfig: proxy.kubeconfig }, {}), user: { tokenFile } }, {});
  onTestFinished(async () => {
    await kube.connection.close();
    proxy.stop();
  });
  const read = (wanted) =>
    Reader.run(kube, (reader) => reader.tryList(reader.catalog.resolve(wanted), { namespace: 'default' }), {
      isFirstPlan: true,
    });
  await eventually(async () => !!(await read('configmap')));
  await eventually(async () => {
    const before = proxy.totals.requests;
    await read(kind);
    const discoveryRequests = 2;
    return !!watchOf(kind, proxy) && proxy.totals.requests - before === discoveryRequests;
  });
  return { read, grant, tokenFile };
}

it('stops answering from watches once a permission is seen to be revoked', async () => {
  const { read, grant } = await warmReader(KINDS[20]);
  await cluster.remove(grant);
  await eventually(async () => (await read('configmap')) === undefined);
  expect(await read(KINDS[20])).toBeUndefined();
});

it('does not answer another identity from the watches of the first', async () => {
  const { read, tokenFile } = await warmReader(KINDS[21]);
  writeFileSync(tokenFile, await cluster.serviceAccountToken('default', 'nobody'));
  // A token file is read again after ten seconds.
  await sleep(10_100);
  expect(await read(KINDS[21])).toBeUndefined();
});

it('replaces a dead connection within seconds', async () => {
  await requestsToDestroyOne();
  for (const link of network.links) link.stall();
  const started = Date.now();
  await requestsToDestroyOne();
  expect(Date.now() - started).toBeLessThan(20_000);
});

it('names a silent conversion webhook within seconds', async () => {
  const silent = createServer((socket) => socket.on('error', () => {}).unref());
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void silent.close());
  const crd = await cluster.installCrd({ group: GROUP, kind: 'Mute', versions: ['v1', 'v2'] });
  await cluster.create(custom('Mute', 'default'));
  const clientConfig = { url: `https://127.0.0.1:${(silent.address() as AddressInfo).port}` };
  const webhook = { conversionReviewVersions: ['v1'], clientConfig };
  await cluster.patch(crd, { spec: { conversion: { strategy: 'Webhook', webhook } } });
  await sleep(1000);

  const object = await cluster.create(configMapIn('default', unique('plain')));
  const started = Date.now();
  const { phase, unread } = await (await destroy([object])).wait();
  expect([phase, await cluster.exists(object)]).toEqual(['succeeded', false]);
  expect(unread).toMatchObject([{ kind: 'Mute', reason: expect.stringContaining('conversion webhook') }]);
  expect(Date.now() - started).toBeLessThan(15_000);
});
