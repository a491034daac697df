import pMap from 'p-map';
import type { StepResult } from '../../model/activity-calls.ts';
import { isGone, isTerminating, MARK } from '../../model/outcomes.ts';
import { describeSome, kindKey, type Ref } from '../../model/ref.ts';
import { isContainer } from '../../planning/observe/kinds.ts';
import type { IndexedEntry, StepContext } from '../runtime/step-context.ts';
import { deleteObject } from './delete-object.ts';

/**
 * Deletes a tier's objects of these kinds, and strips their finalizers and the root's, all but `finalizer`.
 * It takes two calls: the first answers with what will be stripped, so that the record survives a crash.
 * @returns The answer to give at once, or undefined when all is stripped.
 */
export async function forceOverdue(
  context: StepContext,
  tier: number,
  kinds: string[],
  { object: root, finalizer }: { object: Ref; finalizer: string },
): Promise<StepResult | undefined> {
  const revised = await context.replan();
  if (revised) return revised;
  context.touched();
  const { kube } = context;
  const each = <Result>(entries: IndexedEntry[], act: (entry: IndexedEntry) => Promise<Result>): Promise<Result[]> =>
    pMap(entries, act, { concurrency: kube.connection.concurrency });
  const stuck = context.entries(
    (entry, mark) =>
      entry.action !== 'keep' &&
      !isGone(mark) &&
      (entry.uid === root.uid || (entry.tier === tier && kinds.includes(kindKey(entry)))),
  );

  // A controller can put a finalizer back on a live object, but not on a terminating one.
  for (const some of [stuck.filter((entry) => !isContainer(entry)), stuck.filter(isContainer)]) {
    if ((await each(some, (entry) => deleteObject(context, entry))).includes('stale')) return {};
  }

  const unrecorded = stuck.filter(({ at }) => isTerminating(context.marks[at]) && context.marks[at] !== MARK.forcing);
  const found = await each(unrecorded, async (entry) => {
    const finalizers = (await kube.getPinned(entry))?.finalizers ?? [];
    return finalizers.filter((name) => name !== finalizer).map((name) => ({ ...entry, stripped: name }));
  });
  for (const { at } of found.flat()) context.marks[at] = MARK.forcing;
  const notes = [...Map.groupBy(found.flat(), ({ stripped }) => stripped)].map(
    ([name, entries]) => `--force removes ${name} from ${describeSome(entries, 10)}: what it cleans up may have leaked`,
  );
  if (notes.length > 0) return { notes };

  await each(
    stuck.filter(({ at }) => context.marks[at] === MARK.forcing),
    (entry) =>
      kube.patch(entry, (item) => {
        const finalizers = item.finalizers.filter((name) => name === finalizer);
        return finalizers.length < item.finalizers.length ? { metadata: { finalizers } } : undefined;
      }),
  );
  return undefined;
}
