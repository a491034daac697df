import type { CloudResource } from '../../model/cloud.ts';
import { BlockedError } from '../../model/errors.ts';
import { parseScope } from '../arguments.ts';
import { filterEach } from '../batch.ts';
import type { Cleanup } from '../cleanup.ts';
import { createClients } from './clients.ts';
import { readCredentials } from './credentials.ts';
import { endpointsFor } from './endpoints.ts';
import { inGeneratedGroup, inMainGroup, mainGroupMayStay } from './groups.ts';
import { generatedGroups, groupOf, mainGroup, ROLE_ASSIGNMENT, same } from './names.ts';
import { checkPermissions } from './permissions.ts';
import { checkPlace } from './place.ts';
import { Remover } from './remover.ts';
import { GROUP_STAGES, RESOURCE_STAGES } from './resource-types.ts';
import { findRoleAssignments } from './role-assignments.ts';
import { AzureScope } from './scope.ts';
import { Subscription } from './subscription.ts';

export const azure: Cleanup = {
  async open(input, access, signal) {
    const scope = parseScope('Azure', AzureScope, input);
    const endpoints = endpointsFor(scope.cloud, access.env);
    const credentials = await readCredentials(access.files['azure-creds']);
    if (scope.subscriptionId && !same(scope.subscriptionId, credentials.subscriptionId)) {
      throw new BlockedError({
        cause: 'cloud-account',
        message: `The cluster is in subscription ${scope.subscriptionId}, but --azure-creds is for ${credentials.subscriptionId}`,
        fix: "Use credentials for the cluster's subscription.",
      });
    }
    const clients = await createClients(credentials, endpoints, access.env, signal);
    const subscription = new Subscription(credentials.subscriptionId, clients, signal);
    await checkPlace(subscription, scope).catch((error) => {
      clients.close();
      throw error;
    });
    const remover = new Remover(subscription);
    return {
      account: `${endpoints.cloud}/${subscription.id.toLowerCase()}`,
      stages: mainGroupMayStay(scope) ? RESOURCE_STAGES : GROUP_STAGES,
      async discover(stage, known) {
        const found = await find(subscription, scope, stage, known);
        const knownIds = new Map(known.map(({ id, type }) => [id.toLowerCase(), { id, type }]));
        // An ID that comes back in another case is not a late resource.
        return found.map((resource) => ({ ...resource, ...knownIds.get(resource.id.toLowerCase()) }));
      },
      survivors: (_stage, resources) => survivors(subscription, resources),
      checkPermissions: (planned) => checkPermissions(subscription, planned.filter(needsOwnDelete)),
      remove: (_stage, resources) => remover.remove(resources.filter(needsOwnDelete)),
      close: clients.close,
    };
  },
};

const needsOwnDelete = (resource: CloudResource): boolean => !resource.detail?.group;

async function find(
  subscription: Subscription,
  scope: AzureScope,
  stage: string,
  known: CloudResource[],
): Promise<CloudResource[]> {
  if (stage === 'role-assignments') return findRoleAssignments(subscription, scope);
  const { vnet, nsg } = generatedGroups(scope);
  const generated = { 'vnet-group': vnet, 'nsg-group': nsg }[stage];
  // A network group that is also the main group follows the main group's rules, so preserving it holds.
  if (same(generated, mainGroup(scope))) return [];
  const group = await subscription.groupWithContents(generated ?? mainGroup(scope));
  if (!group) return [];
  return generated ? inGeneratedGroup(group, stage, scope) : inMainGroup(group, stage, scope, known);
}

/** A role assignment's evidence is its ID, so it cannot lose it. Reads of one group share their requests. */
function survivors(subscription: Subscription, resources: CloudResource[]): Promise<CloudResource[]> {
  const others = resources.filter(({ type }) => !same(type, ROLE_ASSIGNMENT));
  return filterEach(others, async ({ id }) => {
    const group = await subscription.groupWithContents(groupOf(id));
    return group && [group, ...group.contents].some((resource) => same(resource.id, id));
  });
}
