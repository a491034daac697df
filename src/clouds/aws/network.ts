import type { Address, DhcpOptions, InternetGateway, NatGateway, RouteTable, Subnet } from '@aws-sdk/client-ec2';
import { BlockedError } from '../../model/errors.ts';
import { tryEach } from '../batch.ts';
import type { Account } from './clients.ts';
import { codeOf, unlessGone } from './errors.ts';
import { listGroups, listInterfaces, nameInterface } from './interfaces.ts';
import { inBoth, inNetwork, type Kind } from './kind.ts';
import { collect, type Filtered, where } from './lists.ts';
import { listVpcs, VPC_TYPE } from './ownership.ts';

const listSubnets = ({ ec2 }: Account, input: Filtered): Promise<Subnet[]> =>
  collect(ec2.paginateDescribeSubnets(input), (page) => page.Subnets);
const listRouteTables = async ({ ec2 }: Account, input: Filtered): Promise<RouteTable[]> =>
  (await collect(ec2.paginateDescribeRouteTables(input), (page) => page.RouteTables)).filter(
    // The main table goes with its VPC.
    ({ Associations }) => !Associations?.some(({ Main }) => Main),
  );
const listGateways = ({ ec2 }: Account, input: Filtered): Promise<InternetGateway[]> =>
  collect(ec2.paginateDescribeInternetGateways(input), (page) => page.InternetGateways);
const listNatGateways = async ({ ec2 }: Account, { Filters }: Filtered): Promise<NatGateway[]> =>
  (await collect(ec2.paginateDescribeNatGateways({ Filter: Filters }), (page) => page.NatGateways)).filter(
    ({ State }) => State !== 'deleted' && State !== 'failed',
  );
const listAddresses = async ({ ec2 }: Account, input: Filtered): Promise<Address[]> =>
  (await ec2.describeAddresses(input)).Addresses ?? [];
const listDhcpOptions = ({ ec2 }: Account, input: Filtered): Promise<DhcpOptions[]> =>
  collect(ec2.paginateDescribeDhcpOptions(input), (page) => page.DhcpOptions);

const words = (text: string | undefined): string[] => text?.split(' ').filter(Boolean) ?? [];

export const natGateways: Kind = {
  type: 'ec2:nat-gateway',
  accounts: inNetwork,
  async find(account, { owns }) {
    const found = await owns.inVpcs((input) => listNatGateways(account, input));
    return found.map(({ NatGatewayId, evidence, State }) => ({
      id: NatGatewayId,
      evidence,
      deleting: State === 'deleting',
    }));
  },
  lookUp: async (account, ids) =>
    (await listNatGateways(account, where('nat-gateway-id', ...ids))).map(({ NatGatewayId }) => NatGatewayId),
  remove: ({ ec2 }, { id }) => ec2.deleteNatGateway({ NatGatewayId: id }),
};

export const routeTables: Kind = {
  type: 'ec2:route-table',
  accounts: inNetwork,
  async find(account, { owns }) {
    const found = await owns.inVpcs((input) => listRouteTables(account, input));
    return found.map(({ RouteTableId, evidence, Associations = [] }) => ({
      id: RouteTableId,
      evidence,
      detail: { associations: Associations.map((item) => item.RouteTableAssociationId).join(' ') },
    }));
  },
  lookUp: async (account, ids) =>
    (await listRouteTables(account, where('route-table-id', ...ids))).map(({ RouteTableId }) => RouteTableId),
  async remove({ ec2 }, { id, detail }) {
    await tryEach(words(detail?.associations), (AssociationId) =>
      unlessGone(ec2.disassociateRouteTable({ AssociationId })),
    );
    await ec2.deleteRouteTable({ RouteTableId: id });
  },
};

export const subnets: Kind = {
  type: 'ec2:subnet',
  accounts: inNetwork,
  async find(account, { owns }) {
    const found = await owns.inVpcs((input) => listSubnets(account, input));
    return found.map(({ SubnetId, evidence }) => ({ id: SubnetId, evidence }));
  },
  lookUp: async (account, ids) =>
    (await listSubnets(account, where('subnet-id', ...ids))).map(({ SubnetId }) => SubnetId),
  remove: ({ ec2 }, { id }) => ec2.deleteSubnet({ SubnetId: id }),
  holders: async (account, { id }) => (await listInterfaces(account, where('subnet-id', id))).map(nameInterface),
};

export const internetGateways: Kind = {
  type: 'ec2:internet-gateway',
  accounts: inNetwork,
  async find(account, { owns }) {
    return (await listGateways(account, owns.filter())).map(({ InternetGatewayId, Tags, Attachments = [] }) => ({
      id: InternetGatewayId,
      evidence: owns.byTag(Tags),
      detail: { vpcs: Attachments.map(({ VpcId }) => VpcId).join(' ') },
    }));
  },
  lookUp: async (account, ids) =>
    (await listGateways(account, where('internet-gateway-id', ...ids))).map(
      ({ InternetGatewayId }) => InternetGatewayId,
    ),
  async remove({ ec2 }, { id, detail }) {
    await tryEach(words(detail?.vpcs), (VpcId) =>
      unlessGone(ec2.detachInternetGateway({ InternetGatewayId: id, VpcId })),
    );
    await ec2.deleteInternetGateway({ InternetGatewayId: id });
  },
  async holders(account, { detail }) {
    const inside = await tryEach(words(detail?.vpcs), (vpcId) => listInterfaces(account, where('vpc-id', vpcId)));
    return inside.filter(({ Association }) => Association?.PublicIp).map(nameInterface);
  },
};

export const addresses: Kind = {
  type: 'ec2:elastic-ip',
  accounts: inBoth,
  async find(account, { owns }) {
    return (await listAddresses(account, owns.filter())).map(({ AllocationId, Tags, NetworkInterfaceId = '' }) => ({
      id: AllocationId,
      evidence: owns.byTag(Tags),
      detail: { interface: NetworkInterfaceId },
    }));
  },
  lookUp: async (account, ids) =>
    (await listAddresses(account, where('allocation-id', ...ids))).map(({ AllocationId }) => AllocationId),
  async remove({ ec2 }, { id }) {
    try {
      await ec2.releaseAddress({ AllocationId: id });
    } catch (error) {
      // EC2 answers AuthFailure while a NAT gateway lets go of an address. Bad credentials would fail the next look.
      throw error instanceof BlockedError && codeOf(error.cause) === 'AuthFailure' ? error.cause : error;
    }
  },
  holders: async (_, { detail }) => words(detail?.interface).map((id) => `network interface ${id}`),
};

export const vpcs: Kind = {
  type: VPC_TYPE,
  accounts: inNetwork,
  find: async (_, { owns }) =>
    (await owns.vpcs()).map(({ VpcId, Tags }) => ({ id: VpcId, evidence: owns.byTag(Tags) })),
  lookUp: async (account, ids) => (await listVpcs(account.ec2, where('vpc-id', ...ids))).map(({ VpcId }) => VpcId),
  remove: ({ ec2 }, { id }) => ec2.deleteVpc({ VpcId: id }),
  async holders(account, { id }) {
    const inside = () => where('vpc-id', id);
    const [interfaces, nets, groups, tables, gateways, acls] = await Promise.all([
      listInterfaces(account, inside()),
      listSubnets(account, inside()),
      listGroups(account, inside()),
      listRouteTables(account, inside()),
      listGateways(account, where('attachment.vpc-id', id)),
      collect(account.ec2.paginateDescribeNetworkAcls(inside()), (page) => page.NetworkAcls),
    ]);
    return [
      ...interfaces.map(nameInterface),
      ...nets.map(({ SubnetId }) => `subnet ${SubnetId}`),
      ...groups.filter(({ GroupName }) => GroupName !== 'default').map(({ GroupId }) => `security group ${GroupId}`),
      ...tables.map(({ RouteTableId }) => `route table ${RouteTableId}`),
      ...gateways.map(({ InternetGatewayId }) => `internet gateway ${InternetGatewayId}`),
      ...acls.filter(({ IsDefault }) => !IsDefault).map(({ NetworkAclId }) => `network ACL ${NetworkAclId}`),
    ];
  },
};

export const dhcpOptions: Kind = {
  type: 'ec2:dhcp-options',
  accounts: inNetwork,
  async find(account, { owns }) {
    const found = await listDhcpOptions(account, owns.filter());
    return found.map(({ DhcpOptionsId, Tags }) => ({ id: DhcpOptionsId, evidence: owns.byTag(Tags) }));
  },
  lookUp: async (account, ids) =>
    (await listDhcpOptions(account, where('dhcp-options-id', ...ids))).map(({ DhcpOptionsId }) => DhcpOptionsId),
  remove: ({ ec2 }, { id }) => ec2.deleteDhcpOptions({ DhcpOptionsId: id }),
  async holders(account, { id }) {
    const users = await listVpcs(account.ec2, where('dhcp-options-id', id));
    return users.map(({ VpcId }) => `VPC ${VpcId}`);
  },
};
