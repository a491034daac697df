import type { AzureScope } from './scope.ts';

/** Azure ignores case in names, IDs, types and tag keys, and does not always return the case that it was given. */
export const same = (a: string | undefined, b: string | undefined): boolean =>
  a !== undefined && a.toLowerCase() === b?.toLowerCase();

export const isBelow = (id: string, parentId: string): boolean =>
  id.toLowerCase().startsWith(`${parentId.toLowerCase()}/`);

export const groupId = (subscriptionId: string, group: string): string =>
  `/subscriptions/${subscriptionId}/resourceGroups/${group}`;

/** The resource group in an ID, or an empty string for an ID above group level. */
export const groupOf = (id: string): string => /\/resourceGroups\/([^/]+)/i.exec(id)?.[1] ?? '';

/** The groups that `hypershift create cluster azure` makes. */
export function generatedGroups({ name, infraId }: AzureScope): { main: string; vnet: string; nsg: string } {
  return { main: `${name}-${infraId}`, vnet: `${name}-vnet-${infraId}`, nsg: `${name}-nsg-${infraId}` };
}

export const mainGroup = (scope: AzureScope): string =>
  scope.resourceGroupName ?? scope.specResourceGroup ?? generatedGroups(scope).main;

export const GROUP = 'Microsoft.Resources/resourceGroups';
export const ROLE_ASSIGNMENT = 'Microsoft.Authorization/roleAssignments';
export const DNS_ZONE = 'Microsoft.Network/privateDnsZones';
export const DNS_LINK = `${DNS_ZONE}/virtualNetworkLinks`;

/** The name of a permission, as a role definition spells it. */
export const actionOn = (type: string, verb: 'read' | 'delete'): string =>
  `${type === GROUP ? 'Microsoft.Resources/subscriptions/resourceGroups' : type}/${verb}`;
