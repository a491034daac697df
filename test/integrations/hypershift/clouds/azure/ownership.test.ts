import { describe, expect, test } from 'vitest';
import { blockedBy, twoClusters } from '../../../../support/azure/fixture.ts';
import { addPrivateLink } from '../../../../support/azure/footprint.ts';
import { groupId } from '../../../../support/azure/state.ts';
import { discoverAll, reasonsToStay, runCleanup, survivorIds } from '../../../../support/run-cleanup.ts';

const STORAGE = 'Microsoft.Storage/storageAccounts';
const ZONE = 'Microsoft.Network/privateDnsZones';
const idsOf = (resources) => resources.map(({ id }) => id);

describe('preserve mode', () => {
  const preserve = { resourceGroupName: 'shared', preserveResourceGroup: true };

  test('takes the cluster out of a group that it shares, in an order that Azure accepts', async () => {
    const { state, cluster, others, open, deletes } = await twoClusters({ sharedGroup: 'shared' });
    state.deleteMs = 0;
    const lookalikes = [
      state.add('shared', STORAGE, 'demo'),
      state.add('shared', 'Microsoft.Network/publicIPAddresses', 'demo-3'),
      state.add('shared', 'Microsoft.Compute/disks', 'demo-backup', { managedBy: cluster.machine }),
      state.add('shared', 'Microsoft.Network/loadBalancers', 'demo-internal', {
        tags: { 'kubernetes.io_cluster.demo': 'shared' },
      }),
      state.add('shared', ZONE, 'demo.corp.example'),
      state.add('shared', ZONE, 'demo-azurecluster.example.org'),
      state.add('shared', `${ZONE}/virtualNetworkLinks`, 'demo-azurecluster.example.org/demo-namesake'),
    ];
    const { planned, late } = await runCleanup(await open(preserve));
    expect(state.ids()).toEqual([...others, ...lookalikes].sort());
    expect(late).toEqual([]);
    const data = planned.filter((resource) => resource.data).map(({ id }) => id);
    expect(data.sort()).toEqual([cluster.systemDisk, cluster.volume, cluster.registry].sort());
    // A delete out of order is refused, and so would be sent twice.
    expect(deletes()).toHaveLength(new Set(deletes()).size);
  });

  test('spares a zone that also serves another network, even one linked since the plan', async () => {
    const { state, cluster, open } = await twoClusters({ sharedGroup: 'shared' });
    const session = await open(preserve);
    const planned = await session.discover('dns-zones', []);
    expect(planned.map(({ id }) => id)).toEqual([cluster.zone]);
    state.add('shared', `${ZONE}/virtualNetworkLinks`, `${state.get(cluster.zone).name}/office`);
    expect(await session.discover('dns-zones', [])).toEqual([]);
    expect(await session.discover('dns-zones', planned)).toEqual([]);
    expect(await survivorIds(session, planned)).toEqual([cluster.zone]);
  });

  test("spares what has the cluster's name, but was made by another cluster's cloud controller", async () => {
    const { state, cluster, open } = await twoClusters({ sharedGroup: 'shared' });
    const addresses = async (owner) => {
      state.get(cluster.egress).tags = { 'k8s-azure-cluster-name': owner };
      return (await (await open(preserve)).discover('public-ips', [])).map(({ id }) => id);
    };
    expect(await addresses('other')).not.toContain(cluster.egress);
    expect(await addresses('kubernetes')).toContain(cluster.egress);
  });

  test("keeps the guest's volumes unless told otherwise, but not system disks or the registry", async () => {
    const { state, cluster, others, open } = await twoClusters({ sharedGroup: 'shared' });
    state.deleteMs = 0;
    const fileShares = state.add('shared', STORAGE, 'f0a1b2', { tags: { 'k8s-azure-created-by': 'azure' } });
    const session = await open({ ...preserve, deleteVolumes: undefined });
    await runCleanup(session);
    expect(state.ids()).toEqual([...others, cluster.volume, fileShares].sort());
    expect(Object.keys(await reasonsToStay(session))).toEqual([cluster.volume, fileShares]);

    await runCleanup(await open({ ...preserve, alsoDelete: ['f0a1b2'] }));
    expect(state.ids()).toEqual([...others, cluster.volume].sort());
  });

  test('takes what Private Link added, unless another private cluster shares the group', async () => {
    const { state, others, open } = await twoClusters({ sharedGroup: 'shared' });
    state.deleteMs = 0;
    const own = addPrivateLink(state, 'shared', 'demo');
    const session = await open(preserve);
    const planned = await discoverAll(session);
    state.remove(own[0]);
    expect(idsOf(await discoverAll(session, planned))).toEqual(expect.arrayContaining(own.slice(2)));
    addPrivateLink(state, 'shared', 'demo');
    await runCleanup(session);
    expect(state.ids()).toEqual(others);

    const [zone, link, ...ambiguous] = addPrivateLink(state, 'shared', 'demo');
    addPrivateLink(state, 'shared', 'demo-2', 'oauth-openshift');
    expect(idsOf(await discoverAll(session))).toEqual([link, zone]);
    expect(Object.keys(await reasonsToStay(session))).toEqual(expect.arrayContaining(ambiguous.slice(0, 3)));
  });

  test('leaves a disk that has lost its tag since the plan, and still sees it', async () => {
    const { state, cluster, others, open } = await twoClusters({ sharedGroup: 'shared' });
    state.deleteMs = 0;
    const session = await open(preserve);
    const planned = await discoverAll(session);
    state.get(cluster.volume).tags = {};
    expect(idsOf(await session.discover('disks', planned))).toEqual([cluster.systemDisk]);
    await runCleanup(session);
    expect(state.ids()).toEqual([...others, cluster.volume].sort());
    expect(await survivorIds(session, planned)).toEqual([cluster.volume]);
  });

  test('keeps the default group too', async () => {
    const { state, others, open } = await twoClusters();
    state.deleteMs = 0;
    await runCleanup(await open({ preserveResourceGroup: true }));
    expect(state.ids()).toEqual([...others, groupId('demo-demo')].sort());
  });

  test('a delete that fails is not success, and its holder is named', async () => {
    const { state, cluster, open } = await twoClusters({ sharedGroup: 'shared' });
    state.deleteMs = 0;
    const gateway = state.add('shared', 'Microsoft.Network/natGateways', 'theirs', { uses: [cluster.egress] });
    const { remaining, held } = await runCleanup(await open(preserve), { patienceMs: 0 });
    expect(remaining.map(({ id }) => id)).toEqual([cluster.egress]);
    expect(held).toEqual([expect.stringContaining(gateway)]);
  });
});

const RELEASED_WORDING = {
  tag: 'tag kubernetes.io_cluster.demo=owned',
  contents: "named by --resource-group-name, and holds only this cluster's resources",
};

describe.each([
  ['reworded evidence', (resource) => ({ ...resource, evidence: 'other words' })],
  [
    'the records of an earlier release, which have no basis',
    (resource) => ({
      ...resource,
      evidence: RELEASED_WORDING[resource.detail?.basis] ?? 'other words',
      detail: resource.detail?.group ? resource.detail : undefined,
    }),
  ],
])('a run with %s', (_, stored) => {
  test('deletes a system disk after its machine, but not a disk that has lost its tag', async () => {
    const { state, cluster, open } = await twoClusters({ sharedGroup: 'shared' });
    state.get(cluster.systemDisk).tags = {};
    const session = await open({ resourceGroupName: 'shared', preserveResourceGroup: true });
    const known = (await session.discover('disks', [])).map(stored);
    state.remove(cluster.machine);
    state.get(cluster.volume).tags = {};
    expect(idsOf(await session.discover('disks', []))).toEqual([]);
    expect(idsOf(await session.discover('disks', known))).toEqual([cluster.systemDisk]);
  });

  test('still deletes a group that was planned for its contents, once those are gone', async () => {
    const { state, open } = await twoClusters({ group: 'custom' });
    const session = await open({ resourceGroupName: 'custom' });
    const known = (await session.discover('resource-group', [])).map(stored);
    for (const id of state.ids().filter((id) => id.startsWith(`${groupId('custom')}/`))) state.remove(id);
    await expect(session.discover('resource-group', [])).rejects.toMatchObject(blockedBy('cloud-ownership', 'empty'));
    expect(idsOf(await session.discover('resource-group', known))).toEqual([groupId('custom')]);
  });
});

describe.each([
  ['the default group', 'demo-demo', {}],
  ['a private cluster in a group named by flag', 'custom', { resourceGroupName: 'custom' }],
])('volumes of %s', (_, group, flags) => {
  const scope = { ...flags, deleteVolumes: undefined };
  async function setUp() {
    const fixture = await twoClusters({ group });
    fixture.state.deleteMs = 0;
    addPrivateLink(fixture.state, group, 'demo');
    return fixture;
  }

  test('stay with their group, which is otherwise emptied', async () => {
    const { state, cluster, others, open } = await setUp();
    const session = await open(scope);
    const { planned, late } = await runCleanup(session);
    expect([state.ids(), late]).toEqual([[...others, groupId(group), cluster.volume].sort(), []]);
    expect(await reasonsToStay(session, planned)).toHaveProperty([cluster.volume]);
  });

  test('do not keep the group if the operator deletes them after the plan', async () => {
    const { state, cluster, others, open } = await setUp();
    const plan = idsOf(await discoverAll(await open({ ...scope, operatorGoesFirst: true })));
    expect(plan).not.toContain(cluster.volume);
    state.remove(cluster.volume);
    const { planned } = await runCleanup(await open(scope));
    expect(plan).toEqual(expect.arrayContaining(idsOf(planned)));
    expect(state.ids()).toEqual(others);
  });

  test("stay even with --delete-volumes while a stranger's machine uses them", async () => {
    const { state, cluster, neighbour, others, open } = await setUp();
    state.get(cluster.volume).managedBy = neighbour.machine;
    await runCleanup(await open(flags));
    expect(state.ids()).toEqual([...others, groupId(group), cluster.volume].sort());
  });

  test('go if the approved plan showed them going with the group', async () => {
    const { cluster, open } = await setUp();
    const approved = await discoverAll(await open(flags));
    const found = await (await open(scope)).discover('resource-group', approved);
    expect(idsOf(found)).toEqual(expect.arrayContaining([groupId(group), cluster.volume]));
  });
});

describe('a custom group', () => {
  test("known only from the spec loses the cluster's resources, and stays", async () => {
    const { state, others, open } = await twoClusters({ group: 'custom' });
    state.deleteMs = 0;
    const payroll = state.add('custom', STORAGE, 'payroll');
    await runCleanup(await open({ specResourceGroup: 'custom' }));
    expect(state.ids()).toEqual([...others, groupId('custom'), payroll].sort());
  });

  test('that loses its tag since the plan stays, with what was to go with it', async () => {
    const { state, open } = await twoClusters({ group: 'custom' });
    state.deleteMs = 0;
    const payroll = state.add('custom', STORAGE, 'payroll');
    state.get(groupId('custom')).tags = { 'kubernetes.io_cluster.demo': 'owned' };
    const session = await open({ specResourceGroup: 'custom' });
    const planned = await discoverAll(session);
    state.get(groupId('custom')).tags = {};
    await runCleanup(session);
    expect(await survivorIds(session, planned)).toEqual([groupId('custom'), payroll]);
  });

  test("named by flag goes whole if all in it is the cluster's, and a rerun succeeds", async () => {
    const { state, others, open } = await twoClusters({ group: 'custom' });
    state.deleteMs = 0;
    await runCleanup(await open({ resourceGroupName: 'custom' }));
    expect(state.ids()).toEqual(others);
    expect((await runCleanup(await open({ resourceGroupName: 'custom' }))).planned).toEqual([]);
  });

  test('stays approved when its machines go before their disks, but not when a stranger arrives', async () => {
    const { state, cluster, open } = await twoClusters({ group: 'custom' });
    const session = await open({ resourceGroupName: 'custom' });
    const plan = await session.discover('resource-group', []);
    state.remove(cluster.machine);
    expect(await session.discover('resource-group', plan)).toEqual(plan);
    state.add('custom', STORAGE, 'payroll');
    await expect(session.discover('resource-group', plan)).rejects.toMatchObject(
      blockedBy('cloud-ownership', 'payroll'),
    );
  });

  test('named by flag is refused if it holds anything else, until it is tagged', async () => {
    const { state, others, open, deletes } = await twoClusters({ group: 'custom' });
    state.deleteMs = 0;
    const payroll = state.add('custom', STORAGE, 'payroll');
    const session = await open({ resourceGroupName: 'custom', specResourceGroup: 'Custom' });
    await expect(runCleanup(session)).rejects.toMatchObject(blockedBy('cloud-ownership', 'payroll'));
    expect(deletes()).toEqual([]);

    state.get(groupId('custom')).tags = { 'kubernetes.io_cluster.demo': 'owned' };
    expect((await runCleanup(session)).planned).toContainEqual(expect.objectContaining({ id: payroll, data: true }));
    expect(state.ids()).toEqual(others);
  });

  test.each([
    ["is the neighbour's", 'demo-2-demo-2', 'it holds'],
    ['is empty', 'spare', 'it is empty'],
    ['is mistyped', 'demo-dmeo', 'does not exist'],
  ])('that %s is refused', async (_, resourceGroupName, why) => {
    const { state, open } = await twoClusters();
    state.addGroup('spare');
    await expect(open({ resourceGroupName }).then(discoverAll)).rejects.toMatchObject(
      blockedBy('cloud-ownership', why),
    );
  });
});

test('a default group that another cluster has moved into is refused', async () => {
  const { open } = await twoClusters({ sharedGroup: 'demo-demo' });
  await expect(discoverAll(await open())).rejects.toMatchObject(blockedBy('cloud-ownership', 'demo-2'));
});

test("a default group that holds another cluster's address is refused", async () => {
  const { state, open } = await twoClusters();
  const tags = { 'k8s-azure-cluster-name': 'demo-2' };
  state.add('demo-demo', 'Microsoft.Network/publicIPAddresses', 'ingress', { tags });
  await expect(discoverAll(await open())).rejects.toMatchObject(blockedBy('cloud-ownership', 'demo-2'));
});

test('the plan names a public DNS zone that goes with its group', async () => {
  const { state, open } = await twoClusters();
  const id = state.add('demo-demo', 'Microsoft.Network/dnszones', 'example.org');
  expect(await discoverAll(await open())).toContainEqual(expect.objectContaining({ id, data: true }));
});

test.each([
  ['a mistyped name', undefined, { name: 'dmeo' }, 'demo-demo'],
  ['a custom group that nobody named', 'custom', {}, 'custom'],
])('%s is refused, not taken for a group that is gone', async (_, group, scope, actual) => {
  const { open } = await twoClusters({ group });
  await expect(open(scope)).rejects.toMatchObject(blockedBy('cloud-ownership', `roles in resource group ${actual}`));
});
