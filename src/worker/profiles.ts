import { isDeepStrictEqual } from 'node:util';
import type { AccessSource } from '../activities/runtime/environment.ts';
import type { CloudCredentials } from '../clouds/open.ts';
import { Kube } from '../kube/kube.ts';
import { type ClusterChoice, type Env, loadClusterConfig, NoKubeconfigError, pinContext } from '../kube/kubeconfig.ts';
import { BlockedError, badField, InputError, messageOf } from '../model/errors.ts';
import { parseFrom } from '../model/input.ts';
import { NamespaceGlob } from '../model/policy.ts';
import { DEFAULT_PROFILE, onlyEmbedded } from '../model/profiles.ts';
import { noteSecret, noteSecretsAmong } from '../model/secrets.ts';

const SHORTEST_UNNAMED_SECRET = 16;
const SETTING =
  /(^|_)(REGION|ZONE|DOMAIN|HOST|ENDPOINT\w*|PROFILE|ARN|ID|NAME|PATH|HOME|FILE|CREDENTIALS|DIR|ENVIRONMENT)$/i;

export interface ClusterProfileOptions extends ClusterChoice {
  /**
   * Globs of the namespaces whose release records and root objects may claim objects elsewhere, and run hooks there.
   * Whoever can write in one of them can make the worker delete anything. Default: none.
   */
  trustedNamespaces?: string[];
}

export interface WorkerProfiles {
  /** The clusters that requests may name. Without one called `default`, that is the worker's own. */
  clusters?: Record<string, ClusterProfileOptions>;
  /** The cloud credentials that requests may name. Without one called `default`, that is the worker's environment. */
  clouds?: Record<string, Partial<CloudCredentials>>;
}

/** One cluster profile. It follows new credentials in its kubeconfig, but never a change of the current context. */
class ClusterProfile {
  readonly trustedNamespaces: string[];
  readonly #name: string;
  readonly #choice: ClusterChoice;
  readonly #env: Env;
  #kube: Kube;

  constructor(name: string, { trustedNamespaces = [], ...choice }: ClusterProfileOptions, env: Env) {
    const config = { ...loadClusterConfig(choice, env), profile: name };
    this.trustedNamespaces = parseFrom('trustedNamespaces', NamespaceGlob.array(), trustedNamespaces);
    this.#name = name;
    this.#choice = pinContext(choice, config);
    this.#env = env;
    this.#kube = Kube.connect(config, env);
  }

  current(): Kube {
    try {
      const config = { ...loadClusterConfig(this.#choice, this.#env), profile: this.#name };
      if (isDeepStrictEqual(config, this.#kube.connection.config)) return this.#kube;
      this.close().catch(() => {});
      this.#kube = Kube.connect(config, this.#env);
      return this.#kube;
    } catch (error) {
      const message = `the worker's profile "${this.#name}": ${messageOf(error)}`;
      throw new BlockedError({ cause: 'credentials', message, fix: "Fix the worker's kubeconfig." });
    }
  }

  close(): Promise<void> {
    return this.#kube.connection.close();
  }
}

function pick<Profile>(profiles: Map<string, Profile>, field: string, name: string): Profile {
  const profile = profiles.get(name);
  if (!profile) throw badField(field, `the worker has no profile named ${JSON.stringify(name)}`);
  return profile;
}

/** A profile exists to hold credentials, so a long value in it counts as one unless its name marks it as a setting. */
function noteProfileSecrets(env: CloudCredentials['env']): void {
  const entries = Object.entries(env);
  noteSecretsAmong(entries);
  for (const [name, value = ''] of entries)
    if (value.length >= SHORTEST_UNNAMED_SECRET && !SETTING.test(name)) noteSecret(value);
}

/** All the credentials that a worker will ever use: a run can only pick among them by name. */
export function openProfiles(profiles: WorkerProfiles, env: Env): { access: AccessSource; close(): Promise<void> } {
  const clusters = new Map<string, ClusterProfile>();
  for (const [name, choice] of Object.entries({ [DEFAULT_PROFILE]: {}, ...profiles.clusters })) {
    try {
      clusters.set(name, new ClusterProfile(name, choice, env));
    } catch (error) {
      // A worker needs no cluster of its own if it has others, or clouds in which to find them.
      const hasOthers = Object.keys(profiles.clusters ?? {}).some((each) => each !== name);
      const optional = name === DEFAULT_PROFILE && (hasOthers || Object.keys(profiles.clouds ?? {}).length > 0);
      if (!(optional && error instanceof NoKubeconfigError))
        throw new InputError(`cluster profile "${name}": ${messageOf(error)}`);
    }
  }
  for (const cloud of Object.values(profiles.clouds ?? {})) noteProfileSecrets(cloud.env ?? {});
  const clouds = new Map(Object.entries<Partial<CloudCredentials>>({ [DEFAULT_PROFILE]: { env }, ...profiles.clouds }));
  return {
    async access({ profile = DEFAULT_PROFILE, cloudProfile = DEFAULT_PROFILE, context }) {
      if (context) throw onlyEmbedded('context');
      const cloud = pick(clouds, 'cloudProfile', cloudProfile);
      return {
        kube: () => pick(clusters, 'profile', profile).current(),
        trustedNamespaces: clusters.get(profile)?.trustedNamespaces ?? [],
        cloud: () => ({ env: {}, files: {}, ...cloud }),
      };
    },
    async close() {
      await Promise.all([...clusters.values()].map((cluster) => cluster.close()));
    },
  };
}
