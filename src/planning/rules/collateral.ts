import type { Item } from '../../kube/item.ts';
import { reasonWithFlag } from '../../model/receipt-hints.ts';
import { describeSome } from '../../model/ref.ts';
import { type Decisions, type KeepRule, type PlanContext, wasPlannedForDeletion } from '../context.ts';
import { closure } from '../observe/graph.ts';
import { isContainer } from '../observe/kinds.ts';
import { isBookkeeping } from './bookkeeping.ts';
import { residueCauses } from './residue.ts';

function foreignContents(context: PlanContext, container: Item, { toDelete }: Decisions): Item[] {
  const { graph } = context;
  const residue = residueCauses(context, container, toDelete);
  const others = graph.contentsOf(container).filter((item) => !toDelete.has(item.uid));
  const harmless = closure(
    others.filter(
      (item) =>
        item.deletionTimestamp ||
        residue.has(item) ||
        isBookkeeping(context, item) ||
        context.knowledge.isMadeByOperator(item) ||
        context.uninstall?.operatorsOwn.has(item.uid) ||
        wasPlannedForDeletion(context, item),
    ),
    (item) => graph.dependentsOf(item.uid).filter((dependent) => dependent.owners.length <= 1),
  );
  return others.filter((item) => !harmless.has(item));
}

/** A Namespace or CRD that the user did not name stays while it holds someone else's objects. */
export const keepCollateral: KeepRule = (context, decisions) => {
  if (context.request.allowCollateral) return [];
  return [...decisions.toDelete.values()].flatMap(({ item, explicit }) => {
    const foreign = isContainer(item) && !explicit ? foreignContents(context, item, decisions) : [];
    if (foreign.length === 0) return [];
    const fact = `holds ${describeSome(foreign)} from outside the scope`;
    return [{ item, by: 'collateral' as const, ...reasonWithFlag(fact, '--allow-collateral', 'deletes them too') }];
  });
};
