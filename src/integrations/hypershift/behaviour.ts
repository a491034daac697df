import type { Item } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { fixWithCommand } from '../../model/fix.ts';
import { describe } from '../../model/ref.ts';
import { quote } from '../../model/text.ts';
import type { PlanContext } from '../../planning/context.ts';
import type { Behaviour } from '../../planning/knowledge/behaviour.ts';
import { kindTest } from '../../planning/observe/kinds.ts';
import { HOSTED_CLUSTER_KIND } from './integration.ts';
import { controlPlaneNamespace } from './names.ts';

const CLOUD_PLATFORMS = ['AWS', 'Azure', 'PowerVS'];
const isHostedCluster = kindTest(HOSTED_CLUSTER_KIND);

/** Only the `hypershift` target removes a HostedCluster's cloud resources with it. */
function refuseLeak(item: Item, { request: { target } }: PlanContext): Blocker | undefined {
  const platform = isHostedCluster(item) ? item.body?.spec?.platform?.type : undefined;
  if (!CLOUD_PLATFORMS.includes(platform)) return undefined;
  if (target.type === 'hypershift' && target.name === item.name && target.namespace === item.namespace)
    return undefined;
  return {
    cause: 'protected',
    message: `deleting ${describe(item)} this way would leak its ${platform} resources`,
    ...fixWithCommand(
      '',
      'winddown',
      `destroy hypershift ${platform.toLowerCase()} --name ${quote(item.name)} --namespace ${quote(item.namespace)}`,
    ),
  };
}

export const hypershift: Behaviour = {
  protects: refuseLeak,
  waitsFor: (item) =>
    isHostedCluster(item) ? [{ group: '', kind: 'Namespace', namespace: '', name: controlPlaneNamespace(item) }] : [],
};
