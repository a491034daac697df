import pMap from 'p-map';
import type { Item } from '../../kube/item.ts';
import type { Patch } from '../../kube/kube.ts';
import { describeSome } from '../../model/ref.ts';
import type { StepOf } from '../../model/steps.ts';
import type { StepContext } from '../runtime/step-context.ts';
import type { Compensation, StepHandler } from '../runtime/step-definition.ts';

/** The patch that gives an object these finalizers and annotations, or undefined if it has them. */
function metadataPatch(
  item: Item,
  finalizers: string[],
  wanted: Record<string, string | null> = {},
): Patch | undefined {
  const annotations = Object.entries(wanted).filter(([key, value]) => (item.annotations[key] ?? null) !== value);
  if (annotations.length === 0 && finalizers.length === item.finalizers.length) return undefined;
  return { metadata: { finalizers, ...(annotations.length > 0 && { annotations: Object.fromEntries(annotations) }) } };
}

export const guard: StepHandler<'guard'> = async ({ kube }, { object, finalizer, annotations }) => {
  await kube.patch(object, (item) => {
    // The server accepts no new finalizer on an object that is terminating.
    const added = finalizer && !item.deletionTimestamp && !item.finalizers.includes(finalizer) ? [finalizer] : [];
    return metadataPatch(item, [...item.finalizers, ...added], annotations);
  });
  return { done: true };
};

/** Undoes a `guard` step on a root that is still live. Returns true if the root is terminating, and so is left as it is. */
async function unguard({ kube }: StepContext, { object, finalizer, undo }: StepOf<'guard'>): Promise<boolean> {
  const root = await kube.patch(object, (item) => {
    const finalizers = item.finalizers.filter((each) => each !== undo.finalizer);
    return item.deletionTimestamp ? undefined : metadataPatch(item, finalizers, undo.annotations);
  });
  return !!finalizer && !!root?.deletionTimestamp && root.finalizers.includes(finalizer);
}

export async function removeGuards(context: StepContext, guards: StepOf<'guard'>[]): Promise<Compensation> {
  const { done } = context.call;
  // Guards are put on one by one, so of those that are not done, only the first can have changed its root.
  const inFlight = guards.find(({ id }) => !done.includes(id));
  const begun = guards.filter((step) => step === inFlight || done.includes(step.id));

  const errors: unknown[] = [];
  const held: StepOf<'guard'>[] = [];
  const takeBack = async (step: StepOf<'guard'>): Promise<void> => {
    if (await unguard(context, step).catch((error: unknown) => void errors.push(error))) held.push(step);
  };
  await pMap(begun, takeBack, { concurrency: context.kube.connection.concurrency });
  const notes = [...Map.groupBy(held, ({ finalizer }) => finalizer)].map(([finalizer, steps]) => {
    const roots = describeSome(steps.map(({ object }) => object));
    return `${finalizer} stays on terminating ${roots} until the cleanup is done: run the same destroy again to finish`;
  });
  return { notes, errors };
}
