// An operator that makes an object without an ownerReference is not stopped by deleting an owner, and may put it back.

import { isBuiltIn } from '../../../kube/discovery.ts';
import type { Item } from '../../../kube/item.ts';
import { describe } from '../../../model/ref.ts';
import { TIER } from '../../../model/steps.ts';
import { hasControllerFinalizer } from '../../knowledge/finalizers.ts';
import { append } from '../../observe/graph.ts';
import { STAGE } from './stages.ts';
import { isBilled, type Tree } from './trees.ts';
import type { Observations, Verdict } from './verdicts.ts';

/** Has such operators go after their custom resources, and before what they made. */
export function removeMakers({ controllers }: Observations, verdicts: Map<Tree, Verdict>): void {
  const going = [...verdicts].flatMap(([tree, verdict]) => (verdict.action === 'delete' ? { tree, verdict } : []));
  const treeOf = new Map([...verdicts.keys()].flatMap((tree) => tree.programs.map((program) => [program, tree])));
  const products = new Map<Tree, typeof going>();
  for (const each of going) {
    const { root, programs } = each.tree;
    if (!isBuiltIn(root) || !(programs.includes(root) || isBilled(root)) || each.verdict.tier === STAGE.stop) continue;
    for (const maker of new Set(controllers.makersOf(root).flatMap((program) => treeOf.get(program) ?? [])))
      if (maker !== each.tree) append(products, maker, each);
  }

  const lateHolders = going
    .filter(({ tree, verdict }) => !isBuiltIn(tree.root) && (verdict.tier ?? TIER.custom) > STAGE.makers)
    .flatMap(({ tree }) => tree.items.filter(hasControllerFinalizer));
  const isDispensable = (program: Item): boolean =>
    controllers.roleOf(program)?.rank === 'operator' && !controllers.operators.writes(program, lateHolders);

  for (const [maker, made] of products) {
    const verdict = verdicts.get(maker);
    const [first] = made;
    if (!verdict || !first || (verdict.action === 'delete' && verdict.tier === STAGE.stop)) continue;
    const mayGo = verdict.action === 'delete' || (verdict.action === 'spare' && verdict.isDispensable);
    if (mayGo && maker.programs.includes(maker.root) && maker.programs.every(isDispensable)) {
      const reason = `would put back ${describe(first.tree.root)}`;
      verdicts.set(maker, { action: 'delete', reason, tier: STAGE.makers });
    }
    // Its maker may remove it along with a custom resource, and would put it back before that.
    for (const { verdict: own } of made) if (own.tier !== undefined) own.tier = Math.max(own.tier, STAGE.makers + 1);
  }
}
