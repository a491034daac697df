import pMap from 'p-map';
import { isGone, isTerminating, MARK } from '../model/outcomes.ts';
import { describeSome, kindKey, type Ref } from '../model/ref.ts';
import type { StepResult } from '../model/run.ts';
import { isContainer } from '../planning/kinds.ts';
import { deleteObject } from './delete-object.ts';
import type { Positioned, Turn } from './turn.ts';

/**
 * Deletes a tier's objects of these kinds, and strips their finalizers and the root's, all but `finalizer`.
 * It takes two calls: the first answers with what will be stripped, so that the record survives a crash.
 * @returns The answer to give at once, or undefined when all is stripped.
 */
export async function forceOverdue(
  turn: Turn,
  tier: number,
  kinds: string[],
  { object: root, finalizer }: { object: Ref; finalizer: string },
): Promise<StepResult | undefined> {
  const revised = await turn.review();
  if (revised) return revised;
  turn.touched();
  const { kube } = turn;
  const each = <Result>(entries: Positioned[], act: (entry: Positioned) => Promise<Result>): Promise<Result[]> =>
    pMap(entries, act, { concurrency: kube.connection.concurrency });
  const stuck = turn.entries(
    (entry, mark) =>
      entry.action !== 'keep' &&
      !isGone(mark) &&
      (entry.uid === root.uid || (entry.tier === tier && kinds.includes(kindKey(entry)))),
  );

  // A controller can put a finalizer back on a live object, but not on a terminating one.
  for (const some of [stuck.filter((entry) => !isContainer(entry)), stuck.filter(isContainer)]) {
    if ((await each(some, (entry) => deleteObject(turn, entry))).includes('stale')) return {};
  }

  const unrecorded = stuck.filter(({ at }) => isTerminating(turn.marks[at]) && turn.marks[at] !== MARK.forcing);
  const found = await each(unrecorded, async (entry) => {
    const finalizers = (await kube.getPinned(entry))?.finalizers ?? [];
    return finalizers.filter((name) => name !== finalizer).map((name) => ({ ...entry, stripped: name }));
  });
  for (const { at } of found.flat()) turn.marks[at] = MARK.forcing;
  const notes = [...Map.groupBy(found.flat(), ({ stripped }) => stripped)].map(
    ([name, entries]) => `--force strips ${name} from ${describeSome(entries, 10)}: what it cleans up may have leaked`,
  );
  if (notes.length > 0) return { notes };

  await each(
    stuck.filter(({ at }) => turn.marks[at] === MARK.forcing),
    (entry) =>
      kube.patch(entry, (item) => {
        const finalizers = item.finalizers.filter((name) => name === finalizer);
        return finalizers.length < item.finalizers.length ? { metadata: { finalizers } } : undefined;
      }),
  );
  return undefined;
}
