import { keptByTag } from '../../../clouds/aws/keep-tag.ts';
import type { Candidate, Context, ResourceKind, Verdict } from '../../../clouds/aws/kind.ts';
import type { Filtered } from '../../../clouds/aws/lists.ts';
import type { Tagged, Tags } from '../../../clouds/aws/ownership.ts';
import { unproven } from '../../../clouds/spared.ts';
import type { CloudResource } from '../../../model/cloud.ts';
import type { EksScope } from './scope.ts';
import { claimsFor, forbiddenBy, tagSearch } from './tags.ts';

/** What a resource kind knows about a resource besides its tags. */
export interface Findings {
  /** It shows ownership as an owner tag does. */
  proof?: string;
  /** It ties the resource to the cluster, but does not show ownership. */
  hint?: string;
  /** Why even a tag or proof is not enough. The user may still name the resource. */
  doubt?: string;
  /** Why it must stay, whatever the user says. */
  veto?: string;
  /** A resource of this type may have eksctl's tag without being part of a CloudFormation stack. */
  outsideStacks?: boolean;
}

/** A resource may have the cluster's tag and still be in Terraform's state. Only conventions show that. */
export function terraformDoubt({ name }: EksScope, tags: Tags, hasTerraformName = false): string | undefined {
  // Controllers are often configured to copy the tags that Terraform puts on everything.
  if (claimsFor(name, tags).some(({ writer }) => writer !== 'kubernetes')) return undefined;
  const isMarked = tags?.some(({ Key, Value }) => /^terraform/i.test(Key ?? '') || /^terraform$/i.test(Value ?? ''));
  return isMarked || hasTerraformName ? 'Terraform seems to manage it' : undefined;
}

/** Decides whether a resource is deleted, stays and is listed, or has nothing to do with the cluster. */
export function judge(scope: EksScope, id: string, { Tags, VpcId }: Tagged, findings: Findings = {}): Verdict {
  const claims = claimsFor(scope.name, Tags);
  const owners = claims.filter(({ relation }) => relation === 'owner');
  const proof = owners[0] ? `tag ${owners[0].tag}` : findings.proof;
  const evidence = proof ?? findings.hint ?? (claims[0] && `tag ${claims[0].tag}`);
  if (!evidence) return { evidence };

  // CloudFormation leaves its own tags off some types, but passes on those that eksctl gave the stack.
  const isEksctls = owners.length > 0 && owners.every(({ writer }) => writer === 'eksctl') && !findings.outsideStacks;
  const veto =
    forbiddenBy(Tags, scope.name) ??
    findings.veto ??
    keptByTag(Tags) ??
    (isEksctls ? "it belongs to one of eksctl's CloudFormation stacks" : undefined);
  if (veto) return { evidence, staysBecause: veto };

  const clusterVpc = scope.identity?.vpcId;
  const isElsewhere = VpcId && clusterVpc && VpcId !== clusterVpc;
  const doubt =
    (isElsewhere ? `it is in ${VpcId}, but the cluster is in ${clusterVpc}` : findings.doubt) ??
    (proof ? undefined : 'nothing shows that the cluster owns it');
  return doubt ? unproven(id, scope.alsoDelete ?? [], evidence, doubt) : { evidence };
}

/** Replaces the evidence that a resource kind found with the verdict of `judge`. */
export function withVerdict(scope: EksScope, candidate: Candidate, findings?: Findings): Candidate {
  const { id = '', source = {} } = candidate;
  const { evidence, staysBecause = candidate.staysBecause } = judge(scope, id, source, findings);
  // EKS Auto Mode deletes what it manages, and lets nobody else do so.
  const operator = (source as { Operator?: { Managed?: boolean; Principal?: string } }).Operator;
  const detail = operator?.Managed ? { ...candidate.detail, operator: operator.Principal ?? 'AWS' } : candidate.detail;
  return { ...candidate, evidence, staysBecause, detail };
}

interface Judging<Source> {
  /** EC2 searches for resources that may have no tag of the cluster. */
  searches?: Filtered[];
  findings?(source: Source, id: string, known: CloudResource[]): Findings;
}

export const withSearches = (context: Context, searches: Filtered[]): Context => ({
  ...context,
  ownership: context.ownership.with({ searches: [tagSearch(), ...searches] }),
});

/** The same kind, with each resource that it finds put to `judge`. */
export function judged<Source extends Tagged>(
  scope: EksScope,
  kind: ResourceKind,
  { searches = [], findings }: Judging<Source> = {},
): ResourceKind {
  return {
    ...kind,
    find: async (account, context, known) =>
      (await kind.find(account, withSearches(context, searches), known)).map((candidate) =>
        withVerdict(scope, candidate, findings?.((candidate.source ?? {}) as Source, candidate.id ?? '', known)),
      ),
  };
}
