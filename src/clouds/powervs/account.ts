import type GlobalCatalog from '@ibm-cloud/platform-services/global-catalog/v1.js';
import { BlockedError } from '../../model/errors.ts';
import { allPages, type Clients } from './clients.ts';
import type { PowerVsScope } from './scope.ts';

/** What every stage works with: one run's clients, its scope, and the IDs behind the scope's names. */
export interface Context extends Clients {
  scope: PowerVsScope;
  accountId: string;
  resourceGroupId: string;
  workspaceOffering: { resourceId: string; resourcePlanId: string };
}

export function wrongAccount(message: string, flag: string): BlockedError {
  return new BlockedError({
    cause: 'cloud-account',
    message,
    fix: `Use an API key of the cluster's account that can see it, and check ${flag}.`,
  });
}

async function catalogId(
  { call }: Clients,
  name: string,
  list: (offset: number) => Promise<{ result: GlobalCatalog.EntrySearchResult }>,
): Promise<string> {
  const entries = await allPages(async (offset: number = 0) => {
    const { resources = [], count = 0 } = (await call('read the global catalog', () => list(offset))).result;
    const read = offset + resources.length;
    return { items: resources, next: read < count ? read : undefined };
  });
  const id = entries.find((entry) => entry.name === name)?.id;
  if (!id) throw new Error(`IBM Cloud's catalog has no entry named ${name}.`);
  return id;
}

export function catalogServiceId(clients: Clients, name: string): Promise<string> {
  return catalogId(clients, name, (offset) => clients.catalog.listCatalogEntries({ q: name, include: '*', offset }));
}

async function findWorkspaceOffering(clients: Clients): Promise<Context['workspaceOffering']> {
  const resourceId = await catalogServiceId(clients, 'power-iaas');
  const resourcePlanId = await catalogId(clients, 'power-virtual-server-group', (offset) =>
    clients.catalog.getChildObjects({ id: resourceId, kind: 'plan', offset }),
  );
  return { resourceId, resourcePlanId };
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
