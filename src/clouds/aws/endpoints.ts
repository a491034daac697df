import type { EC2, UnsuccessfulItem } from '@aws-sdk/client-ec2';
import { entryError } from './errors.ts';
import { inBoth, inNetwork, type Kind } from './kind.ts';
import { collect, where } from './lists.ts';

/** The API's own documents disagree on the case of these states. */
const is = (state: string | undefined, ...names: string[]): boolean => names.includes(state?.toLowerCase() ?? '');

function check({ Unsuccessful }: { Unsuccessful?: UnsuccessfulItem[] }, action: string): void {
  if (Unsuccessful?.[0]) throw entryError(Unsuccessful[0].Error, action);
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
  async find({ ec2 }, { owns }) {
    const pages = ec2.paginateDescribeVpcEndpointServiceConfigurations(owns.filter());
    return (await collect(pages, (page) => page.ServiceConfigurations))
      .filter(({ ServiceState }) => !is(ServiceState, 'deleted'))
      .map(({ ServiceId, Tags, ServiceState }) => ({
        id: ServiceId,
        evidence: owns.byTag(Tags),
        deleting: is(ServiceState, 'deleting'),
      }));
  },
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
  async find({ ec2 }, { owns }) {
    const found = await owns.inVpcs((input) => collect(ec2.paginateDescribeVpcEndpoints(input), (p) => p.VpcEndpoints));
    return found
      .filter(({ State }) => !is(State, 'deleted'))
      .map(({ VpcEndpointId, evidence, State }) => ({ id: VpcEndpointId, evidence, deleting: is(State, 'deleting') }));
  },
  async remove({ ec2 }, { id }) {
    check(await ec2.deleteVpcEndpoints({ VpcEndpointIds: [id] }), 'ec2:DeleteVpcEndpoints');
  },
};
