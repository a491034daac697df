import { v5 as uuid } from 'uuid';
import type { CloudResource } from '../../model/cloud.ts';
import { generatedGroups, groupId, groupOf, mainGroup, ROLE_ASSIGNMENT, same } from './names.ts';
import type { AzureScope } from './scope.ts';
import type { Subscription } from './subscription.ts';

/** These get a role in the main group alone. */
const MAIN_COMPONENTS = ['azure-disk', 'ciro', 'ciroWI', 'azure-diskWI', 'azure-fileWI'];
const COMPONENTS = ['cpo', 'capz', 'cloud-provider', 'azure-file', 'ingress', 'cncc', ...MAIN_COMPONENTS];

/**
 * HyperShift names an assignment by hashing the infra ID, the component and the scope. Checking each name against
 * its own scope finds the cluster's in any group, also in a network group that the user supplied.
 */
export async function findRoleAssignments(
  subscription: Subscription,
  scope: AzureScope,
  components = COMPONENTS,
): Promise<CloudResource[]> {
  const spelled = [mainGroup(scope), scope.dnsZoneRgName, ...Object.values(generatedGroups(scope))];
  return (await subscription.roleAssignments()).flatMap(({ id, name, scope: at = '' }) => {
    const group = groupOf(at);
    if (!id || !same(at, groupId(subscription.id, group))) return [];
    // The hash is of the scope as it was typed, and Azure may answer in another case.
    const groups = [group, ...spelled.filter((candidate) => same(candidate, group))];
    const scopes = [...new Set([at, ...groups.map((candidate) => groupId(subscription.id, candidate))])];
    const component = components.find((candidate) =>
      scopes.some((typed) => same(uuid(`${scope.infraId}-${candidate}-${typed}`, uuid.DNS), name)),
    );
    if (!component) return [];
    const evidence = `its name is the hash of infra ID ${scope.infraId}, component ${component} and group ${group}`;
    return [{ type: ROLE_ASSIGNMENT, id, stage: 'role-assignments', evidence }];
  });
}

/** The main group of this infra ID, as far as its role assignments show it. */
export async function groupWithMainRoles(subscription: Subscription, scope: AzureScope): Promise<string | undefined> {
  const [first] = await findRoleAssignments(subscription, scope, MAIN_COMPONENTS);
  return first && groupOf(first.id);
}
