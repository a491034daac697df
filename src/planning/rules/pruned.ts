import type { Item } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import type { Unread } from '../../model/plan.ts';
import { describe, describeSome } from '../../model/ref.ts';
import { type Decisions, itemsToDelete, type PlanContext, type RuleRefusal } from '../context.ts';
import { isClaim } from '../observe/kinds.ts';
import { pruneOf } from '../observe/managers.ts';
import type { Prune } from '../observe/pruning.ts';
import { ownersOfSurvivors } from './detach.ts';
import { holdsObjects } from './unread.ts';
import { unreadAround } from './unseen-dependents.ts';

function whatIsHidden(
  { unread }: PlanContext,
  { elsewhere, applied }: Prune,
  pruned: Item[],
): { what: string; items: Item[] } | undefined {
  if (elsewhere) return { what: 'objects on another cluster', items: [] };
  const hiding = unread.filter(holdsObjects);
  if (!Array.isArray(applied))
    return hiding.length > 0 ? { what: 'objects of kinds that cannot be listed', items: [] } : undefined;
  const hidden = applied.filter((object) =>
    hiding.some(
      ({ group, kind, namespace }: Unread) =>
        group === object.group && (!kind || (kind === object.kind && namespace === object.namespace)),
    ),
  );
  if (hidden.length > 0) return { what: `${describeSome(hidden)}, which cannot be listed`, items: [] };
  const owners = pruned.filter((item) => item.namespace && unreadAround(hiding, item).some(isClaim));
  return owners.length > 0
    ? { what: `${describeSome(owners)}, which may own claims that cannot be listed`, items: owners }
    : undefined;
}

/** GitOps controllers prune without asking our rules, so the run is refused where they would overrule them. */
export function refusePruned(context: PlanContext, decisions: Decisions): RuleRefusal[] {
  const { request, pruning, knowledge } = context;
  // A terminating manager prunes whatever we do.
  const managers = itemsToDelete(decisions).filter((item) => knowledge.isManager(item) && !item.deletionTimestamp);
  if (managers.length === 0) return [];
  const orphaning = ownersOfSurvivors(context, decisions);

  return managers.flatMap((manager) => {
    const prune = pruneOf(manager);
    if (!prune) return [];
    const refusal = (cause: Blocker['cause'], what: string, items: Item[], otherWay = ''): RuleRefusal => ({
      cause,
      about: [manager, ...items],
      message: `deleting ${describe(manager)} makes its controller delete ${what}`,
      ...prune.howToDisarm,
      fix: otherWay + prune.howToDisarm.fix,
    });
    const pruned = pruning.appliedBy(manager).filter((item) => pruning.prunersOf(item).includes(manager));
    const hidden = request.allowUnread ? undefined : whatIsHidden(context, prune, pruned);
    const overruled = pruned.flatMap((item) => {
      const keep = decisions.kept.get(item.uid);
      if (keep && !item.deletionTimestamp) return { item, why: `which is to be kept: ${keep.reason}` };
      return orphaning.has(item) ? { item, why: 'whose deletion would cascade to a kept dependent' } : [];
    });
    return [
      ...(hidden
        ? [
            refusal(
              'unread',
              hidden.what,
              hidden.items,
              '--allow-unread lets it delete them although the plan cannot show them. ',
            ),
          ]
        : []),
      ...(request.cascade === 'orphan' && pruned.length > 0
        ? [refusal('pruned', `${describeSome(pruned)}, in spite of --cascade orphan`, pruned)]
        : overruled.slice(0, 5).map(({ item, why }) => refusal('pruned', `${describe(item)}, ${why}`, [item]))),
    ];
  });
}
