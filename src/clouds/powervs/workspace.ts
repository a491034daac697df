import type { CloudResource } from '../../model/cloud.ts';
import { BlockedError } from '../../model/errors.ts';
import type { Context } from './account.ts';
import { unlessGone } from './errors.ts';
import {
  deleteInstance,
  findInstances,
  type Instance,
  instanceExists,
  instanceHolds,
  listInInstance,
} from './instances.ts';
import { detailOf, flatMapEach, knownIds, type Stage } from './stage.ts';

export const workspaceName = ({ scope }: Context): string => `${scope.infraId}-pvs`;

/** The workspaces that were created for this cluster. One that the user supplied is not among them. */
export async function ownWorkspaces(context: Context, known: CloudResource[]): Promise<Instance[]> {
  const { cloudInstanceId, specServiceInstanceId: inSpec, zone } = context.scope;
  if (cloudInstanceId) return [];
  const filter = { ...context.workspaceOffering, name: workspaceName(context) };
  const named = await findInstances(context, filter, inSpec ? [inSpec] : knownIds(known, 'workspace'));
  return named.filter(({ guid, region_id }) => region_id === zone && (!inSpec || guid === inSpec));
}

function inWorkspace<T>(context: Context, guid: string, action: string, path: string[], method?: 'DELETE'): Promise<T> {
  const { rest, urls, scope, accountId } = context;
  return rest<T>(action, urls.power, {
    method,
    path: ['cloud-instances', guid, ...path],
    headers: { CRN: `crn:v1:bluemix:public:power-iaas:${scope.zone}:a/${accountId}:${guid}::` },
  });
}

/** A DHCP server leaves its list before the machine behind it, which has the same ID, lets go of the network. */
async function machineRemains(context: Context, guid: string, id: string): Promise<boolean> {
  try {
    return (
      (await unlessGone(inWorkspace(context, guid, 'read a PowerVS instance', ['pvm-instances', id]))) !== undefined
    );
  } catch (error) {
    if (error instanceof BlockedError || !(error instanceof Error) || error.name === 'AbortError') throw error;
    // PowerVS answers with assorted errors while a machine goes. Only this one says that it has gone.
    return !error.message.includes('pvm-instance does not exist');
  }
}

async function listDhcpServers(context: Context, guid: string): Promise<string[]> {
  const list = inWorkspace<{ id: string }[]>(context, guid, 'list DHCP servers', ['services', 'dhcp']);
  return (await listInInstance(context, guid, list)).map(({ id }) => id);
}

export const dhcpServers: Stage = {
  name: 'dhcp-servers',
  after: [],
  async discover(context, known) {
    // PowerVS serves only active workspaces.
    const active = (await ownWorkspaces(context, known)).filter(({ state }) => state === 'active');
    return flatMapEach(active, async ({ guid, name }) => {
      const listed = await listDhcpServers(context, guid);
      const seenHere = known.filter(({ detail }) => detail?.workspace === guid);
      const going = await flatMapEach(
        knownIds(seenHere, 'dhcp-server').filter((id) => !listed.includes(id)),
        async (id) => ((await machineRemains(context, guid, id)) ? [id] : []),
      );
      return [...listed, ...going].map((id) => ({
        type: 'dhcp-server',
        id,
        evidence: `in workspace ${name}`,
        detail: { workspace: guid },
      }));
    });
  },
  exists: (context, server) =>
    instanceHolds(context, detailOf(server, 'workspace'), async ({ guid }) =>
      (await listDhcpServers(context, guid)).includes(server.id),
    ),
  async remove(context, server) {
    const path = ['services', 'dhcp', server.id];
    await inWorkspace(context, detailOf(server, 'workspace'), 'delete a DHCP server', path, 'DELETE');
  },
};

export const workspaces: Stage = {
  name: 'workspaces',
  after: ['dhcp-servers', 'gateway-connections'],
  async discover(context, known) {
    const { resourceGroup, zone } = context.scope;
    return (await ownWorkspaces(context, known)).map(({ guid, name }) => ({
      type: 'workspace',
      id: guid,
      evidence: `named ${name} in resource group ${resourceGroup}, zone ${zone}`,
      data: true,
    }));
  },
  exists: instanceExists,
  remove: (context, { id }) => deleteInstance(context, id),
  async holders(context, { id }) {
    type Machines = { pvmInstances: { serverName: string }[] };
    const { pvmInstances } = await inWorkspace<Machines>(context, id, 'list PowerVS instances', ['pvm-instances']);
    return pvmInstances.map(({ serverName }) => `PowerVS instance ${serverName}`);
  },
};
