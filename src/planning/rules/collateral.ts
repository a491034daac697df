import type { Item } from '../../kube/item.ts';
import { describeSome } from '../../model/ref.ts';
import { closure } from '../graph.ts';
import { isContainer } from '../kinds.ts';
import { type Fates, type KeepRule, type Situation, wasDoomed } from '../situation.ts';
import { isBookkeeping } from './bookkeeping.ts';
import { residueCauses } from './residue.ts';

function foreignContents(situation: Situation, container: Item, { doomed }: Fates): Item[] {
  const { graph } = situation;
  const residue = residueCauses(situation, container, doomed);
  const others = graph.contentsOf(container).filter((item) => !doomed.has(item.uid));
  const harmless = closure(
    others.filter(
      (item) =>
        item.deletionTimestamp || residue.has(item) || isBookkeeping(situation, item) || wasDoomed(situation, item),
    ),
    (item) => graph.dependentsOf(item.uid).filter((dependent) => dependent.owners.length <= 1),
  );
  return others.filter((item) => !harmless.has(item));
}

/** A Namespace or CRD that the user did not name stays while it holds someone else's objects. */
export const keepCollateral: KeepRule = (situation, fates) => {
  if (situation.request.allowCollateral) return [];
  return [...fates.doomed.values()].flatMap(({ item, explicit }) => {
    const foreign = isContainer(item) && !explicit ? foreignContents(situation, item, fates) : [];
    if (foreign.length === 0) return [];
    const reason = `holds ${describeSome(foreign)} from outside the scope; --allow-collateral deletes them too`;
    return [{ item, by: 'collateral' as const, reason }];
  });
};
