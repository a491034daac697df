import { describeSome } from '../../model/ref.ts';
import type { Decisions, PlanContext, RuleRefusal } from '../context.ts';
import { isNamespace } from '../observe/kinds.ts';

/** A selector does not name the Namespaces that it matches, so their contents keep them, and it would delete nothing. */
export function refuseForeignNamespaces({ request, scope, isReplan }: PlanContext, { kept }: Decisions): RuleRefusal[] {
  const matches = scope.members.map(({ item }) => item);
  if (isReplan || request.target.type !== 'selector' || matches.length === 0) return [];
  if (!matches.every((item) => isNamespace(item) && kept.get(item.uid)?.by === 'collateral')) return [];
  return [
    {
      cause: 'kept',
      about: matches,
      message: `every match holds objects from outside the selector, and would be kept: ${describeSome(matches)}`,
      fix: 'Add --each, which deletes each matching namespace with all that is in it, as if you had named it.',
    },
  ];
}
