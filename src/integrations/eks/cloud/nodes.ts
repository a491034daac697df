import type { Instance, LaunchTemplate } from '@aws-sdk/client-ec2';
import { type Candidate, isToDelete, type ResourceKind } from '../../../clouds/aws/kind.ts';
import { whereAny } from '../../../clouds/aws/lists.ts';
import { tagValue } from '../../../clouds/aws/ownership.ts';
import { autoScalingGroups } from '../../../clouds/aws/resources/auto-scaling.ts';
import { instances } from '../../../clouds/aws/resources/compute.ts';
import { keyPairs, launchTemplates } from '../../../clouds/aws/resources/launch-settings.ts';
import type { EksScope } from './scope.ts';
import { type Findings, judged, terraformDoubt, withSearches, withVerdict } from './verdict.ts';

/** Terraform gives this prefix to what it has to name itself. */
const TERRAFORM_NAME = /^terraform-\d/;

export const clusterScalingGroups = (scope: EksScope): ResourceKind =>
  judged(scope, autoScalingGroups, {
    findings: ({ Tags }, name) => ({ doubt: terraformDoubt(scope, Tags, TERRAFORM_NAME.test(name)) }),
  });

/** An instance shares the fate of its Auto Scaling group, which would only replace it. */
function instanceFindings({ recorded }: EksScope, { InstanceId = '', Tags }: Instance, groups: Candidate[]): Findings {
  const hint = recorded?.instanceIds.includes(InstanceId) ? 'a node of the cluster' : undefined;
  const group = groups.find(({ id }) => id === tagValue(Tags, 'aws:autoscaling:groupName'));
  if (!group) return { hint };
  if (isToDelete(group)) return { proof: `in Auto Scaling group ${group.id}`, outsideStacks: true };
  return { hint, veto: `it belongs to Auto Scaling group ${group.id}, which stays` };
}

export const clusterInstances = (scope: EksScope, scalingGroups: ResourceKind): ResourceKind => ({
  ...instances,
  async find(account, context, known) {
    const nodes = whereAny('instance-id', scope.recorded?.instanceIds ?? []);
    const [found, groups] = await Promise.all([
      instances.find(account, withSearches(context, nodes), known),
      scalingGroups.find(account, context, known),
    ]);
    return found.map((each) => withVerdict(scope, each, instanceFindings(scope, each.source as Instance, groups)));
  },
});

export const clusterLaunchTemplates = (scope: EksScope): ResourceKind =>
  judged<LaunchTemplate>(scope, launchTemplates, {
    findings: ({ Tags, LaunchTemplateName = '' }) => ({
      doubt: terraformDoubt(scope, Tags, TERRAFORM_NAME.test(LaunchTemplateName)),
    }),
  });

export const clusterKeyPairs = (scope: EksScope): ResourceKind =>
  judged(scope, keyPairs, { findings: ({ Tags }) => ({ outsideStacks: true, doubt: terraformDoubt(scope, Tags) }) });
