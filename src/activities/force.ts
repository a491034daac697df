import { Context } from '@temporalio/activity';
import pMap from 'p-map';
import { contentsOf, finalizersOf } from '../diagnosis/contents.ts';
import { type Item, pathOf } from '../kube/item.ts';
import type { Kube } from '../kube/kube.ts';
import { Reader } from '../kube/reader.ts';
import type { StepResult } from '../model/activity-calls.ts';
import { ConflictError, messageOf, TransientError } from '../model/errors.ts';
import { isGone, isTerminating, MARK } from '../model/outcomes.ts';
import { describe, describeSome } from '../model/ref.ts';
import { someOf } from '../model/text.ts';
import { isContainer } from '../planning/observe/kinds.ts';
import type { IndexedEntry, StepContext } from './runtime/step-context.ts';
import { finalizersToRemove } from './runtime/stuck.ts';

const MOST_NAMED = 10;

/** Dependents before their owners, and Namespaces and CRDs after all else. */
function bottomUp(entries: IndexedEntry[]): IndexedEntry[][] {
  const layers: IndexedEntry[][] = [];
  for (let rest = entries.filter((entry) => !isContainer(entry)); rest.length > 0; ) {
    const owners = new Set(rest.flatMap((entry) => entry.owners ?? []));
    const leaves = rest.filter(({ uid }) => !owners.has(uid));
    // Owners may form a cycle.
    layers.push(leaves.length > 0 ? leaves : rest);
    rest = leaves.length > 0 ? rest.filter(({ uid }) => owners.has(uid)) : [];
  }
  return [...layers, entries.filter(isContainer)];
}

/** What a container holds when it is finalized stays in storage, and comes back with the next one of that name. */
async function requireEmpty(kube: Kube, container: Item): Promise<void> {
  const { items, unread } = await contentsOf(await Reader.open(kube), container);
  const why =
    items.length > 0
      ? `it still holds ${describeSome(items)}`
      : unread.length > 0 && `it may still hold ${someOf(unread)}, which cannot be listed`;
  if (why) throw new ConflictError(`${describe(container)} cannot be finalized, because ${why}`);
}

/** The UID and resourceVersion in the body pin this write. */
async function finalizeNamespace(kube: Kube, namespace: Item, finalizer: string): Promise<void> {
  const finalizers = namespace.body?.spec.finalizers.filter((each: string) => each !== finalizer);
  await kube.connection.request({
    method: 'PUT',
    path: `${pathOf(namespace, '', namespace.name)}/finalize`,
    body: { ...namespace.body, spec: { finalizers } },
    doing: `finalize ${describe(namespace)}`,
    subject: namespace,
    signal: kube.signal,
  });
}

/** Returns whether this call took the finalizer off. */
async function strip(context: StepContext, entry: IndexedEntry, finalizer: string): Promise<boolean> {
  const { kube } = context;
  const holds = (item: Item | undefined): item is Item =>
    !!item?.deletionTimestamp && finalizersOf(item).includes(finalizer);
  const item = await kube.getPinned(entry);
  if (!holds(item)) return false;
  if (finalizersToRemove(context, entry).includes(finalizer)) {
    throw new ConflictError(`the run itself removes ${finalizer} from ${describe(entry)} once its cleanup is done`);
  }
  if (isContainer(item)) await requireEmpty(kube, item);
  try {
    if (!item.finalizers.includes(finalizer)) return await finalizeNamespace(kube, item, finalizer).then(() => true);
    let held = false;
    const after = await kube.patch(entry, (now) => {
      held = holds(now);
      return held ? { metadata: { finalizers: now.finalizers.filter((each) => each !== finalizer) } } : undefined;
    });
    return held && !!after;
  } catch (error) {
    // The write may have landed although its reply did not.
    if (error instanceof TransientError && !holds(await kube.getPinned(entry))) return true;
    throw error;
  }
}

/** Strips one finalizer from the run's own terminating objects. `notes` say what it stripped, `blockers` what it could not. */
export async function force(context: StepContext, finalizer: string): Promise<StepResult> {
  const stripped: IndexedEntry[] = [];
  const problems: string[] = [];
  const pending = context.entries((entry, mark) => entry.action !== 'keep' && !isGone(mark));
  await context.lookAt(pending).catch((error: unknown) => problems.push(messageOf(error)));
  context.touched();
  const notes: string[] = [];
  const before = pending.filter(({ at }) => isTerminating(context.call.outcomes[at]));
  if (Context.current().info.attempt > 1 && before.length > 0) {
    notes.push(
      `an interrupted attempt may have forced ${finalizer} off ${describeSome(before, MOST_NAMED)}: what it cleans up may have leaked`,
    );
  }

  const attempt = async (entry: IndexedEntry): Promise<void> => {
    if (!(await strip(context, entry, finalizer))) return;
    stripped.push(entry);
    context.marks[entry.at] = MARK.forcing;
  };
  for (const layer of bottomUp(pending.filter(({ at }) => isTerminating(context.marks[at])))) {
    // An error must not end the activity: the receipt would lose what has been stripped so far.
    await pMap(layer, (entry) => attempt(entry).catch((error: unknown) => problems.unshift(messageOf(error))), {
      concurrency: context.kube.connection.concurrency,
    });
  }
  if (stripped.length > 0) {
    const names = describeSome(stripped, MOST_NAMED);
    notes.push(`${finalizer} was forced off ${names}: what it cleans up, here or in a cloud, may have leaked`);
  }
  return { notes, blockers: problems.slice(0, 3).map((message) => ({ cause: 'not-forced', message, fix: '' })) };
}
