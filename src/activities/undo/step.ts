// The steps of an undo's run.

import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import type { Item } from '../../kube/item.ts';
import type { StepCall, StepResult } from '../../model/activity-calls.ts';
import { BlockedError, ConflictError, UnknownRunError } from '../../model/errors.ts';
import { MARK } from '../../model/outcomes.ts';
import { describe, describeSome, nameKey, type Ref } from '../../model/ref.ts';
import { someOf } from '../../model/text.ts';
import { HELD_BY, type UndoTarget } from '../../model/undo.ts';
import { storageKindClaimedBy, storageKindOf } from '../../planning/undo/storage.ts';
import type { IndexedEntry, StepContext } from '../runtime/step-context.ts';
import type { StepHandler } from '../runtime/step-definition.ts';
import { Archive, type Saved } from './archive.ts';
import { createAgain, rewrite } from './create.ts';
import { claimOf, release } from './hold.ts';
import { Owners, standsFor } from './owners.ts';
import { runThatNeeds } from './period.ts';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;
const REFUSALS_TOLERATED_MS = 5000;
const MOST_NOTES = 20;

interface Wait {
  /** What is waited for, in words that can follow "waiting for". */
  what: string;
  fix: string;
}

/** One attempt at all that is left of a step. It returns what it still waits for, or nothing once the step is done. */
type Pass = (work: Work) => Promise<Wait | undefined>;

interface Work {
  context: StepContext;
  archive: Archive;
  target: UndoTarget;
  tier: number;
  notes: string[];
}

const waitingFor = (objects: Ref[], what: string, fix: string): Wait | undefined =>
  objects.length > 0 ? { what: `${describeSome(objects)} ${what}`, fix } : undefined;

/** Goes through the files that hold these entries one at a time. An entry that fails does not stop the others. */
async function withSaved(
  { context: { kube }, archive }: Work,
  entries: IndexedEntry[],
  use: (entry: IndexedEntry, saved: Saved) => Promise<void>,
): Promise<void> {
  let failure: { error: unknown } | undefined;
  for (const [file, some] of Map.groupBy(entries, ({ restore }) => restore?.file ?? '')) {
    const byUid = new Map((await archive.objectsIn(file)).map((saved) => [saved.ref.uid, saved]));
    const attempt = (entry: IndexedEntry): Promise<void> =>
      use(entry, byUid.get(entry.uid) as Saved).catch((error: unknown) => {
        failure ??= { error };
      });
    await pMap(some, attempt, { concurrency: kube.connection.concurrency });
    kube.signal?.throwIfAborted();
  }
  if (failure) throw failure.error;
}

/** Objects are created without their owners, most of which come later. */
const restore: Pass = async (work) => {
  const { context, archive, tier, notes } = work;
  const { kube, marks } = context;
  const pending = (): IndexedEntry[] => context.entries((entry, mark) => entry.tier === tier && mark === MARK.pending);
  await withSaved(work, pending(), async (entry, { body }) => {
    if (!body) return;
    marks[entry.at] =
      entry.restore?.by === 'rewrite'
        ? await rewrite(kube, entry, body, (await archive.get('period'))?.recordVersions[entry.uid])
        : await createAgain(kube, entry, body, notes);
  });
  return waitingFor(pending(), 'to finish terminating', 'winddown why KIND/NAME shows what blocks it.');
};

async function mendObjects(work: Work): Promise<void> {
  const { context, notes } = work;
  const { kube, marks } = context;
  const owners = new Owners(kube);
  const orphans: string[] = [];
  const due = context.entries(
    ({ restore }, mark) => mark !== MARK.skipped && (restore?.by === 'mend' || !!restore?.owners),
  );
  await withSaved(work, due, async (entry, { taken }) => {
    const former = entry.restore?.owners ?? [];
    const [current, live] = await Promise.all([owners.current(former, entry.namespace), kube.get(entry)]);
    if (!standsFor(live, entry.uid)) {
      marks[entry.at] = MARK.skipped;
      notes.push(`${describe(entry)} has been deleted or replaced during the undo.`);
      return;
    }
    if (current.length < former.length) orphans.push(describe(entry));
    await kube.patch(live, (item) => {
      const hasController = item.owners.some(({ controller }) => controller);
      const lacking = current.filter(
        ({ uid, controller }) => !item.owners.some((owner) => owner.uid === uid) && !(controller && hasController),
      );
      const metadata = taken && {
        labels: { ...taken.labels, ...item.labels },
        annotations: { ...taken.annotations, ...item.annotations },
        finalizers: [...new Set([...item.finalizers, ...taken.finalizers])],
      };
      if (lacking.length === 0 && !metadata) return undefined;
      return { metadata: { ...metadata, ownerReferences: [...item.owners, ...lacking] } };
    });
    marks[entry.at] = MARK.restored;
  });
  if (orphans.length > 0) notes.push(`These objects had an owner that was not restored: ${someOf(orphans.sort())}.`);
}

/** A policy of `Delete` destroys storage that has no claim, so it is put back only once the binding is complete. */
const mend: Pass = async (work) => {
  const { context, archive } = work;
  const { kube } = context;
  await mendObjects(work);
  const claims = context.entries((entry) => !!storageKindClaimedBy(entry) && !entry.restore?.isEmpty);
  const byName = new Map(claims.map((claim) => [nameKey(claim), claim]));
  const unbound: Ref[] = [];
  const letGo = async (ref: Ref): Promise<void> => {
    const kind = storageKindOf(ref);
    const storage = await kube.getPinned(ref);
    if (!kind || storage?.annotations[HELD_BY] !== archive.run || storage.deletionTimestamp) return;
    const boundTo = ({ body }: Item) => body?.spec[kind.claimField];
    const entry = byName.get(nameKey({ ...boundTo(storage), ...kind.claimType }));
    if (!entry) return;
    const claim = await claimOf(kube, storage);
    const isBound = standsFor(claim, entry.uid) && claim.body?.status?.phase !== 'Pending';
    const after = isBound ? await release(kube, ref, archive.run, (now) => boundTo(now)?.uid === claim.uid) : storage;
    if (after?.annotations[HELD_BY] && context.marks[entry.at] === MARK.restored) unbound.push(ref);
  };
  await pMap((await archive.changes()).held, letGo, { concurrency: kube.connection.concurrency });
  return waitingFor(unbound, 'to be bound again', 'The events of its claim show why it is not bound.');
};

const discard: Pass = async ({ context, archive, target, notes }) => {
  const { kube, environment, call, marks } = context;
  const undo = target.scheduled && (await runThatNeeds(environment, call.run, archive.run));
  if (undo) return { what: `run ${undo} to end`, fix: `winddown status ${undo}` };
  await archive.eraseObjects();
  const letGo = async (entry: IndexedEntry): Promise<void> => {
    const storage = await release(kube, entry, archive.run);
    const kind = storageKindOf(entry);
    if (entry.action === 'keep') return;
    if (!storage) marks[entry.at] = MARK.deleted;
    else if (!kind?.isReclaimed(storage) || (await claimOf(kube, storage))) marks[entry.at] = MARK.kept;
    else await kind.reclaim?.(kube, storage);
  };
  const due = context.entries(({ action }, mark) => action === 'keep' || mark === MARK.pending);
  await pMap(due, letGo, { concurrency: kube.connection.concurrency });
  const standing = context.entries((_, mark) => mark === MARK.pending);
  if (standing.length > 0)
    return waitingFor(standing, 'to be deleted by the driver', 'Check that the driver is running.');

  const timer = target.scheduled ? undefined : (await archive.get('period'))?.timer;
  if (timer) {
    const decision = {
      id: crypto.randomUUID(),
      run: timer,
      action: 'cancel',
      by: call.run.requestedBy ?? 'winddown',
    } as const;
    await environment.steps.steer(decision).catch((error: unknown) => {
      if (!(error instanceof ConflictError || error instanceof UnknownRunError)) throw error;
    });
  }
  await archive.erase();
  notes.push(`The saved objects were erased, so run ${archive.run} can no longer be undone.`);
  return undefined;
};

const PASSES = { restore, mend, discard };

/** A kind whose CRD was only just created, or a webhook whose backend is starting, turns requests down for a while. */
async function repeat(pass: Pass, work: Work, { patienceMs, overdue }: StepCall): Promise<StepResult> {
  const { context } = work;
  const deadline = Date.now() + patienceMs;
  const before = context.marks.join('');
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    const isLast = Date.now() + pauseMs >= deadline;
    try {
      const waiting = await pass(work);
      if (!waiting) return { done: true };
      const { what, fix } = waiting;
      context.waitingFor = () => what;
      if (isLast && context.marks.join('') !== before) return { progressed: true };
      if (isLast) return overdue ? { blockers: [{ cause: 'not-ready', message: `waiting for ${what}`, fix }] } : {};
    } catch (error) {
      if (!(error instanceof BlockedError)) throw error;
      if (isLast || Date.now() + patienceMs - deadline > REFUSALS_TOLERATED_MS)
        return context.call.outcomes === context.marks.join('') ? Promise.reject(error) : { progressed: true };
    }
    await sleep(pauseMs, undefined, { signal: context.kube.signal });
  }
}

export const undoStep: StepHandler<'undo'> = async (context, { does, tier }, call) => {
  const target = context.executionPlan.request.target as UndoTarget;
  const archive = Archive.of(context.environment, target.run, context.executionPlan);
  const work = { context, archive, target, tier, notes: [] };
  const result = await repeat(PASSES[does], work, call);
  return { ...result, notes: [...new Set(work.notes)].slice(0, MOST_NOTES) };
};
