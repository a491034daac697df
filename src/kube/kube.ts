import { BlockedError, TransientError } from '../model/errors.ts';
import { describe, type GroupKind, kindKey, type Ref, resourceKey } from '../model/ref.ts';
import { type Call, Connection } from './connection.ts';
import { type Catalog, type Collection, Discovery, isBuiltIn, mayBeAggregated } from './discovery.ts';
import { EmptyKinds } from './empty-kinds.ts';
import { ApiError, codeOf, isDenial, showsSymptom } from './errors.ts';
import { CRDS, type Item, type Json, type KubeObject, metadataOnly, pathOf, toItem } from './item.ts';
import type { ClusterConfig, Env } from './kubeconfig.ts';
import { SharedReads } from './shared-reads.ts';

export type Located = Collection & { namespace: string; name: string };

export interface ListOptions {
  /** Empty: everywhere. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  /** Bodies too, not only metadata. */
  full?: boolean;
}

/** Who the API server takes a request to be from. */
export interface User {
  username?: string;
  groups?: string[];
}

type Propagation = 'Background' | 'Foreground' | 'Orphan';

/** A JSON merge patch. */
export type Patch = { metadata?: Record<string, Json> } & Record<string, Json>;

const PAGE_SIZE = { full: 2500, metadata: 10_000 };
const CONFLICT_ATTEMPTS = 5;

interface Listed {
  items: Item[];
  resourceVersion?: string;
}

interface DeleteReply {
  kind?: string;
  status?: unknown;
  metadata?: { uid?: string; deletionTimestamp?: string };
}

/**
 * kube-apiserver answers a DELETE with a Status only once the object has left its storage. For a few kinds, such as
 * Services, it returns the object instead. An object that is still there then always has a deletionTimestamp.
 */
function showsRemoval({ kind, status, metadata }: DeleteReply, { uid }: Ref): boolean {
  return kind === 'Status' ? status === 'Success' : metadata?.uid === uid && !metadata.deletionTimestamp;
}

/** What the users of one connection share. A connection has one set of credentials, so nothing crosses to another. */
interface Shared {
  discovery: Discovery;
  emptyKinds: EmptyKinds | undefined;
  clusterWideLists: SharedReads<Listed>;
}

/** Objects on one cluster. Every write is pinned to a UID. */
export class Kube {
  readonly connection: Connection;
  readonly signal: AbortSignal | undefined;
  readonly #shared: Shared;

  private constructor(connection: Connection, shared: Shared, signal?: AbortSignal) {
    this.connection = connection;
    this.#shared = shared;
    this.signal = signal;
  }

  /** `shortLived`: the process ends after one command, so watches that only help later commands are not opened. */
  static connect(config: ClusterConfig, env: Env, { shortLived = false } = {}): Kube {
    const connection = new Connection(config, env);
    return new Kube(connection, {
      discovery: new Discovery(connection),
      emptyKinds: shortLived || env.WINDDOWN_WATCH_CACHE === 'off' ? undefined : new EmptyKinds(connection),
      clusterWideLists: new SharedReads(),
    });
  }

  /** The same connection, sending nothing once `signal` has fired. */
  until(signal: AbortSignal): Kube {
    return new Kube(this.connection, this.#shared, signal);
  }

  /** Fires with `signal`, or with this one's own. */
  signalOr(signal: AbortSignal): AbortSignal {
    return this.signal ? AbortSignal.any([signal, this.signal]) : signal;
  }

  catalog(): Promise<Catalog> {
    return this.#shared.discovery.read(this.signal);
  }

  /** The catalog as it was last read, which may be out of date. */
  get knownCatalog(): Catalog | undefined {
    return this.#shared.discovery.known;
  }

  get emptyKinds(): EmptyKinds | undefined {
    return this.#shared.emptyKinds;
  }

  /** The review is sent as a write, but stores nothing. Undefined if the server is too old for it, or will not say. */
  async user(): Promise<User | undefined> {
    const review = this.connection.request<{ status?: { userInfo?: User } }>({
      method: 'POST',
      path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
      body: {},
      doing: 'ask whose credentials these are',
      signal: this.signal,
    });
    return review.then(
      ({ body }) => body.status?.userInfo,
      (error: unknown) => {
        if (codeOf(error) !== 403 && codeOf(error) !== 404) throw error;
        return undefined;
      },
    );
  }

  /** A consistent list. It is empty for a kind whose CRD has been removed. */
  async list(type: Collection, options: ListOptions = {}): Promise<Listed> {
    const { namespace, labelSelector, fieldSelector, full } = options;
    try {
      // Lists of a whole kind are the large ones, and the ones that different runs have in common.
      const { items, resourceVersion } = await (namespace || labelSelector || fieldSelector || full
        ? this.#listPages(type, options)
        : this.#shared.clusterWideLists.read(
            pathOf(type),
            (signal) => this.until(signal).#listPages(type, {}),
            this.signal,
          ));
      this.emptyKinds?.noteListed(type);
      return { items: [...items], resourceVersion };
    } catch (error) {
      this.emptyKinds?.noteFailedList(type, error);
      throw error;
    }
  }

  async #listPages(type: Collection, options: ListOptions): Promise<Listed> {
    const { namespace = '', labelSelector, fieldSelector, full = false } = options;
    let items: Item[] = [];
    let token: string | undefined;
    for (let restarts = 0; ; ) {
      try {
        const { body } = await this.connection.request<{ items: KubeObject[] | null; metadata: Json }>({
          path: pathOf(type, namespace),
          query: { limit: PAGE_SIZE[full ? 'full' : 'metadata'], continue: token, labelSelector, fieldSelector },
          headers: full ? {} : { accept: metadataOnly('PartialObjectMetadataList') },
          doing: `list ${resourceKey(type)}${namespace && ` in ${namespace}`}`,
          subject: type,
          signal: this.signal,
        });
        for (const object of body.items ?? []) items.push(toItem(type, object, full));
        token = body.metadata?.continue;
        if (!token) return { items, resourceVersion: body.metadata?.resourceVersion };
      } catch (error) {
        if (codeOf(error) === 404) {
          const moved = await this.#relocate(type);
          return moved ? this.#listPages(moved, options) : { items: [] };
        }
        if (codeOf(error) !== 410 || ++restarts > 3) throw error;
        items = [];
        token = undefined;
      }
    }
  }

  /** Whatever has this name now, with its body; undefined if that is certainly nothing. */
  async get(object: Located): Promise<Item | undefined> {
    const body = await this.#at<KubeObject>(object, 'get');
    return body && toItem(object, body, true);
  }

  /** The object with this UID, not another that has taken its name. */
  async getPinned(ref: Ref): Promise<Item | undefined> {
    const item = await this.get(ref);
    return item?.uid === ref.uid ? item : undefined;
  }

  /** `changed`: the object is not at that version any more, or another has taken its name. Nothing was deleted. */
  async delete(
    ref: Ref,
    { resourceVersion, propagation = 'Background' }: { resourceVersion?: string; propagation?: Propagation },
  ): Promise<'gone' | 'terminating' | 'changed'> {
    // With a body, the server ignores options in the query.
    const body = { preconditions: { uid: ref.uid, resourceVersion }, propagationPolicy: propagation };
    try {
      const reply = await this.#at<DeleteReply>(ref, 'delete', body);
      const reportedGone = !reply || showsRemoval(reply, ref);
      return reportedGone && (await this.#isServedByKubeApiServer(ref)) ? 'gone' : 'terminating';
    } catch (error) {
      if (codeOf(error) === 409 && !isDenial(error)) return 'changed';
      throw error;
    }
  }

  /**
   * Throws whatever a DELETE of this object would meet, and changes nothing. An aggregated API server is never asked,
   * because some take a dry run for a real DELETE.
   */
  async deleteAsDryRun(ref: Ref): Promise<void> {
    if (!(await this.#isServedByKubeApiServer(ref))) return;
    // The server reads the option from the body. The query shows it to proxies and in audit logs.
    await this.#at(ref, 'delete', { dryRun: ['All'], preconditions: { uid: ref.uid } }, { dryRun: 'All' });
  }

  async #isServedByKubeApiServer(kind: GroupKind): Promise<boolean> {
    if (isBuiltIn(kind)) return true;
    const type = this.knownCatalog?.find(kind) ?? (await this.catalog()).find(kind);
    return !!type && !mayBeAggregated(type);
  }

  /**
   * Reads the object and applies what `edit` makes of it, unless it changed in between; then it starts again.
   * @param known The object with its body, if it has just been read. The first attempt then uses that.
   * @returns The object as it is afterwards, or undefined if it was gone.
   */
  async patch(ref: Ref, edit: (item: Item) => Patch | undefined, known?: Item): Promise<Item | undefined> {
    for (let attempt = 1; ; attempt++) {
      const item = attempt === 1 && known ? known : await this.getPinned(ref);
      const patch = item && edit(item);
      if (!patch) return item;
      const metadata = { ...patch.metadata, uid: item.uid, resourceVersion: item.resourceVersion };
      try {
        const body = await this.#at<KubeObject>(ref, 'patch', { ...patch, metadata });
        return body && toItem(ref, body, true);
      } catch (error) {
        // A replacement that arrives in between fails validation, because its UID cannot be changed.
        const raced =
          codeOf(error) === 409 || (error instanceof ApiError && showsSymptom(error.message, 'uid-changed'));
        if (!raced || attempt === CONFLICT_ATTEMPTS) throw error;
      }
    }
  }

  removeFinalizers(ref: Ref, finalizers: readonly string[]): Promise<Item | undefined> {
    return this.patch(ref, (item) => {
      const rest = item.finalizers.filter((finalizer) => !finalizers.includes(finalizer));
      return rest.length < item.finalizers.length ? { metadata: { finalizers: rest } } : undefined;
    });
  }

  async create(type: Collection, namespace: string, body: object, fieldManager?: string): Promise<Item> {
    this.emptyKinds?.noteCreation(type, namespace);
    const reply = await this.connection.request<KubeObject>({
      method: 'POST',
      path: pathOf(type, namespace),
      query: fieldManager ? { fieldManager } : undefined,
      body,
      doing: `create ${resourceKey(type)}${namespace && ` in ${namespace}`}`,
      subject: type,
      signal: this.signal,
    });
    return toItem(type, reply.body, true);
  }

  /** Throws unless a kind that the catalog lacks is certain to have no objects. */
  async confirmRemoved(kind: GroupKind, catalog: Catalog): Promise<void> {
    const unknown = (reason: string): BlockedError =>
      new BlockedError({
        cause: 'unread',
        message: `cannot tell whether any ${kindKey(kind)} exists: ${reason}`,
        fix: `Bring the API of ${kind.group} back.`,
        apiGroups: [kind.group],
      });
    if (catalog.staleGroups.has(kind.group)) throw unknown('its API server does not answer');
    if (isBuiltIn(kind)) return;
    try {
      for (const { name } of (await this.list(CRDS)).items.filter((crd) => crd.name.endsWith(`.${kind.group}`))) {
        const crd = await this.get({ ...CRDS, namespace: '', name });
        if (crd?.body?.spec.names.kind !== kind.kind || crd.body.spec.group !== kind.group) continue;
        if (crd.body.spec.versions.every((version: Json) => !version.served))
          throw unknown('its CRD serves no version');
        throw new TransientError(`${kindKey(kind)} is defined, but not served just now`);
      }
    } catch (error) {
      // Without permission to read CRDs, healthy discovery is all the evidence there is.
      if (codeOf(error) !== 403) throw error;
    }
  }

  /** An unserved kind answers 404, like a missing object. Returns where it is served now, or undefined if removed. */
  async #relocate(type: Collection): Promise<Collection | undefined> {
    const catalog = await this.catalog();
    const served = catalog.find(type);
    if (served && served.version !== type.version) return served;
    if (served && isBuiltIn(type)) throw new TransientError(`${kindKey(type)} is not served just now`);
    if (served) {
      // Discovery lags behind a CRD's removal. It also lists kinds that a restarting server does not serve yet.
      const crd = await this.get({ ...CRDS, namespace: '', name: resourceKey(type) }).catch(() => true);
      const settled = !crd && !(await this.catalog()).find(type);
      if (!settled) throw new TransientError(`${kindKey(type)} is not served just now`);
    }
    await this.confirmRemoved(type, catalog);
    return undefined;
  }

  async #at<Body>(
    object: Located,
    verb: 'get' | 'patch' | 'delete',
    body?: unknown,
    query?: Call['query'],
  ): Promise<Body | undefined> {
    try {
      const reply = await this.connection.request<Body>({
        method: verb === 'get' ? undefined : verb === 'patch' ? 'PATCH' : 'DELETE',
        path: pathOf(object, object.namespace, object.name),
        headers: verb === 'patch' ? { 'content-type': 'application/merge-patch+json' } : undefined,
        query,
        body,
        doing: `${verb} ${describe(object)}`,
        subject: object,
        isQuick: verb === 'get' && isBuiltIn(object),
        signal: this.signal,
      });
      return reply.body;
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== 404 || error.denier) throw error;
      if (error.status.details?.name) return undefined;
      const moved = await this.#relocate(object);
      return moved && this.#at({ ...object, version: moved.version }, verb, body, query);
    }
  }
}
