import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import { LRUCache } from 'lru-cache';
import type { AccessSource } from '../activities/runtime/environment.ts';
import { expectCluster, firstClusterIdentity } from '../kube/cluster-identity.ts';
import { describeImpersonation } from '../kube/impersonation.ts';
import { type ClusterConfig, impersonate } from '../kube/kubeconfig.ts';
import { type Cause, hasCause } from '../model/cause.ts';
import {
  BlockedError,
  ClusterAccessError,
  ConflictError,
  InputError,
  TransientError,
  UnknownRunError,
} from '../model/errors.ts';
import { isFinal, PHASES } from '../model/phase.ts';
import type { ClusterInfo } from '../model/plan.ts';
import type { Request } from '../model/request.ts';
import type { Decision, RunRef } from '../model/run.ts';
import { firstLocateCluster, identityOf } from '../targets/cloud-cluster.ts';
import { describeTarget, kindAliasesIn } from '../targets/identity.ts';
import { listRequests } from '../targets/sequences.ts';
import type { Execution } from '../temporal/payload-store.ts';
import type { Snapshot, Started, StartOptions } from '../temporal/runs.ts';
import type { TemporalRuns } from '../temporal/temporal-runs.ts';
import { startTimer } from '../temporal/undo-runs.ts';
import type { Caller, ClusterCaller } from './caller.ts';
import type { ContextCredentials } from './context-credentials.ts';
import type { CredentialStore } from './credential-store.ts';
import type { EngineCall } from './protocol.ts';
import type { ReceiverStore } from './receiver-store.ts';

/** The command that brings the engine back gets this long to offer its environment. */
const OFFER_WAIT_MS = 5000;
/** In mid-run, `bad-input` is a credential file or a variable that has become unusable. */
const NEEDS_CREDENTIALS: Cause[] = [
  'credentials',
  'credentials-lost',
  'permission',
  'tls',
  'wrong-cluster',
  'unread',
  'error',
  'cloud-account',
  'bad-input',
];
/** The activities that delete nothing, or that need a decision of their own. */
const WHILE_HALTED = ['plan', 'settle', 'force', 'beginUndoPeriod'];

/** Runs on the embedded engine: each is bound to the credentials of the command that started it. */
export class EmbeddedRuns {
  readonly #runs: TemporalRuns;
  readonly #credentialStore: CredentialStore;
  readonly #contexts: ContextCredentials;
  readonly #receivers: ReceiverStore;
  readonly #starting = new Set<string>();
  readonly #firstOffer = Promise.withResolvers<void>();
  /** The execution that was last found to be each run's own. */
  readonly #vetted = new LRUCache<string, string>({ max: 10_000 });

  constructor(
    runs: TemporalRuns,
    credentialStore: CredentialStore,
    contexts: ContextCredentials,
    receivers: ReceiverStore,
  ) {
    this.#receivers = receivers;
    this.#contexts = contexts;
    this.#runs = runs;
    this.#credentialStore = credentialStore;
  }

  async handle({ method, args, env, caller: given }: EngineCall): Promise<unknown> {
    const caller = given && { ...given, env };
    this.#credentialStore.offer(env, caller?.config);
    this.#contexts.offer(env, [caller?.config, ...(caller?.contexts ?? [])]);
    this.#firstOffer.resolve();
    if (method === 'start' && caller) return this.#start(args[0] as Request, args[1] as StartOptions, caller);
    if (method === 'steer') return this.#steer(args[0] as Decision, caller);
    const result = await (this.#runs[method] as (...args: unknown[]) => Promise<unknown>)(...args);
    const snapshot = method === 'poll' ? (result as Snapshot) : undefined;
    if (snapshot && isFinal(snapshot.phase)) this.#forget(snapshot.run);
    return result;
  }

  readonly access: AccessSource = async ({ name: own = '', sequence, context }, { workflowId, runId }) => {
    if (this.#vetted.get(own) !== runId) await this.#vet(own, { workflowId, runId }, sequence);
    // A step acts with the credentials of its sequence.
    const name = sequence ?? own;
    if (this.#credentialStore.standingOf(name).halted && !WHILE_HALTED.includes(Context.current().info.activityType)) {
      const fix = `winddown resume ${name}`;
      throw new BlockedError({ cause: 'halted', message: 'its owner has paused or cancelled the run', fix });
    }
    const isIncomplete = context
      ? this.#contexts.isIncomplete(name, context)
      : this.#credentialStore.isIncomplete(name);
    if (isIncomplete) await Promise.race([this.#firstOffer.promise, sleep(OFFER_WAIT_MS)]);
    return context ? this.#contexts.access(name, context) : this.#credentialStore.access(name);
  };

  /** Starts the run that ends an undo period, with the credentials of the run whose period it is. */
  async startTimer(owner: RunRef, request: Request): Promise<string> {
    let name = '';
    try {
      const started = await startTimer(this.#runs, owner, request, (run) => {
        name = run;
        this.#starting.add(run);
        if (owner.context) this.#contexts.share(owner.name, owner.context, run, this.#credentialStore);
        else this.#credentialStore.share(owner.name, run);
      });
      const chain = this.#runs.executionOf(name)?.runId;
      if (started !== name) this.#forget(name);
      else this.#credentialStore.note(name, { chain, target: describeTarget(request.target, owner.cluster) });
      return started;
    } finally {
      this.#starting.delete(name);
    }
  }

  /** Drops what is held for runs that have ended. Returns 0 if none is open, and no notification is on its way. */
  async sweep(): Promise<number> {
    const open = await this.#sweepCredentials();
    return open + (await this.#receivers.sweep(this.#runs.service, this.#credentialStore.runs));
  }

  async #sweepCredentials(): Promise<number> {
    const held = this.#credentialStore.runs.filter((run) => !this.#starting.has(run));
    if (held.length === 0) return this.#starting.size;
    const { runs } = await this.#runs.list({ phases: PHASES.filter((phase) => !isFinal(phase)) });
    const open = new Set(runs.map(({ run }) => run));
    // Lists lag behind, so each one that is missing is asked about.
    for (const run of held.filter((each) => !open.has(each))) {
      const ended = await this.#runs.poll(run, 0).then(
        ({ phase }) => isFinal(phase),
        (error: unknown) => error instanceof UnknownRunError,
      );
      if (ended) this.#forget(run);
    }
    return this.#credentialStore.runs.length;
  }

  #forget(run: string): void {
    this.#contexts.revoke(run);
    this.#credentialStore.revoke(run);
    this.#vetted.delete(run);
  }

  async #start(request: Request, options: StartOptions, caller: Caller): Promise<Started> {
    const { config: own, env } = caller;
    const clusterIdentity = own
      ? await firstClusterIdentity(this.#credentialStore.connect({ config: own, env }), kindAliasesIn(request.target))
      : identityOf(await firstLocateCluster(request.target, caller));
    await this.#checkContexts(request, caller);
    let name = '';
    try {
      const started = await this.#runs.start(request, { ...options, clusterIdentity }, (run) => {
        name = run;
        this.#starting.add(run);
        if (!options.planOnly) this.#receivers.add(run, caller.env);
        this.#credentialStore.grant(run, caller);
        for (const config of caller.contexts ?? []) this.#contexts.grant(run, { ...caller, config });
      });
      // With a key, the name that was tried may be that of the very run that has been joined.
      if (started.run !== name) this.#forget(name);
      if (started.joined) await this.#checkSameIdentity(started.run, caller);
      const chain = !started.joined && this.#runs.executionOf(name)?.runId;
      if (chain) {
        this.#credentialStore.note(name, { chain, target: describeTarget(request.target, clusterIdentity.cluster) });
        this.#vetted.set(name, chain);
      }
      return started;
    } finally {
      this.#starting.delete(name);
    }
  }

  /** As for any run, a cluster that cannot be reached at the first contact is bad input. */
  async #checkContexts(request: Request, caller: Caller): Promise<void> {
    for (const config of caller.contexts ?? []) {
      try {
        await firstClusterIdentity(this.#credentialStore.connect({ ...caller, config }), []);
      } catch (error) {
        const step = listRequests(request).find(({ context }) => context === config.context)?.step;
        const subject = step ? `step ${step}` : `context ${config.context}`;
        throw error instanceof InputError ? new ClusterAccessError(`${subject}: ${error.message}`) : error;
      }
    }
  }

  /** Whoever joins a run may approve it, and it goes on with its own rights, not with those that the joiner asked for. */
  async #checkSameIdentity(run: string, { config }: Caller): Promise<void> {
    const owner = this.#credentialStore.runs.includes(run) ? run : (await this.#runs.poll(run, 0)).partOf?.run;
    const impersonation = this.#credentialStore.impersonationOf(owner ?? run);
    const [ofRun, ofCaller] = [describeImpersonation(impersonation), describeImpersonation(config?.impersonation)];
    if (!impersonation || ofRun === ofCaller) return;
    const difference = `it has ${ofRun || 'no --as'}, but this request has ${ofCaller || 'no --as'}`;
    throw new ConflictError(
      `run ${run} is open for this target as another user (${difference}): follow it, or winddown cancel ${run}`,
      { run },
    );
  }

  /** Anyone on the machine can reset a workflow, or start one with a copy of a sealed input. Neither is the run. */
  async #vet(run: string, execution: Execution, sequence?: string): Promise<void> {
    const { client } = this.#runs.service;
    const { namespace } = client.options;
    const { history } = await client.workflowService.getWorkflowExecutionHistory({
      namespace,
      execution,
      maximumPageSize: 1,
    });
    const {
      firstExecutionRunId: first,
      originalExecutionRunId: original,
      parentWorkflowExecution: parent,
    } = history?.events?.[0]?.workflowExecutionStartedEventAttributes ?? {};
    const { chain = first } = this.#credentialStore.standingOf(run);
    if (chain !== first || original !== execution.runId || (sequence && !parent)) {
      const fix = `winddown cancel ${run}, then run the same destroy again.`;
      throw new BlockedError({ cause: 'tampered', message: 'its workflow was reset or restarted from outside', fix });
    }
    if (sequence && this.#vetted.get(sequence) !== parent?.runId)
      await this.#vet(sequence, { workflowId: parent?.workflowId ?? '', runId: parent?.runId ?? '' });
    this.#vetted.set(run, execution.runId);
  }

  async #steer(decision: Decision, caller: Caller | undefined): Promise<void> {
    const { run, action } = decision;
    if (caller) await this.#handOver(decision, caller);
    if (action === 'resume') this.#credentialStore.note(run, { halted: false });
    await this.#runs.steer(decision);
    if (action === 'pause' || action === 'cancel') this.#credentialStore.note(run, { halted: true });
  }

  /** Only a run that lacks working credentials takes those of a later command, and only for the same cluster. */
  async #handOver({ run }: Decision, offered: Caller): Promise<void> {
    const { phase, blockers, cluster, partOf } = await this.#runs.poll(run, 0);
    if (isFinal(phase) || !blockers.some((blocker) => hasCause(blocker, ...NEEDS_CREDENTIALS))) return;
    // Each of its steps checks that cloud credentials reach the right account.
    if (cluster.isTarget) return this.#credentialStore.grant(run, { ...offered, config: undefined });
    if (!offered.config) return;
    const owner = partOf?.run ?? run;
    // A `resume` that leaves out --as must not widen the rights of a run that was started with it.
    const impersonation = offered.config.impersonation ?? this.#credentialStore.impersonationOf(owner);
    const callerWith = (config: ClusterConfig): ClusterCaller => ({
      ...offered,
      config: impersonate(config, impersonation),
    });
    const caller = callerWith(offered.config);
    await this.#checkCluster(caller, cluster);
    const { sequence: steps = [] } = offered.contexts?.length ? await this.#runs.status(run) : {};
    for (const forStep of (offered.contexts ?? []).map(callerWith)) {
      const planned = steps.find((step) => step.cluster?.name === forStep.config.context)?.cluster;
      if (planned) await this.#checkCluster(forStep, planned);
      this.#contexts.grant(owner, forStep);
    }
    if (partOf?.context) this.#contexts.grant(owner, caller, partOf.context);
    else this.#credentialStore.grant(owner, caller);
  }

  async #checkCluster(caller: ClusterCaller, cluster: ClusterInfo): Promise<void> {
    try {
      await expectCluster(this.#credentialStore.connect(caller), cluster);
    } catch (error) {
      throw error instanceof BlockedError || error instanceof TransientError
        ? new InputError(`cannot give these credentials to the run: ${error.message}`)
        : error;
    }
  }
}
