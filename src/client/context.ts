import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { resolve } from 'node:path';
import { describeImpersonation, type Impersonation, impersonationIn } from '../kube/impersonation.ts';
import {
  type ClusterChoice,
  type ClusterConfig,
  type Env,
  impersonate,
  loadClusterConfig,
  NoKubeconfigError,
  pinContext,
} from '../kube/kubeconfig.ts';
import { InputError } from '../model/errors.ts';
import { parseFrom, parseInput } from '../model/input.ts';
import { DEFAULT_PROFILE, needsSharedTemporal, onlyEmbedded, usesSharedTemporal } from '../model/profiles.ts';
import type { RunSummary } from '../model/receipt.ts';
import { clustersOfUndo, isUndo } from '../model/undo.ts';
import { checkCloudClusterOptions, isCloudCluster } from '../targets/cloud-cluster.ts';
import { type ToolEnvironmentOptions, toolContext, withToolEnvironment } from '../targets/environment.ts';
import { refuseMistypedNames } from '../targets/mistyped-names.ts';
import { Request, type RequestInput } from '../targets/request.ts';
import { checkDefaults, homeOf, listRequests } from '../targets/sequences.ts';
import type { Runs } from '../temporal/runs.ts';
import type { TemporalRuns } from '../temporal/temporal-runs.ts';
import type { ServerRuns } from './server-runs.ts';

export interface ClientOptions extends ClusterChoice, Impersonation, ToolEnvironmentOptions {
  /** Supplies `KUBECONFIG`, `WINDDOWN_HOME`, cloud credentials and Temporal's client settings. Default: `process.env`. */
  env?: Env;
  /**
   * The URL of a `winddown serve`, through which every call then goes. Default: `WINDDOWN_SERVER`.
   * With `false`, that variable is ignored.
   */
  server?: string | false;
  /** The bearer token for `server`. Default: `WINDDOWN_TOKEN`, or else `WINDDOWN_API_TOKEN`. */
  token?: string;
  /** Sends the token without TLS to a host other than loopback. Default: only if `WINDDOWN_ALLOW_HTTP` is `true`. */
  allowHttp?: boolean;
  /** Cloud credential files by flag name, such as `{ 'aws-creds': path }`. Only for the embedded engine. */
  credentialFiles?: Record<string, string>;
  /**
   * On a shared Temporal or a server, a request without a profile goes to the worker's own cluster. By default it is
   * refused unless that is the cluster of your kubeconfig, if you have one. Set this to leave your kubeconfig out of it.
   */
  ignoreKubeconfig?: boolean;
  /** Stays with the context that is current now, as a server should. Default: each call reads the current one. */
  keepContext?: boolean;
  /** Recorded on runs and decisions. Default: your user name. */
  user?: string;
  /** Is told of slow one-time work, such as installing the Temporal server. */
  onNotice?(line: string): void;
}

function userName(env: Env): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no name.
    return env.USER ?? 'unknown';
  }
}

/** Where a client's runs live, and whose credentials they use. */
export class ClientContext {
  readonly env: Env;
  readonly user: string;
  readonly files: Record<string, string>;
  /** A server or a Temporal is configured. Otherwise the engine is the embedded one. */
  readonly shared: boolean;
  /** Every call goes through the HTTP API of a server. */
  readonly usesServer: boolean;
  /** The flags for whom the client acts as. Empty unless it impersonates. */
  readonly actingAs: string;
  readonly #options: ClientOptions;
  #temporal: Promise<TemporalRuns> | undefined;
  #server: Promise<ServerRuns> | undefined;

  constructor(options: ClientOptions) {
    this.env = options.env ?? process.env;
    this.#options = {
      ...options,
      ...(options.keepContext && pinContext(options, loadClusterConfig(options, this.env))),
    };
    this.user = options.user ?? userName(this.env);
    this.files = Object.fromEntries(
      Object.entries(options.credentialFiles ?? {}).map(([flag, path]) => [flag, resolve(path)]),
    );
    this.actingAs = describeImpersonation(impersonationIn(options));
    this.usesServer = !!(options.server ?? this.env.WINDDOWN_SERVER);
    this.shared = this.usesServer || usesSharedTemporal(this.env);
  }

  /** Checks a request, and fills in what the environment says about its target. */
  parseRequest(input: RequestInput): Request {
    const request = withToolEnvironment(parseInput(Request, input), this.env, this.#options);
    checkDefaults(request);
    refuseMistypedNames(request);
    const undoFor = this.env.WINDDOWN_UNDO_FOR;
    if (undoFor && !isUndo(request.target))
      request.undoFor ??= parseFrom('WINDDOWN_UNDO_FOR', Request.shape.undoFor, undoFor);
    checkCloudClusterOptions(request);
    return request.target.type === 'sequence' ? { ...request, profile: homeOf(request).profile } : request;
  }

  /**
   * On the embedded engine, `clusters` and the cloud credentials are handed over with each call, and `signal` stops a
   * call that has yet to be sent.
   */
  async runs(clusters?: { config?: ClusterConfig; contexts?: ClusterConfig[] }, signal?: AbortSignal): Promise<Runs> {
    if (this.usesServer) return this.server();
    if (this.shared) return this.temporal();
    const { embeddedRuns } = await import('../engine/socket.ts');
    return embeddedRuns(this.env, clusters && { ...clusters, files: this.files }, this.#options.onNotice, signal);
  }

  async temporal(): Promise<TemporalRuns> {
    if (Object.keys(this.files).length > 0)
      throw new InputError(
        "a shared Temporal's workers cannot read your credential files: name a cloud profile instead",
      );
    this.#temporal ??= import('../temporal/temporal-runs.ts').then(({ TemporalRuns }) =>
      TemporalRuns.connect(this.env),
    );
    return this.#temporal;
  }

  /** Throws InputError if the caller has chosen credentials, since the server would act with others. */
  async server(): Promise<ServerRuns> {
    const { env } = this;
    const { server, token, allowHttp } = this.#options;
    const unusable = [this.actingAs, ...Object.keys(this.files).map((flag) => `--${flag}`)].find(Boolean);
    if (unusable)
      throw new InputError(
        `${unusable} cannot apply through a server, which uses its own credentials: name a profile instead`,
      );
    this.#server ??= import('./server-runs.ts').then(
      ({ ServerRuns }) =>
        new ServerRuns({
          url: server || (env.WINDDOWN_SERVER as string),
          token: token ?? (env.WINDDOWN_TOKEN || env.WINDDOWN_API_TOKEN),
          allowHttp: allowHttp ?? env.WINDDOWN_ALLOW_HTTP === 'true',
          env,
        }),
    );
    return this.#server;
  }

  /** Whether the embedded engine is the one in use, and has ever been started. */
  async hasEmbeddedRuns(): Promise<boolean> {
    return !this.shared && existsSync((await import('../engine/home.ts')).homeOf(this.env).database);
  }

  /** `WINDDOWN_HISTORY_EVENTS`: how many events a run adds to a history before it continues as new. */
  get mostEvents(): number | undefined {
    const text = this.env.WINDDOWN_HISTORY_EVENTS;
    if (!text) return undefined;
    if (/^\d+$/.test(text) && Number(text) >= 10 && Number(text) <= 10_000) return Number(text);
    throw new InputError('WINDDOWN_HISTORY_EVENTS: must be a whole number from 10 to 10000');
  }

  /** The file that the caller named, if any. */
  get kubeconfig(): string | undefined {
    return this.#options.kubeconfig;
  }

  localConfig(context = this.#options.context): ClusterConfig {
    return impersonate(loadClusterConfig({ kubeconfig: this.#options.kubeconfig, context }, this.env), this.#options);
  }

  /** Throws if a run would not act as the user that the caller has asked for. */
  checkImpersonationApplies(): void {
    if (!this.shared || !this.actingAs) return;
    throw new InputError(
      `${this.actingAs} cannot apply on a shared Temporal, whose workers use their own credentials: ` +
        'name a --profile whose kubeconfig impersonates that user',
    );
  }

  /** The caller's own cluster, or undefined where only the worker or a cloud knows which one the request means. */
  configFor(request: Request): ClusterConfig | undefined {
    const { profile, cloudProfile } = request;
    const { context: ofFirstStep } = homeOf(request);
    const { context = toolContext(request, this.env, this.#options) } = this.#options;
    if (!this.shared) {
      const named = Object.entries({ profile, cloudProfile }).find(([, name]) => name && name !== 'default');
      if (named) throw needsSharedTemporal(named[0]);
    }
    if (isCloudCluster(request.target)) return void this.#checkNoClusterChosen(request.target.type);
    return this.shared ? this.configBesideWorkers(profile, context) : this.localConfig(ofFirstStep ?? context);
  }

  /** The caller may believe that these flags choose the cluster, or limit the run's rights. A server's are for other requests. */
  #checkNoClusterChosen(type: string): void {
    const { kubeconfig, context, keepContext } = this.#options;
    const chosen = this.actingAs || (!keepContext && ((kubeconfig && '--kubeconfig') || (context && '--context')));
    if (chosen) throw new InputError(`${chosen} does not go with ${type}, which reaches its cluster through the cloud`);
  }

  /** On a shared Temporal or a server: the caller's own cluster, or undefined if the cluster is left to the workers. */
  configBesideWorkers(profile: string | undefined, context = this.#options.context): ClusterConfig | undefined {
    const { kubeconfig, ignoreKubeconfig } = this.#options;
    if (kubeconfig || context) return this.localConfig(context);
    try {
      return profile || ignoreKubeconfig ? undefined : this.localConfig();
    } catch (error) {
      if (error instanceof NoKubeconfigError) return undefined;
      throw error;
    }
  }

  /** The contexts that a sequence's steps or its undo name. Throws InputError for a step that this engine cannot serve. */
  contextsFor(request: Request): ClusterConfig[] {
    const configs = new Map<string, ClusterConfig>();
    for (const { step, context, own, request: single } of listRequests(request)) {
      try {
        const profile = (['profile', 'cloudProfile'] as const).find(
          (field) => (own[field] ?? DEFAULT_PROFILE) !== DEFAULT_PROFILE,
        );
        if (profile && !this.shared) throw needsSharedTemporal(profile);
        const ofTool = toolContext(single as Request, this.env, this.#options);
        if (ofTool && !context && !this.#options.context)
          throw new InputError(
            `an environment variable of its tool selects context "${ofTool}": give the step a context, or unset that`,
          );
        if (context && this.shared) throw onlyEmbedded('context');
        if (context && !configs.has(context)) configs.set(context, this.localConfig(context));
      } catch (error) {
        throw error instanceof InputError ? new InputError(`step ${step}: ${error.message}`, error) : error;
      }
    }
    for (const { profile = DEFAULT_PROFILE, context } of clustersOfUndo(request.target)) {
      if (profile !== DEFAULT_PROFILE && !this.shared) throw needsSharedTemporal('target.clusters');
      if (context && this.shared) throw onlyEmbedded('target.clusters');
      if (context) configs.set(context, this.localConfig(context));
    }
    return [...configs.values()];
  }

  /** What `resume` may hand to an embedded sequence: those of its steps' contexts that the kubeconfig has. */
  contextsForResume({ stepAccess = [] }: RunSummary): ClusterConfig[] {
    const names = new Set(this.shared ? [] : stepAccess.flatMap(({ context }) => context ?? []));
    return [...names].flatMap((name) => {
      try {
        return this.localConfig(name);
      } catch {
        // The step that needs it stays blocked, and says so.
        return [];
      }
    });
  }

  /** What `resume` may hand to an embedded run: the run's own context if the kubeconfig has it, else the current one. */
  configForResume(runContext: string): ClusterConfig | undefined {
    const { kubeconfig, context } = this.#options;
    if (this.shared) return undefined;
    if (context) return this.localConfig();
    try {
      return this.localConfig(runContext);
    } catch {
      try {
        return this.localConfig();
      } catch (error) {
        if (kubeconfig || this.actingAs) throw error;
        return undefined;
      }
    }
  }
}
