// `-o events`: a run as the JSON event lines of cli-utils.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Plan, RunHandle, Status } from '../client.ts';
import type { Outcome } from '../model/outcomes.ts';
import { isFinal } from '../model/phase.ts';
import { INVENTORY_REASON } from '../model/plan.ts';
import { describe, nameKey } from '../model/ref.ts';
import type { Request } from '../model/request.ts';
import { EXIT, exitCodeOf } from './exit.ts';
import { printEvent } from './terminal.ts';

type Listed = Pick<Status['objects'][number], 'group' | 'kind' | 'namespace' | 'name' | 'uid' | 'via' | 'reason'>;
type Verdict = 'Pending' | 'Successful' | 'Skipped' | 'Failed' | 'Timeout';

const POLL_MS = 300;

/** What an outcome says of the DELETE, and of the wait that follows it. */
const VERDICTS: Partial<Record<Outcome, [Verdict, Verdict?]>> = {
  terminating: ['Successful', 'Pending'],
  deleted: ['Successful', 'Successful'],
  forced: ['Successful', 'Successful'],
  replaced: ['Successful', 'Successful'],
  kept: ['Skipped'],
  failed: ['Failed'],
};

/** cli-utils reports neither on what merely goes along nor on the inventory itself. */
const isReported = ({ via, reason }: Listed): boolean =>
  via !== 'owner' && via !== 'container' && via !== 'residue' && !reason?.startsWith(INVENTORY_REASON);

function countsOf(verdicts: Map<string, Verdict>, ...kinds: Verdict[]): Record<string, number> {
  const all = [...verdicts.values()];
  const counts = kinds.map((kind) => [kind.toLowerCase(), all.filter((verdict) => verdict === kind).length]);
  return { count: all.length, ...Object.fromEntries(counts) };
}

export class EventStream {
  readonly #action: 'Prune' | 'Delete';
  readonly #deletes = new Map<string, Verdict>();
  readonly #waits = new Map<string, Verdict>();
  #started = false;

  constructor({ target }: Request) {
    this.#action = target.type === 'inventory' && target.pruneTo ? 'Prune' : 'Delete';
  }

  /** What a run would report if all went well. */
  dryRun({ objects }: Plan): void {
    this.#start();
    for (const object of objects.filter(isReported)) {
      if (object.action === 'keep') this.#reportDelete(object, 'Skipped', object.reason);
      else this.#reportDelete(object, 'Successful');
    }
    this.#finish();
  }

  /** Reports on a run until `followed` gives the status with which the command ends. */
  async during(run: RunHandle, followed: Promise<Status>): Promise<Status> {
    const stop = new AbortController();
    const poll = async (): Promise<void> => {
      while (!stop.signal.aborted) {
        const asked = Date.now();
        // The follower reports an engine that is out of reach.
        const status = await run.status().catch(() => undefined);
        if (stop.signal.aborted) return;
        if (status?.phase === 'running' || status?.phase === 'blocked') this.#update(status);
        const pauseMs = Math.max(POLL_MS, 4 * (Date.now() - asked));
        await sleep(pauseMs, undefined, { signal: stop.signal }).catch(() => {});
      }
    };
    void poll();
    return followed.finally(() => stop.abort());
  }

  /** The last lines. Of a run that is blocked or has failed, they say what was not reached and what did not go. */
  conclude(status: Status): void {
    const { phase, blockers, objects } = status;
    if (phase !== 'blocked' && !isFinal(phase)) return;
    if (phase !== 'refused') {
      this.#update(status);
      for (const object of objects.filter(isReported)) {
        if (object.outcome === 'pending') this.#reportDelete(object, 'Skipped', `not reached: the run is ${phase}`);
        if (object.outcome === 'terminating' && phase !== 'cancelled')
          this.#report('wait', this.#waits, object, 'Timeout');
      }
      this.#finish();
      printEvent('summary', { action: 'Wait', ...countsOf(this.#waits, 'Successful', 'Skipped', 'Failed', 'Timeout') });
    }
    // Bad input ends the command with an error of its own.
    if (phase === 'succeeded' || exitCodeOf(status) === EXIT.usage) return;
    printEvent('error', { error: [`the run is ${phase}`, ...blockers.map(({ message }) => message)].join(': ') });
  }

  #start(): void {
    if (!this.#started) printEvent('group', { action: this.#action, status: 'Started' });
    this.#started = true;
  }

  #update({ objects, blockers }: Status): void {
    this.#start();
    for (const object of objects.filter(isReported)) {
      const [deletion, wait] = VERDICTS[object.outcome] ?? [];
      const blocker = deletion === 'Failed' && blockers.find(({ message }) => message.includes(`${describe(object)}:`));
      const error = deletion === 'Failed' ? ((blocker || blockers[0])?.message ?? 'failed') : object.reason;
      if (deletion) this.#reportDelete(object, deletion, deletion === 'Successful' ? undefined : error);
      if (wait) this.#report('wait', this.#waits, object, wait);
    }
  }

  #finish(): void {
    const counts = countsOf(this.#deletes, 'Successful', 'Skipped', 'Failed');
    printEvent('group', { action: this.#action, status: 'Finished', ...counts });
    printEvent('summary', { action: this.#action, ...counts });
  }

  #reportDelete(object: Listed, status: Verdict, error?: string): void {
    this.#report(this.#action.toLowerCase(), this.#deletes, object, status, error);
  }

  #report(type: string, told: Map<string, Verdict>, object: Listed, status: Verdict, error?: string): void {
    const { group, kind, namespace, name, uid = nameKey(object) } = object;
    if (told.get(uid) === status) return;
    told.set(uid, status);
    printEvent(type, { group, kind, namespace, name, status, error });
  }
}
