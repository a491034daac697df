import type { Item } from '../kube/item.ts';
import { describe, toRef } from '../model/ref.ts';
import { type StepOf, TIER } from '../model/steps.ts';

/** Puts a finalizer and annotations on a root, so that it outlives its cleanup. */
export function guardStep(
  root: Item,
  { finalizer, annotations }: { finalizer?: string; annotations?: Record<string, string> },
): StepOf<'guard'> {
  const changed = Object.entries(annotations ?? {}).filter(([key, value]) => root.annotations[key] !== value);
  return {
    id: `guard:${root.uid}`,
    type: 'guard',
    tier: TIER.guard,
    summary: `Guard ${describe(root)}`,
    object: toRef(root),
    finalizer,
    annotations,
    undo: {
      finalizer: finalizer && !root.finalizers.includes(finalizer) ? finalizer : undefined,
      annotations: Object.fromEntries(changed.map(([key]) => [key, root.annotations[key] ?? null])),
    },
  };
}

/** Takes finalizers off a root once all that they cover is gone. Give the root `goneTier: TIER.released`. */
export function releaseStep(root: Item, finalizers: string[]): StepOf<'release'> {
  const summary = `Remove ${finalizers.join(', ')} from ${describe(root)}`;
  return { id: `release:${root.uid}`, type: 'release', tier: TIER.release, summary, object: toRef(root), finalizers };
}
