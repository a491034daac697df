import { setTimeout as sleep } from 'node:timers/promises';
import type { RunExport } from '../history/format.ts';
import type { PlanExplanation } from '../model/decision.ts';
import { toMs } from '../model/duration.ts';
import { ConflictError, OutageError } from '../model/errors.ts';
import { isFinal } from '../model/phase.ts';
import type { Plan } from '../model/plan.ts';
import type { Policy } from '../model/policy.ts';
import type { Status } from '../model/receipt.ts';
import type { Request } from '../model/request.ts';
import { type Action, type Decision, type JoinTerms, LATE_APPROVAL } from '../model/run.ts';
import type { Timeline } from '../model/timeline.ts';
import type { Snapshot } from '../temporal/runs.ts';
import type { ClientContext } from './context.ts';

const FIRST_POLL_MS = 150;
const SLOWEST_POLL_MS = 1000;
/** Following a run survives an outage of Temporal that lasts up to this long. */
const OUTAGE_MS = 20_000;

const ENDING_MS = 60_000;
const WAITS_TO_BEGIN = ['holding', 'paused'];
const OUT_OF_TIME = ['gave-up', 'expired'];

type Detail = Pick<Decision, 'digest' | 'finalizer' | 'terms' | 'unlessBegun'>;

/** Someone else may have taken the same decision a moment earlier. */
function unlessOvertaken(error: unknown): void {
  if (!(error instanceof ConflictError)) throw error;
}

/** On whose behalf a call is made. */
export interface Requester {
  /** Recorded on the run and its decisions. Default: the client's. */
  user?: string;
  /** Limits that the workers enforce. The API server passes those of its caller's token. Default: none. */
  policy?: Policy;
}

export interface WaitOptions {
  /** Also return at the first snapshot for which this is true. Default: return only when the run has ended. */
  until?(snapshot: Snapshot): boolean;
  onProgress?(snapshot: Snapshot): void;
  /** Stops the waiting, not the run. */
  signal?: AbortSignal;
}

/** Follows and steers one run. It has no state: any process can make another from the run's name. */
export class RunHandle {
  readonly name: string;
  /** `destroy` found the same request already under way, or the run that its key stands for. */
  readonly joined: boolean;
  readonly #context: ClientContext;
  readonly #user: string;
  readonly #policy: Policy | undefined;
  /** Temporal has answered about this run, so a later failure is an outage and not a wrong address. */
  #reached: boolean;

  constructor(context: ClientContext, name: string, options: Requester & { joined?: boolean; reached?: boolean } = {}) {
    const { joined = false, user = context.user, policy, reached = false } = options;
    this.#policy = policy;
    this.#reached = reached;
    this.#context = context;
    this.name = name;
    this.joined = joined;
    this.#user = user;
  }

  async status(): Promise<Status> {
    return (await this.#context.runs()).status(this.name);
  }

  /** Cheaper than `status`, because it leaves out the objects of an open run. It waits up to `waitMs` for the run to end. */
  async snapshot({ waitMs = 0 } = {}): Promise<Snapshot> {
    return (await this.#context.runs()).poll(this.name, waitMs);
  }

  /** Undefined until the run has planned. */
  async plan(): Promise<Plan | undefined> {
    return (await this.#context.runs()).plan(this.name);
  }

  /** Why the run's plan deletes or keeps the object `KIND/NAME`, and why in that wave. */
  async explain(object: string, { withPlannerInput = true } = {}): Promise<PlanExplanation> {
    const [{ explainPast }, { readReceipt }, { plansIn }, exported] = await Promise.all([
      import('../planning/explain/past.ts'),
      import('../history/receipt.ts'),
      import('../history/plans.ts'),
      this.export({ withSteps: false, withPlannerInput }),
    ]);
    const { playbook: executionPlan, receipt } = readReceipt(exported);
    if (!executionPlan) throw new ConflictError(`run ${this.name} has no plan`);
    // This explains the plan, so it leaves out what became of the object.
    return explainPast(executionPlan, plansIn(exported), { ...receipt, objects: [] }, object);
  }

  /** The run's whole history, decoded, as `winddown replay` reads it. It needs no worker. */
  async export({ withSteps = true, withPlannerInput = true, withPlansOfOtherRuns = true } = {}): Promise<RunExport> {
    const runs = await this.#context.runs();
    const own = await runs.export(this.name);
    const whole = withSteps ? await (await import('./step-exports.ts')).addSteps(runs, own) : own;
    if (!withPlannerInput) (await import('../history/plans.ts')).removePlannerInput(whole);
    if (!withPlansOfOtherRuns) (await import('../history/plans.ts')).removePlansOfOtherRuns(whole);
    return whole;
  }

  /** Steps, waits, retries, blockers and decisions, oldest first. */
  async history(): Promise<Timeline> {
    const [{ toTimeline }, exported] = await Promise.all([
      import('../history/timeline.ts'),
      this.export({ withSteps: false }),
    ]);
    return toTimeline(exported);
  }

  /** Yields a snapshot at each change. The last is the receipt. */
  async *follow(signal?: AbortSignal): AsyncGenerator<Snapshot> {
    const runs = await this.#context.runs();
    let last = '';
    let failingSince: number | undefined;
    for (let waitMs = FIRST_POLL_MS; ; waitMs = Math.min(2 * waitMs, SLOWEST_POLL_MS)) {
      signal?.throwIfAborted();
      const snapshot = await runs.poll(this.name, waitMs).catch((error: unknown) => {
        failingSince ??= Date.now();
        if (!(error instanceof OutageError) || !this.#reached || Date.now() - failingSince > OUTAGE_MS) throw error;
        return sleep(250, undefined);
      });
      if (!snapshot) continue;
      this.#reached = true;
      failingSince = undefined;
      if (isFinal(snapshot.phase)) return yield snapshot;
      const current = JSON.stringify(snapshot);
      if (current !== last) yield snapshot;
      last = current;
    }
  }

  /** Waits for the receipt, however the run ends: check its `phase`. */
  async wait({ until, onProgress, signal }: WaitOptions = {}): Promise<Status> {
    for await (const snapshot of this.follow(signal)) {
      onProgress?.(snapshot);
      if ('objects' in snapshot) return snapshot;
      if (!until?.(snapshot)) continue;
      const status = await this.status();
      if (isFinal(status.phase) || until(status)) return status;
    }
    return this.status();
  }

  /** The run plans again, and begins only if the digest is still this one. Default: that of the plan that waits now. */
  async approve(digest?: string): Promise<void> {
    await this.#steer('approve', { digest: digest ?? (await this.snapshot()).digest });
  }

  /** Returns once nothing more is being sent. */
  pause(): Promise<void> {
    return this.#steer('pause');
  }

  /** Unpauses, or makes a blocked run check again at once. An embedded run that lacks credentials takes yours. */
  async resume(): Promise<void> {
    this.#context.checkImpersonationApplies();
    const context = this.#context;
    const snapshot = await this.snapshot();
    const { name, isTarget } = snapshot.cluster;
    const config = isTarget ? undefined : context.configForResume(name);
    const runs = await context.runs({ config, contexts: context.contextsForResume(snapshot) });
    await runs.steer(this.#decision('resume'));
  }

  /** Returns the receipt, once steps in flight have stopped. What is already terminating will still go. */
  async cancel(): Promise<Status> {
    await this.#steer('cancel');
    return this.wait();
  }

  /** Cancels the run only if it has changed nothing yet, and returns whether it did. The run itself decides that. */
  async cancelUnlessBegun(): Promise<boolean> {
    try {
      await this.#steer('cancel', { unlessBegun: true });
      return true;
    } catch (error) {
      unlessOvertaken(error);
      return false;
    }
  }

  /** Lets the objects that a `later-wave` blocker names go ahead of those that block the run. */
  proceed(): Promise<void> {
    return this.#steer('proceed');
  }

  /** Strips a finalizer from the run's own blocked objects. What it would have cleaned up may leak. */
  force(finalizer: string): Promise<void> {
    return this.#steer('force', { finalizer });
  }

  /**
   * Makes a run that has been joined act as this request would have: begin if approved, take its waiting times, and
   * check again if blocked. Returns false if the run had run out of time already, and has ended for that reason.
   */
  async catchUp(request: Request, signal?: AbortSignal): Promise<boolean> {
    const { expectPlan, hold = '0s', gracePeriod, giveUpAfter } = request;
    const approve = request.autoApprove || !!expectPlan;
    const holdMs = toMs(hold);
    let status = await this.#planned(signal);
    signal?.throwIfAborted();
    // The plan that waits for approval may be out of date, so it is compared once the run has planned again.
    if (status.phase !== 'awaiting-approval') this.#checkDigest(status, expectPlan);
    if (['awaiting-approval', 'blocked'].includes(status.phase) || (approve && WAITS_TO_BEGIN.includes(status.phase))) {
      status = await this.#join({ approve, holdMs }, expectPlan, signal);
    }
    if (isFinal(status.phase)) return !OUT_OF_TIME.includes(status.blockers[0]?.cause ?? '');
    this.#checkDigest(status, expectPlan);

    if (gracePeriod || giveUpAfter) {
      status = await this.#join({
        gracePeriodMs: gracePeriod ? toMs(gracePeriod) : undefined,
        giveUpAfterMs: giveUpAfter === 'never' ? null : giveUpAfter ? toMs(giveUpAfter) : undefined,
      });
    }
    if (status.phase !== 'blocked') return true;
    await this.#steer('resume').catch(unlessOvertaken);
    const { blockers, digest } = await this.snapshot();
    // A run that has begun cannot hold again, so a request with a hold leaves this approval to a person.
    if (approve && holdMs === 0 && blockers.some(({ cause }) => cause === LATE_APPROVAL)) {
      await this.#steer('approve', { digest: expectPlan ?? digest }).catch(unlessOvertaken);
    }
    return true;
  }

  #planned(signal?: AbortSignal): Promise<Status> {
    return this.wait({ until: ({ phase }) => phase !== 'planning', signal });
  }

  #checkDigest({ digest }: Status, expectPlan: string | undefined): void {
    if (!expectPlan || !digest || digest === expectPlan) return;
    const { name: run } = this;
    const message = `run ${run} is open for this target with plan ${digest}, not ${expectPlan}`;
    throw new ConflictError(`${message}: follow it, or winddown cancel ${run}`, { run });
  }

  async #join(terms: JoinTerms, digest?: string, signal?: AbortSignal): Promise<Status> {
    try {
      await this.#steer('join', { terms, digest });
    } catch (error) {
      if (!(error instanceof ConflictError)) throw error;
      // A run turns a join down when it is ending. If it stays open, the terms have been lost.
      return this.wait({ signal: AbortSignal.timeout(ENDING_MS) }).catch(() => Promise.reject(error));
    }
    return this.#planned(signal);
  }

  #decision(action: Action, detail: Detail = {}): Decision {
    return { id: crypto.randomUUID(), run: this.name, action, by: this.#user, policy: this.#policy, ...detail };
  }

  async #steer(action: Action, detail?: Detail): Promise<void> {
    await (await this.#context.runs()).steer(this.#decision(action, detail));
  }
}
