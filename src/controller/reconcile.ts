import { ConflictError, type Snapshot, type Status, type Winddown } from '../client.ts';
import type { Item } from '../kube/item.ts';
import type { Kube } from '../kube/kube.ts';
import type { Throttle } from '../kube/throttle.ts';
import type { Blocker } from '../model/blocker.ts';
import { unlessUnknown } from '../model/errors.ts';
import { isFinal } from '../model/phase.ts';
import { address } from '../model/text.ts';
import { expiryOf } from './expiry.ts';
import type { Watched } from './kinds.ts';
import {
  DELETION,
  fingerprintOf,
  heldBy,
  holdPatch,
  LAST_RUN,
  type LastRun,
  lastRunOf,
  lastRunPatch,
  orphanedPatch,
  wasOrphaned,
} from './marks.ts';
import type { Report } from './report.ts';
import { dueTriggerOf, triggerOf } from './trigger.ts';

export interface Context {
  kube: Kube;
  client: Winddown;
  /** Caps the calls to Temporal. Finalizers do not queue behind them. */
  calls: Throttle;
  kind: Watched;
  report: Report;
}

/** When to reconcile again if the root does not change: at a time, soon because its run is open, or never. */
type Next = number | 'follow' | undefined;

const FIRST_RETRY_MS = 60_000;
const LONGEST_RETRY_MS = 3600_000;

const isoTime = (ms: number): string => new Date(ms).toISOString();

/** Only the watch shows whether a deletion was to orphan the dependents, so nothing may be decided ahead of it. */
const hasBeenDeletedSince = (seen: Item, root: Item): boolean => !!root.deletionTimestamp && !seen.deletionTimestamp;

const explain = (blockers: Blocker[]): string => blockers.map(({ message, fix }) => `${message}. ${fix}`).join(' ');

/** Sends no request if the root needs no patch, which is the usual case. */
async function patch(kube: Kube, root: Item, edit: Parameters<Kube['patch']>[1]): Promise<Item | undefined> {
  return edit(root) ? kube.patch(root, edit) : root;
}

/** Cancelled and failed runs wait for a person. Others that left the root in place are retried with backoff. */
function conclude(last: LastRun, { phase, objects }: Status): LastRun | undefined {
  const entry = objects.find(({ uid }) => uid === last.uid);
  // A run that held the lock for an earlier root of this name says nothing about this one.
  if (!entry && objects.length > 0) return undefined;
  // If the run itself began the deletion, that deletion must not trigger another run.
  const ended = { ...last, ended: phase, trigger: entry?.outcome === 'terminating' ? DELETION : last.trigger };
  if (phase === 'cancelled' || phase === 'failed') return ended;
  const waitMs = Math.min(FIRST_RETRY_MS * 2 ** (last.attempt - 1), LONGEST_RETRY_MS);
  return { ...ended, retryAt: new Date(Date.now() + waitMs).toISOString() };
}

async function reportEnd({ report }: Context, root: Item, { run, phase, blockers }: Status): Promise<void> {
  if (phase === 'refused') return report(root, 'TeardownRefused', `Run ${run} was refused: ${explain(blockers)}`);
  const again = `To try again: kubectl annotate ${address(root)} ${LAST_RUN}-`;
  if (phase === 'cancelled') return report(root, 'TeardownCancelled', `Run ${run} was cancelled. ${again}`);
  if (phase === 'failed') return report(root, 'TeardownFailed', `Run ${run} failed. ${again}\n${explain(blockers)}`);
}

/** Undefined if the run's history has been lost, or has outlived Temporal's retention. */
function snapshotOf({ kube, client, calls }: Context, run: string): Promise<Snapshot | undefined> {
  const read = (): Promise<Snapshot> => {
    kube.signal?.throwIfAborted();
    return client.run(run).snapshot();
  };
  return calls.run(read).catch(unlessUnknown);
}

/** Cancels the run that gives notice of a root's expiry, once that root has gone in some other way. */
export async function withdrawNotice(context: Context, gone: Item): Promise<void> {
  const last = lastRunOf(gone);
  if (!last || last.ended || last.trigger === DELETION) return;
  const snapshot = await snapshotOf(context, last.run);
  if (snapshot?.notice?.uid === gone.uid && !isFinal(snapshot.phase))
    await context.client.run(last.run).cancelUnlessBegun();
}

async function reportOpenRun({ report }: Context, root: Item, snapshot: Snapshot): Promise<void> {
  const { run, phase, blockers, notice, holdUntil } = snapshot;
  if (phase === 'blocked') await report(root, 'TeardownBlocked', `Run ${run} is blocked: ${explain(blockers)}`);
  if (phase === 'awaiting-approval') await report(root, 'TeardownAwaitsApproval', `winddown approve ${run}`);
  if (phase === 'holding' && notice?.uid === root.uid) {
    const advice = `To keep it, change or remove ${expiryOf(root)?.key}, or: winddown cancel ${run}`;
    await report(root, 'ExpiryNotice', `It will be deleted at ${holdUntil}. ${advice}`);
  }
}

/** Checks the root's open run. Once that has ended, the patch that records it triggers another reconciliation. */
async function follow(context: Context, root: Item, last: LastRun): Promise<Next> {
  const { kube, client, calls, kind, report } = context;
  const snapshot = await snapshotOf(context, last.run);
  // Users may be able to write the annotation, so only the run itself can say that it is about this root.
  const isOutdated = snapshot?.notice?.uid === root.uid && snapshot.notice.expiresAt !== triggerOf(kind, root)?.text;
  if (snapshot && !isFinal(snapshot.phase)) {
    if (!isOutdated) await reportOpenRun(context, root, snapshot);
    else if (await calls.run(() => client.run(last.run).cancelUnlessBegun()))
      await report(root, 'ExpiryWithdrawn', `Run ${last.run} is cancelled, because its expiry no longer applies`);
    return 'follow';
  }
  const receipt = snapshot as Status | undefined;
  const ended = receipt && !isOutdated ? conclude(last, receipt) : undefined;
  let first = false;
  const now = await kube.patch(root, (item) => {
    const current = lastRunOf(item);
    first = current?.run === last.run && !current.ended;
    return first ? lastRunPatch(ended) : undefined;
  });
  if (now && first && receipt && ended) await reportEnd(context, now, receipt);
  return undefined;
}

/** When a run for this trigger may start, given the last one. */
function earliestStart(root: Item, trigger: string): number {
  const last = lastRunOf(root);
  if (!last || (last.trigger !== trigger && last.trigger !== DELETION)) return 0;
  if (!last.retryAt) return Number.POSITIVE_INFINITY;
  return last.essence === fingerprintOf(root) ? Date.parse(last.retryAt) : 0;
}

/** It reads the root again, as the watch may lag and the call may have queued. The pin covers the time after that. */
async function start({ kube, client, kind, report }: Context, seen: Item): Promise<Next> {
  const root = await kube.getPinned(seen);
  const due = root && !hasBeenDeletedSince(seen, root) ? dueTriggerOf(kind, root) : undefined;
  if (!root || !due) return undefined;
  const { text: trigger, expiresAt, notice } = due;
  const last = lastRunOf(root);
  if (last && !last.ended) return 'follow';
  const earliest = earliestStart(root, trigger);
  if (earliest > Date.now()) return Number.isFinite(earliest) ? earliest : undefined;

  const pin = { uid: root.uid, expiresAt: trigger === DELETION ? undefined : trigger, notice };
  // Like an operator, the controller never gives up by default.
  const starting = client.destroy({ ...kind.requestFor(root), pin }, { defaultGiveUpAfter: 'never' });
  const { name: run, joined } = await starting.catch((error: unknown) => {
    // Someone else's run has this root. It is followed like our own, so that cancelling it starts none in its place.
    if (error instanceof ConflictError && error.run) return { name: error.run, joined: true };
    throw error;
  });
  const attempt = last?.trigger === trigger ? last.attempt + 1 : 1;
  const started = lastRunPatch({ run, uid: root.uid, trigger, attempt, essence: fingerprintOf(root) });
  await kube.patch(root, (item) => (lastRunOf(item)?.run === run ? undefined : started));
  const why = expiresAt ? `${expiresAt > Date.now() ? 'expires' : 'expired'} at ${isoTime(expiresAt)}` : 'was deleted';
  if (!joined) await report(root, 'TeardownStarted', `It ${why}. To follow the run: winddown status ${run}`);
  return 'follow';
}

/** A terminating root that no longer qualifies, or whose dependents are to be orphaned, goes without a teardown. */
async function letGo({ kube, kind, report }: Context, root: Item): Promise<void> {
  let released = false;
  await patch(kube, root, (item) => {
    released = !!heldBy(item) && !dueTriggerOf(kind, item);
    return released ? holdPatch(item, undefined) : undefined;
  });
  const isOrphaned = wasOrphaned(root) && kind.qualifies(root);
  const why = isOrphaned
    ? 'It was deleted with the Orphan policy'
    : "It no longer matches the controller's configuration";
  if (released || isOrphaned) await report(root, 'TeardownSkipped', `${why}, so its dependents are left in place`);
}

/** Tells a root's owner what the controller makes of its expiry annotation. */
async function reportExpiry({ kind, report }: Context, root: Item): Promise<void> {
  const expiry = kind.expiry && !root.deletionTimestamp ? expiryOf(root) : undefined;
  if (!expiry) return;
  const { key, text, at, problem } = expiry;
  if (!kind.expiry?.covers(root))
    return report(
      root,
      'ExpiryIgnored',
      `${key} is ignored: the controller's selector and names do not match this object`,
    );
  if (at === undefined)
    return report(root, 'InvalidExpiry', `${key} is ignored: ${JSON.stringify(text.slice(0, 80))} ${problem}`);
  if (!dueTriggerOf(kind, root)) await report(root, 'ExpiryScheduled', `It expires at ${isoTime(at)}`);
}

/** Brings one root a step nearer to where it should be. It may be repeated, also by another replica at the same time. */
export async function reconcile(context: Context, seen: Item, orphaned: boolean): Promise<Next> {
  const { kube, calls, kind } = context;
  const root = await patch(kube, seen, (item) => {
    if (!item.deletionTimestamp) return holdPatch(item, kind.qualifies(item) ? kind.finalizer : undefined);
    const isOurs = kind.qualifies(item) || heldBy(item) || (kind.expiry?.covers(item) && expiryOf(item));
    return orphaned && isOurs ? orphanedPatch(item) : undefined;
  });
  if (!root || hasBeenDeletedSince(seen, root)) return undefined;
  await reportExpiry(context, root);

  const last = lastRunOf(root);
  if (last && !last.ended) return follow(context, root, last);
  if (dueTriggerOf(kind, root)) return calls.run(() => start(context, root));
  if (root.deletionTimestamp) await letGo(context, root);
  return triggerOf(kind, root)?.startsAt;
}
