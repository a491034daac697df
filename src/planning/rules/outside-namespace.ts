// Rules for what is installed in a Namespace that is being destroyed, such as a deployment tool's release.

import type { Item } from '../../kube/item.ts';
import type { Installation } from '../../model/plan.ts';
import { describeSome, resourceKey } from '../../model/ref.ts';
import type { Step } from '../../model/steps.ts';
import { quote } from '../../model/text.ts';
import type { Decisions, KeepRule, PlanContext, RuleRefusal } from '../context.ts';
import { isCrd, isNamespace } from '../observe/kinds.ts';
import { isEmptied } from './reach.ts';

const MOST_LISTED = 20;

/** A whole kind is named only if it is cluster-scoped, because `--keep` would also spare it inside the namespace. */
function keepFlagFor(items: Item[]): string {
  const byKind = (item: Item): boolean => items.length > MOST_LISTED && !item.namespace && !isNamespace(item);
  const words = items.map((item) => (byKind(item) ? resourceKey(item) : `${resourceKey(item)}/${item.name}`));
  return `--keep ${quote([...new Set(words)].join(','))}`;
}

export function refuseOutsideNamespace({ request, members }: PlanContext, { toDelete }: Decisions): RuleRefusal[] {
  if (request.allowCollateral) return [];
  const outside = [...members.values()].filter(
    ({ item, collateralOf }) => collateralOf && toDelete.has(item.uid) && !(request.deleteCrds && isCrd(item)),
  );
  if (outside.length === 0) return [];
  const items = outside.map(({ item }) => item);
  const owners = [...new Set(outside.map(({ collateralOf }) => collateralOf))].join(', ');
  return [
    {
      cause: 'outside-namespace',
      about: items,
      message: `uninstalling ${owners} would also delete objects outside the namespace: ${describeSome(items, MOST_LISTED)}`,
      fix: `--allow-collateral deletes them too. To spare them: ${keepFlagFor(items)}`,
    },
  ];
}

/** The installations whose Namespace is left whole after all, for example because it was marked in mid-run. */
function sparedInstallations(context: PlanContext, { kept }: Decisions): Installation[] {
  const { installations = [], graph, members, previous } = context;
  return installations.filter(({ namespace: uid }) => {
    if (kept.has(uid)) return !isEmptied(context, kept.get(uid));
    const noLongerMatches = previous.get(uid)?.via === 'selector' && !members.has(uid);
    return noLongerMatches && !!graph.get(uid);
  });
}

export const keepWithNamespace: KeepRule = (context, decisions) =>
  sparedInstallations(context, decisions).flatMap(({ namespace, members }) => {
    const reason = `belongs with Namespace ${context.graph.get(namespace)?.name}, which stays`;
    const neededBy = decisions.kept.get(namespace);
    const items = members.flatMap((uid) => context.graph.get(uid) ?? []);
    return items.map((item) => ({ item, by: 'survivor' as const, reason, neededBy }));
  });

/** Leaves out the hooks, and the other steps, of the uninstalls that no longer take place. */
export function withoutSparedSteps(context: PlanContext, decisions: Decisions, steps: Step[]): Step[] {
  const spared = new Set(sparedInstallations(context, decisions).flatMap((installation) => installation.steps));
  return steps.filter(({ id }) => !spared.has(id));
}
