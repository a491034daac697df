import { BlockedError } from '../../model/errors.ts';
import { quote } from '../../model/text.ts';
import { generatedGroups, mainGroup, same } from './names.ts';
import { groupWithMainRoles } from './role-assignments.ts';
import type { AzureScope } from './scope.ts';
import type { Subscription } from './subscription.ts';

/** Signs in, and refuses to take a wrong subscription or a mistyped group for a finished teardown. */
export async function checkPlace(subscription: Subscription, scope: AzureScope): Promise<void> {
  const main = mainGroup(scope);
  if (await subscription.group(main)) return;
  const generated = generatedGroups(scope);
  if (main !== generated.main && !scope.specResourceGroup && (await subscription.group(generated.main))) {
    throw new BlockedError({
      cause: 'cloud-ownership',
      message: `Resource group ${main} does not exist, but the cluster's default group ${generated.main} does`,
      fix: 'Correct --resource-group-name, or leave it out.',
    });
  }
  const actual = scope.specResourceGroup ? undefined : await groupWithMainRoles(subscription, scope);
  if (actual && !same(actual, main)) {
    throw new BlockedError({
      cause: 'cloud-ownership',
      message: `Resource group ${main} does not exist, but ${scope.infraId} has its main roles in resource group ${actual}`,
      fix: `Correct --name, or pass --resource-group-name ${quote(actual)}.`,
    });
  }
  if (scope.subscriptionId) return;
  // The DNS group outlives the cluster, so a rerun after success still finds it.
  const others = await Promise.all(
    [scope.dnsZoneRgName, generated.vnet, generated.nsg].map((name) => subscription.group(name)),
  );
  if (others.some(Boolean)) return;
  throw new BlockedError({
    cause: 'cloud-account',
    message: `Subscription ${subscription.id} has neither the cluster's resource groups nor the DNS group ${scope.dnsZoneRgName}`,
    fix: 'Check that --azure-creds is for the subscription that the cluster was made in, and check --dns-zone-rg-name.',
  });
}
