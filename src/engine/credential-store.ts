import { createHmac } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import type { Access } from '../activities/runtime/environment.ts';
import { Impersonation } from '../kube/impersonation.ts';
import { Kube } from '../kube/kube.ts';
import { type ClusterConfig, type Env, impersonate, isProcessPath, loadClusterConfig } from '../kube/kubeconfig.ts';
import { identityOf, loginOf } from '../kube/oidc-login.ts';
import { BlockedError } from '../model/errors.ts';
import { CREDENTIALS_LOST } from '../model/run.ts';
import { type Caller, type ClusterCaller, clusterEnv, storableEnv, withheldNames } from './caller.ts';
import { writePrivate } from './home.ts';

/** The engine's own record of a run, which nobody can change through Temporal's port. */
const Standing = z.object({
  /** The ID of its first execution. */
  chain: z.string().optional(),
  /** Shown by `engine status` while the engine is stopped. */
  target: z.string().optional(),
  /** Its owner has paused or cancelled it. */
  halted: z.boolean().optional(),
});
type Standing = z.infer<typeof Standing>;

/** Where a run's credentials are, and how to recognise them. It holds no secret. */
const Stored = z.object({
  paths: z.array(z.string()),
  context: z.string().optional(),
  impersonation: Impersonation.optional(),
  /** Absent if the run uses no kubeconfig. */
  configMac: z.string().optional(),
  env: z.record(z.string(), z.string().optional()),
  files: z.record(z.string(), z.string()),
  withheld: z.record(z.enum(['cluster', 'cloud']), z.object({ names: z.array(z.string()), mac: z.string() })),
  standing: Standing.default({}),
});
type Stored = z.infer<typeof Stored>;

interface RunCredentials extends Stored {
  /** The credentials that have been available since this engine started. */
  config?: ClusterConfig;
  secrets: Env;
}

/** Each open run's own credentials. After a crash they are taken up again only if they are the very same. */
export class CredentialStore {
  readonly #folder: string;
  readonly #key: Buffer;
  readonly #byRun = new Map<string, RunCredentials>();
  readonly #connections = new LRUCache<string, Kube>({ max: 50 });

  constructor(folder: string, key: Buffer) {
    this.#folder = folder;
    this.#key = key;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const file of readdirSync(folder).filter((name) => name.endsWith('.json'))) {
      try {
        const stored = Stored.parse(JSON.parse(readFileSync(join(folder, file), 'utf8')));
        this.#byRun.set(file.slice(0, -'.json'.length), {
          ...stored,
          config: this.#reload(stored),
          secrets: {},
        });
      } catch {
        // Its run blocks for lost credentials, and `resume` writes the file again.
      }
    }
  }

  get runs(): string[] {
    return [...this.#byRun.keys()];
  }

  connect(caller: Pick<ClusterCaller, 'config' | 'env'>): Kube {
    const env = clusterEnv(caller);
    const key = this.#mac([caller.config, Object.entries(env).sort()]);
    const kube = this.#connections.get(key) ?? Kube.connect(caller.config, env);
    this.#connections.set(key, kube);
    return kube;
  }

  grant(run: string, caller: Caller): void {
    const { config, env } = caller;
    const { cluster, cloud } = withheldNames(caller);
    const stored: Stored = {
      standing: this.standingOf(run),
      paths: config?.paths ?? [],
      context: config?.context,
      impersonation: config?.impersonation,
      configMac: config && this.#configMac(config),
      env: storableEnv(env),
      files: { ...this.#byRun.get(run)?.files, ...caller.files },
      withheld: {
        cluster: { names: cluster, mac: this.#envMac(env, cluster) },
        cloud: { names: cloud, mac: this.#envMac(env, cloud) },
      },
    };
    writePrivate(this.#path(run), JSON.stringify(stored));
    this.#byRun.set(run, { ...stored, config, secrets: env });
  }

  /** Gives a run the credentials that `owner` has in `source`. */
  share(owner: string, run: string, source: CredentialStore = this): void {
    const grant = source.#byRun.get(owner);
    if (!grant) return;
    this.#byRun.set(run, { ...grant, secrets: { ...grant.secrets }, standing: {} });
    this.note(run, {});
  }

  /** Whom the run acts as: an empty object for nobody else, and undefined if the store does not know the run. */
  impersonationOf(run: string): Impersonation | undefined {
    const grant = this.#byRun.get(run);
    return grant && (grant.impersonation ?? {});
  }

  standingOf(run: string): Standing {
    return this.#byRun.get(run)?.standing ?? {};
  }

  note(run: string, standing: Standing): void {
    const grant = this.#byRun.get(run);
    if (!grant) return;
    grant.standing = { ...grant.standing, ...standing };
    const { config, secrets, ...stored } = grant;
    writePrivate(this.#path(run), JSON.stringify(stored));
  }

  revoke(run: string): void {
    if (this.#byRun.delete(run)) rmSync(this.#path(run), { force: true });
  }

  /** Restores the credentials that runs lost in a crash, if a later command has the same ones. */
  offer(env: Env, config?: ClusterConfig): void {
    for (const grant of this.#byRun.values()) {
      if (!grant.config && config && this.#isSame(config, grant.configMac)) grant.config = config;
      for (const { names, mac } of Object.values(grant.withheld)) {
        if (names.every((name) => name in grant.secrets) || this.#envMac(env, names) !== mac) continue;
        for (const name of names) grant.secrets[name] = env[name];
      }
    }
  }

  /** Whether a crash has left the run without some of its credentials. */
  isIncomplete(run: string): boolean {
    const grant = this.#byRun.get(run);
    return (
      !grant ||
      (!!grant.configMac && !grant.config) ||
      Object.values(grant.withheld).some(({ names }) => names.some((name) => !(name in grant.secrets)))
    );
  }

  /** `owner` is the run to resume, where the credentials are stored under another name than the run's. */
  access(run: string, owner = run): Access {
    const lost = (what: string): BlockedError =>
      new BlockedError({
        cause: CREDENTIALS_LOST,
        message: `the engine has restarted, and no longer has ${what}`,
        fix: `Give the run new credentials: winddown resume ${owner}`,
      });
    const grant = this.#byRun.get(run);
    if (!grant) throw lost(`a readable ${this.#path(run)}`);
    const envFor = (use: 'cluster' | 'cloud'): Env => {
      const missing = grant.withheld[use].names.filter((name) => !(name in grant.secrets));
      if (missing.length > 0) throw lost(missing.join(', '));
      return { ...grant.env, ...grant.secrets };
    };
    const kube = (): Kube => {
      if (!grant.config) throw lost('the kubeconfig as it was when this run began');
      return this.connect({ config: grant.config, env: envFor('cluster') });
    };
    return { kube, cloud: () => ({ env: envFor('cloud'), files: grant.files }) };
  }

  #reload({ paths, context, impersonation, configMac, env }: Stored): ClusterConfig | undefined {
    if (!configMac || paths.some(isProcessPath)) return undefined;
    try {
      const loaded = loadClusterConfig(paths.length > 0 ? { context } : {}, {
        ...env,
        KUBECONFIG: paths.join(delimiter) || delimiter,
      });
      const config = impersonate(loaded, impersonation);
      return this.#isSame(config, configMac) ? config : undefined;
    } catch {
      return undefined;
    }
  }

  #path(run: string): string {
    return join(this.#folder, `${run}.json`);
  }

  /** An OIDC login's tokens change at each refresh, so it counts by who has logged in. */
  #configMac({ cluster, user }: ClusterConfig): string {
    const login = loginOf(user['auth-provider']);
    return this.#mac([cluster, login ? { ...user, 'auth-provider': identityOf(login) } : user]);
  }

  /** The MAC that an earlier release stored covers an OIDC login's tokens too. */
  #isSame(config: ClusterConfig, mac: string | undefined): boolean {
    return mac === this.#configMac(config) || mac === this.#mac([config.cluster, config.user]);
  }

  #envMac(env: Env, names: string[]): string {
    return this.#mac(names.map((name) => env[name]));
  }

  #mac(value: unknown): string {
    return createHmac('sha256', this.#key).update(JSON.stringify(value)).digest('hex');
  }
}
