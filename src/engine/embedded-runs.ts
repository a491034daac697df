import { setTimeout as sleep } from 'node:timers/promises';
import type { AccessSource } from '../activities/environment.ts';
import { BlockedError, InputError, TransientError, UnknownRunError } from '../model/errors.ts';
import { isFinal } from '../model/phase.ts';
import type { Request } from '../model/request.ts';
import type { Decision } from '../model/run.ts';
import type { Snapshot, Started, StartOptions } from '../temporal/runs.ts';
import type { TemporalRuns } from '../temporal/temporal-runs.ts';
import type { Caller } from './caller.ts';
import type { Grants } from './grants.ts';
import type { EngineCall } from './protocol.ts';

/** The command that brings the engine back gets this long to offer its environment. */
const OFFER_WAIT_MS = 5000;
/** In mid-run, `bad-input` is a credential file or a variable that has become unusable. */
const NEEDS_CREDENTIALS = /^(credentials|permission|tls|wrong-cluster|unread|error|cloud-account|bad-input)/;

/** Runs on the embedded engine: each is bound to the credentials of the command that started it. */
export class EmbeddedRuns {
  readonly #runs: TemporalRuns;
  readonly #grants: Grants;
  readonly #starting = new Set<string>();
  readonly #firstOffer = Promise.withResolvers<void>();
  /** The first execution of each run. Another chain under the same name is someone replaying sealed payloads. */
  readonly #chains = new Map<string, { first: string; current: string }>();

  constructor(runs: TemporalRuns, grants: Grants) {
    this.#runs = runs;
    this.#grants = grants;
  }

  async handle({ method, args, env, caller: given }: EngineCall): Promise<unknown> {
    const caller = given && { ...given, env };
    this.#grants.offer(env, caller?.config);
    this.#firstOffer.resolve();
    if (method === 'start' && caller) return this.#start(args[0] as Request, args[1] as StartOptions, caller);
    if (method === 'steer' && caller) await this.#handOver(args[0] as Decision, caller);
    const result = await (this.#runs[method] as (...args: unknown[]) => Promise<unknown>)(...args);
    const snapshot = method === 'poll' ? (result as Snapshot) : undefined;
    if (snapshot && isFinal(snapshot.phase)) this.#forget(snapshot.run);
    return result;
  }

  readonly access: AccessSource = async ({ name = '' }, { workflowId, runId }) => {
    const chain = this.#chains.get(name);
    if (chain?.current !== runId) {
      const { raw } = await this.#runs.service.client.workflow.getHandle(workflowId, runId).describe();
      const first = raw.workflowExecutionInfo?.firstRunId ?? runId;
      if (chain && chain.first !== first) throw new InputError(`this workflow is not run ${name}`);
      this.#chains.set(name, { first, current: runId });
    }
    if (this.#grants.isIncomplete(name)) await Promise.race([this.#firstOffer.promise, sleep(OFFER_WAIT_MS)]);
    return this.#grants.access(name);
  };

  /** Drops the credentials of runs that have ended, and returns how many are open. */
  async sweep(): Promise<number> {
    const held = this.#grants.runs.filter((run) => !this.#starting.has(run));
    if (held.length === 0) return this.#starting.size;
    const { runs } = await this.#runs.list({
      phases: ['planning', 'awaiting-approval', 'holding', 'running', 'blocked', 'paused'],
    });
    const open = new Set(runs.map(({ run }) => run));
    // Lists lag behind, so each one that is missing is asked about.
    for (const run of held.filter((each) => !open.has(each))) {
      const ended = await this.#runs.poll(run, 0).then(
        ({ phase }) => isFinal(phase),
        (error: unknown) => error instanceof UnknownRunError,
      );
      if (ended) this.#forget(run);
    }
    return this.#grants.runs.length;
  }

  #forget(run: string): void {
    this.#grants.revoke(run);
    this.#chains.delete(run);
  }

  async #start(request: Request, options: StartOptions, caller: Caller): Promise<Started> {
    const cluster = await this.#grants
      .connect(caller)
      .identify()
      .catch((error: unknown) => {
        throw error instanceof TransientError ? new InputError(error.message) : error;
      });
    let name = '';
    try {
      const started = await this.#runs.start(request, { ...options, cluster }, (run) => {
        name = run;
        this.#starting.add(run);
        this.#grants.grant(run, caller);
      });
      if (started.joined) this.#forget(name);
      const first = !started.joined && this.#runs.executionOf(name)?.runId;
      if (first && !this.#chains.has(name)) this.#chains.set(name, { first, current: first });
      return started;
    } finally {
      this.#starting.delete(name);
    }
  }

  /** Only a run that lacks working credentials takes those of a later command, and only for the same cluster. */
  async #handOver({ run }: Decision, caller: Caller): Promise<void> {
    const { phase, blockers, cluster } = await this.#runs.poll(run, 0);
    if (isFinal(phase) || !blockers.some(({ cause }) => NEEDS_CREDENTIALS.test(cause))) return;
    try {
      await this.#grants.connect(caller).expect(cluster);
    } catch (error) {
      throw error instanceof BlockedError || error instanceof TransientError
        ? new InputError(`cannot hand over these credentials: ${error.message}`)
        : error;
    }
    this.#grants.grant(run, caller);
  }
}
