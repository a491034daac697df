import type { EC2, ServiceConfiguration, UnsuccessfulItem, VpcEndpoint } from '@aws-sdk/client-ec2';
import type { Account } from './clients.ts';
import { entryError } from './errors.ts';
import { inBoth, inNetwork, type Kind } from './kind.ts';
import { collect, type Filtered, where } from './lists.ts';

/** The API's own documents disagree on the case of these states. */
const is = (state: string | undefined, ...names: string[]): boolean => names.includes(state?.toLowerCase() ?? '');

function check({ Unsuccessful }: { Unsuccessful?: UnsuccessfulItem[] }, action: string): void {
  if (Unsuccessful?.[0]) throw entryError(Unsuccessful[0].Error, action);
}

async function listServices({ ec2 }: Account, input: Filtered): Promise<ServiceConfiguration[]> {
  const found = await collect(
    ec2.paginateDescribeVpcEndpointServiceConfigurations(input),
    (page) => page.ServiceConfigurations,
  );
  return found.filter(({ ServiceState }) => !is(ServiceState, 'deleted'));
}

async function listEndpoints({ ec2 }: Account, input: Partial<Filtered>): Promise<VpcEndpoint[]> {
  const found = await collect(ec2.paginateDescribeVpcEndpoints(input), (page) => page.VpcEndpoints);
  return found.filter(({ State }) => !is(State, 'deleted'));
}

async function connectedEndpoints(ec2: EC2, serviceId: string): Promise<string[]> {
  const pages = ec2.paginateDescribeVpcEndpointConnections(where('service-id', serviceId));
  return (await collect(pages, (page) => page.VpcEndpointConnections))
    .filter(({ ServiceId }) => ServiceId === serviceId)
    .filter(({ VpcEndpointState }) => is(VpcEndpointState, 'pendingacceptance', 'pending', 'available'))
    .flatMap(({ VpcEndpointId }) => VpcEndpointId ?? []);
}

export const endpointServices: Kind = {
  type: 'ec2:vpc-endpoint-service',
  operatorRemoves: true,
  accounts: inBoth,
  async find(account, { owns }) {
    return (await listServices(account, owns.filter())).map(({ ServiceId, Tags, ServiceState }) => ({
      id: ServiceId,
      evidence: owns.byTag(Tags),
      deleting: is(ServiceState, 'deleting'),
    }));
  },
  lookUp: async (account, ids) =>
    (await listServices(account, where('service-id', ...ids))).map(({ ServiceId }) => ServiceId),
  async remove({ ec2 }, { id }) {
    const attempt = () => ec2.deleteVpcEndpointServiceConfigurations({ ServiceIds: [id] });
    let answer = await attempt();
    const connected = answer.Unsuccessful?.length ? await connectedEndpoints(ec2, id) : [];
    if (connected.length > 0) {
      const rejected = await ec2.rejectVpcEndpointConnections({ ServiceId: id, VpcEndpointIds: connected });
      check(rejected, 'ec2:RejectVpcEndpointConnections');
      answer = await attempt();
    }
    check(answer, 'ec2:DeleteVpcEndpointServiceConfigurations');
  },
  holders: async ({ ec2 }, { id }) => (await connectedEndpoints(ec2, id)).map((endpoint) => `endpoint ${endpoint}`),
};

export const endpoints: Kind = {
  type: 'ec2:vpc-endpoint',
  operatorRemoves: true,
  accounts: inNetwork,
  async find(account, { owns }) {
    const found = await owns.inVpcs((input) => listEndpoints(account, input));
    return found.map(({ VpcEndpointId, evidence, State }) => ({
      id: VpcEndpointId,
      evidence,
      deleting: is(State, 'deleting'),
    }));
  },
  // A region has few, and moto fails on the filter by ID.
  lookUp: async (account) => (await listEndpoints(account, {})).map(({ VpcEndpointId }) => VpcEndpointId),
  async remove({ ec2 }, { id }) {
    check(await ec2.deleteVpcEndpoints({ VpcEndpointIds: [id] }), 'ec2:DeleteVpcEndpoints');
  },
};
