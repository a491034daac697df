import { clusterNamesOf } from '../kube/cluster-names.ts';
import type { Catalog } from '../kube/discovery.ts';
import type { Item, Json } from '../kube/item.ts';
import type { Kube, ListOptions } from '../kube/kube.ts';
import { Reader } from '../kube/reader.ts';
import type { Blocker } from '../model/blocker.ts';
import { type ClusterNames, clusterFlags, type Program } from '../model/fix.ts';
import type { UserIntegration } from '../model/integration.ts';
import { type GroupKind, nameKey, type ObjectName, type Ref } from '../model/ref.ts';
import { type Knowledge, knowledgeOf } from '../planning/knowledge/knowledge.ts';

export interface DiagnosisOptions {
  /** Fixes are phrased as commands for this run, where it can carry them out. */
  run?: string;
  /** Whether `winddown force` on that run would reach an object. */
  isOwn?(object: Ref): boolean;
  /** The finalizers that the run will take off an object itself. */
  finalizersToRemove?(object: Ref): string[];
  /** The objects that `winddown proceed` on that run would let go. */
  heldBack?: Ref[];
  /** The error that a request for these objects keeps meeting. */
  failure?: string;
  /** Named in each command, where the caller named it. */
  kubeconfig?: string;
  integrations?: UserIntegration[];
  /** Discovery, if the caller has only just read it. */
  catalog?: Catalog;
}

/** Explains the objects that hold another one. */
export type Descend = (objects: Ref[], failure?: string) => Promise<Blocker[]>;

/** A terminating object, and one of its finalizers. Answers with nothing if it sees no reason for that to stay. */
export type FinalizerCause = (context: DiagnosisContext, item: Item, descend: Descend) => Promise<Blocker[]>;

/** The state of one diagnosis. Each read is made once. */
export class DiagnosisContext {
  readonly reader: Reader;
  readonly options: DiagnosisOptions;
  readonly knowledge: Knowledge;
  /** UIDs of the objects that have been explained. */
  readonly visited = new Set<string>();
  readonly #reads = new Map<string, Promise<Item | undefined>>();

  private constructor(reader: Reader, options: DiagnosisOptions) {
    this.reader = reader;
    this.options = options;
    this.knowledge = knowledgeOf(options);
  }

  static async open(kube: Kube, options: DiagnosisOptions): Promise<DiagnosisContext> {
    return new DiagnosisContext(await Reader.open(kube, options.catalog), options);
  }

  /** `unread` where the read failed, so that a narrow Role never makes something look absent. */
  get(object: ObjectName): Promise<Item | undefined | 'unread'> {
    const read = this.#reads.get(nameKey(object)) ?? this.reader.get(object);
    this.#reads.set(nameKey(object), read);
    return read.catch(() => 'unread');
  }

  /** With bodies, unless `options` say otherwise. Undefined where the read failed. */
  list(kind: GroupKind, options: ListOptions = {}): Promise<Item[] | undefined> {
    if (!this.reader.catalog.find(kind)) return Promise.resolve([]);
    return this.reader.list(kind, { full: true, ...options }).catch(() => undefined);
  }

  get clusterNames(): ClusterNames {
    return clusterNamesOf(this.reader.kube, this.options.kubeconfig);
  }

  /** A command that names its context or its profile, so that pasting it cannot reach another cluster. */
  command(program: Program, words: string): string {
    return [program, words, ...clusterFlags(program, this.clusterNames)].join(' ');
  }
}

export const originOf = ({ body, manager = 'an unknown manager' }: Item): string =>
  `created at ${body?.metadata.creationTimestamp} by ${manager}`;

export const NOT_DELETED = 'not-deleted';

const saysLittle = ({ cause }: Blocker): number => Number(cause === NOT_DELETED || cause === 'more');

/** A blocker that takes its fix from the most specific blocker beneath it, if there is one. */
export function chain(link: Omit<Blocker, 'because'>, beneath: Blocker[]): Blocker {
  const because = beneath.toSorted((a, b) => saysLittle(a) - saysLittle(b));
  const [first] = because;
  return first ? { ...link, fix: first.fix, risk: first.risk, because } : link;
}

export const conditionOf = (item: Item, type: string): Json =>
  item.body?.status?.conditions?.find?.((condition: Json) => condition?.type === type);

/** Text from the cluster, cut to a length that a run's memo can carry. */
export const excerpt = (text: unknown): string => String(text ?? '').slice(0, 400);
