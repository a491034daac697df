import type { IpPermission, NetworkInterface, SecurityGroup } from '@aws-sdk/client-ec2';
import { tryEach } from '../batch.ts';
import type { Account } from './clients.ts';
import { unlessGone } from './errors.ts';
import { inBoth, type Kind } from './kind.ts';
import { collect, type Filtered, where } from './lists.ts';

export function listInterfaces({ ec2 }: Account, input: Filtered): Promise<NetworkInterface[]> {
  return collect(ec2.paginateDescribeNetworkInterfaces(input), (page) => page.NetworkInterfaces);
}

export function listGroups({ ec2 }: Account, input: Filtered): Promise<SecurityGroup[]> {
  return collect(ec2.paginateDescribeSecurityGroups(input), (page) => page.SecurityGroups);
}

export function nameInterface({ NetworkInterfaceId, Attachment, Description }: NetworkInterface): string {
  const user = Attachment?.InstanceId ? `instance ${Attachment.InstanceId}` : Description;
  return `network interface ${NetworkInterfaceId}${user ? ` (${user})` : ''}`;
}

export const networkInterfaces: Kind = {
  type: 'ec2:network-interface',
  operatorRemoves: true,
  accounts: inBoth,
  async find(account, { owns }) {
    const found = await owns.inVpcsOrTagged(async (input) =>
      (await listInterfaces(account, input)).map((item) => ({ ...item, Tags: item.TagSet })),
    );
    // An attached interface belongs to whatever it is attached to, and is never detached from it.
    return found
      .filter(({ Status, OwnerId }) => Status === 'available' && OwnerId === account.id)
      .map(({ NetworkInterfaceId, evidence }) => ({ id: NetworkInterfaceId, evidence }));
  },
  lookUp: async (account, ids) =>
    (await listInterfaces(account, where('network-interface-id', ...ids))).map(
      ({ NetworkInterfaceId }) => NetworkInterfaceId,
    ),
  remove: ({ ec2 }, { id }) => ec2.deleteNetworkInterface({ NetworkInterfaceId: id }),
};

/** The parts of these rules that name one of `groupIds`. Only they keep a group from being deleted. */
function references(rules: IpPermission[] | undefined, groupIds: string[]): IpPermission[] {
  return (rules ?? []).flatMap(({ IpProtocol, FromPort, ToPort, UserIdGroupPairs = [] }) =>
    UserIdGroupPairs.filter(({ GroupId }) => groupIds.includes(GroupId ?? '')).map(({ GroupId, UserId }) => ({
      IpProtocol,
      FromPort,
      ToPort,
      UserIdGroupPairs: [{ GroupId, UserId }],
    })),
  );
}

export const securityGroups: Kind = {
  type: 'ec2:security-group',
  operatorRemoves: true,
  accounts: inBoth,
  async find(account, { owns }) {
    // In a shared VPC an account sees groups that only the other can delete.
    return (await owns.inVpcsOrTagged((input) => listGroups(account, input)))
      .filter(({ GroupName, OwnerId }) => GroupName !== 'default' && OwnerId === account.id)
      .map(({ GroupId, evidence }) => ({ id: GroupId, evidence }));
  },
  lookUp: async (account, ids) => (await listGroups(account, where('group-id', ...ids))).map(({ GroupId }) => GroupId),
  /** Groups name each other, so references go everywhere before any group does. Others' groups are not edited. */
  async prepare(account, resources, { owns }) {
    const { ec2 } = account;
    const doomed = resources.map(({ id }) => id);
    const found = await owns.inVpcsOrTagged((input) => listGroups(account, input));
    const editable = found.filter(({ GroupId = '', GroupName, OwnerId, evidence }) =>
      GroupName === 'default' ? evidence && OwnerId === account.id : doomed.includes(GroupId),
    );
    await tryEach([...new Map(editable.map((group) => [group.GroupId, group])).values()], async (group) => {
      const { GroupId } = group;
      const ingress = references(group.IpPermissions, doomed);
      const egress = references(group.IpPermissionsEgress, doomed);
      if (ingress.length > 0) await unlessGone(ec2.revokeSecurityGroupIngress({ GroupId, IpPermissions: ingress }));
      if (egress.length > 0) await unlessGone(ec2.revokeSecurityGroupEgress({ GroupId, IpPermissions: egress }));
    });
  },
  remove: ({ ec2 }, { id }) => ec2.deleteSecurityGroup({ GroupId: id }),
  async holders(account, { id }) {
    const users = await listInterfaces(account, where('group-id', id));
    const referrers = await tryEach(['ip-permission.group-id', 'egress.ip-permission.group-id'], (filter) =>
      listGroups(account, where(filter, id)),
    );
    return [...users.map(nameInterface), ...referrers.map(({ GroupId }) => `a rule of security group ${GroupId}`)];
  },
};
