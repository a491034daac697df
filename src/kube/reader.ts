import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { BlockedError, messageOf } from '../model/errors.ts';
import { FORBIDDEN, type Unread } from '../model/plan.ts';
import { type GroupKind, kindKey, nameKey, type ObjectName } from '../model/ref.ts';
import { renewIdentity } from './cluster-identity.ts';
import { type Catalog, isBuiltIn, type ResourceType } from './discovery.ts';
import { hasManyCustomKinds } from './empty-kinds.ts';
import { codeOf, showsSymptom } from './errors.ts';
import type { Item } from './item.ts';
import type { Kube, ListOptions } from './kube.ts';
import { listCustomKind } from './silent-conversion.ts';

/** Beyond this many namespaces, one list of the whole cluster is cheaper than one for each. */
const FEW_NAMESPACES = 4;
const LIST_ATTEMPTS = 3;

const placesToList = (namespaces: string[]): string[] => (namespaces.length > FEW_NAMESPACES ? [''] : namespaces);

const keyOf = (kind: GroupKind, { namespace, labelSelector, fieldSelector, full = false }: ListOptions): string =>
  JSON.stringify([kindKey(kind), namespace, labelSelector, fieldSelector, full]);

/** A kind in a namespace, or an object that stands for its kind and namespace. */
type Near = Omit<ObjectName, 'name'> & Partial<Pick<Item, 'uid' | 'resourceVersion'>>;

function hasVersionsOf(objects: Near[], items: Item[]): boolean {
  const versions = new Map(items.map(({ uid, resourceVersion }) => [uid, resourceVersion]));
  return objects.every(({ uid, resourceVersion }) => !uid || versions.get(uid) === resourceVersion);
}

const withoutBody = ({ body: _, ...metadata }: Item): Item => metadata;

const isDenied = (error: unknown): boolean => codeOf(error) === 403 || codeOf(error) === 405;

/** Denied, or broken in a way that is particular to this kind. Trouble with the server itself is not "unread". */
export function isUnreadable(error: unknown, kind: GroupKind): boolean {
  const isBroken = (codeOf(error) ?? 0) >= 500 || showsSymptom(messageOf(error), 'cache-initializing');
  return isDenied(error) || (isBroken && !isBuiltIn(kind));
}

/** Its CRD or its aggregated API has stopped serving the kind since discovery was read. */
const isNoLongerServed = (error: unknown): boolean =>
  error instanceof BlockedError && error.blockers.every(({ cause }) => cause === 'unread');

/** A bare 5xx may be this kind's own trouble, or the server's for a moment. Only time tells which. */
async function listWithRetries({ kube, catalog }: Reader, type: ResourceType, options: ListOptions): Promise<Item[]> {
  for (let attempt = 1; ; attempt++) {
    try {
      return isBuiltIn(type)
        ? (await kube.list(type, options)).items
        : await listCustomKind(kube, catalog, type, options);
    } catch (error) {
      const unexplained = (codeOf(error) ?? 0) >= 500 && !showsSymptom(messageOf(error), 'conversion-failed');
      if (!unexplained || isBuiltIn(type) || attempt === LIST_ATTEMPTS) throw error;
      await sleep(attempt * 1000, undefined, { signal: kube.signal });
    }
  }
}

/**
 * The reads of one plan or replan. Each list is fetched once, and what could not be listed is remembered.
 *
 * `tryList` and `listIn` serve searches through many kinds. Within `Reader.run`, they skip a custom kind that a watch
 * shows to be empty. Every other method asks the API server.
 */
export class Reader {
  readonly kube: Kube;
  readonly catalog: Catalog;
  readonly #lists = new Map<string, Promise<Item[]>>();
  /** By kind: the keys of the lists that `prefetchBodies` began. */
  readonly #prefetchedBodies = new Map<string, string[]>();
  readonly #unread = new Map<string, Unread>();
  readonly #knownEmpty = new Map<string, Promise<boolean>>();
  readonly #isFirstPlan: boolean;
  readonly #readAhead = new Set<string>();
  #skipsEmptyKinds: boolean;
  #hasSkippedKinds = false;
  #prefersWholeCluster = false;

  private constructor(kube: Kube, catalog: Catalog, isFirstPlan = false) {
    this.#isFirstPlan = isFirstPlan;
    this.#skipsEmptyKinds = hasManyCustomKinds(catalog);
    this.kube = kube;
    this.catalog = catalog;
  }

  static async open(kube: Kube, catalog?: Catalog): Promise<Reader> {
    const reader = new Reader(kube, catalog ?? (await kube.catalog()));
    reader.listEveryKind();
    return reader;
  }

  /**
   * Runs `work`, which must only read, without first waiting for discovery. It begins with the kinds that were served last
   * time, and runs again if discovery then shows that they have changed.
   *
   * A first plan opens the watches, and reads ahead in each namespace in which it looks for an object.
   * A caller that has only just read discovery passes its `catalog`, and then it is not read again.
   */
  static async run<Result>(
    kube: Kube,
    work: (reader: Reader) => Promise<Result>,
    { isFirstPlan = false, catalog }: { isFirstPlan?: boolean; catalog?: Catalog } = {},
  ): Promise<Result> {
    if (catalog) return work(new Reader(kube, catalog, isFirstPlan));
    const known = kube.knownCatalog;
    const discovery = kube.catalog();
    if (!known) return work(new Reader(kube, await discovery, isFirstPlan));
    renewIdentity(kube);
    const outdated = new AbortController();
    const early = work(new Reader(kube.until(kube.signalOr(outdated.signal)), known, isFirstPlan));
    early.catch(() => {});
    let current: Catalog | undefined;
    try {
      current = await discovery;
    } finally {
      if (current !== known) outdated.abort();
    }
    return current === known ? early : work(new Reader(kube, current, isFirstPlan));
  }

  /** From now on every kind is listed, even if a watch shows it to be empty. */
  listEveryKind(): void {
    this.#skipsEmptyKinds = false;
  }

  /** For a plan that lists every kind in the whole cluster anyway: those lists then answer for a few namespaces too. */
  preferWholeCluster(): void {
    this.#prefersWholeCluster = true;
  }

  /** Whether any answer so far has come from a watch instead of a list. */
  get hasSkippedKinds(): boolean {
    return this.#hasSkippedKinds;
  }

  /** Begins a list that will probably be asked for. Whoever asks for it then gets any error. */
  prefetch(kind: GroupKind, options: ListOptions): void {
    if (this.catalog.find(kind)) this.list(kind, options).catch(() => {});
  }

  /** Begins the lists of a `listNear` with bodies. Later requests for their metadata are answered from them too. */
  prefetchBodies(objects: Near[]): void {
    for (const [kind, some] of Map.groupBy(objects, kindKey)) {
      const type = some[0] && this.catalog.find(some[0]);
      if (!type) continue;
      const places = placesToList([...new Set(some.map(({ namespace }) => namespace))]);
      const lists = places.map((namespace) => ({ namespace, full: true }));
      for (const options of lists) this.prefetch(type, options);
      this.#prefetchedBodies.set(
        kind,
        lists.map((options) => keyOf(type, options)),
      );
    }
  }

  /** Like `readAhead`, for a search that may turn out to need other lists. It never risks hundreds of requests on that. */
  readAheadIfCheap(namespace: string): void {
    if (!hasManyCustomKinds(this.catalog) || this.kube.emptyKinds?.hasOpenWatches) this.readAhead([namespace]);
  }

  /** Begins the lists that a search of these namespaces will need, so that they overlap with the reads before it. */
  readAhead(namespaces: string[], { clusterScopedKinds = false } = {}): void {
    const wanted = [...new Set(namespaces)].filter((namespace) => !this.#readAhead.has(namespace));
    // A cluster-scoped object or many namespaces lead to lists of the whole cluster instead.
    if (wanted.includes('') || this.#readAhead.size + wanted.length > FEW_NAMESPACES) return;
    for (const namespace of wanted) this.#readAhead.add(namespace);
    for (const type of this.deletableTypes) {
      for (const namespace of type.namespaced ? wanted : clusterScopedKinds ? [''] : []) {
        this.#isKnownEmpty(type, namespace).then(
          (isEmpty) => isEmpty || this.prefetch(type, { namespace }),
          () => {},
        );
      }
    }
  }

  get unread(): Unread[] {
    const stale = [...this.catalog.staleGroups].map((group) => ({
      group,
      kind: '',
      namespace: '',
      reason: 'its API server does not answer',
    }));
    return [...stale, ...this.#unread.values()];
  }

  /** The kinds that can hold something to delete. Events are left out: they are many, and expire. */
  get deletableTypes(): ResourceType[] {
    return this.catalog.types.filter(
      (type) =>
        type.verbs.includes('list') && type.verbs.includes('delete') && !(isBuiltIn(type) && type.kind === 'Event'),
    );
  }

  /** Throws if it cannot be read. A kind that is certainly not installed has no objects. */
  async list(kind: GroupKind, options: ListOptions = {}): Promise<Item[]> {
    const type = this.catalog.find(kind);
    const namespace = type?.namespaced ? (options.namespace ?? '') : '';
    const key = keyOf(kind, { ...options, namespace });
    const withBodies = this.#lists.get(keyOf(kind, { ...options, namespace, full: true }));
    let items = this.#lists.get(key) ?? withBodies?.then((all) => all.map(withoutBody));
    if (!items) {
      items = type
        ? listWithRetries(this, type, { ...options, namespace })
        : this.kube.confirmRemoved(kind, this.catalog).then(() => []);
    }
    this.#lists.set(key, items);
    return items;
  }

  /** Undefined, and noted as unread, if it cannot be read. */
  async tryList(type: ResourceType, options: ListOptions = {}): Promise<Item[] | undefined> {
    if (!options.full && (await this.#isKnownEmpty(type, options.namespace))) return [];
    return this.#listOrNote(type, options);
  }

  async #isKnownEmpty(type: ResourceType, wanted = ''): Promise<boolean> {
    const { emptyKinds } = this.kube;
    if (!this.#skipsEmptyKinds || !emptyKinds) return false;
    const namespace = type.namespaced ? wanted : '';
    const key = `${kindKey(type)}/${namespace}`;
    const answer = this.#knownEmpty.get(key) ?? emptyKinds.isEmpty(type, namespace, this.#isFirstPlan);
    this.#knownEmpty.set(key, answer);
    const isEmpty = await answer;
    this.#hasSkippedKinds ||= isEmpty;
    return isEmpty;
  }

  async #listOrNote(type: ResourceType, options: ListOptions): Promise<Item[] | undefined> {
    try {
      return await this.list(type, options);
    } catch (error) {
      if (!isUnreadable(error, type) && !isNoLongerServed(error)) throw error;
      this.#noteUnread(type, options, error);
      return undefined;
    }
  }

  #noteUnread({ group, kind }: GroupKind, options: ListOptions, error: unknown, needed?: true): void {
    const namespace = this.catalog.find({ group, kind })?.namespaced ? (options.namespace ?? '') : '';
    const key = `${kindKey({ group, kind })}/${namespace}`;
    if (this.#unread.get(key)?.needed) return;
    const reason = codeOf(error) === 403 ? FORBIDDEN : messageOf(error);
    this.#unread.set(key, { group, kind, namespace, reason, ...(needed && { needed }) });
  }

  /** What can be read of a kind in these namespaces. It may return objects from others too. */
  async listIn(type: ResourceType, namespaces: Iterable<string>, full = false): Promise<Item[]> {
    const each = type.namespaced ? [...namespaces] : [''];
    const places = this.#prefersWholeCluster ? [''] : placesToList(each);
    const empty = await Promise.all(places.map((namespace) => !full && this.#isKnownEmpty(type, namespace)));
    return empty.every(Boolean) ? [] : this.#listEach(type, each, full);
  }

  async #listEach(type: ResourceType, namespaces: Iterable<string>, full = false): Promise<Item[]> {
    const each = type.namespaced ? [...namespaces] : [''];
    if (each.length > (this.#prefersWholeCluster ? 0 : FEW_NAMESPACES)) {
      const all = await this.list(type, { full }).catch((error: unknown) => {
        if (!isUnreadable(error, type) && !isNoLongerServed(error)) throw error;
      });
      if (all) return all;
    }
    const lists = await Promise.all(each.map((namespace) => this.#listOrNote(type, { namespace, full })));
    return lists.flatMap((items) => items ?? []);
  }

  /** What can be read of these objects' kinds, in their namespaces. */
  async listNear(objects: Near[], full = false): Promise<Item[]> {
    const listKind = async ([kind, some]: [string, Near[]]): Promise<Item[]> => {
      const type = some[0] && this.catalog.find(some[0]);
      if (!type) return [];
      const namespaces = new Set(some.map(({ namespace }) => namespace));
      const wasPrefetched = full && this.#prefetchedBodies.has(kind);
      const items = await this.#listEach(type, namespaces, full);
      if (!wasPrefetched || hasVersionsOf(some, items)) return items;
      // The prefetched bodies are older than the list in which the caller saw these objects.
      for (const key of this.#prefetchedBodies.get(kind) ?? []) this.#lists.delete(key);
      this.#prefetchedBodies.delete(kind);
      return this.#listEach(type, namespaces, full);
    };
    return (await Promise.all([...Map.groupBy(objects, kindKey)].map(listKind))).flat();
  }

  /** One object with its body. */
  async get(object: ObjectName): Promise<Item | undefined> {
    const type = this.catalog.find(object);
    if (type) return this.kube.get({ ...type, namespace: type.namespaced ? object.namespace : '', name: object.name });
    await this.list(object);
    return undefined;
  }

  /** Looks up many objects with few requests. Undefined means certainly absent; what cannot be read throws. */
  async find(names: ObjectName[]): Promise<(Item | undefined)[]> {
    if (this.#isFirstPlan) this.readAhead(names.map(({ namespace }) => namespace));
    const found = new Map<ObjectName, Item | undefined>();
    const findKind = async (wanted: ObjectName[]): Promise<void> => {
      const type = wanted[0] && this.catalog.find(wanted[0]);
      const where = (object: ObjectName): string => (type?.namespaced ? object.namespace : '');
      const listable = type?.verbs.includes('list');
      const items = type && listable ? await this.#listEach(type, new Set(wanted.map(where))) : [];
      const live = new Map(items.map((item) => [nameKey(item), item]));
      const unlisted: ObjectName[] = [];
      for (const object of wanted) {
        if (!type || !listable || this.#unread.has(`${kindKey(type)}/${where(object)}`)) unlisted.push(object);
        else found.set(object, live.get(nameKey({ ...object, group: type.group, namespace: where(object) })));
      }
      await pMap(unlisted, async (object) => found.set(object, await this.get(object)), { concurrency: 16 });
    };
    await Promise.all([...Map.groupBy(names, kindKey).values()].map(findKind));
    return names.map((object) => found.get(object));
  }

  /** For a kind without which a plan would be unsafe. If it cannot be read, even for a denial, that refuses the plan. */
  async insistOn(kind: GroupKind, options: ListOptions = {}): Promise<void> {
    if (await this.ifAllowed(kind, options)) return;
    await this.list(kind, options).catch((error: unknown) => this.#noteUnread(kind, options, error, true));
  }

  /** Like `ifAllowed`, for a caller that treats a kind which it may not read as empty. */
  async optional(kind: GroupKind, options: ListOptions = {}): Promise<Item[]> {
    return (await this.ifAllowed(kind, options)) ?? [];
  }

  /**
   * For a kind that a rule consults, but that a narrow role need not cover. Undefined if it cannot be read.
   * A denial is passed over. A kind whose API is broken is noted as unread and `needed`, which refuses the plan.
   */
  async ifAllowed(kind: GroupKind, options: ListOptions = {}): Promise<Item[] | undefined> {
    const type = this.catalog.find(kind);
    if (!type && !this.catalog.staleGroups.has(kind.group)) return [];
    try {
      return await this.list(kind, options);
    } catch (error) {
      if (isDenied(error)) return undefined;
      if (!isUnreadable(error, kind) && !isNoLongerServed(error)) throw error;
      this.#noteUnread(kind, options, error, true);
      return undefined;
    }
  }
}
