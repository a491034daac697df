import type GlobalCatalog from '@ibm-cloud/platform-services/global-catalog/v1.js';
import { allPages, type Clients } from './clients.ts';

export type Offering = { resourceId: string; resourcePlanId: string };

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

export async function findWorkspaceOffering(clients: Clients): Promise<Offering> {
  const resourceId = await catalogServiceId(clients, 'power-iaas');
  const resourcePlanId = await catalogId(clients, 'power-virtual-server-group', (offset) =>
    clients.catalog.getChildObjects({ id: resourceId, kind: 'plan', offset }),
  );
  return { resourceId, resourcePlanId };
}
