import type { CleanupStage } from '../cleanup.ts';
import { DNS_LINK, DNS_ZONE, same } from './names.ts';

interface Kind {
  /** The stage that deletes it when its group stays. */
  stage: string;
  apiVersion?: string;
}

const NETWORK_API = '2023-11-01';

const KINDS: Record<string, Kind> = {
  [DNS_LINK]: { stage: 'dns-links', apiVersion: '2020-06-01' },
  [DNS_ZONE]: { stage: 'dns-zones', apiVersion: '2020-06-01' },
  'Microsoft.Compute/virtualMachines': { stage: 'virtual-machines', apiVersion: '2024-03-01' },
  'Microsoft.Compute/disks': { stage: 'disks', apiVersion: '2023-10-02' },
  'Microsoft.Network/privateEndpoints': { stage: 'private-links', apiVersion: NETWORK_API },
  'Microsoft.Network/privateLinkServices': { stage: 'private-links', apiVersion: NETWORK_API },
  'Microsoft.Network/networkInterfaces': { stage: 'network-interfaces', apiVersion: NETWORK_API },
  'Microsoft.Network/loadBalancers': { stage: 'load-balancers', apiVersion: NETWORK_API },
  'Microsoft.Network/publicIPAddresses': { stage: 'public-ips', apiVersion: NETWORK_API },
  'Microsoft.Network/virtualNetworks': { stage: 'virtual-networks', apiVersion: NETWORK_API },
  'Microsoft.Network/networkSecurityGroups': { stage: 'subnet-attachments', apiVersion: NETWORK_API },
  'Microsoft.Network/routeTables': { stage: 'subnet-attachments', apiVersion: NETWORK_API },
  'Microsoft.Storage/storageAccounts': { stage: 'other-resources', apiVersion: '2023-01-01' },
  'Microsoft.ManagedIdentity/userAssignedIdentities': { stage: 'other-resources', apiVersion: '2023-01-31' },
};

export function kindOf(type: string): Kind {
  return Object.entries(KINDS).find(([known]) => same(known, type))?.[1] ?? { stage: 'other-resources' };
}

/** A type that we do not know is taken to hold data. So is a public DNS zone, which HyperShift never creates. */
export const holdsData = (type: string): boolean =>
  same(type, 'Microsoft.Network/dnsZones') ||
  !/^Microsoft\.(Network|ManagedIdentity|Compute\/(virtualMachines|availabilitySets))(\/|$)/i.test(type);

/** For a main group that goes whole. A subnet outlives its interfaces, and a security group its subnets. */
export const GROUP_STAGES: CleanupStage[] = [
  { name: 'role-assignments', after: [] },
  { name: 'resource-group', after: ['role-assignments'] },
  { name: 'vnet-group', after: ['resource-group'] },
  { name: 'nsg-group', after: ['vnet-group'] },
];

/** For a main group that may stay, so that the cluster's resources leave it one by one. */
export const RESOURCE_STAGES: CleanupStage[] = [
  { name: 'role-assignments', after: [] },
  { name: 'resource-group', after: ['role-assignments'] },
  { name: 'dns-links', after: ['role-assignments'] },
  { name: 'private-links', after: ['role-assignments'] },
  { name: 'virtual-machines', after: ['role-assignments'] },
  { name: 'dns-zones', after: ['dns-links'] },
  { name: 'disks', after: ['virtual-machines'] },
  { name: 'other-resources', after: ['virtual-machines'] },
  { name: 'network-interfaces', after: ['virtual-machines', 'private-links'] },
  { name: 'load-balancers', after: ['network-interfaces'] },
  { name: 'public-ips', after: ['load-balancers'] },
  { name: 'virtual-networks', after: ['load-balancers', 'dns-links'] },
  { name: 'vnet-group', after: ['resource-group', 'load-balancers', 'dns-links'] },
  { name: 'subnet-attachments', after: ['virtual-networks', 'vnet-group'] },
  { name: 'nsg-group', after: ['virtual-networks', 'vnet-group'] },
];
