import { clusterNamesOf } from '../kube/cluster-names.ts';
import type { Item } from '../kube/item.ts';
import type { Kube } from '../kube/kube.ts';
import type { Blocker } from '../model/blocker.ts';
import { BlockedError, messageOf } from '../model/errors.ts';
import { fixFor, fixWithCommand } from '../model/fix.ts';
import { describeSome, type Ref } from '../model/ref.ts';
import { address } from '../model/text.ts';
import { unavailableApis } from './causes/api-service.ts';
import { unfinishedJob } from './causes/unfinished-job.ts';
import { DiagnosisContext, type DiagnosisOptions, excerpt } from './context.ts';
import { explain } from './explain.ts';

/** Reads that take longer count as unread. */
const PATIENCE_MS = 20_000;
/** A run keeps its blockers in its memo. */
const MOST_BYTES = 30_000;

/** Explains each object, except those that an earlier one's chain has covered. */
export async function explainAll(context: DiagnosisContext, objects: Ref[]): Promise<Blocker[]> {
  const blockers: Blocker[] = [];
  for (const object of objects)
    if (!context.visited.has(object.uid)) blockers.push(...(await explain(context, object)));
  return [...new Map(blockers.map((blocker) => [blocker.message, blocker])).values()];
}

const impatient = (kube: Kube): Kube => kube.until(kube.signalOr(AbortSignal.timeout(PATIENCE_MS)));

function withinBudget(blockers: Blocker[]): Blocker[] {
  let bytes = 0;
  return blockers.filter((blocker, at) => {
    bytes += JSON.stringify(blocker).length;
    return at === 0 || bytes <= MOST_BYTES;
  });
}

/**
 * Says why each of these objects is still there. With `run`, fixes are phrased as commands for that run.
 * It only reads, and never throws: a diagnosis that fails still names what is stuck.
 */
export async function diagnose(
  kube: Kube,
  objects: Ref[],
  run?: string,
  more: DiagnosisOptions = {},
): Promise<Blocker[]> {
  const [first] = objects;
  if (!first) return [];
  const isOwn = ({ uid }: Ref): boolean => objects.some((object) => object.uid === uid);
  try {
    const context = await DiagnosisContext.open(impatient(kube), { run, isOwn, ...more });
    return withinBudget(await explainAll(context, objects));
  } catch (error) {
    const message = `still waiting for ${describeSome(objects)}, and the diagnosis failed: ${excerpt(messageOf(error))}`;
    const known = error instanceof BlockedError ? error.blockers : [];
    const fix = fixFor(fixWithCommand('', 'winddown', `why ${address(first)}`), clusterNamesOf(kube, more.kubeconfig));
    return [...known, { cause: 'unknown', message, fix }];
  }
}

/** The unavailable APIServices of the groups that `matters` picks, as far as they can be found. */
export function diagnoseApis(kube: Kube, matters: (group: string) => boolean): Promise<Blocker[]> {
  return DiagnosisContext.open(impatient(kube), {})
    .then((context) => unavailableApis(context, matters))
    .catch(() => []);
}

/** What the cluster shows of a Job or a Pod that has not run to its end, as far as that can be read. */
export function diagnoseJob(kube: Kube, job: Item): Promise<Blocker[]> {
  return DiagnosisContext.open(impatient(kube), {})
    .then((context) => unfinishedJob(context, job))
    .catch(() => []);
}
