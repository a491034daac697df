import IamPolicies from '@ibm-cloud/platform-services/iam-policy-management/v1.js';
import type { CloudResource } from '../../model/cloud.ts';
import { BlockedError } from '../../model/errors.ts';
import type { Context } from './account.ts';
import { allPages, cursorIn } from './clients.ts';
import { getInstance } from './instances.ts';
import { flatMapEach, type Stage } from './stage.ts';
import { workspaceName } from './workspace.ts';

const components = ['cloud-controller', 'node-management', 'ingress', 'storage', 'image-registry'];

/** What each of an identity's access policies applies to: `serviceName`, `serviceInstance` and so on. */
export async function grantsOf(context: Context, iamId: string): Promise<Record<string, string>[]> {
  const pager = new IamPolicies.PoliciesPager(context.policies, { accountId: context.accountId, iamId });
  return (await context.call('list IAM access policies', () => pager.getAll()))
    .flatMap(({ resources }) => resources)
    .map(({ attributes }) => Object.fromEntries(attributes.map(({ name, value }) => [name, value])));
}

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
async function ownerOf(context: Context, guid: string): Promise<'cluster' | 'other' | 'nobody'> {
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

/**
 * The names lack the infra ID, so a namesake on another management cluster has the same ones.
 * Three of the five hold a policy on their cluster's workspace, and those vouch for the other two.
 */
export const serviceIds: Stage = {
  name: 'service-ids',
  after: [],
  async discover(context) {
    const { name, namespace } = context.scope;
    const named = await flatMapEach(components, (component) =>
      serviceIdsNamed(context, `${name}-${namespace}-${name}-${component}-creds`),
    );
    const judged = await flatMapEach(named, async (serviceId) => {
      const guids = (await grantsOf(context, serviceId.iam_id)).flatMap((grant) =>
        grant.serviceName === 'power-iaas' ? (grant.serviceInstance ?? []) : [],
      );
      return [{ ...serviceId, owners: await flatMapEach(guids, async (guid) => [await ownerOf(context, guid)]) }];
    });
    const namesakeExists = judged.some(({ owners }) => owners.includes('other'));
    return judged.flatMap(({ id, name, owners }) => {
      const bound = owners.includes('cluster') && !owners.includes('other');
      if (!bound && namesakeExists) return [];
      const why = bound ? "with a policy on the cluster's workspace" : 'and no namesake cluster holds these names';
      return { type: 'service-id', id, evidence: `named ${name}, ${why}` };
    });
  },
  remove: deleteServiceId,
};
