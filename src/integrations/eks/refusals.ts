import type { Cluster } from '@aws-sdk/client-eks';
import type { Blocker } from '../../model/blocker.ts';
import { quote } from '../../model/text.ts';
import { claimsFor, STACK_TAG } from './cloud/tags.ts';
import type { Description } from './locate.ts';
import type { EksTarget } from './schema.ts';

/** The schema admits no name or region that a shell would need quoted. */
const namedFlags = ({ name, region }: EksTarget): string => `--name ${name} --region ${region}`;

export function deletionProtection(target: EksTarget, cluster: Cluster): Blocker[] {
  if (!cluster.deletionProtection) return [];
  return [
    {
      cause: 'protected',
      message: `EKS cluster ${target.name} has deletion protection`,
      fix: `If it really should go: aws eks update-cluster-config ${namedFlags(target)} --no-deletion-protection`,
    },
  ];
}

/** eksctl makes every cluster with a stack. */
export function madeByStack(target: EksTarget, { arn = '', tags = {} }: Cluster): Blocker[] {
  const { name, region } = target;
  const tagList = Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
  const isEksctl = claimsFor(name, tagList).some(({ writer }) => writer === 'eksctl');
  const stack = tags[STACK_TAG] ?? (isEksctl ? `eksctl-${name}-cluster` : undefined);
  if (!stack) return [];
  const recipe = [
    `aws eks update-kubeconfig ${namedFlags(target)}`,
    `winddown destroy cluster-contents ${quote(arn)} --context=${quote(arn)}`,
    isEksctl
      ? `eksctl delete cluster ${namedFlags(target)} --wait`
      : `aws cloudformation delete-stack --stack-name ${quote(stack)} --region ${region}`,
    ...(isEksctl ? [] : [`aws eks wait cluster-deleted ${namedFlags(target)}`]),
    `winddown destroy eks ${name} --region ${region} --ignore-not-found`,
  ];
  return [
    {
      cause: 'managed',
      message: `CloudFormation stack ${stack} made EKS cluster ${name}, and would be left without it. --allow-managed accepts that`,
      fix: `Empty it, let ${isEksctl ? 'eksctl' : 'the stack'} delete it, and sweep what is left: ${recipe.join(' && ')}`,
    },
  ];
}

export const unreachable = ({ name }: EksTarget, reason: string): Blocker => ({
  cause: 'unreachable',
  message: `the API server of EKS cluster ${name} cannot be read, so the cluster cannot be emptied: ${reason}`,
  fix: "Run this where the cluster's endpoint can be reached, with an IAM principal that has an admin access entry. Or pass --skip-contents.",
  risk: 'With --skip-contents, no controller cleans up after its objects, and no reclaim policy is known.',
});

export const notFound = ({ name, region }: EksTarget, account: string): Blocker => ({
  cause: 'not-found',
  message: `AWS account ${account} has no EKS cluster ${name} in ${region}, and nothing of one to delete`,
  fix: 'Check the name, the region and the credentials. If it has been destroyed already, --ignore-not-found accepts that.',
});

/** A command that was written for a dead cluster may be run later, or with other credentials. */
export function notLeftovers({ name, region, leftoversIn }: EksTarget, { account, cluster }: Description): Blocker[] {
  if (!leftoversIn) return [];
  if (account !== leftoversIn) {
    const message = `the leftovers of ${name} are in AWS account ${leftoversIn}, but the credentials reach ${account}`;
    return [{ cause: 'cloud-account', message, fix: `Use credentials for account ${leftoversIn}.` }];
  }
  if (!cluster) return [];
  const message = `EKS has a cluster ${name} in ${region}, so the resources with its tags are not leftovers`;
  return [{ cause: 'cloud-ownership', message, fix: `Search again: winddown leftovers aws --region ${region}` }];
}
