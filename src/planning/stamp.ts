import { isBuiltIn } from '../kube/discovery.ts';
import type { Item } from '../kube/item.ts';
import { fingerprint } from '../model/identity.ts';
import { DECISIVE_KEYS } from '../model/markers.ts';
import { claimantOf } from './rules/changed-owner.ts';

/**
 * Sums up what the rules read of an object, so that a status update can be told from a change that matters.
 * A live target may have matched on any label or annotation, and a custom resource's spec may hold a policy.
 */
export function stampOf(item: Item, live: boolean): string | undefined {
  const { labels, annotations } = item;
  const read = [
    ...DECISIVE_KEYS.flatMap((key) =>
      [labels[key], annotations[key]].flatMap((v) => (v === undefined ? [] : [key, v])),
    ),
    ...item.owners.map((owner) => owner.uid),
    claimantOf(item),
    isBuiltIn(item) ? undefined : item.generation,
    ...(live ? Object.entries({ ...annotations, ...labels }).filter(([key]) => !key.startsWith('kubectl.')) : []),
  ].filter((part) => part !== undefined);
  return read.length > 0 ? fingerprint(read, 10) : undefined;
}
