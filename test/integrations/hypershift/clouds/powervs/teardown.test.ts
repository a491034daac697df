import { expect, test } from 'vitest';
import { addFootprint } from '../../../../support/powervs/footprint.ts';
import { stageDeletes } from '../../../../support/powervs/server.ts';
import { blocked, setUp } from '../../../../support/powervs/setup.ts';
import { failure, notFound } from '../../../../support/powervs/state.ts';
import { discoverAll, runCleanup, survivorIds } from '../../../../support/run-cleanup.ts';

test('a full footprint goes in order, over short pages and slow deletes, and its neighbour stays whole', async () => {
  const { cloud, state, open, destroy } = await setUp();
  Object.assign(state, { pageSize: 1, deleteMs: 120 });
  addFootprint(state, { name: 'demo-2' });
  const neighbour = state.of('demo-2');

  const session = await open();
  const { planned, late, remaining } = await runCleanup(session);

  expect(state.of('demo')).toEqual([]);
  expect(state.of('demo-2')).toEqual(neighbour);
  expect([late, remaining]).toEqual([[], []]);
  expect(planned).toHaveLength(23);
  expect(planned.filter(({ data }) => data).map(({ type }) => type)).toEqual(['bucket', 'object-storage', 'workspace']);
  expect(JSON.stringify(planned)).not.toMatch(/dummy-/);
  // The stand-in turns down whatever comes too early or twice.
  expect(cloud.log.filter(({ status }) => status >= 400 && status !== 404)).toEqual([]);
  for (const { name } of session.stages) {
    expect(cloud.log.map(({ request }) => request)).toContainEqual(expect.stringMatching(stageDeletes[name]));
  }
  expect((await destroy()).planned).toEqual([]);
  expect(await survivorIds(session, planned)).toEqual([]);
});

test('every type of resource is still seen once a new name has taken its evidence', async () => {
  const { demo, open } = await setUp();
  const session = await open();
  const planned = await discoverAll(session);
  for (const item of [demo.record, demo.vpc, demo.workspace, demo.gateway, demo.storage, ...demo.serviceIds])
    item.name = 'other';
  expect(await discoverAll(session)).toEqual([]);
  expect(await survivorIds(session, planned)).toEqual(planned.map(({ id }) => id).sort());
});

test('planning changes nothing, and finds the same with or without the HostedCluster', async () => {
  const { cloud, demo, plan } = await setUp();
  expect(await plan(demo.spec)).toEqual(await plan());
  expect(cloud.log.filter(({ request }) => !/^GET |identity\/token$/.test(request))).toEqual([]);
});

test('credentials that expire in mid-run block it, and fresh ones finish it', async () => {
  const { cloud, state, demo, open } = await setUp();
  const pause = cloud.pauseAt(stageDeletes['load-balancers']);
  const run = runCleanup(await open(demo.spec));
  await pause.reached;
  cloud.expireCredentials();
  pause.release();
  await expect(run).rejects.toMatchObject(blocked('credentials', 'no longer accepts'));
  await expect(open()).rejects.toMatchObject(blocked('credentials', 'rejected the API key'));
  expect(state.of('demo')).toContain(`vpc ${demo.vpc.id}`);

  await runCleanup(await open(demo.spec, cloud.freshEnv()));
  expect(state.of('demo')).toEqual([]);
});

test('an aborted session sends nothing more', async () => {
  const { cloud, open } = await setUp();
  const controller = new AbortController();
  const session = await open({}, cloud.env, controller.signal);
  const found = await session.discover('service-ids', []);
  controller.abort();
  cloud.log.length = 0;
  await expect(session.remove('service-ids', found)).rejects.toMatchObject({ name: 'AbortError' });
  expect(cloud.log).toEqual([]);
});

test('throttling and server errors are retried', async () => {
  const { cloud, state, demo, open } = await setUp();
  const session = await open();
  const found = await session.discover('service-ids', []);
  cloud.fail(/^DELETE/, failure(429, 'slow down'), 2);
  cloud.fail(/^DELETE/, failure(503, 'try later'), 1);
  expect(await session.remove('service-ids', found)).toEqual([]);
  expect(demo.serviceIds.filter(({ id }) => state.get('service-id', id))).toEqual([]);
});

test('one denied or locked service ID does not spare the rest, and the denial names its action', async () => {
  const { cloud, state, demo, attempt } = await setUp();
  const [denied, locked] = demo.serviceIds;
  locked.locked = true;
  const allow = cloud.fail(new RegExp(`^DELETE .*/${denied.id}$`), failure(403, 'no'));
  await expect(attempt('service-ids')).rejects.toMatchObject(blocked('permission', 'delete a service ID'));
  expect(demo.serviceIds.filter(({ id }) => state.get('service-id', id))).toEqual([denied, locked]);
  allow();
  expect((await attempt('service-ids')).held).toEqual([expect.stringContaining('the service ID is locked')]);
});

test('what vanished since the last look counts as deleted', async () => {
  const { state, open, plan } = await setUp();
  const [session, planned] = await Promise.all([open(), plan()]);
  state.items = [];
  for (const resource of planned) {
    expect(await session.remove(resource.stage, [resource])).toEqual([]);
  }
});

test.each(['removed', 'pending_reclamation', 'purged'])('a failed workspace goes, and ends as %s', async (end) => {
  const { cloud, state, demo, open } = await setUp();
  for (const { parent } of state.all('dhcp')) state.items = state.items.filter((item) => item.parent !== parent);
  state.drop(demo.gateway);
  Object.assign(state, { instancesEndAs: end, deleteMs: 60_000 });
  demo.workspace.state = 'failed';
  const session = await open();
  const found = await session.discover('workspaces', []);
  expect(found.map(({ id }) => id)).toEqual([demo.workspace.id]);
  expect(await session.discover('dhcp-servers', found)).toEqual([]);

  await session.remove('workspaces', found);
  expect(await session.discover('workspaces', found)).toEqual(found);
  demo.workspace.goneAt = 0;
  expect(await session.discover('workspaces', found)).toEqual([]);
  await session.remove('workspaces', found);
  expect(cloud.log.filter(({ request }) => request.startsWith('DELETE'))).toHaveLength(1);
});

test('a DHCP server remains until PowerVS says that its machine does not exist', async () => {
  const { cloud, state, open } = await setUp();
  const session = await open();
  const found = await session.discover('dhcp-servers', []);
  await session.remove('dhcp-servers', found);
  expect(state.all('dhcp')).toEqual([]);
  const answer = (description) => cloud.fail(/pvm-instances\//, { status: 400, body: { description } }, 2);
  cloud.fail(/pvm-instances\//, { status: 522 }, 1);
  answer('unable to get the server volume attachment list');
  expect(await session.discover('dhcp-servers', found)).toEqual(found);
  answer('pvm-instance does not exist');
  expect(await session.discover('dhcp-servers', found)).toEqual([]);
});

test('a bucket with more objects than one batch takes is emptied', async () => {
  const { state, demo, attempt } = await setUp();
  for (let index = 0; index < 1100; index++) state.add('object', { parent: demo.bucket.id, key: `a&b/${index}` });
  expect((await attempt('buckets')).held).toEqual([]);
  expect(state.all('bucket')).toEqual([]);
});

test('a failure inside a successful batch is reported', async () => {
  const { state, demo, attempt } = await setUp();
  const object = state.add('object', { parent: demo.bucket.id, key: 'kept', refusal: 'InvalidRequest' });
  expect((await attempt('buckets')).held).toEqual([expect.stringContaining('InvalidRequest')]);
  object.refusal = 'AccessDenied';
  await expect(attempt('buckets')).rejects.toMatchObject(blocked('permission', 'delete objects'));
});

test('a list that repeats a page is an error, not an endless loop', async () => {
  const { cloud, attempt } = await setUp();
  cloud.fail(/transit_gateways$/, { status: 200, body: { transit_gateways: [], next: { start: 'again' } } });
  await expect(attempt('transit-gateways')).rejects.toThrow('same page');
});

test.each([
  ['dns-records', /\/dns_records$/],
  ['buckets', /^GET s3\.[^/]+$/],
  ['resource-keys', /\/resource_keys$/],
  ['gateway-connections', /\/connections$/],
  ['dhcp-servers', /\/dhcp$/],
])('a 404 for the list of %s is not an empty list while what holds them is there', async (stage, list) => {
  const { cloud, demo, attempt } = await setUp();
  cloud.fail(list, notFound);
  await expect(attempt(stage, demo.spec)).rejects.toThrow('404');
});

test('object storage stays while its buckets cannot be listed', async () => {
  const { cloud, state, demo, attempt } = await setUp();
  cloud.fail(/^GET s3\.[^/]+$/, notFound);
  expect((await attempt('object-storage')).held).toEqual([expect.stringContaining('list buckets')]);
  expect(state.of('demo')).toContain(`bucket ${demo.bucket.id}`);
});

test.each(['zone', 'instance'])('there are no records once their CIS %s is gone', async (kind) => {
  const { state, demo, attempt } = await setUp();
  const zone = state.get('zone', demo.spec.cisZoneId);
  state.drop(kind === 'zone' ? zone : state.get('instance', zone.parent));
  expect((await attempt('dns-records', demo.spec)).found).toEqual([]);
});

test.each([
  ['dns-records', /\/dns_records$/, { result: [], result_info: { total_count: 1 } }],
  ['vpcs', /\/vpcs$/, { vpcs: [], next: { href: 'https://127.0.0.1/v1/vpcs?page=2' } }],
])('a list of %s that stops short is an error', async (stage, list, body) => {
  const { cloud, attempt } = await setUp();
  cloud.fail(list, { status: 200, body });
  await expect(attempt(stage)).rejects.toThrow('returned an incomplete list');
});
