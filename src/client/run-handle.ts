import { setTimeout as sleep } from 'node:timers/promises';
import type { RunExport } from '../history/format.ts';
import { ConflictError, OutageError } from '../model/errors.ts';
import { isFinal } from '../model/phase.ts';
import type { Plan } from '../model/plan.ts';
import type { Status } from '../model/receipt.ts';
import type { Action, Decision } from '../model/run.ts';
import type { Timeline } from '../model/timeline.ts';
import type { Snapshot } from '../temporal/runs.ts';
import type { Backend } from './backend.ts';

const FIRST_POLL_MS = 150;
const SLOWEST_POLL_MS = 1000;
/** A follower sits out a restart of Temporal that takes up to this long. */
const OUTAGE_MS = 20_000;

export interface WaitOptions {
  /** Also return at the first snapshot for which this is true. Default: return only when the run has ended. */
  until?(snapshot: Snapshot): boolean;
  onProgress?(snapshot: Snapshot): void;
  /** Stops the waiting, not the run. */
  signal?: AbortSignal;
}

/** Follows and steers one run. It holds nothing: any process can make another from the run's name. */
export class RunHandle {
  readonly name: string;
  /** `destroy` found the same request already under way. */
  readonly joined: boolean;
  readonly #backend: Backend;
  readonly #user: string;
  /** Temporal has answered about this run, so a later failure is an outage and not a wrong address. */
  #reached: boolean;

  constructor(backend: Backend, name: string, { joined = false, user = backend.user, reached = false } = {}) {
    this.#reached = reached;
    this.#backend = backend;
    this.name = name;
    this.joined = joined;
    this.#user = user;
  }

  async status(): Promise<Status> {
    return (await this.#backend.runs()).status(this.name);
  }

  /** Without the objects of an open run, and so cheap. */
  async snapshot(): Promise<Snapshot> {
    return (await this.#backend.runs()).poll(this.name, 0);
  }

  /** Undefined until the run has planned. */
  async plan(): Promise<Plan | undefined> {
    return (await this.#backend.runs()).plan(this.name);
  }

  /** The run's whole history, decoded, as `winddown replay` reads it. It needs no worker. */
  async export(): Promise<RunExport> {
    return (await this.#backend.runs()).export(this.name);
  }

  /** Steps, waits, retries, blockers and decisions, oldest first. */
  async history(): Promise<Timeline> {
    const [{ toTimeline }, exported] = await Promise.all([import('../history/timeline.ts'), this.export()]);
    return toTimeline(exported);
  }

  /** Yields a snapshot at each change. The last is the receipt. */
  async *follow(signal?: AbortSignal): AsyncGenerator<Snapshot> {
    const runs = await this.#backend.runs();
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

  /** Unpauses, or makes a blocked run look now. An embedded run that lacks credentials takes yours. */
  async resume(): Promise<void> {
    const runs = await this.#backend.runs(this.#backend.configForResume((await this.snapshot()).cluster.name));
    await runs.steer(this.#decision('resume'));
  }

  /** Returns the receipt, once steps in flight have stopped. What is already terminating will still go. */
  async cancel(): Promise<Status> {
    await this.#steer('cancel');
    return this.wait();
  }

  /** Strips a finalizer from the run's own blocked objects. What it would have cleaned up may leak. */
  force(finalizer: string): Promise<void> {
    return this.#steer('force', { finalizer });
  }

  /** Makes a run that has been joined act as this request would have: look now if blocked, and begin if approved. */
  async catchUp(approve: boolean, expectPlan: string | undefined): Promise<void> {
    const { phase, digest } = await this.wait({ until: (snapshot) => snapshot.phase !== 'planning' });
    if (expectPlan && digest && digest !== expectPlan) {
      throw new ConflictError(`run ${this.name} is open for this target with plan ${digest}, not ${expectPlan}`);
    }
    const action = phase === 'blocked' ? 'resume' : phase === 'awaiting-approval' && approve ? 'approve' : undefined;
    // Someone else may have been quicker.
    await (action && this.#steer(action, { digest }))?.catch((error: unknown) => {
      if (!(error instanceof ConflictError)) throw error;
    });
  }

  #decision(action: Action, detail: Pick<Decision, 'digest' | 'finalizer'> = {}): Decision {
    return { id: crypto.randomUUID(), run: this.name, action, by: this.#user, ...detail };
  }

  async #steer(action: Action, detail?: Pick<Decision, 'digest' | 'finalizer'>): Promise<void> {
    await (await this.#backend.runs()).steer(this.#decision(action, detail));
  }
}
