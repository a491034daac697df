import { tryEach } from '../batch.ts';
import { unlessGone } from './errors.ts';
import { inBoth, inCluster, type Kind } from './kind.ts';
import { collect } from './lists.ts';

const CLUSTER_ROLES = [
  'shared-role',
  'openshift-ingress',
  'openshift-image-registry',
  'aws-ebs-csi-driver-controller',
  'cloud-controller',
  'node-pool',
  'control-plane-operator',
  'cloud-network-config-controller',
  'kms-provider',
  'karpenter',
  'worker-role',
  'worker-ROSA-Worker-Role',
];

/** IAM rejects a longer role name as invalid, where it would otherwise say that there is no such role. */
const MAX_ROLE_NAME = 64;
const MAX_PROFILE_NAME = 128;

const nameOf = (arn: string): string => arn.slice(arn.lastIndexOf('/') + 1);

export const oidcProviders: Kind = {
  type: 'iam:oidc-provider',
  accounts: inCluster,
  async find({ iam }, { scope, owns }) {
    const { OpenIDConnectProviderList = [] } = await iam.listOpenIDConnectProviders({});
    const named = OpenIDConnectProviderList.filter(({ Arn = '' }) => nameOf(Arn) === scope.infraId);
    return tryEach(named, async ({ Arn }) => {
      const provider = await unlessGone(iam.getOpenIDConnectProvider({ OpenIDConnectProviderArn: Arn }));
      return provider ? { id: Arn, evidence: owns.byTagOr(provider.Tags, `issuer URL ends in /${scope.infraId}`) } : [];
    });
  },
  remove: ({ iam }, { id }) => iam.deleteOpenIDConnectProvider({ OpenIDConnectProviderArn: id }),
};

export const instanceProfiles: Kind = {
  type: 'iam:instance-profile',
  accounts: inCluster,
  async find({ iam }, { scope, owns }) {
    const name = `${scope.infraId}-worker`;
    if (name.length > MAX_PROFILE_NAME) return [];
    const profile = (await unlessGone(iam.getInstanceProfile({ InstanceProfileName: name })))?.InstanceProfile;
    return profile ? [{ id: profile.Arn, evidence: owns.byTagOr(profile.Tags, `named ${name}`) }] : [];
  },
  async remove({ iam }, { id }) {
    const InstanceProfileName = nameOf(id);
    const { InstanceProfile } = await iam.getInstanceProfile({ InstanceProfileName });
    await tryEach(InstanceProfile?.Roles ?? [], ({ RoleName }) =>
      unlessGone(iam.removeRoleFromInstanceProfile({ InstanceProfileName, RoleName })),
    );
    await iam.deleteInstanceProfile({ InstanceProfileName });
  },
};

export const roles: Kind = {
  type: 'iam:role',
  accounts: inBoth,
  find(account, { scope, owns, cluster, network, dns }) {
    const shared = network !== cluster;
    const names = [
      ...(account === cluster ? CLUSTER_ROLES : []),
      ...(shared && account === dns ? ['shared-vpc-ingress'] : []),
      ...(shared && account === network ? ['shared-vpc-control-plane'] : []),
    ].map((suffix) => `${scope.infraId}-${suffix}`);
    return tryEach(
      names.filter((name) => name.length <= MAX_ROLE_NAME),
      async (RoleName) => {
        const role = (await unlessGone(account.iam.getRole({ RoleName })))?.Role;
        return role ? { id: role.Arn, evidence: owns.byTagOr(role.Tags, `named ${RoleName}`) } : [];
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
};
