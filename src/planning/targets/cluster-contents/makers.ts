// An operator that makes an object without an ownerReference is not stopped by deleting an owner, and may put it back.

import { isBuiltIn } from '../../../kube/discovery.ts';
import type { Item } from '../../../kube/item.ts';
import { describe } from '../../../model/ref.ts';
import { TIER } from '../../../model/steps.ts';
import { hasControllerFinalizer } from '../../knowledge/finalizers.ts';
import { append } from '../../observe/graph.ts';
import { STAGE } from './stages.ts';
import { isBilled, type Tree } from './trees.ts';
import { itemsOf, type Observations, type Verdict, type Verdicts } from './verdicts.ts';

const isStopped = (verdict: Verdict | undefined): boolean =>
  verdict?.action === 'delete' && verdict.tier === STAGE.stop;

/** For each controller that goes on running after the first stage, the objects to delete that it has made. */
function findProducts({ controllers }: Observations, verdicts: Verdicts): Map<Tree, Tree[]> {
  const treeOf = new Map([...verdicts.keys()].flatMap((tree) => tree.programs.map((program) => [program, tree])));
  const products = new Map<Tree, Tree[]>();
  for (const [tree, verdict] of verdicts) {
    const { root, programs } = tree;
    if (verdict.action !== 'delete' || isStopped(verdict) || !(programs.includes(root) || isBilled(root))) continue;
    for (const maker of new Set(controllers.makersOf(root).flatMap((program) => treeOf.get(program) ?? [])))
      if (maker !== tree && !isStopped(verdicts.get(maker))) append(products, maker, tree);
  }
  return products;
}

/** A custom resource that the user keeps needs its operator, and whatever that has made in its namespace. */
function keepForInstances(seen: Observations, verdicts: Verdicts, products: Map<Tree, Tree[]>): Set<Tree> {
  const { controllers, isKeptByUser } = seen;
  const kept = [...verdicts.keys()].map(({ root }) => root).filter((root) => !isBuiltIn(root) && isKeptByUser(root));
  const needed = new Set<Tree>();
  for (const [tree, verdict] of kept.length > 0 ? verdicts : []) {
    const served = kept.filter((item) =>
      tree.programs.some((program) => controllers.operators.writes(program, [item])),
    );
    const [first] = served;
    if (!first || isStopped(verdict)) continue;
    needed.add(tree);
    if (verdict.action === 'delete')
      verdicts.set(tree, { action: 'spare', reason: `the operator of ${describe(first)}, which stays` });
    for (const product of products.get(tree) ?? []) {
      const cause = served.find(({ namespace }) => !namespace || namespace === product.root.namespace);
      if (cause) verdicts.set(product, { action: 'keep', reason: `may belong to ${describe(cause)}, which stays` });
    }
  }
  return needed;
}

/** Has such operators go after their custom resources, and before what they made. */
export function placeMakers(seen: Observations, verdicts: Verdicts): void {
  const { controllers } = seen;
  const products = findProducts(seen, verdicts);
  const needed = keepForInstances(seen, verdicts, products);
  const lateHolders = itemsOf(verdicts, (each) => each.action === 'delete' && (each.tier ?? TIER.custom) > STAGE.makers)
    .filter((item) => !isBuiltIn(item))
    .filter(hasControllerFinalizer);
  const hasNoLaterWork = (program: Item): boolean =>
    controllers.roleOf(program)?.rank === 'operator' && !controllers.operators.writes(program, lateHolders);

  for (const [maker, made] of products) {
    const verdict = verdicts.get(maker);
    const mayGo = verdict?.action === 'delete' || (verdict?.action === 'spare' && verdict.isDispensable);
    const { root, programs } = maker;
    if (made[0] && mayGo && !needed.has(maker) && programs.includes(root) && programs.every(hasNoLaterWork))
      verdicts.set(maker, { action: 'delete', reason: `would put back ${describe(made[0].root)}`, tier: STAGE.makers });
    // Its maker may remove it along with a custom resource, and would put it back before that.
    for (const own of made.map((product) => verdicts.get(product)))
      if (own?.action === 'delete' && own.tier !== undefined) own.tier = Math.max(own.tier, STAGE.makers + 1);
  }
}
