import type { Item } from '../../kube/item.ts';
import type { KeepRule } from '../context.ts';
import { BUILT_IN_KNOWLEDGE } from '../knowledge/knowledge.ts';

const OWNER_ANNOTATIONS = BUILT_IN_KNOWLEDGE.all('ownerAnnotations');

/** The inventory or release that says the object is its own. */
export const claimantOf = (item: Item): string | undefined =>
  OWNER_ANNOTATIONS.flatMap((key) => item.annotations[key] ?? []).join('/') || undefined;

/** An object that someone else has taken over since the plan is left alone. */
export const keepChangedOwners: KeepRule = ({ previous, gone }, { toDelete }) =>
  [...toDelete.values()].flatMap(({ item }) => {
    const entry = previous.get(item.uid);
    if (!entry) return [];
    const gained = item.owners.find(({ uid }) => !entry.owners?.includes(uid) && !toDelete.has(uid) && !gone.has(uid));
    const claimant = claimantOf(item);
    const owner = gained ? `${gained.kind} ${gained.name}` : claimant !== entry.claimant && claimant;
    return owner
      ? [{ item, by: 'changed' as const, reason: `has been taken over by ${owner} since the plan was made` }]
      : [];
  });
