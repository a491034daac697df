import type { Access } from '../activities/runtime/environment.ts';
import type { ClusterConfig, Env } from '../kube/kubeconfig.ts';
import { shortHash } from '../model/hash.ts';
import type { ClusterCaller } from './caller.ts';
import type { CredentialStore } from './credential-store.ts';

const keyOf = (run: string, context: string): string => `${run}.${shortHash(context)}`;

/** The credentials for the contexts that a sequence's steps name. Each is stored, lost and found again on its own. */
export class ContextCredentials {
  readonly #store: CredentialStore;

  constructor(store: CredentialStore) {
    this.#store = store;
  }

  grant(run: string, caller: ClusterCaller, context = caller.config.context): void {
    this.#store.grant(keyOf(run, context), caller);
  }

  /** Gives `run`, in another store, the credentials that `owner` has for this context. */
  share(owner: string, context: string, run: string, destination: CredentialStore): void {
    destination.share(keyOf(owner, context), run, this.#store);
  }

  revoke(run: string): void {
    for (const key of this.#store.runs.filter((each) => each.startsWith(`${run}.`))) this.#store.revoke(key);
  }

  offer(env: Env, configs: (ClusterConfig | undefined)[]): void {
    for (const config of configs) this.#store.offer(env, config);
  }

  isIncomplete(run: string, context: string): boolean {
    return this.#store.isIncomplete(keyOf(run, context));
  }

  access(run: string, context: string): Access {
    return this.#store.access(keyOf(run, context), run);
  }
}
