import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import pMap from 'p-map';
import { renewIdentity } from '../../kube/cluster-identity.ts';
import { codeOf, isDenial } from '../../kube/errors.ts';
import type { StepCall, StepResult } from '../../model/activity-calls.ts';
import type { Blocker } from '../../model/blocker.ts';
import { BlockedError, TransientError } from '../../model/errors.ts';
import { isGone, isTerminating, MARK } from '../../model/outcomes.ts';
import { replanPauseMs } from '../../model/pace.ts';
import { hasLiveScope } from '../../model/plan.ts';
import { describeSome, resourceKey } from '../../model/ref.ts';
import { BRIEF_WAIT_MS } from '../../model/run.ts';
import { isClaim, isContainer, isCrd, isNamespace, isVolume } from '../../planning/observe/kinds.ts';
import { ADMISSION_GROUP } from '../../planning/preflight/admission-config.ts';
import type { Denial } from '../../planning/preflight/rehearse.ts';
import { ObjectWatcher } from '../runtime/object-watcher.ts';
import type { IndexedEntry, StepContext } from '../runtime/step-context.ts';
import { deleteObject } from './delete-object.ts';

const MOST_BLOCKERS = 10;
/** About three seconds of Temporal's retries. */
const ATTEMPTS_AFTER_DELETING_POLICY = 4;
/** After this many errors in a row the server is taken to be down, and the rest wait for the next attempt. */
const MOST_FAILURES = 100;
/** The garbage collector takes seconds for more dependents than this, so an early read would find most of them still there. */
const MOST_LOOKED_AHEAD = 50;

/** Deletes the objects of one tier, each as soon as those before it are gone, and confirms that they are gone. */
class Sweep {
  readonly #context: StepContext;
  readonly #tier: number;
  readonly #call: StepCall;
  readonly #tried = new Set<number>();
  readonly #blockers: Blocker[] = [];
  /** The objects that had changed again by the time of their DELETE. */
  readonly #changing = new Set<IndexedEntry>();
  /** By UID: objects whose DELETE admission denied, and that might be deleted with their Namespace instead. */
  readonly #denied = new Map<string, Omit<Denial, 'entry'>>();
  #open: IndexedEntry[] = [];
  #progressed = false;
  #stale = false;
  #hasLookedAhead = false;
  #failure: { error: unknown } | undefined;
  #failuresInARow = 0;
  #replansForChanges = 0;
  #hasDeletedPolicy: boolean | undefined;
  #namespacesToDelete: Set<string> | undefined;

  constructor(context: StepContext, tier: number, call: StepCall) {
    this.#context = context;
    this.#tier = tier;
    this.#call = call;
    this.#load();
    context.waitingFor = () => describeSome(this.#awaited()) || undefined;
  }

  async run(watcher: ObjectWatcher): Promise<StepResult> {
    if (!this.#call.firstCall && !this.#context.freshness.isFresh) this.#context.freshness.noteWait();
    if (this.#mayHaveMissedChanges()) await this.#context.lookAt(this.#watched());
    for (let lastSent = Date.now(); ; ) {
      await this.#lookAtCarried();
      this.#open = this.#open.filter((entry) => !this.#isFinished(entry));
      if (this.#open.length === 0) return { done: true };

      const ready = this.#open.filter((entry) => this.#isReady(entry));
      if (this.#needsReplan(ready)) {
        await this.#backOff();
        this.#stale = false;
        const revised = await this.#context.replan({
          denied: this.#denied,
          listsEveryKind: this.#own(ready).some(isContainer),
        });
        if (revised) return this.#blamingChanges(revised);
        this.#load();
      } else if (ready.length > 0) {
        await this.#context.saver?.savePlan();
        const { concurrency } = this.#context.kube.connection;
        await Promise.all([pMap(ready, (entry) => this.#send(entry), { concurrency }), this.#lookAhead(ready)]);
        this.#context.kube.signal?.throwIfAborted();
        this.#context.touched();
        lastSent = Date.now();
      } else if (
        this.#failure ||
        !(await watcher.nextChange(this.#watched(), lastSent + this.#timeoutMs() - Date.now()))
      ) {
        return this.#unfinished();
      } else {
        this.#context.freshness.noteWait();
      }
    }
  }

  /** False in a step's first attempt, and right after a revision that came before any of its DELETEs. */
  #mayHaveMissedChanges(): boolean {
    const { freshness, marks } = this.#context;
    if (this.#call.firstCall) return Context.current().info.attempt > 1;
    return !freshness.isFresh || this.#call.blocked || this.#open.some(({ at }) => marks[at] !== MARK.pending);
  }

  /** Forces a re-plan before anything more is deleted or awaited. */
  distrustPlan(): void {
    this.#stale = true;
  }

  /** An object that keeps changing back and forth would otherwise make this plan again as fast as it can. */
  async #backOff(): Promise<void> {
    if (!this.#stale || this.#changing.size === 0) return;
    const pauseMs = replanPauseMs(++this.#replansForChanges);
    if (pauseMs > 0) await sleep(pauseMs, undefined, { signal: this.#context.kube.signal });
  }

  #load(): void {
    const tier = this.#tier;
    this.#open = this.#context.entries(
      (entry, mark) => entry.action !== 'keep' && !isGone(mark) && (entry.tier === tier || entry.goneTier === tier),
    );
  }

  #watched(): IndexedEntry[] {
    return this.#open.filter((entry) => !entry.withContainer);
  }

  /** Contents are looked for once their container has gone. That may have removed our permission to read them. */
  async #lookAtCarried(): Promise<void> {
    const due = this.#open.filter((entry) => entry.withContainer && !this.#tried.has(entry.at) && this.#isDue(entry));
    for (const { at } of due) this.#tried.add(at);
    // A kind whose CRD is gone cannot be listed, and the API server removes a CRD only after its instances.
    const { objects } = this.#context.executionPlan;
    const { instances = [], contents = [] } = Object.groupBy(due, (entry) =>
      entry.after?.some((at) => objects[at] && isCrd(objects[at]) && objects[at].name === resourceKey(entry))
        ? 'instances'
        : 'contents',
    );
    if (contents.length > 0) renewIdentity(this.#context.kube);
    for (const entry of instances) this.#context.saw(entry, undefined);
    await this.#context.lookAt(contents).catch((error: unknown) => {
      if (codeOf(error) !== 403) throw error;
      for (const entry of contents) this.#context.saw(entry, undefined);
    });
  }

  /**
   * The garbage collector may have deleted a whole chain of dependents by the time that their owner's DELETE is answered.
   * So while the first of them are being deleted, the rest are read once, instead of costing a round trip for each level.
   */
  async #lookAhead(ready: IndexedEntry[]): Promise<void> {
    if (this.#hasLookedAhead || ready.some(({ action }) => action !== 'cascade')) return;
    this.#hasLookedAhead = true;
    const later = this.#watched().filter((entry) => entry.action === 'cascade' && !this.#isDue(entry));
    if (later.length > MOST_LOOKED_AHEAD) return;
    // After an error they are deleted one level at a time, which reports it if it lasts.
    await this.#context.lookAt(later).catch(() => {});
  }

  #isFinished({ at, goneTier }: IndexedEntry): boolean {
    const mark = this.#context.marks[at];
    return isGone(mark) || (goneTier !== undefined && goneTier !== this.#tier && isTerminating(mark));
  }

  #isDue({ after = [], afterInferred = [] }: IndexedEntry): boolean {
    const hasGone = (earlier: number): boolean => isGone(this.#context.marks[earlier]);
    return after.every(hasGone) && afterInferred.every(hasGone);
  }

  /**
   * Whether all that is awaited had used up a whole grace period before the run began. That proves nothing of an object
   * that may have been waiting for what this run has deleted since, such as a claim for its Pods.
   */
  #wasStuckBeforeRun(): boolean {
    const { gracePeriodMs, plannedAt } = this.#call;
    if (gracePeriodMs === undefined || plannedAt === undefined) return false;
    const awaited = this.#awaited();
    const isOld = ({ terminatingSince }: IndexedEntry): boolean =>
      !!terminatingSince && Date.parse(terminatingSince) + gracePeriodMs <= plannedAt;
    if (!awaited.every(isOld)) return false;
    const mayBeFreed = awaited.some((entry) => isClaim(entry) || isVolume(entry) || entry.cascades);
    return !mayBeFreed || awaited.every((entry) => entry.unknownFinalizers) || !this.#context.marks.some(isGone);
  }

  /** Once its owners are gone we delete a dependent too, as the garbage collector would, only sooner. */
  #isReady(entry: IndexedEntry): boolean {
    if (this.#tried.has(entry.at) || entry.action === 'await' || entry.withContainer) return false;
    return (!isTerminating(this.#context.marks[entry.at]) || !!entry.dropFinalizers) && this.#isDue(entry);
  }

  #awaited(): IndexedEntry[] {
    const open = this.#open.filter((entry) => !this.#isFinished(entry));
    const due = open.filter((entry) => this.#isDue(entry));
    return due.length > 0 ? due : open;
  }

  /** The objects whose deletion this call would begin: not repeats, and not what the garbage collector would delete. */
  #own(ready: IndexedEntry[]): IndexedEntry[] {
    return ready.filter((entry) => entry.action === 'delete' && !isTerminating(this.#context.marks[entry.at]));
  }

  /** Always before a known owner, a container or a claim. Before anything else after a wait, or once the last read is old. */
  #needsReplan(ready: IndexedEntry[]): boolean {
    const context = this.#context;
    const own = this.#own(ready);
    if (this.#stale || (!context.freshness.isComplete && own.some(isContainer))) return true;
    if (own.length === 0 || context.freshness.isFresh) return false;
    if (
      own.some((entry) => entry.cascades || isClaim(entry)) ||
      (hasLiveScope(context.executionPlan) && this.#tried.size === 0)
    )
      return true;
    return context.freshness.isExpired;
  }

  async #send(entry: IndexedEntry): Promise<void> {
    const context = this.#context;
    this.#tried.add(entry.at);
    if (this.#failuresInARow >= MOST_FAILURES || context.kube.signal?.aborted) return;
    if (entry.pruned) {
      // Its manager is gone: a re-plan finds it either terminating or kept.
      this.#stale = true;
      return;
    }
    const before = context.marks[entry.at];
    try {
      if ((await deleteObject(context, entry)) === 'stale') {
        this.#stale = true;
        this.#changing.add(entry);
        this.#tried.delete(entry.at);
      }
      // An aggregated API may accept the same DELETE again and again without acting on it.
      this.#progressed ||= ![before, context.call.outcomes[entry.at]].includes(context.marks[entry.at]);
      this.#failuresInARow = 0;
    } catch (error) {
      if (isDenial(error) && this.#mayBeFromDeletedPolicy()) {
        this.#failure = { error: new TransientError(error.message) };
      } else if (!(error instanceof BlockedError) || codeOf(error) === 401) {
        this.#failure = { error };
        this.#failuresInARow++;
      } else if (entry.action === 'delete') {
        if (!isTerminating(context.marks[entry.at])) context.marks[entry.at] = MARK.failed;
        if (this.#blockers.length < MOST_BLOCKERS)
          this.#blockers.push(...error.blockers.map((blocker) => ({ ...blocker, uid: entry.uid })));
      }
      if (isDenial(error) && this.#isInNamespaceToDelete(entry)) {
        this.#denied.set(entry.uid, { message: error.message, denier: error.denier });
        this.#stale = true;
      }
    }
  }

  /** The API server goes on enforcing a policy or a webhook for a moment after this run has deleted it. */
  #mayBeFromDeletedPolicy(): boolean {
    const { executionPlan, marks } = this.#context;
    if (this.#call.blocked || Context.current().info.attempt > ATTEMPTS_AFTER_DELETING_POLICY) return false;
    this.#hasDeletedPolicy ??= executionPlan.objects.some(
      (entry, at) => entry.group === ADMISSION_GROUP && isGone(marks[at]),
    );
    return this.#hasDeletedPolicy;
  }

  #isInNamespaceToDelete({ namespace }: IndexedEntry): boolean {
    this.#namespacesToDelete ??= new Set(
      this.#context.entries((entry) => isNamespace(entry) && entry.action !== 'keep').map(({ name }) => name),
    );
    return this.#namespacesToDelete.has(namespace);
  }

  /** An object that changes faster than it can be judged would make the run plan again for ever. */
  #blamingChanges(revised: StepResult): StepResult {
    if (!this.#call.overdue || this.#changing.size === 0) return revised;
    const message = `${describeSome([...this.#changing])} kept changing between being read and being deleted`;
    const blocker: Blocker = { cause: 'changing', message, fix: 'Stop what keeps editing it, or delete it by name.' };
    return { ...revised, blockers: [...(revised.blockers ?? []), blocker] };
  }

  /** After progress or a refusal the workflow should hear soon: it restarts the grace period, or blocks. */
  #timeoutMs(): number {
    const { patienceMs: timeoutMs, overdue } = this.#call;
    const onlyRefused = this.#awaited().every(({ at }) => this.#context.marks[at] === MARK.failed);
    if (onlyRefused) return 0;
    const hasNews = (this.#progressed && !overdue) || this.#blockers.length > 0 || this.#wasStuckBeforeRun();
    return hasNews ? Math.min(timeoutMs, BRIEF_WAIT_MS) : timeoutMs;
  }

  async #unfinished(): Promise<StepResult> {
    const context = this.#context;
    if (this.#progressed && this.#blockers.length === 0) return { progressed: true };
    if (this.#blockers.length > 0) throw new BlockedError(this.#blockers);
    if (this.#failure) throw this.#failure.error;
    const overdue = this.#call.overdue || this.#wasStuckBeforeRun();
    if (!overdue && !this.#call.recheck) return {};
    // What nobody is deleting may have been marked or have left the scope, and a root may be waiting for a member that came late.
    const unasked = this.#open.some(({ at }) => !isTerminating(context.marks[at]));
    const revised =
      (unasked || hasLiveScope(context.executionPlan)) && !context.freshness.isFresh
        ? await context.replan()
        : undefined;
    return revised ?? (overdue ? { blockers: await context.explain(this.#awaited()) } : {});
  }
}

export async function sweep(context: StepContext, { tier }: { tier: number }, call: StepCall): Promise<StepResult> {
  const work = new Sweep(context, tier, call);
  const watcher = new ObjectWatcher(context, () => work.distrustPlan());
  try {
    return await work.run(watcher);
  } finally {
    watcher.close();
  }
}
