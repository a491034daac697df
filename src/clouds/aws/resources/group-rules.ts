import type { IpPermission, SecurityGroup } from '@aws-sdk/client-ec2';
import { tryEach } from '../../batch.ts';
import type { Account } from '../clients.ts';
import { type Candidate, clusterAccount, isToDelete, type ResourceKind } from '../kind.ts';
import { whereAny } from '../lists.ts';
import { listGroups, references } from './interfaces.ts';

function rulesNaming(peers: string[], { GroupId: group = '', GroupName, ...rules }: SecurityGroup): Candidate[] {
  const candidate = (direction: string) => (rule: IpPermission) => {
    const { IpProtocol, FromPort, ToPort, UserIdGroupPairs } = rule;
    const peer = UserIdGroupPairs?.[0]?.GroupId ?? '';
    const traffic = IpProtocol === '-1' ? 'all' : `${IpProtocol}:${FromPort ?? -1}-${ToPort ?? -1}`;
    return {
      id: `${group}/${direction}/${traffic}/${peer}`,
      evidence: `it names ${peer}, which is being deleted; the rest of security group ${GroupName} stays`,
      detail: { group, direction, peer, rule: JSON.stringify(rule) },
    };
  };
  return [
    ...references(rules.IpPermissions, peers).map(candidate('ingress')),
    ...references(rules.IpPermissionsEgress, peers).map(candidate('egress')),
  ];
}

async function findRules(account: Account, peers: string[]): Promise<Candidate[]> {
  const searches = ['ip-permission.group-id', 'egress.ip-permission.group-id'].flatMap((name) => whereAny(name, peers));
  return (await tryEach(searches, (input) => listGroups(account, input)))
    .filter(({ GroupId = '', OwnerId }) => OwnerId === account.id && !peers.includes(GroupId))
    .flatMap((group) => rulesNaming(peers, group));
}

/** The rules of other security groups that name one that `groups` deletes, and so prevent its deletion. */
export const rulesNamingGroups = (groups: ResourceKind): ResourceKind => ({
  type: 'ec2:security-group-rule',
  accounts: clusterAccount,
  async find(account, context, known) {
    const toDelete = (await groups.find(account, context, known)).filter(isToDelete);
    return findRules(
      account,
      toDelete.flatMap(({ id }) => id ?? []),
    );
  },
  async findExisting(account, resources) {
    const peers = resources.flatMap(({ detail }) => detail?.peer ?? []);
    return (await findRules(account, peers)).map(({ id }) => id);
  },
  remove({ ec2 }, { detail: { group, direction, rule = '' } = {} }) {
    const input = { GroupId: group, IpPermissions: [JSON.parse(rule)] };
    return direction === 'ingress' ? ec2.revokeSecurityGroupIngress(input) : ec2.revokeSecurityGroupEgress(input);
  },
});
