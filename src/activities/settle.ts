import { isGone } from '../model/outcomes.ts';
import { describe } from '../model/ref.ts';
import type { StepResult } from '../model/run.ts';
import type { StepOf } from '../model/steps.ts';
import { metadataPatch } from './guard.ts';
import { writeRecord } from './release.ts';
import type { Turn } from './turn.ts';

/** Takes a guard back from a root that is still live. A terminating root keeps it: its cleanup is owed. */
async function unguard({ kube }: Turn, { object, finalizer, undo }: StepOf<'guard'>): Promise<string[]> {
  const root = await kube.patch(object, (item) => {
    const finalizers = item.finalizers.filter((each) => each !== undo.finalizer);
    return item.deletionTimestamp ? undefined : metadataPatch(item, finalizers, undo.annotations);
  });
  if (!finalizer || !root?.deletionTimestamp || !root.finalizers.includes(finalizer)) return [];
  return [
    `${describe(object)} is terminating and keeps ${finalizer} while its cleanup is owed: run the same destroy again to finish`,
  ];
}

/** Ends a run early, and sends no DELETE. */
export async function settle(turn: Turn): Promise<StepResult> {
  await turn.lookAt(turn.entries((_, mark) => !isGone(mark)));
  const notes: string[] = [];
  for (const step of turn.playbook.steps) {
    if (step.type === 'guard') notes.push(...(await unguard(turn, step)));
    if (step.type === 'release' && step.always && !turn.call.done.includes(step.id)) await writeRecord(turn, step);
  }
  return { notes };
}
