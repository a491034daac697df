import type { Item } from '../../kube/item.ts';
import { describe, describeSome } from '../../model/ref.ts';
import type { Decisions, PlanContext, RuleRefusal } from '../context.ts';
import type { Keep } from '../targets/scope.ts';
import { losesData } from './data-loss.ts';

/** Survivors in name only: they, or the Namespace or CRD that holds them, are terminating. */
function alreadyGoing({ graph }: PlanContext, { kept }: Decisions): Keep[] {
  const isTerminating = (item: Item): boolean => !!item.deletionTimestamp;
  return [...kept.values()].filter(({ item }) => [item, ...graph.containersOf(item)].some(isTerminating));
}

/** Often a Pod in the scope is all that still holds such a claim, so the run itself would destroy it. */
export function refuseAlreadyGoing(context: PlanContext, decisions: Decisions): RuleRefusal[] {
  if (context.isReplan) return [];
  return alreadyGoing(context, decisions)
    .filter(({ item, by }) => (by === 'flag' || by === 'marker') && losesData(context.graph, item))
    .slice(0, 5)
    .map(({ item, reason }) => ({
      cause: 'cannot-keep',
      about: [item],
      message: `${describe(item)} is to be kept (${reason}), but its deletion has begun and cannot be undone`,
      fix: "Save its data: for a claim, set its volume's reclaim policy to Retain. Or drop the marker or the --keep.",
    }));
}

export function warnAlreadyGoing(context: PlanContext, decisions: Decisions): string[] {
  const items = alreadyGoing(context, decisions).flatMap(({ item, by }) => (by === 'managed' ? [] : item));
  return items.length > 0 ? [`Listed as kept, but being deleted already: ${describeSome(items)}.`] : [];
}
