/** One record of the stand-in. Fields beyond these are served as they are. */
export interface Item {
  kind: string;
  id: string;
  /** The infra ID of the cluster that it was created for. Never served. */
  cluster?: string;
  /** The ID of the item that contains it. Never served. */
  parent?: string;
  /** When a deletion that is under way ends. Never served. */
  goneAt?: number;
  // biome-ignore lint/suspicious/noExplicitAny: records are as loose as the JSON that they become
  [field: string]: any;
}

export interface Call {
  method: string;
  /** The real service's host name. */
  host: string;
  path: string;
  query: URLSearchParams;
  headers: Record<string, string | string[] | undefined>;
  body: string;
}

export interface Reply {
  status: number;
  /** A string is sent as XML, anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
}

/** `[METHOD /path/:parameter, handler]`; the handler gets the decoded parameters. */
export type Route = [string, (call: Call, ...parameters: string[]) => Reply];

export const accountId = 'acc0123';

export const ok = (body: unknown): Reply => ({ status: 200, body });
export const failure = (status: number, message: string): Reply => ({ status, body: { errors: [{ message }] } });
export const notFound = failure(404, 'not found');
export const served = ({ kind, cluster, parent, goneAt, ...fields }: Item) => fields;

/** Everything in the account. */
export class State {
  items: Item[] = [];
  /** The most that any list returns at once. */
  pageSize = 2;
  /** How long an asynchronous deletion takes. */
  deleteMs = 50;
  /** The state that a deleted service instance ends in. With `purged`, reading it answers 410. */
  instancesEndAs: 'removed' | 'pending_reclamation' | 'purged' = 'pending_reclamation';
  /** Deleted service instances, which can still be read by ID. */
  tombstones: Item[] = [];
  #serial = 0;

  add(kind: string, fields: Partial<Item>): Item {
    const item = { id: `${kind}-${++this.#serial}`, ...fields, kind };
    // Newest first, so that a cluster which is built before its neighbours is on the later pages.
    this.items.unshift(item);
    return item;
  }

  all(kind: string, parent?: string): Item[] {
    return this.items.filter((item) => item.kind === kind && (parent === undefined || item.parent === parent));
  }

  get(kind: string, id: string | undefined): Item | undefined {
    return this.all(kind).find((item) => item.id === id);
  }

  /** `kind id` of all that is left of a cluster, sorted. */
  of(cluster: string): string[] {
    this.settle();
    return this.items.flatMap((item) => (item.cluster === cluster ? `${item.kind} ${item.id}` : [])).sort();
  }

  /** Removes an item, and all that it contains, at once. */
  drop(item: Item): void {
    this.items = this.items.filter((other) => other !== item);
    if (item.kind === 'instance') this.tombstones.push({ ...item, state: this.instancesEndAs });
    for (const child of this.items.filter(({ parent }) => parent === item.id)) this.drop(child);
  }

  dropLater(item: Item, meanwhile: Partial<Item> = {}): void {
    Object.assign(item, meanwhile, { goneAt: Date.now() + this.deleteMs });
  }

  settle(): void {
    for (const item of this.items.filter(({ goneAt }) => goneAt !== undefined && goneAt <= Date.now())) this.drop(item);
  }

  /** A page and the cursor after it. A cursor is an item's serial number, so it survives deletions. */
  page(items: Item[], cursor: string | null) {
    const serial = ({ id }: Item) => Number(id.split('-').at(-1));
    const rest = items.filter((item) => !cursor || serial(item) <= Number(cursor));
    const following = rest[this.pageSize];
    return { page: rest.slice(0, this.pageSize).map(served), next: following && String(serial(following)) };
  }
}
