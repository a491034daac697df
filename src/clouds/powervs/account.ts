import { findWorkspaceOffering, type Offering } from './catalog.ts';
import type { Clients } from './clients.ts';
import { wrongAccount } from './errors.ts';
import type { PowerVsScope } from './scope.ts';

/** What every stage works with: one run's clients, its scope, and the IDs behind the scope's names. */
export interface Context extends Clients {
  scope: PowerVsScope;
  accountId: string;
  resourceGroupId: string;
  workspaceOffering: Offering;
}

/** Checks the key, and that its account can be the cluster's. */
export async function enterAccount(clients: Clients, iamApiKey: string, scope: PowerVsScope): Promise<Context> {
  const { call, identity, groups } = clients;
  const key = await call("read the API key's details", () => identity.getApiKeysDetails({ iamApiKey }));
  const accountId = key.result.account_id;

  const cisAccount = scope.cisCrn?.match(/:a\/([^:]+):/)?.[1];
  if (cisAccount && cisAccount !== accountId) {
    const message = `The cluster's CIS instance is in account ${cisAccount}, but the API key is for ${accountId}.`;
    throw wrongAccount(message, 'IBMCLOUD_API_KEY');
  }

  const name = scope.resourceGroup;
  const { result } = await call('list resource groups', () => groups.listResourceGroups({ accountId, name }));
  const resourceGroupId = result.resources.find((group) => group.name === name)?.id;
  if (!resourceGroupId) {
    throw wrongAccount(`Account ${accountId} shows no resource group named ${name}.`, '--resource-group');
  }
  return { ...clients, scope, accountId, resourceGroupId, workspaceOffering: await findWorkspaceOffering(clients) };
}
