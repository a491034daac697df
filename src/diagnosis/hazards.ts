// What will hold a deletion, whether or not one has begun.

import type { Item } from '../kube/item.ts';
import type { Blocker } from '../model/blocker.ts';
import { describeSome } from '../model/ref.ts';
import { address } from '../model/text.ts';
import { controllerFinalizersOf } from '../planning/knowledge/finalizers.ts';
import { append } from '../planning/observe/graph.ts';
import { finalizerControllersAmong } from '../planning/order/finalizer-controllers.ts';
import { deadWebhooks } from './causes/admission-webhook.ts';
import { unavailableApis } from './causes/api-service.ts';
import { readOperators } from './causes/controller.ts';
import type { DiagnosisContext } from './context.ts';
import { listWorkloads } from './workload.ts';

const MOST_OF_EACH = 20;

/**
 * Covers live objects, since terminating ones get a diagnosis of their own. It says nothing unless all workloads and
 * roles could be read, as any of the others might be the controller.
 */
async function unservedFinalizers(context: DiagnosisContext, items: Item[]): Promise<Blocker[]> {
  const holders = new Map<string, Item[]>();
  for (const item of items.filter(({ deletionTimestamp }) => !deletionTimestamp))
    for (const finalizer of controllerFinalizersOf(item)) append(holders, finalizer, item);
  if (holders.size === 0) return [];
  const [workloads, { operators, complete }] = await Promise.all([listWorkloads(context), readOperators(context)]);
  if (!workloads.complete || !complete) return [];
  const controllersOf = finalizerControllersAmong(workloads.items, { knowledge: context.knowledge, operators });
  const isServed = (item: Item): boolean => Object.values(controllersOf(item)).flat().length > 0;
  return [...holders].flatMap(([finalizer, some]): Blocker[] => {
    const [first] = some;
    if (!first || some.some(isServed)) return [];
    return [
      {
        cause: 'controller-gone',
        message: `no workload was found that serves finalizer ${finalizer}, on ${describeSome(some)}: its controller is gone, has another name, or runs outside the cluster`,
        fix: `If the controller was removed, install it again before you delete them. To see who set the finalizer: ${context.command('kubectl', `get ${address(first)} --show-managed-fields -o yaml`)}`,
      },
    ];
  });
}

const withCauses = (blockers: Blocker[]): Blocker[] =>
  blockers.flatMap((blocker) => [blocker, ...withCauses(blocker.because ?? [])]);

/** Dead APIServices, dead webhooks, and finalizers with no controller, except those that `explained` already shows. */
export async function hazardsIn(context: DiagnosisContext, items: Item[], explained: Blocker[]): Promise<Blocker[]> {
  const shown = new Set(withCauses(explained).map(({ fix }) => fix));
  const lists = await Promise.all([
    unavailableApis(context, () => true, Number.POSITIVE_INFINITY),
    deadWebhooks(context),
    unservedFinalizers(context, items),
  ]);
  return lists.flatMap((found): Blocker[] => {
    const fresh = found.filter(({ fix }) => !shown.has(fix));
    if (fresh.length <= MOST_OF_EACH) return fresh;
    const message = `${fresh.length - MOST_OF_EACH} more like the last one are not shown`;
    return [...fresh.slice(0, MOST_OF_EACH), { cause: 'more', message, fix: 'Fix these, then run the command again.' }];
  });
}
