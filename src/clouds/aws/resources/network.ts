import type { Address, DhcpOptions, InternetGateway, NatGateway, RouteTable, Subnet } from '@aws-sdk/client-ec2';
import { tryEach } from '../../batch.ts';
import type { Account } from '../clients.ts';
import { unlessGone } from '../errors.ts';
import { bothAccounts, idsOf, networkAccount, type ResourceKind } from '../kind.ts';
import { collect, type Filtered, where } from '../lists.ts';
import { listVpcs, VPC_TYPE } from '../ownership.ts';
import { ec2Search } from './ec2-search.ts';
import { describeInterface, listGroups, listInterfaces } from './interfaces.ts';

const listSubnets = ({ ec2 }: Account, input: Filtered): Promise<Subnet[]> =>
  collect(ec2.paginateDescribeSubnets(input), (page) => page.Subnets);
const listRouteTables = async ({ ec2 }: Account, input: Filtered): Promise<RouteTable[]> =>
  (await collect(ec2.paginateDescribeRouteTables(input), (page) => page.RouteTables)).filter(
    // The main route table cannot be deleted. AWS deletes it with the VPC.
    ({ Associations }) => !Associations?.some(({ Main }) => Main),
  );
export const listGateways = ({ ec2 }: Account, input: Filtered): Promise<InternetGateway[]> =>
  collect(ec2.paginateDescribeInternetGateways(input), (page) => page.InternetGateways);
const listNatGateways = async ({ ec2 }: Account, { Filters }: Filtered): Promise<NatGateway[]> =>
  (await collect(ec2.paginateDescribeNatGateways({ Filter: Filters }), (page) => page.NatGateways)).filter(
    ({ State }) => State !== 'deleted' && State !== 'failed',
  );
const listAddresses = async ({ ec2 }: Account, input: Filtered): Promise<Address[]> =>
  (await ec2.describeAddresses(input)).Addresses ?? [];
const listDhcpOptions = ({ ec2 }: Account, input: Filtered): Promise<DhcpOptions[]> =>
  collect(ec2.paginateDescribeDhcpOptions(input), (page) => page.DhcpOptions);

/** Lists of IDs are stored in a resource's `detail` with spaces between them. */
const splitIds = (text: string | undefined): string[] => text?.split(' ').filter(Boolean) ?? [];

export const natGateways: ResourceKind = {
  type: 'ec2:nat-gateway',
  servesWholeVpc: true,
  accounts: networkAccount,
  ...ec2Search({
    list: listNatGateways,
    search: 'listInOwnedVpcs',
    idOf: ({ NatGatewayId }) => NatGatewayId,
    idFilter: 'nat-gateway-id',
    isDeleting: ({ State }) => State === 'deleting',
  }),
  remove: ({ ec2 }, { id }) => ec2.deleteNatGateway({ NatGatewayId: id }),
};

export const routeTables: ResourceKind = {
  type: 'ec2:route-table',
  servesWholeVpc: true,
  accounts: networkAccount,
  ...ec2Search({
    list: listRouteTables,
    search: 'listInOwnedVpcs',
    idOf: ({ RouteTableId }) => RouteTableId,
    idFilter: 'route-table-id',
    detailOf: ({ Associations = [] }) => ({
      associations: Associations.map((item) => item.RouteTableAssociationId).join(' '),
    }),
  }),
  async remove({ ec2 }, { id, detail }) {
    await tryEach(splitIds(detail?.associations), (AssociationId) =>
      unlessGone(ec2.disassociateRouteTable({ AssociationId })),
    );
    await ec2.deleteRouteTable({ RouteTableId: id });
  },
};

export const subnets: ResourceKind = {
  type: 'ec2:subnet',
  servesWholeVpc: true,
  accounts: networkAccount,
  ...ec2Search({
    list: listSubnets,
    search: 'listInOwnedVpcs',
    idOf: ({ SubnetId }) => SubnetId,
    idFilter: 'subnet-id',
  }),
  remove: ({ ec2 }, { id }) => ec2.deleteSubnet({ SubnetId: id }),
  holders: async (account, { id }) => (await listInterfaces(account, where('subnet-id', id))).map(describeInterface),
};

export const internetGateways: ResourceKind = {
  type: 'ec2:internet-gateway',
  servesWholeVpc: true,
  accounts: networkAccount,
  ...ec2Search({
    list: listGateways,
    search: 'listTagged',
    idOf: ({ InternetGatewayId }) => InternetGatewayId,
    idFilter: 'internet-gateway-id',
    detailOf: ({ Attachments = [] }) => ({ vpcs: Attachments.map(({ VpcId }) => VpcId).join(' ') }),
  }),
  async remove({ ec2 }, { id, detail }) {
    await tryEach(splitIds(detail?.vpcs), (VpcId) =>
      unlessGone(ec2.detachInternetGateway({ InternetGatewayId: id, VpcId })),
    );
    await ec2.deleteInternetGateway({ InternetGatewayId: id });
  },
  async holders(account, { detail }) {
    const inside = await tryEach(splitIds(detail?.vpcs), (vpcId) => listInterfaces(account, where('vpc-id', vpcId)));
    return inside.filter(({ Association }) => Association?.PublicIp).map(describeInterface);
  },
};

export const addresses: ResourceKind = {
  type: 'ec2:elastic-ip',
  accounts: bothAccounts,
  ...ec2Search({
    list: listAddresses,
    search: 'listTagged',
    idOf: ({ AllocationId }) => AllocationId,
    idFilter: 'allocation-id',
    detailOf: ({ NetworkInterfaceId = '', NetworkBorderGroup = '' }) => ({
      interface: NetworkInterfaceId,
      borderGroup: NetworkBorderGroup,
    }),
  }),
  // Without its border group, EC2 does not find an address in a Local Zone or a Wavelength Zone.
  remove: ({ ec2 }, { id, detail }) =>
    ec2.releaseAddress({ AllocationId: id, NetworkBorderGroup: detail?.borderGroup || undefined }),
  holders: async (_, { detail }) => splitIds(detail?.interface).map((id) => `network interface ${id}`),
};

export const vpcs: ResourceKind = {
  type: VPC_TYPE,
  servesWholeVpc: true,
  accounts: networkAccount,
  find: async (_, { ownership }) => (await ownership.vpcs()).map(({ VpcId, evidence }) => ({ id: VpcId, evidence })),
  findExisting: async (account, resources) =>
    (await listVpcs(account.ec2, where('vpc-id', ...idsOf(resources)))).map(({ VpcId }) => VpcId),
  remove: ({ ec2 }, { id }) => ec2.deleteVpc({ VpcId: id }),
  async holders(account, { id }) {
    const inside = () => where('vpc-id', id);
    const [interfaces, vpcSubnets, groups, tables, gateways, acls] = await Promise.all([
      // Permission to list interfaces and ACLs is optional, and the other holders are worth naming without them.
      listInterfaces(account, inside()).catch(() => []),
      listSubnets(account, inside()),
      listGroups(account, inside()),
      listRouteTables(account, inside()),
      listGateways(account, where('attachment.vpc-id', id)),
      collect(account.ec2.paginateDescribeNetworkAcls(inside()), (page) => page.NetworkAcls).catch(() => []),
    ]);
    return [
      ...interfaces.map(describeInterface),
      ...vpcSubnets.map(({ SubnetId }) => `subnet ${SubnetId}`),
      ...groups.filter(({ GroupName }) => GroupName !== 'default').map(({ GroupId }) => `security group ${GroupId}`),
      ...tables.map(({ RouteTableId }) => `route table ${RouteTableId}`),
      ...gateways.map(({ InternetGatewayId }) => `internet gateway ${InternetGatewayId}`),
      ...acls.filter(({ IsDefault }) => !IsDefault).map(({ NetworkAclId }) => `network ACL ${NetworkAclId}`),
    ];
  },
};

export const dhcpOptions: ResourceKind = {
  type: 'ec2:dhcp-options',
  accounts: networkAccount,
  ...ec2Search({
    list: listDhcpOptions,
    search: 'listTagged',
    idOf: ({ DhcpOptionsId }) => DhcpOptionsId,
    idFilter: 'dhcp-options-id',
  }),
  remove: ({ ec2 }, { id }) => ec2.deleteDhcpOptions({ DhcpOptionsId: id }),
  async holders(account, { id }) {
    const users = await listVpcs(account.ec2, where('dhcp-options-id', id));
    return users.map(({ VpcId }) => `VPC ${VpcId}`);
  },
};
