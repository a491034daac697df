// An operator is removed whole or not at all, and never from under the objects that depend on it.

import type { Item } from '../../kube/item.ts';
import { reasonWithFlag } from '../../model/receipt-hints.ts';
import { describe, describeSome, resourceKey } from '../../model/ref.ts';
import { count, someOf, unreadName } from '../../model/text.ts';
import { type Decisions, itemsToDelete, type KeepRule, type PlanContext, type RuleRefusal } from '../context.ts';
import { isCrd } from '../observe/kinds.ts';
import type { Dependent } from '../uninstall/uninstall.ts';

const MOST_LISTED = 10;
const KEEP_INSTANCES = '--keep-instances removes the operator and leaves them, as for a reinstall';

export const strandedBy = ({ uninstall }: PlanContext, { toDelete }: Decisions): Dependent[] =>
  (uninstall?.dependents ?? []).filter(({ item }) => !toDelete.has(item.uid));

function choicesFor({ request, uninstall, isReplan }: PlanContext, { kept }: Decisions, stranded: Item[]): string {
  if (isReplan)
    return 'Delete them while the operator still runs, and this run continues. Or cancel it, and plan again.';
  const instances = new Set(uninstall?.instances.map(({ uid }) => uid));
  const isDeletable = ({ uid }: Item): boolean =>
    instances.has(uid) && (kept.get(uid)?.by ?? 'survivor') === 'survivor';
  if (request.deleteInstances || request.deleteCrds || !stranded.some(isDeletable))
    return `They are kept, or are not its custom resources, so delete them or have it release them first. Otherwise ${KEEP_INSTANCES}.`;
  return `--delete-instances deletes its custom resources first, in every namespace; --delete-crds deletes its CRDs too; ${KEEP_INSTANCES}.`;
}

export function refuseStranding(context: PlanContext, decisions: Decisions): RuleRefusal[] {
  if (context.request.keepInstances) return [];
  const stranded = strandedBy(context, decisions);
  if (stranded.length === 0) return [];
  const items = stranded.map(({ item }) => item);
  const operators = [...new Set(stranded.map(({ operator }) => operator))];
  return [
    {
      cause: 'instances',
      about: [...operators, ...items],
      message: `removing the operator ${describeSome(operators)} would leave ${count(items.length, 'object')} without an operator: ${describeSome(items, MOST_LISTED)}`,
      fix: choicesFor(context, decisions, items),
    },
  ];
}

/** The operator's kinds that could not be listed, whose instances no rule has seen. */
export function unreadInstances({ uninstall, unread }: PlanContext): string[] {
  const groups = new Set(uninstall?.memory.kinds.map((name) => name.slice(name.indexOf('.') + 1)));
  return [...new Set(unread.filter(({ group, namespace }) => !namespace && groups.has(group)).map(unreadName))];
}

export function refuseUnreadInstances(context: PlanContext): RuleRefusal[] {
  const { deleteInstances, deleteCrds, allowUnread } = context.request;
  const kinds = (deleteInstances || deleteCrds) && !allowUnread ? unreadInstances(context) : [];
  if (kinds.length === 0) return [];
  return [
    {
      cause: 'unread',
      about: [],
      message: `the operator's instances cannot be listed in every namespace: ${someOf(kinds, 5)}`,
      fix: 'Make them readable, or pass --allow-unread to continue without seeing them.',
    },
  ];
}

export const keepInstances: KeepRule = ({ request, uninstall }, decisions) => {
  if (!request.keepInstances) return [];
  const kinds = new Set(uninstall?.memory.kinds);
  return itemsToDelete(decisions)
    .filter((item) => kinds.has(isCrd(item) ? item.name : resourceKey(item)))
    .map((item) => ({ item, by: 'flag', reason: '--keep-instances' }));
};

/** An operator does not start without its CRDs, even those that have no instances. */
export const keepCrdsOfSecondCopy: KeepRule = ({ request, uninstall }, { toDelete }) => {
  if (request.allowCollateral || !uninstall?.copies.size) return [];
  return [...toDelete.values()].flatMap(({ item, explicit }) => {
    const copy = isCrd(item) && !explicit && uninstall.copies.get(item.name);
    if (!copy) return [];
    const fact = `also served by ${describe(copy)}, which stays`;
    return { item, by: 'collateral' as const, ...reasonWithFlag(fact, '--allow-collateral', 'deletes it anyway') };
  });
};
