import { v5 as uuid } from 'uuid';
import { ASSIGNMENT, type AzureState, groupId } from './state.ts';

export const DNS_GROUP = 'dns';

export function assignRole(state: AzureState, infraId: string, component: string, group: string): string {
  return state.add(group, ASSIGNMENT, uuid(`${infraId}-${component}-${groupId(group)}`, uuid.DNS));
}

interface FootprintOptions {
  name: string;
  infraId: string;
  group?: string;
  /** Also a network with its route table, and a private link service, in the main group. */
  ownNetwork?: boolean;
}

/** Adds what a running hosted cluster has in Azure. `ids` is all of it, without the groups that were there before. */
export function addFootprint(
  state: AzureState,
  { name, infraId, group = `${name}-${infraId}`, ownNetwork }: FootprintOptions,
) {
  state.add(DNS_GROUP, 'Microsoft.Network/dnsZones', 'example.com');
  const before = new Set(state.ids());
  const [vnetGroup, nsgGroup] = [`${name}-vnet-${infraId}`, `${name}-nsg-${infraId}`];
  const openshift = { tags: { [`kubernetes.io_cluster.${infraId}`]: 'owned' } };
  const clusterApi = { tags: { [`sigs.k8s.io_cluster-api-provider-azure_cluster_${infraId}`]: 'owned' } };
  const network = (type: string, ...rest: [string, object?]) => state.add(group, `Microsoft.Network/${type}`, ...rest);
  const compute = (type: string, ...rest: [string, object?]) => state.add(group, `Microsoft.Compute/${type}`, ...rest);

  const nsg = state.add(nsgGroup, 'Microsoft.Network/networkSecurityGroups', `${name}-${infraId}-nsg`);
  const vnet = state.add(vnetGroup, 'Microsoft.Network/virtualNetworks', `${name}-${infraId}`, { uses: [nsg] });
  const zoneName = `${name}-azurecluster.example.com`;
  const zone = network('privateDnsZones', zoneName);
  network('privateDnsZones/virtualNetworkLinks', `${zoneName}/${name}-${infraId}`, { uses: [zone] });
  const egress = network('publicIPAddresses', infraId);
  const ingress = network('publicIPAddresses', `${infraId}-a1b2`, { tags: { 'k8s-azure-cluster-name': infraId } });
  const balancer = network('loadBalancers', infraId, { uses: [egress, ingress] });
  const machineName = `${infraId}-workers-x7k2p`;
  const nic = network('networkInterfaces', `${machineName}-nic`, { ...clusterApi, uses: [vnet, balancer] });
  const set = compute('availabilitySets', `${infraId}-workers`, clusterApi);
  const managedBy = `${groupId(group)}/providers/Microsoft.Compute/virtualMachines/${machineName}`;
  const systemDisk = compute('disks', `${machineName}_OSDisk`, { managedBy });
  const volume = compute('disks', `pvc-${uuid(infraId, uuid.DNS)}`, { ...openshift, managedBy });
  const machine = compute('virtualMachines', machineName, { ...clusterApi, uses: [nic, set, systemDisk, volume] });
  const registryName = `imageregistry${infraId.replaceAll('-', '')}`;
  const registry = state.add(group, 'Microsoft.Storage/storageAccounts', registryName, openshift);
  state.add(group, 'Microsoft.ManagedIdentity/userAssignedIdentities', `${name}-ingress-${infraId}`);
  if (ownNetwork) {
    const routes = network('routeTables', `${infraId}-routes`, clusterApi);
    const inner = network('virtualNetworks', `${name}-${infraId}`, { uses: [routes] });
    network('privateLinkServices', `${infraId}-api`, { ...openshift, uses: [balancer, inner] });
  }

  const roles = {
    [group]: 'cpo capz cloud-provider azure-file azure-disk ingress cncc ciro ciroWI azure-diskWI azure-fileWI',
    [nsgGroup]: 'cpo cloud-provider azure-file',
    [vnetGroup]: 'cpo cloud-provider azure-file ingress cncc capz',
    [DNS_GROUP]: 'ingress',
  };
  for (const [at, components] of Object.entries(roles)) {
    for (const component of components.split(' ')) assignRole(state, infraId, component, at);
  }
  const ids = state.ids().filter((id) => !before.has(id));
  return { ids, group, vnetGroup, nsgGroup, nsg, vnet, zone, egress, machine, systemDisk, volume, registry };
}
