import type { NetworkInterface, SecurityGroup } from '@aws-sdk/client-ec2';
import { isToDelete, type ResourceKind } from '../../../clouds/aws/kind.ts';
import { where, whereAny } from '../../../clouds/aws/lists.ts';
import { tagValue } from '../../../clouds/aws/ownership.ts';
import { listInstances } from '../../../clouds/aws/resources/compute.ts';
import { networkInterfaces, securityGroups } from '../../../clouds/aws/resources/interfaces.ts';
import type { Listed } from '../../../clouds/aws/resources/load-balancers.ts';
import { plainName } from '../../../clouds/aws/resources/route53.ts';
import { tryEach } from '../../../clouds/batch.ts';
import type { EksScope } from './scope.ts';
import { EKS_CLUSTER_TAG } from './tags.ts';
import { type Findings, judged, terraformDoubt, withSearches, withVerdict } from './verdict.ts';

/** Each has its host name in `detail`, so that DNS records can be traced to it after its deletion. */
export function clusterBalancers(scope: EksScope, kind: ResourceKind): ResourceKind {
  const recordedHosts = new Set(scope.recorded?.loadBalancerHosts.map((host) => plainName(host)));
  return {
    ...kind,
    find: async (account, context, known) =>
      (await kind.find(account, context, known)).map((candidate) => {
        const host = plainName((candidate.source as Listed).dnsName);
        // An object's status may also name a load balancer that someone else made and lent to the cluster.
        const hint = recordedHosts.has(host)
          ? "its host name is in the status of one of the cluster's objects"
          : undefined;
        return withVerdict(scope, { ...candidate, detail: { host } }, { hint });
      }),
  };
}

/** The first is the default of Terraform's AWS provider, and the second that of the terraform-aws-eks module. */
const TERRAFORM_DESCRIPTIONS = ['Managed by Terraform', 'EKS node shared security group'];

function groupFindings(scope: EksScope, { GroupId, GroupName = '', Description = '', Tags }: SecurityGroup): Findings {
  if (GroupId === scope.identity?.securityGroupId || tagValue(Tags, EKS_CLUSTER_TAG) === scope.name) {
    return { proof: 'the security group that EKS created for the cluster', outsideStacks: true };
  }
  // The cloud controller manager names its groups like this, and gives them only the common tag.
  if (GroupName.startsWith('k8s-')) return {};
  return { doubt: terraformDoubt(scope, Tags, TERRAFORM_DESCRIPTIONS.includes(Description)) };
}

/**
 * A group stays if an instance or a load balancer that stays uses it. It could not be deleted, and revoking the rules
 * that name it would cut that user off.
 *
 * @param users The kinds of the cluster's instances and load balancers.
 */
export function clusterSecurityGroups(scope: EksScope, users: ResourceKind[]): ResourceKind {
  const kind = judged<SecurityGroup>(scope, securityGroups, { findings: (group) => groupFindings(scope, group) });
  return {
    ...kind,
    async find(account, context, known) {
      const [found, candidates] = await Promise.all([
        kind.find(account, context, known),
        tryEach(users, (each) => each.find(account, context, known)),
      ]);
      const groupIds = found.filter(isToDelete).flatMap(({ id }) => id ?? []);
      const instances = await tryEach(whereAny('instance.group-id', groupIds), (input) =>
        listInstances(account, input),
      );
      const going = new Set(candidates.filter(isToDelete).map(({ id }) => id));
      const staying = [
        ...instances
          .filter(({ State }) => State?.Name !== 'shutting-down')
          .map(({ InstanceId: id, SecurityGroups }) => ({ id, groups: SecurityGroups?.map(({ GroupId }) => GroupId) })),
        ...candidates.map(({ id, source }) => ({ id, groups: (source as Listed).groups })),
      ].filter(({ id }) => !going.has(id));
      return found.map((group) => {
        const user = isToDelete(group) && staying.find(({ groups }) => groups?.includes(group.id ?? ''));
        return user ? { ...group, staysBecause: `${user.id} uses it, and stays` } : group;
      });
    },
  };
}

const CNI_DESCRIPTION = 'aws-K8S-';

/** The VPC CNI names the cluster only if it has been told the name, so its interfaces are also traced in other ways. */
export const clusterInterfaces = (scope: EksScope, groups: ResourceKind): ResourceKind => ({
  ...networkInterfaces,
  async find(account, context, known) {
    const eksDescription = `Amazon EKS ${scope.name}`;
    const described = where('description', `${CNI_DESCRIPTION}*`, eksDescription);
    const unattached = { Filters: [...described.Filters, ...where('status', 'available').Filters] };
    const [found, foundGroups] = await Promise.all([
      networkInterfaces.find(account, withSearches(context, [unattached]), known),
      groups.find(account, context, known),
    ]);
    const groupIds = new Set(foundGroups.filter(isToDelete).map(({ id }) => id));
    const nodes = new Set([...(scope.recorded?.instanceIds ?? []), ...known.map(({ id }) => id)]);

    function proofFor({ Description = '', TagSet, Groups = [] }: NetworkInterface): string | undefined {
      if (Description === eksDescription) return `described as "${eksDescription}"`;
      if (!Description.startsWith(CNI_DESCRIPTION)) return undefined;
      const node = tagValue(TagSet, 'node.k8s.amazonaws.com/instance_id') ?? '';
      if (nodes.has(node)) return `the VPC CNI created it for the cluster's node ${node}`;
      const group = Groups.find(({ GroupId }) => groupIds.has(GroupId));
      return group && `the VPC CNI created it with the cluster's security group ${group.GroupId}`;
    }
    return found.map((each) =>
      withVerdict(scope, each, { proof: proofFor(each.source as NetworkInterface), outsideStacks: true }),
    );
  },
});
