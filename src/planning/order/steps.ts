import type { Entry } from '../../model/plan.ts';
import { describe } from '../../model/ref.ts';
import { VERIFY_STEP_ID } from '../../model/run.ts';
import { originOf } from '../../model/step-types.ts';
import { type Step, TIER } from '../../model/steps.ts';
import { count } from '../../model/text.ts';

export function summarize(entries: Entry[]): string {
  const [only] = entries;
  if (only && entries.length === 1) return describe(only);
  const kinds = [...Map.groupBy(entries, (entry) => entry.kind)].map(([kind, some]) => `${some.length} ${kind}`);
  return kinds.slice(0, 4).join(', ') + (kinds.length > 4 ? ` and ${count(kinds.length - 4, 'more kind')}` : '');
}

/** The steps that follow from the entries that are not yet gone. */
export function objectSteps(pending: Entry[], sent: (entry: Entry) => boolean): Step[] {
  const tiers = new Map<number, { deleted: Entry[]; awaited: Entry[] }>();
  const at = (tier: number): { deleted: Entry[]; awaited: Entry[] } => {
    const lists = tiers.get(tier) ?? { deleted: [], awaited: [] };
    tiers.set(tier, lists);
    return lists;
  };
  for (const entry of pending.filter(({ action }) => action !== 'keep')) {
    if (entry.goneTier !== undefined) at(entry.goneTier).awaited.push(entry);
    if (entry.goneTier === undefined || !sent(entry))
      at(entry.tier)[entry.action === 'delete' ? 'deleted' : 'awaited'].push(entry);
  }
  tiers.delete(TIER.afterRun);
  const steps = [...tiers].map(([tier, { deleted, awaited }]): Step => {
    const id = `objects:${tier}`;
    return deleted.length > 0
      ? { id, tier, type: 'delete', summary: `Delete ${summarize(deleted)}` }
      : { id, tier, type: 'await', summary: `Wait for ${summarize(awaited)} to be deleted`, until: { is: 'gone' } };
  });
  const patched = pending.filter((entry) => entry.action === 'keep' && (entry.detach || entry.patch));
  if (patched.length > 0)
    steps.push({ id: 'keep', tier: TIER.keep, type: 'keep', summary: `Detach ${summarize(patched)}` });
  return steps;
}

export const VERIFY_STEP: Step = {
  id: VERIFY_STEP_ID,
  tier: TIER.verify,
  type: 'await',
  summary: 'Confirm that nothing is left and that kept objects still exist',
  until: { is: 'settled' },
};

/** Whether a step came from the target or a cleanup. Such a step runs once; the others are derived again at each re-plan. */
export const isFixed = (step: Step): boolean => originOf(step) !== 'objects';
