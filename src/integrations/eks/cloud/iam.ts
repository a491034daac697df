import type { InstanceProfile, Role } from '@aws-sdk/client-iam';
import { isToDelete, type ResourceKind } from '../../../clouds/aws/kind.ts';
import { tagValue } from '../../../clouds/aws/ownership.ts';
import {
  instanceProfiles,
  listInstanceProfiles,
  listRoles,
  nameOf,
  oidcProviders,
  roles,
} from '../../../clouds/aws/resources/iam.ts';
import { tryEach } from '../../../clouds/batch.ts';
import type { EksScope } from './scope.ts';
import { type Findings, judged, terraformDoubt, withVerdict } from './verdict.ts';

// IAM is global, so a tag with the cluster's name counts only together with something that shows the region.
const REGION_UNKNOWN = 'IAM is global, and a cluster with this name in another region may use it';

/** The issuer's URL without its scheme, with which a provider's ARN ends. */
export const issuerOf = (providerArn: string): string => providerArn.slice(providerArn.indexOf('/') + 1);

export const isIssuerIn = (region: string, issuer: string): boolean =>
  [`oidc.eks.${region}.`, `oidc-eks.${region}.`].some((host) => issuer.startsWith(host));

const recordedIssuer = ({ identity }: EksScope): string | undefined => identity?.oidcIssuer?.replace('https://', '');

/** Without a recorded issuer, the provider needs the cluster's tag and an issuer of EKS in this region. */
export function clusterOidcProvider(scope: EksScope): ResourceKind {
  const issuer = recordedIssuer(scope);
  const isCandidate = (url: string) => (issuer ? url === issuer : isIssuerIn(scope.region, url));
  const kind = oidcProviders((arn) => (isCandidate(issuerOf(arn)) ? 'its issuer' : undefined));
  return judged(scope, kind, {
    findings: () => ({ proof: issuer && "it has the cluster's OIDC issuer", outsideStacks: true }),
  });
}

/** Karpenter's profiles. Its older versions give them no path, but tag them with the region. */
export function clusterInstanceProfiles(scope: EksScope): ResourceKind {
  const { name, region } = scope;
  const path = `/karpenter/${region}/${name}/`;
  const isCandidate = ({ Path = '', InstanceProfileName = '' }: InstanceProfile) =>
    Path.startsWith('/karpenter/') ? Path.startsWith(path) : new RegExp(`^${name}_\\d+$`).test(InstanceProfileName);
  return {
    ...instanceProfiles([]),
    async find(account, context, known) {
      const listed = (await listInstanceProfiles(account)).filter(isCandidate);
      const names = listed.flatMap(({ InstanceProfileName }) => InstanceProfileName ?? []);
      return (await instanceProfiles(names).find(account, context, known)).map((candidate) => {
        const { Path, Tags } = candidate.source as InstanceProfile;
        const itsRegion = Path?.startsWith(path) ? region : tagValue(Tags, 'topology.kubernetes.io/region');
        if (itsRegion && itsRegion !== region) return { id: candidate.id, evidence: undefined };
        return withVerdict(scope, candidate, { doubt: itsRegion ? undefined : REGION_UNKNOWN });
      });
    },
  };
}

/** Everyone whom a role's trust policy allows to assume it. */
function principalsOf({ AssumeRolePolicyDocument = '{}' }: Role): string[] {
  type Statement = { Effect?: string; Principal?: string | Record<string, string | string[]> };
  const { Statement = [] }: { Statement?: Statement | Statement[] } = JSON.parse(
    decodeURIComponent(AssumeRolePolicyDocument),
  );
  return [Statement]
    .flat()
    .filter(({ Effect }) => Effect === 'Allow')
    .flatMap(({ Principal = '*' }) => (typeof Principal === 'string' ? Principal : Object.values(Principal).flat()));
}

function roleFindings(scope: EksScope, role: Role, isOwnProvider: (principal: string) => boolean): Findings {
  const principals = principalsOf(role);
  if (!principals.some(isOwnProvider)) return { hint: 'the cluster or its nodes use it', doubt: REGION_UNKNOWN };
  return {
    hint: "it trusts the cluster's OIDC provider",
    doubt: principals.every(isOwnProvider) ? terraformDoubt(scope, role.Tags) : 'others may assume it too',
  };
}

/**
 * The roles of the cluster, its nodes and its service accounts. One is deleted only if it has an owner tag and nothing
 * but this cluster's service accounts can assume it.
 *
 * @param users The kinds whose resources have a role's ARN in `detail`.
 */
export function clusterRoles(scope: EksScope, provider: ResourceKind, users: ResourceKind[]): ResourceKind {
  const kind = roles(() => []);
  return {
    ...kind,
    async find(account, context, known) {
      const [listed, providers, nodes] = await Promise.all([
        listRoles(account),
        provider.find(account, context, known),
        tryEach(users, (each) => each.find(account, context, known)),
      ]);
      const ownProviders = [...providers.filter(isToDelete), ...known.filter(({ type }) => type === provider.type)];
      const issuers = [recordedIssuer(scope), ...ownProviders.map(({ id = '' }) => issuerOf(id))];
      const isOwnProvider = (arn: string) => arn.includes(':oidc-provider/') && issuers.includes(issuerOf(arn));
      const used = [...(scope.identity?.roleArns ?? []), ...[...nodes, ...known].map(({ detail }) => detail?.role)];
      const names = listed
        .filter((role) => used.includes(role.Arn) || principalsOf(role).some(isOwnProvider))
        .map(({ Arn = '' }) => nameOf(Arn));
      return (await roles(() => names).find(account, context, known)).map((candidate) =>
        withVerdict(scope, candidate, roleFindings(scope, candidate.source as Role, isOwnProvider)),
      );
    },
    findExisting: async (account) => (await listRoles(account)).map(({ Arn }) => Arn),
  };
}
