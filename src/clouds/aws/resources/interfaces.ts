import type { IpPermission, NetworkInterface, SecurityGroup } from '@aws-sdk/client-ec2';
import { tryEach } from '../../batch.ts';
import type { Account } from '../clients.ts';
import { DENIED } from '../denied-reads.ts';
import { unlessGone } from '../errors.ts';
import { bothAccounts, type ResourceKind } from '../kind.ts';
import { collect, type Filtered, where } from '../lists.ts';
import { ec2Search } from './ec2-search.ts';

export function listInterfaces({ ec2 }: Account, input: Filtered): Promise<NetworkInterface[]> {
  return collect(ec2.paginateDescribeNetworkInterfaces(input), (page) => page.NetworkInterfaces);
}

export function listGroups({ ec2 }: Account, input: Filtered): Promise<SecurityGroup[]> {
  return collect(ec2.paginateDescribeSecurityGroups(input), (page) => page.SecurityGroups);
}

export function describeInterface({ NetworkInterfaceId, Attachment, Description }: NetworkInterface): string {
  const user = Attachment?.InstanceId ? `instance ${Attachment.InstanceId}` : Description;
  return `network interface ${NetworkInterfaceId}${user ? ` (${user})` : ''}`;
}

const interfaceSearch = ec2Search({
  list: async (account, input) =>
    (await listInterfaces(account, input)).map((item) => ({ ...item, Tags: item.TagSet })),
  search: 'listTaggedOrInOwnedVpcs',
  idOf: ({ NetworkInterfaceId }) => NetworkInterfaceId,
  idFilter: 'network-interface-id',
  // An attached interface belongs to whatever it is attached to, so it is never detached.
  isDeletable: ({ Status, OwnerId }, account) => Status === 'available' && OwnerId === account.id,
});

export const networkInterfaces: ResourceKind = {
  type: 'ec2:network-interface',
  servesWholeVpc: true,
  byproduct: true,
  accounts: bothAccounts,
  async find(account, context, known) {
    const found = await context.deniedReads.attempt(
      'ec2:DescribeNetworkInterfaces',
      'unattached network interfaces were not looked for',
      interfaceSearch.find(account, context, known),
    );
    return found === DENIED ? [] : found;
  },
  findExisting: interfaceSearch.findExisting,
  remove: ({ ec2 }, { id }) => ec2.deleteNetworkInterface({ NetworkInterfaceId: id }),
};

/** The parts of these rules that refer to one of `groupIds`. Only such references prevent a group's deletion. */
export function references(rules: IpPermission[] | undefined, groupIds: string[]): IpPermission[] {
  return (rules ?? []).flatMap(({ IpProtocol, FromPort, ToPort, UserIdGroupPairs = [] }) =>
    UserIdGroupPairs.filter(({ GroupId }) => groupIds.includes(GroupId ?? '')).map(({ GroupId, UserId }) => ({
      IpProtocol,
      FromPort,
      ToPort,
      UserIdGroupPairs: [{ GroupId, UserId }],
    })),
  );
}

export const securityGroups: ResourceKind = {
  type: 'ec2:security-group',
  servesWholeVpc: true,
  accounts: bothAccounts,
  ...ec2Search({
    list: listGroups,
    search: 'listTaggedOrInOwnedVpcs',
    idOf: ({ GroupId }) => GroupId,
    idFilter: 'group-id',
    // In a shared VPC, an account also sees groups that only the other account can delete.
    isDeletable: ({ GroupName, OwnerId }, account) => GroupName !== 'default' && OwnerId === account.id,
  }),
  /**
   * Groups can refer to each other in a cycle, so all such rules are revoked before any group is deleted.
   * Only the groups being deleted and the default group of the cluster's VPC are edited.
   */
  async prepare(account, resources, { ownership }) {
    const { ec2 } = account;
    const toDelete = resources.map(({ id }) => id);
    const found = await ownership.listTaggedOrInOwnedVpcs((input) => listGroups(account, input));
    const editable = found.filter(({ GroupId = '', GroupName, OwnerId, evidence }) =>
      GroupName === 'default' ? evidence && OwnerId === account.id : toDelete.includes(GroupId),
    );
    await tryEach([...new Map(editable.map((group) => [group.GroupId, group])).values()], async (group) => {
      const { GroupId } = group;
      const ingress = references(group.IpPermissions, toDelete);
      const egress = references(group.IpPermissionsEgress, toDelete);
      if (ingress.length > 0) await unlessGone(ec2.revokeSecurityGroupIngress({ GroupId, IpPermissions: ingress }));
      if (egress.length > 0) await unlessGone(ec2.revokeSecurityGroupEgress({ GroupId, IpPermissions: egress }));
    });
  },
  remove: ({ ec2 }, { id }) => ec2.deleteSecurityGroup({ GroupId: id }),
  async holders(account, { id }) {
    const users = await listInterfaces(account, where('group-id', id)).catch(() => []);
    const referrers = await tryEach(['ip-permission.group-id', 'egress.ip-permission.group-id'], (filter) =>
      listGroups(account, where(filter, id)),
    );
    return [...users.map(describeInterface), ...referrers.map(({ GroupId }) => `a rule of security group ${GroupId}`)];
  },
};
