import { setTimeout as sleep } from 'node:timers/promises';
import { kindKey } from '../model/ref.ts';
import type { Connection } from './connection.ts';
import { type Catalog, type Collection, isBuiltIn, mayBeAggregated, type ResourceType } from './discovery.ts';
import { codeOf } from './errors.ts';
import { type KubeObject, metadataOnly, pathOf } from './item.ts';
import { SocketWatch } from './socket-watch.ts';

/** With fewer custom kinds than this, listing them all takes one round trip, and watches would gain nothing. */
const FEWEST_KINDS = 50;
const MOST_WATCHES_IN_PROCESS = 1000;
/** A kind with more objects or more events than this is not worth following, and is listed instead. */
const MOST_OBJECTS = 250;
const MOST_EVENTS = 1000;
/** The server checks permissions only when a watch opens, so this also limits how long a revoked one goes unnoticed. */
const LIFETIME_MS = 5 * 60_000;
const REOPEN_AFTER_MS = 10_000;
/** A new watch first replays what has happened since its list. It is not asked until it has had time for that. */
const REPLAY_MS = 250;
/** How long a plan waits for a step of setting up a watch before it lists the kind instead. */
const SETUP_WAIT_MS = 1000;
const SETUP_TIMEOUT_MS = 15_000;

let watchesInProcess = 0;

interface FollowedKind {
  /** The namespaces in which an object has been seen. None is ever removed, so a missed deletion cannot matter. */
  occupied: Set<string>;
  /** Missing while the watch opens, and if the kind cannot be watched. */
  watch?: SocketWatch;
  stop: AbortController;
}

/** Built-in kinds are few and hold most of what matters, so they are always listed. */
const isWatchable = (type: ResourceType): boolean =>
  !isBuiltIn(type) && !mayBeAggregated(type) && type.verbs.includes('watch');

export const hasManyCustomKinds = ({ types }: Catalog): boolean => types.filter(isWatchable).length >= FEWEST_KINDS;

const keyOf = (type: Collection): string => `${kindKey(type)}/${type.version}`;

const isEmptyIn = ({ occupied }: FollowedKind, namespace: string): boolean =>
  namespace ? !occupied.has(namespace) : occupied.size === 0;

/**
 * Remembers, for one set of credentials, where custom kinds have no objects, so that those lists can be skipped.
 * It never supplies an object. Whenever it is in any doubt it answers false, and the caller lists the kind.
 */
export class EmptyKinds {
  readonly #connection: Connection;
  readonly #kinds = new Map<string, FollowedKind>();
  readonly #listedBefore = new Set<string>();
  #credentials: string | undefined;
  #trial: { at: number; succeeded: Promise<boolean> } | undefined;

  constructor(connection: Connection) {
    this.#connection = connection;
    connection.onClose(() => this.#forgetAll());
  }

  /**
   * Whether the kind has no object in this namespace, or anywhere if the namespace is empty.
   * @param mayStartWatch Whether to begin following a kind that is not followed yet.
   */
  async isEmpty(type: ResourceType, namespace: string, mayStartWatch: boolean): Promise<boolean> {
    if (!isWatchable(type) || !this.#connection.canOpenSockets) return false;
    await this.#forgetIfCredentialsChanged();
    if (mayStartWatch && !this.#kinds.has(keyOf(type)) && !(await this.#canWatchNow(type))) return false;
    const kind = this.#kinds.get(keyOf(type));
    if (!kind) return mayStartWatch && this.#start(type, namespace);
    return !!kind.watch && isEmptyIn(kind, namespace) && (await kind.watch.catchUp()) && isEmptyIn(kind, namespace);
  }

  get hasOpenWatches(): boolean {
    return this.#kinds.values().some(({ watch }) => !!watch);
  }

  /** Called before we create an object, because its event could arrive after our next question. */
  noteCreation(type: Collection, namespace: string): void {
    for (const [key, kind] of this.#kinds) if (key.startsWith(`${kindKey(type)}/`)) kind.occupied.add(namespace);
  }

  noteListed(type: Collection): void {
    this.#listedBefore.add(kindKey(type));
  }

  /** A denied list that was allowed earlier shows that permissions have changed, perhaps for the watched kinds too. */
  noteFailedList(type: Collection, error: unknown): void {
    const isDenied = codeOf(error) === 401 || codeOf(error) === 403;
    if (isDenied && this.#listedBefore.delete(kindKey(type))) this.#forgetAll();
  }

  /** A token file or a plugin can give another identity under the same kubeconfig. */
  async #forgetIfCredentialsChanged(): Promise<void> {
    const credentials = await this.#connection.credentialsDigest();
    if (credentials !== this.#credentials) this.#forgetAll();
    this.#credentials = credentials;
  }

  #forgetAll(): void {
    for (const { stop } of this.#kinds.values()) stop.abort();
    this.#kinds.clear();
    this.#trial = undefined;
  }

  /** Tries one watch before hundreds: the user may be limited to a namespace, or a gateway may refuse WebSockets. */
  #canWatch(type: ResourceType): Promise<boolean> {
    if (!this.#trial || Date.now() - this.#trial.at > LIFETIME_MS) {
      const options = { resourceVersion: '0', timeoutSeconds: 5, fieldSelector: 'metadata.name=-', onObject() {} };
      const succeeded = SocketWatch.open(this.#connection, type, options).then(
        (watch) => {
          watch.close();
          return true;
        },
        // A 429 comes from the API server, and says only that this one kind is not ready.
        (error: unknown) => codeOf(error) === 429,
      );
      this.#trial = { at: Date.now(), succeeded };
    }
    return this.#trial.succeeded;
  }

  /** A plan does not wait for a slow trial. The kind is then followed once the trial succeeds, for later plans. */
  async #canWatchNow(type: ResourceType): Promise<boolean> {
    const trial = this.#canWatch(type);
    const answer = await Promise.race([trial, sleep(SETUP_WAIT_MS, undefined, { ref: false })]);
    if (answer !== undefined) return answer;
    void trial.then((succeeded) => {
      const isCurrent = this.#trial?.succeeded === trial;
      return succeeded && isCurrent && !this.#kinds.has(keyOf(type)) && this.#start(type, '');
    });
    return false;
  }

  /** Answers from a consistent list of the kind in all namespaces, and follows the kind from there in the background. */
  async #start(type: ResourceType, namespace: string): Promise<boolean> {
    if (watchesInProcess >= MOST_WATCHES_IN_PROCESS) return false;
    const kind: FollowedKind = { occupied: new Set(), stop: new AbortController() };
    this.#kinds.set(keyOf(type), kind);
    const listed = this.#listAll(type, kind).catch(() => undefined);
    void this.#follow(type, kind, listed);
    const isEmpty = listed.then((resourceVersion) => !!resourceVersion && isEmptyIn(kind, namespace));
    return Promise.race([isEmpty, this.#connection.sleepAfterQueue(SETUP_WAIT_MS).then(() => false)]);
  }

  /** Returns the version to watch from, or undefined if the kind has too many objects. */
  async #listAll(type: ResourceType, kind: FollowedKind): Promise<string | undefined> {
    type Page = { items: KubeObject[] | null; metadata: { resourceVersion?: string; continue?: string } };
    const { body } = await this.#connection.request<Page>({
      path: pathOf(type),
      query: { limit: MOST_OBJECTS },
      headers: { accept: metadataOnly('PartialObjectMetadataList') },
      doing: `list ${type.resource}`,
      signal: AbortSignal.any([kind.stop.signal, AbortSignal.timeout(SETUP_TIMEOUT_MS)]),
    });
    for (const { metadata } of body.items ?? []) kind.occupied.add(metadata.namespace ?? '');
    return body.metadata.continue ? undefined : body.metadata.resourceVersion;
  }

  /** Runs for the whole life of an entry, and then removes it. Only a later plan starts another. */
  async #follow(type: ResourceType, kind: FollowedKind, listed: Promise<string | undefined>): Promise<void> {
    const timers = { ref: false, signal: kind.stop.signal };
    const expiry = sleep(LIFETIME_MS, undefined, timers).catch(() => {});
    let watch: SocketWatch | undefined;
    let events = 0;
    watchesInProcess++;
    try {
      const resourceVersion = await listed;
      if (!resourceVersion) return;
      // The handshakes would take processor time from the plan that is being made.
      await this.#connection.sleepAfterQueue(SETUP_WAIT_MS, kind.stop.signal);
      watch = await SocketWatch.open(this.#connection, type, {
        resourceVersion,
        timeoutSeconds: LIFETIME_MS / 1000,
        onObject({ metadata }) {
          kind.occupied.add(metadata.namespace ?? '');
          if (++events > MOST_EVENTS) watch?.close();
        },
      });
      await sleep(REPLAY_MS, undefined, timers);
      kind.watch = watch;
      await Promise.race([watch.closed, expiry]);
    } catch {
      // The kind is listed instead, and that list reports any lasting error.
    } finally {
      watch?.close();
      watchesInProcess--;
      // A watch that was cut may be opened again soon. A kind that is too large, too busy or forbidden would fail again.
      const wasCut = watch && events <= MOST_EVENTS;
      await Promise.race([expiry, ...(wasCut ? [sleep(REOPEN_AFTER_MS, undefined, { ref: false })] : [])]);
      if (this.#kinds.get(keyOf(type)) === kind) this.#kinds.delete(keyOf(type));
      kind.stop.abort();
    }
  }
}
