import IamPolicies from '@ibm-cloud/platform-services/iam-policy-management/v1.js';
import type { CloudResource } from '../../model/cloud.ts';
import { BlockedError } from '../../model/errors.ts';
import type { Context } from './account.ts';
import { allPages, cursorIn } from './clients.ts';
import { getInstance } from './instances.ts';
import { flatMapEach, knownIds, type Stage } from './stage.ts';
import { workspaceName } from './workspace.ts';

const components = ['cloud-controller', 'node-management', 'ingress', 'storage', 'image-registry'];
const workspaceUsers = ['cloud-controller', 'node-management', 'storage'];

type Owner = 'cluster' | 'other' | 'nobody';
type Judged = { id: string; name: string; owners: Owner[] };

/** What each of an identity's access policies applies to: `serviceName`, `serviceInstance` and so on. */
export async function grantsOf(context: Context, iamId: string): Promise<Record<string, string>[]> {
  // Only the second version of the API knows policies that have conditions.
  const pager = new IamPolicies.V2PoliciesPager(context.policies, { accountId: context.accountId, iamId });
  return (await context.call('list IAM access policies', () => pager.getAll())).map(({ resource }) =>
    Object.fromEntries((resource?.attributes ?? []).map(({ key, value }) => [key, value])),
  );
}

export const getServiceId = async ({ call, identity }: Context, { id }: { id: string }): Promise<{ iam_id: string }> =>
  (await call('read a service ID', () => identity.getServiceId({ id }))).result;

export async function deleteServiceId({ call, identity }: Context, { id }: CloudResource): Promise<undefined> {
  await call('delete a service ID', () => identity.deleteServiceId({ id }));
}

async function serviceIdsNamed(
  { call, identity, accountId }: Context,
  name: string,
): Promise<{ id: string; iam_id: string; name: string }[]> {
  const listed = await allPages(async (pagetoken: string | undefined) => {
    const { result } = await call('list service IDs', () =>
      identity.listServiceIds({ accountId, name, pagesize: 100, pagetoken }),
    );
    return { items: result.serviceids, next: cursorIn(result.next, 'pagetoken') };
  });
  return listed.filter((serviceId) => serviceId.name === name);
}

/** Whose workspace this is. One that IBM has purged is nobody's. */
async function ownerOf(context: Context, guid: string): Promise<Owner> {
  const { specServiceInstanceId, cloudInstanceId, zone } = context.scope;
  const stated = specServiceInstanceId ?? cloudInstanceId;
  if (stated) return guid === stated ? 'cluster' : 'other';
  try {
    const workspace = await getInstance(context, guid);
    if (!workspace) return 'nobody';
    const { name, resource_group_id, region_id } = workspace;
    const own = name === workspaceName(context) && resource_group_id === context.resourceGroupId && region_id === zone;
    return own ? 'cluster' : 'other';
  } catch (error) {
    // The key must be able to read the cluster's workspace, so one that it may not read is someone else's.
    if (error instanceof BlockedError && error.blockers[0]?.cause === 'permission') return 'other';
    throw error;
  }
}

/** IBM leaves out the policies that the key may not read, and then a namesake's service ID looks like the cluster's. */
function unjudged({ id, name }: Omit<Judged, 'owners'>): BlockedError {
  return new BlockedError({
    cause: 'cloud-ownership',
    message: `Nothing shows whose service ID ${name} (${id}) is: the API key sees no policy of it on a workspace.`,
    fix: "Give the key's owner the Viewer role on IAM Access Management. If it has no such policy, delete it yourself.",
  });
}

/**
 * The names lack the infra ID, so a namesake on another management cluster has the same ones.
 * Three of the five hold a policy on their cluster's workspace, and those vouch for the other two.
 */
function judgeServiceIds(context: Context, known: CloudResource[]): Promise<Judged[]> {
  const { name, namespace } = context.scope;
  return flatMapEach(components, async (component) =>
    flatMapEach(await serviceIdsNamed(context, `${name}-${namespace}-${name}-${component}-creds`), async (found) => {
      const guids = (await grantsOf(context, found.iam_id)).flatMap((grant) =>
        grant.serviceName === 'power-iaas' ? (grant.serviceInstance ?? []) : [],
      );
      const seen = knownIds(known, 'service-id').includes(found.id);
      if (guids.length === 0 && workspaceUsers.includes(component) && !seen) throw unjudged(found);
      return [{ ...found, owners: await flatMapEach(guids, async (guid) => [await ownerOf(context, guid)]) }];
    }),
  );
}

const isNamesakes = ({ owners }: Judged): boolean => owners.includes('other');

export const namesakeExists = async (context: Context, known: CloudResource[]): Promise<boolean> =>
  (await judgeServiceIds(context, known)).some(isNamesakes);

export const serviceIds: Stage = {
  name: 'service-ids',
  after: [],
  async discover(context, known) {
    const judged = await judgeServiceIds(context, known);
    return judged.flatMap(({ id, name, owners }) => {
      const bound = owners.includes('cluster') && !owners.includes('other');
      if (!bound && judged.some(isNamesakes)) return [];
      const why = bound ? "with a policy on the cluster's workspace" : 'and no namesake cluster holds these names';
      return { type: 'service-id', id, evidence: `named ${name}, ${why}` };
    });
  },
  exists: getServiceId,
  remove: deleteServiceId,
};
