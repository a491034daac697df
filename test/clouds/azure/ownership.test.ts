import { describe, expect, test } from 'vitest';
import { groupId } from '../../support/azure/state.ts';
import { discoverAll, runCleanup } from '../../support/run-cleanup.ts';
import { blockedBy, twoClusters } from './fixture.ts';

const STORAGE = 'Microsoft.Storage/storageAccounts';
const ZONE = 'Microsoft.Network/privateDnsZones';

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

describe('a custom group', () => {
  test("known only from the spec loses the cluster's resources, and stays", async () => {
    const { state, others, open } = await twoClusters({ group: 'custom' });
    state.deleteMs = 0;
    const payroll = state.add('custom', STORAGE, 'payroll');
    await runCleanup(await open({ specResourceGroup: 'custom' }));
    expect(state.ids()).toEqual([...others, groupId('custom'), payroll].sort());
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
