import type { Item } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { describe, describeSome } from '../../model/ref.ts';
import type { Keep } from '../scope.ts';
import type { Fates, Situation } from '../situation.ts';
import { losesData } from './data-loss.ts';

/** Survivors in name only: they, or the Namespace or CRD that holds them, are terminating. */
function alreadyGoing({ graph }: Situation, { kept }: Fates): Keep[] {
  const isTerminating = (item: Item): boolean => !!item.deletionTimestamp;
  return [...kept.values()].filter(({ item }) => [item, ...graph.containersOf(item)].some(isTerminating));
}

/** Often a Pod in the scope is all that still holds such a claim, so the run itself would destroy it. */
export function refuseAlreadyGoing(situation: Situation, fates: Fates): Blocker[] {
  if (situation.ledger.length > 0) return [];
  return alreadyGoing(situation, fates)
    .filter(({ item, by }) => (by === 'flag' || by === 'marker') && losesData(situation.graph, item))
    .slice(0, 5)
    .map(({ item, reason }) => ({
      cause: 'cannot-keep',
      message: `${describe(item)} is to be kept (${reason}), but its deletion has begun and cannot be undone`,
      fix: "Save its data: for a claim, set its volume's reclaim policy to Retain. Or drop the marker or the --keep.",
    }));
}

export function warnAlreadyGoing(situation: Situation, fates: Fates): string[] {
  const items = alreadyGoing(situation, fates).flatMap(({ item, by }) => (by === 'managed' ? [] : item));
  return items.length > 0 ? [`Listed as kept, but being deleted already: ${describeSome(items)}.`] : [];
}
