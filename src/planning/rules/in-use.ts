import type { Item } from '../../kube/item.ts';
import { reasonWithFlag } from '../../model/receipt-hints.ts';
import { describe, describeSome } from '../../model/ref.ts';
import { type Decisions, itemsToDelete, type KeepRule, type PlanContext } from '../context.ts';
import { append, closure } from '../observe/graph.ts';
import { isClaim, isUsable, isUser } from '../observe/kinds.ts';
import { isFinished, isReplacedRevision, usedBy } from '../observe/usage.ts';

const MOST_WARNINGS = 10;

/** For each object to delete that is in use, its users that stay. Users that nothing owns come first, as people know those. */
function outsideUsers(context: PlanContext, { toDelete }: Decisions): Map<Item, Item[]> {
  const { graph, scope, templateClaims } = context;
  const withOwners = (item: Item): Set<Item> =>
    closure([item], ({ owners }) => owners.flatMap(({ uid }) => graph.get(uid) ?? []));
  // A release's hooks are in no plan, but they are not someone else's.
  const isOverOrOurs = (item: Item): boolean => isFinished(item) || !!scope.isBookkeeping?.(item);
  const counts = (user: Item): boolean =>
    !user.deletionTimestamp && !isReplacedRevision(user) && !withOwners(user).values().some(isOverOrOurs);

  const users = new Map<Item, Item[]>();
  const staying = graph.ofKind(isUser).filter(({ uid, body }) => body && !toDelete.has(uid));
  for (const user of staying.sort((a, b) => a.owners.length - b.owners.length)) {
    const used = usedBy(graph, templateClaims, user).filter(({ uid }) => toDelete.has(uid));
    if (used.length > 0 && counts(user)) for (const item of new Set(used)) append(users, item, user);
  }
  return users;
}

/** The DELETE of a claim cannot be taken back: the data goes as soon as the last Pod that mounts it stops. */
export const keepClaimsInUse: KeepRule = (context, decisions) => {
  if (context.request.allowCollateral || !itemsToDelete(decisions).some(isClaim)) return [];
  return [...outsideUsers(context, decisions)]
    .filter(([item]) => isClaim(item))
    .map(([item, users]) => ({
      item,
      by: 'collateral' as const,
      ...reasonWithFlag(
        `used by ${describeSome(users, 1)} from outside the scope`,
        '--allow-collateral',
        'deletes it anyway',
      ),
    }));
};

/** A workload that cannot be listed cannot keep the claim that it uses. */
export function warnUnseenUsers({ unread }: PlanContext, decisions: Decisions): string[] {
  const blindIn = new Set(unread.filter(({ kind }) => kind === 'Pod').map(({ namespace }) => namespace));
  const claims = itemsToDelete(decisions).filter((item) => isClaim(item) && blindIn.has(item.namespace));
  if (claims.length === 0) return [];
  return [`Pods cannot be listed, so it is not known whether any outside the scope use ${describeSome(claims)}.`];
}

export function warnInUse(context: PlanContext, decisions: Decisions): string[] {
  if (!itemsToDelete(decisions).some(isUsable)) return [];
  const warnings = Array.from(
    outsideUsers(context, decisions),
    ([item, users]) => `${describe(item)} will be deleted, but is still used by ${describeSome(users, 2)}.`,
  );
  const more = warnings.length - MOST_WARNINGS;
  return more > 0 ? [...warnings.slice(0, MOST_WARNINGS), `The same is true of ${more} more.`] : warnings;
}
