import { BEHAVIOURS } from '../../integrations/behaviours.ts';
import type { Decisions, KeepRule, PlanContext, RuleRefusal } from '../context.ts';
import { isContainer } from '../observe/kinds.ts';
import type { Keep } from '../targets/scope.ts';
import { refuseAlreadyGoing } from './already-going.ts';
import { keepBoundVolumes, refuseBoundVolumes } from './bound-volumes.ts';
import { keepChangedOwners } from './changed-owner.ts';
import { keepCollateral } from './collateral.ts';
import { refuseForeignNamespaces } from './foreign-namespaces.ts';
import { keepClaimsInUse } from './in-use.ts';
import { keepCrdsOfSecondCopy, keepInstances, refuseStranding, refuseUnreadInstances } from './instances.ts';
import { keepManagedElsewhere } from './managed-elsewhere.ts';
import { keepOperators } from './operator-stays.ts';
import { keepWithNamespace, refuseOutsideNamespace } from './outside-namespace.ts';
import { refuseProtected } from './protected.ts';
import { refusePruned } from './pruned.ts';
import { reach } from './reach.ts';
import { refuseRestored } from './restored.ts';
import { refuseSpared } from './spared.ts';
import { keepWhatSurvivorsNeed } from './survivors.ts';
import { refuseOrphaning } from './taken-dependents.ts';
import { refuseUnread } from './unread.ts';

const keepForTarget: KeepRule = ({ scope }, { kept }) =>
  (scope.alsoKeep?.(kept) ?? []).map((keep) => ({ ...keep, by: 'target' }));

/** Earlier rules give the better reason, so a later one is asked only once they have nothing to add. */
export const KEEP_RULES: KeepRule[] = [
  keepChangedOwners,
  keepManagedElsewhere,
  keepInstances,
  keepWhatSurvivorsNeed,
  keepForTarget,
  keepWithNamespace,
  keepCrdsOfSecondCopy,
  keepOperators,
  keepClaimsInUse,
  keepBoundVolumes,
];

const REFUSAL_RULES: ((context: PlanContext, decisions: Decisions) => RuleRefusal[])[] = [
  refuseProtected,
  refuseSpared,
  refuseOrphaning,
  refuseForeignNamespaces,
  refuseStranding,
  refuseUnreadInstances,
  refuseOutsideNamespace,
  refuseAlreadyGoing,
  refuseBoundVolumes,
  refuseUnread,
  refuseRestored,
  ...BEHAVIOURS.flatMap(({ refuse }) => refuse ?? []),
  refusePruned,
];

/** Returns whether the rule saved anything. */
function apply(rule: KeepRule, context: PlanContext, decisions: Decisions): boolean {
  const before = decisions.kept.size;
  for (const keep of rule(context, decisions)) {
    const { uid, deletionTimestamp } = keep.item;
    const deletion = decisions.toDelete.get(uid);
    if (deletion && !deletionTimestamp && !decisions.kept.has(uid))
      decisions.kept.set(uid, { ...keep, via: deletion.via, reachedFrom: deletion.reachedFrom });
  }
  return decisions.kept.size > before;
}

/** Settles what goes and what stays. Survivors only ever grow in number, so this ends. */
export function decide(context: PlanContext): Decisions & { refusals: RuleRefusal[] } {
  const kept = new Map<string, Keep>();
  const saves = (rules: KeepRule[], decisions: Decisions): boolean =>
    rules.some((rule) => apply(rule, context, decisions));
  for (;;) {
    let decisions: Decisions = { toDelete: reach(context, kept, true), kept };
    if (saves([...KEEP_RULES, keepCollateral], decisions)) continue;
    if (decisions.toDelete.values().some(({ item, explicit }) => !explicit && isContainer(item))) {
      decisions = { toDelete: reach(context, kept, false), kept };
      if (saves(KEEP_RULES, decisions)) continue;
    }
    return { ...decisions, refusals: REFUSAL_RULES.flatMap((rule) => rule(context, decisions)) };
  }
}
