import type { InstanceProfile, Role } from '@aws-sdk/client-iam';
import { tryEach } from '../../batch.ts';
import type { Account } from '../clients.ts';
import { DENIED } from '../denied-reads.ts';
import { unlessGone } from '../errors.ts';
import { bothAccounts, type Context, clusterAccount, type ResourceKind } from '../kind.ts';
import { collect } from '../lists.ts';

/** IAM answers a longer name with a validation error instead of not-found, so such names are not looked up. */
const MAX_ROLE_NAME = 64;
const MAX_PROFILE_NAME = 128;

/** The last segment of an ARN's path. */
export const nameOf = (arn: string): string => arn.slice(arn.lastIndexOf('/') + 1);

/** IAM's lists leave out the tags. */
export const listRoles = ({ iam }: Account): Promise<Role[]> =>
  collect(iam.paginateListRoles({ MaxItems: 1000 }), (page) => page.Roles);

export const listInstanceProfiles = ({ iam }: Account): Promise<InstanceProfile[]> =>
  collect(iam.paginateListInstanceProfiles({ MaxItems: 1000 }), (page) => page.InstanceProfiles);

/** @param evidenceFor What a provider's ARN shows. Providers for which it returns nothing are not read. */
export const oidcProviders = (evidenceFor: (arn: string) => string | undefined): ResourceKind => ({
  type: 'iam:oidc-provider',
  accounts: clusterAccount,
  async find({ iam }, { ownership, deniedReads }) {
    const { OpenIDConnectProviderList = [] } = await iam.listOpenIDConnectProviders({});
    const named = OpenIDConnectProviderList.filter(({ Arn = '' }) => evidenceFor(Arn));
    return tryEach(named, async ({ Arn = '' }) => {
      const provider = await deniedReads.attempt(
        'iam:GetOpenIDConnectProvider',
        "the OIDC provider is recognised by its URL, without a check for another cluster's tag",
        unlessGone(iam.getOpenIDConnectProvider({ OpenIDConnectProviderArn: Arn })),
      );
      if (provider === DENIED) return { id: Arn, evidence: evidenceFor(Arn) };
      return provider
        ? { id: Arn, source: provider, evidence: ownership.byTagOrName(provider.Tags, evidenceFor(Arn)) }
        : [];
    });
  },
  remove: ({ iam }, { id }) => iam.deleteOpenIDConnectProvider({ OpenIDConnectProviderArn: id }),
});

export const instanceProfiles = (names: string[]): ResourceKind => ({
  type: 'iam:instance-profile',
  accounts: clusterAccount,
  find({ iam }, { ownership }) {
    return tryEach(
      names.filter((name) => name.length <= MAX_PROFILE_NAME),
      async (name) => {
        const profile = (await unlessGone(iam.getInstanceProfile({ InstanceProfileName: name })))?.InstanceProfile;
        return profile
          ? { id: profile.Arn, source: profile, evidence: ownership.byTagOrName(profile.Tags, `named ${name}`) }
          : [];
      },
    );
  },
  async remove({ iam }, { id }) {
    const InstanceProfileName = nameOf(id);
    const { InstanceProfile } = await iam.getInstanceProfile({ InstanceProfileName });
    await tryEach(InstanceProfile?.Roles ?? [], ({ RoleName }) =>
      unlessGone(iam.removeRoleFromInstanceProfile({ InstanceProfileName, RoleName })),
    );
    await iam.deleteInstanceProfile({ InstanceProfileName });
  },
});

/** @param namesIn The names of the cluster's roles in one account. Managed policies are detached, not deleted. */
export const roles = (namesIn: (account: Account, context: Context) => string[]): ResourceKind => ({
  type: 'iam:role',
  accounts: bothAccounts,
  find(account, context) {
    return tryEach(
      namesIn(account, context).filter((name) => name.length <= MAX_ROLE_NAME),
      async (RoleName) => {
        const role = (await unlessGone(account.iam.getRole({ RoleName })))?.Role;
        return role
          ? { id: role.Arn, source: role, evidence: context.ownership.byTagOrName(role.Tags, `named ${RoleName}`) }
          : [];
      },
    );
  },
  async remove({ iam }, { id }) {
    const RoleName = nameOf(id);
    const [attached, inline] = await Promise.all([
      collect(iam.paginateListAttachedRolePolicies({ RoleName }), (page) => page.AttachedPolicies),
      collect(iam.paginateListRolePolicies({ RoleName }), (page) => page.PolicyNames),
    ]);
    await tryEach(attached, ({ PolicyArn }) => unlessGone(iam.detachRolePolicy({ RoleName, PolicyArn })));
    await tryEach(inline, (PolicyName) => unlessGone(iam.deleteRolePolicy({ RoleName, PolicyName })));
    await iam.deleteRole({ RoleName });
  },
  async holders({ iam }, { id }) {
    const pages = iam.paginateListInstanceProfilesForRole({ RoleName: nameOf(id) });
    const profiles = await collect(pages, (page) => page.InstanceProfiles);
    return profiles.map(({ InstanceProfileName }) => `instance profile ${InstanceProfileName}`);
  },
});
