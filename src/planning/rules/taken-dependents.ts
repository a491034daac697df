// Some operators delete an object's dependents themselves, or adopt them again, so that detaching one does not save it.

import type { Item } from '../../kube/item.ts';
import type { TakesDependents } from '../../model/integration.ts';
import { describe, describeSome } from '../../model/ref.ts';
import { type Decisions, itemsToDelete, type PlanContext, type RuleRefusal } from '../context.ts';
import { mayBeSelected } from '../knowledge/matching.ts';

const applies = (rule: TakesDependents, owner: Item, dependent: Item): boolean =>
  mayBeSelected(rule.owner, owner) && mayBeSelected(rule.dependent, dependent);

/** The owners to delete that this object cannot be detached from. */
export function inseparableOwnersOf({ knowledge }: PlanContext, { toDelete }: Decisions, item: Item): Item[] {
  return item.owners
    .flatMap(({ uid }) => toDelete.get(uid)?.item ?? [])
    .filter((owner) => knowledge.all('takesDependents').some((rule) => applies(rule, owner, item)));
}

/** The dependents that deleting their owner with the Orphan policy would not save. */
export function takenDespiteOrphan({ knowledge, graph }: PlanContext, owner: Item): Item[] {
  const rules = knowledge.all('takesDependents').filter(({ despiteOrphan }) => despiteOrphan);
  return graph.dependentsOf(owner.uid).filter((dependent) => rules.some((rule) => applies(rule, owner, dependent)));
}

export function refuseOrphaning(context: PlanContext, decisions: Decisions): RuleRefusal[] {
  if (context.request.cascade !== 'orphan' || context.isReplan) return [];
  return itemsToDelete(decisions).flatMap((owner) => {
    const taken = takenDespiteOrphan(context, owner);
    if (taken.length === 0) return [];
    return {
      cause: 'protected',
      about: [owner, ...taken],
      message: `--cascade orphan would not spare ${describeSome(taken)} from the operator of ${describe(owner)}`,
      fix: `Leave out --cascade orphan to delete them too, or keep the ${owner.kind}.`,
    };
  });
}
