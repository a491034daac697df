import pMap from 'p-map';
import { isTerminating, MARK } from '../model/outcomes.ts';
import { describeSome } from '../model/ref.ts';
import type { StepResult } from '../model/run.ts';
import type { Positioned, Turn } from './turn.ts';

/** Strips one finalizer from the run's own terminating objects. Answers without notes if none had it. */
export async function force(turn: Turn, finalizer: string): Promise<StepResult> {
  const { kube } = turn;
  const stripped: Positioned[] = [];
  const strip = async (entry: Positioned): Promise<void> => {
    await kube.patch(entry, ({ finalizers, deletionTimestamp }) => {
      if (!deletionTimestamp || !finalizers.includes(finalizer)) return undefined;
      if (turn.marks[entry.at] !== MARK.forcing || !stripped.includes(entry)) stripped.push(entry);
      turn.marks[entry.at] = MARK.forcing;
      return { metadata: { finalizers: finalizers.filter((each) => each !== finalizer) } };
    });
  };
  const blocked = turn.entries((_, mark) => isTerminating(mark));
  await pMap(blocked, strip, { concurrency: kube.connection.concurrency });
  if (stripped.length === 0) return {};
  return { notes: [`${finalizer} was forced off ${describeSome(stripped, 10)}: what it cleans up may have leaked`] };
}
