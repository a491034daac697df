import { ClientContext, type ClientOptions } from './client/context.ts';
import { type Requester, RunHandle } from './client/run-handle.ts';
import type { ServerRuns } from './client/server-runs.ts';
import type { ClusterConfig } from './kube/kubeconfig.ts';
import type { CallerCluster } from './model/caller-cluster.ts';
import type { PlanExplanation } from './model/decision.ts';
import { BlockedError, InputError, UnavailableError, unlessUnknown } from './model/errors.ts';
import type { Explanation, Question } from './model/explanation.ts';
import { parseFrom, parseInput } from './model/input.ts';
import type { LeftoverQuery, LeftoverReport } from './model/leftovers.ts';
import { maySeePlannerInput } from './model/namespace-globs.ts';
import { isFinal } from './model/phase.ts';
import type { ExecutionPlan, Plan } from './model/plan.ts';
import { errorOf } from './model/refusal.ts';
import { clustersOfSteps, isUndo, type UndoTarget } from './model/undo.ts';
import type { FindingsByStep } from './planning/recording/facts.ts';
import { isCloudCluster } from './targets/cloud-cluster.ts';
import { Request, type RequestInput } from './targets/request.ts';
import { namespacesNamedBy } from './targets/request-policy.ts';
import { hasSteps } from './targets/sequences.ts';
import type { ListOptions, RunPage, Runs, StartOptions } from './temporal/runs.ts';

export type { ClientOptions } from './client/context.ts';
export type { RunHandle, WaitOptions } from './client/run-handle.ts';
export { parseManifests, readManifests } from './files/manifests.ts';
export type { RunExport } from './history/format.ts';
export type { Blocker } from './model/blocker.ts';
export type { AppliedRule, ExplainedObject, PlanExplanation } from './model/decision.ts';
export {
  ConflictError,
  InputError,
  LibraryBlockedError as BlockedError,
  TransientError,
  UnavailableError,
  UnknownRunError,
} from './model/errors.ts';
export type { Explanation, Question } from './model/explanation.ts';
export type {
  DeadCluster,
  LeftoverQuery,
  LeftoverReport,
  LeftoverResource,
  UncertainCluster,
} from './model/leftovers.ts';
export type { Phase } from './model/phase.ts';
export type { ClusterInfo, DataLoss, Override, Plan, PlannedCloudResource, PlannedObject } from './model/plan.ts';
export type { ListedRun, Progress, RunSummary, Status } from './model/receipt.ts';
export type { ManifestObject } from './model/targets.ts';
export type { Timeline, TimelineEntry } from './model/timeline.ts';
export type { RequestInput as Request } from './targets/request.ts';
export type { ListOptions, RunPage, Snapshot } from './temporal/runs.ts';

export interface CallerOptions {
  /** For a server: what its caller's kubeconfig points at. Another cluster is refused, and its namespace is the default. */
  callerCluster?: CallerCluster;
}

export interface PlanOptions extends Requester, CallerOptions {
  rehearse?: boolean;
}

export interface DestroyOptions extends Requester, CallerOptions {
  /** Replaces the default of `giveUpAfter` for a new run. Unlike the request's own, it does not change a joined run. */
  defaultGiveUpAfter?: string;
  /** Keeps the request's `key` apart from the keys of other owners. A server passes the name of its caller. */
  keyOwner?: string;
  /** Until the request has been sent, aborting makes the call throw. After that, the call returns the run without delay. */
  signal?: AbortSignal;
}

export interface UndoOptions
  extends Pick<UndoTarget, 'only' | 'discard'>,
    Pick<DestroyOptions, 'user' | 'policy' | 'signal'>,
    Pick<RequestInput, 'autoApprove' | 'expectPlan' | 'reason' | 'profile' | 'gracePeriod' | 'giveUpAfter'> {}

/** What a caller's kubeconfig points at has no bearing on a target that is itself a cluster. */
const callerClusterFor = ({ target }: Request, { callerCluster }: CallerOptions): CallerCluster | undefined =>
  isCloudCluster(target) ? undefined : callerCluster;

/** Plans and runs on the embedded engine, or on the server or the shared Temporal that the environment names. It needs no closing. */
export class Winddown {
  readonly #context: ClientContext;

  constructor(options: ClientOptions = {}) {
    this.#context = new ClientContext(options);
  }

  /** Whether runs live in this machine's embedded engine, and not on a server or a shared Temporal. */
  get embedded(): boolean {
    return !this.#context.shared;
  }

  /**
   * What `destroy` would do. Changes nothing. Throws InputError, or BlockedError if the request would be refused.
   * It sends only reads, unless `rehearse` is set: then it also checks permissions and admission, as `destroy` does.
   */
  async plan(input: RequestInput, options: PlanOptions = {}): Promise<Plan> {
    const request = this.#context.parseRequest(input);
    if (this.#context.usesServer) {
      const { runs, options: own } = await this.#connectToServer(request);
      return runs.preview(request, { ...options, ...own });
    }
    const planned = await this.#plan(request, options);
    if (planned instanceof RunHandle) return (await planned.plan()) as Plan;
    return (await import('./model/views.ts')).toPlan(planned);
  }

  /** Plans as `plan` does, and says why the object `KIND/NAME` would be deleted or kept, and why in that wave. */
  async explain(input: RequestInput, object: string, options: PlanOptions = {}): Promise<PlanExplanation> {
    const request = this.#context.parseRequest(input);
    if (this.#context.usesServer) {
      const { runs, options: own } = await this.#connectToServer(request);
      return runs.explain(request, object, { ...options, ...own });
    }
    const findings: FindingsByStep = new Map();
    const planned = await this.#plan(request, options, findings);
    const withPlannerInput = maySeePlannerInput(options.policy);
    if (planned instanceof RunHandle) return planned.explain(object, { withPlannerInput });
    return (await import('./planning/explain/explain.ts')).explainObject(planned, object, undefined, (step) => {
      const facts = findings.get(step)?.observed.facts;
      return facts ? [facts] : [];
    });
  }

  /** The plan itself if it can be made here. Otherwise the run in which a worker has made it. */
  async #plan(request: Request, options: PlanOptions, findings?: FindingsByStep): Promise<ExecutionPlan | RunHandle> {
    const context = this.#context;
    const { user = context.user, policy, rehearse = false } = options;
    const callerCluster = callerClusterFor(request, options);
    const contexts = context.contextsFor(request);
    const own = context.configFor(request);
    await this.#checkCallerCluster(callerCluster, request.profile);
    const config = own && { ...own, namespace: (callerCluster ?? own).namespace };
    const isSequence = request.target.type === 'sequence';
    const needsWorker =
      isUndo(request.target) ||
      (context.shared &&
        (isSequence || request.undoFor || request.profile || request.cloudProfile || request.cleanups.length > 0));
    if ((config || !context.shared) && !needsWorker) {
      const { planLocally, planSequenceLocally } = await import('./planning/local.ts');
      const credentials = { env: context.env, files: context.files };
      const local = { checkPermissions: rehearse, limits: { policy }, findings };
      try {
        return await (config && hasSteps(request.target)
          ? planSequenceLocally(request, config, contexts, credentials, local)
          : planLocally(request, config, credentials, local));
      } catch (error) {
        // An unfinished run may explain why a target is absent, and only the engine knows of that.
        const isAbsent = error instanceof BlockedError && error.blockers.some(({ cause }) => cause === 'not-found');
        if (!isAbsent || !(await context.hasEmbeddedRuns())) throw error;
      }
    }
    const more = { policy, callerCluster, planOnly: true, rehearse };
    const run = await this.#start({ ...request, expectPlan: undefined }, user, more);
    const { phase, blockers } = await run.wait({ until: (snapshot) => snapshot.phase === 'blocked' });
    if (phase === 'succeeded') return run;
    throw phase === 'blocked' ? new UnavailableError(blockers[0]?.message) : errorOf(blockers);
  }

  /**
   * Starts a run, or joins the open one for the same request. Unless the request has `autoApprove` or `expectPlan`,
   * the run waits for `approve`. Throws ConflictError if a run with other options holds the target, or if the
   * request's `key` has been used for another request.
   */
  async destroy(input: RequestInput, options: DestroyOptions = {}): Promise<RunHandle> {
    const { user = this.#context.user, policy, defaultGiveUpAfter, keyOwner, signal } = options;
    const request = this.#context.parseRequest(input);
    const callerCluster = callerClusterFor(request, options);
    parseFrom('defaultGiveUpAfter', Request.shape.giveUpAfter, defaultGiveUpAfter);
    await this.#checkCallerCluster(callerCluster, request.profile);
    const run = await this.#start(request, user, { policy, defaultGiveUpAfter, keyOwner, callerCluster }, signal);
    // A server has already made a joined run catch up with the request.
    if (!run.joined || this.#context.usesServer || (request.key && isFinal((await run.snapshot()).phase))) return run;
    const isInTime = await run.catchUp(request, signal).catch((error: unknown) => {
      if (!signal?.aborted) throw error;
    });
    // A key stands for one run, however that ends.
    if (isInTime || request.key || signal?.aborted) return run;
    // The open run was past its deadline and has now ended, so the target is free.
    return this.destroy(input, options);
  }

  /** Starts the undo of a run that had `undoFor`. It is a run of its own, and waits for `approve` as a destroy does. */
  async undo(run: string, { user, policy, signal, ...options }: UndoOptions = {}): Promise<RunHandle> {
    return this.destroy(await this.undoRequest(run, options), { user, policy, signal });
  }

  /** The request that `undo` sends. `plan` shows what it would do. */
  async undoRequest(
    run: string,
    { only, discard, ...options }: Omit<UndoOptions, 'user' | 'policy' | 'signal'> = {},
  ): Promise<Request> {
    // What a run has saved may outlast its history.
    const { profile, partOf, stepAccess } = (await this.run(run).snapshot().catch(unlessUnknown)) ?? {};
    if (partOf)
      throw new InputError(
        `run ${run} is a step of a sequence, which is undone as a whole: winddown undo ${partOf.run}`,
      );
    return parseInput(Request, {
      ...options,
      profile: options.profile ?? profile,
      target: { type: 'undo', run, only, discard, clusters: clustersOfSteps({ profile, stepAccess }) },
    });
  }

  /** A handle on any run. A name that is unknown throws UnknownRunError once the handle is used. */
  run(name: string, { user, policy }: Requester = {}): RunHandle {
    return new RunHandle(this.#context, name, { user, policy });
  }

  /** Why an object or a run is stuck; with neither, all that has been terminating too long. Your own cluster needs no Temporal. */
  async why(question: Question = {}, { callerCluster }: CallerOptions = {}): Promise<Explanation> {
    const context = this.#context;
    const { run, profile, namespace } = question;
    if (!context.usesServer) {
      await this.#checkCallerCluster(callerCluster, profile);
      return (await import('./client/why.ts')).why(context, question);
    }
    const server = await context.server();
    const config = run === undefined ? context.configBesideWorkers(profile) : undefined;
    return server.why(question, await this.#readCallerCluster(config, namespace));
  }

  /**
   * What dead clusters have left in a cloud. It only reads, always in this process and with this client's own cloud
   * credentials. A failed read does not throw, so check the report's `complete`.
   */
  async leftovers(query: LeftoverQuery, { signal }: { signal?: AbortSignal } = {}): Promise<LeftoverReport> {
    return (await import('./client/leftovers.ts')).leftovers(this.#context, query, signal);
  }

  async list(options: ListOptions = {}): Promise<RunPage> {
    return (await this.#context.runs()).list(options);
  }

  /** Throws UnavailableError unless Temporal answers. It starts the embedded engine if that is not running. */
  async ping(): Promise<void> {
    await (await this.#context.runs()).ping();
  }

  async #start(request: Request, user: string, more: Partial<StartOptions>, signal?: AbortSignal): Promise<RunHandle> {
    const context = this.#context;
    const { runs, options } = context.usesServer
      ? await this.#connectToServer(request)
      : await this.#connect(request, signal);
    signal?.throwIfAborted();
    const { run, joined } = await runs.start(request, { by: user, ...more, ...options });
    return new RunHandle(context, run, { joined, user, policy: more.policy, reached: true });
  }

  async #connectToServer(request: Request): Promise<{ runs: ServerRuns; options: CallerOptions }> {
    const context = this.#context;
    const runs = await context.server();
    // This throws for a step of a sequence that chooses a context.
    context.contextsFor(request);
    const callerCluster = await this.#readCallerCluster(context.configFor(request), namespacesNamedBy(request)[0]);
    return { runs, options: { callerCluster } };
  }

  async #readCallerCluster(config: ClusterConfig | undefined, namespace?: string): Promise<CallerCluster | undefined> {
    return (
      config && (await import('./client/caller-cluster.ts')).readCallerCluster(config, this.#context.env, namespace)
    );
  }

  async #checkCallerCluster(caller: CallerCluster | undefined, profile: string | undefined): Promise<void> {
    if (caller) await (await import('./client/caller-cluster.ts')).checkCallerCluster(this.#context, caller, profile);
  }

  /** The engine that is to start a request, and what it must know of the caller. */
  async #connect(request: Request, signal?: AbortSignal): Promise<{ runs: Runs; options: Partial<StartOptions> }> {
    const context = this.#context;
    context.checkImpersonationApplies();
    const contexts = context.contextsFor(request);
    const config = context.configFor(request);
    // The worker refuses the run if its cluster is not the one that the caller sees.
    const seen =
      context.shared && config
        ? await (await import('./kube/session.ts')).identifyForWorker(
            config,
            context.env,
            (await import('./targets/identity.ts')).kindAliasesIn(request.target),
            namespacesNamedBy(request)[0],
          )
        : undefined;
    const options = { actingAs: context.actingAs, ...seen, mostEvents: context.mostEvents };
    return { runs: await context.runs({ config, contexts }, signal), options };
  }
}

export const plan = (request: RequestInput, options?: ClientOptions): Promise<Plan> =>
  new Winddown(options).plan(request);

export const destroy = (request: RequestInput, options?: ClientOptions): Promise<RunHandle> =>
  new Winddown(options).destroy(request);
