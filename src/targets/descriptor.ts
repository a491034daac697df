// All that the rest of winddown knows of a type of target. Every command loads every descriptor, so a descriptor
// builds its schema and imports its planner only when asked.

import type * as z from 'zod';
import type { CloudCredentials } from '../clouds/open.ts';
import type { Item } from '../kube/item.ts';
import type { Env } from '../kube/kubeconfig.ts';
import type { Reader } from '../kube/reader.ts';
import type { Kinds } from '../model/kind-aliases.ts';
import type { LeftoverQuery, LeftoverReport } from '../model/leftovers.ts';
import type { ClusterInfo, SafetyOption } from '../model/plan.ts';
import type { Request } from '../model/request.ts';
import type { Target } from '../model/targets.ts';
import type { TargetPlanner } from '../planning/targets/scope.ts';

type SchemaFactory = () => z.ZodObject;

/** The target that a schema accepts, with its defaults filled in. */
export type TargetOf<Schema extends SchemaFactory> = z.output<ReturnType<Schema>>;

export interface TargetDescriptor<Schema extends SchemaFactory = SchemaFactory, Parsed = TargetOf<Schema>> {
  /** The `type` in a request, and the word on the command line. */
  type: Parsed extends { type: infer Type extends string } ? Type : string;
  /** A strict object. The order of its keys enters digests, so add new keys at the end, and give them no default. */
  schema: Schema;
  loadPlanner(): Promise<TargetPlanner<Parsed>>;
  /**
   * For a target that is a whole cluster: finds it with the run's cloud credentials, in place of a kubeconfig or a
   * profile. Its cleanups follow the last check of its objects, and from then on the run leaves the API server alone.
   */
  loadClusterLocator?(): Promise<ClusterLocator<Parsed>>;
  identify(target: Parsed, context: IdentityContext): TargetIdentity;
  /** A few words for plans and lists of runs. `namespace` is the target's own, or else the default one. */
  describe(target: Parsed, namespace: string): string;
  /**
   * The fields, apart from `noHooks`, that are set and override a safety rule. Every view of a plan shows them first.
   * It may also list an option of the request, to say what else that permits with this target.
   */
  overrides?(target: Parsed, request: Request): SafetyOption[];
  /** Whether it needs cloud credentials, which an API token may be denied. */
  usesCloud: boolean;
  /** Whether it acts in every namespace, so that only an API token for all of them may use it. Default: no. */
  reachesWholeCluster?: boolean;
  /** Why a run of it cannot be undone, as the error for `undoFor` says it. Default: it can be. */
  noUndoBecause?: string;
  /** Whether its scope is the same whatever flags `replay --with` adds. Default: no. */
  hasFixedScope?: boolean;
  /** Whether it is about one object, so that a request may pin that object's UID. Default: no. */
  hasOneRoot?: boolean | ((target: Parsed) => boolean);
  /** The kinds in it that the user spelt freely, such as `deploy`. `identify` is told what the cluster makes of them. */
  kindAliases?(target: Parsed): string[];
  /** Fields that only say how long to wait. They enter no digest, and a request that joins a run may leave them out. */
  waitFields?: (keyof Parsed & string)[];
  /** What its planner reads of an object when it is asked again in mid-run. Any change to that makes the run plan again. */
  reads?(target: Parsed): TargetReads;
  /** Lets `each` match targets of this type, which must have a `name` and a `namespace`. */
  loadFinder?(): Promise<Finder>;
  /** The field that holds manifests, if any does. */
  manifestsField?: keyof Parsed & string;
  commandLine: CommandLine;
  /** Adds a cloud to `winddown leftovers`, with this target's credential flags. */
  leftovers?: { cloud: string; description: string; examples: string[]; load(): Promise<LeftoverFinder> };
  /** Lets the controller watch its roots. */
  controller?: ControllerSupport<Parsed>;
  /** Lets the environment variables of the tool that it replaces fill in a request. */
  environment?: ToolEnvironment<Parsed>;
  /** If a document without a kind, given as a manifest, comes from that tool: what it is, and what to do instead. */
  explainNonManifest?(document: Record<string, unknown>, file: string): string | undefined;
}

export type AnyDescriptor = TargetDescriptor<SchemaFactory, Target>;

/** Whatever is left out counts as read in full. A key that ends in a slash stands for all keys with that prefix. */
export interface TargetReads {
  labels?: string[];
  annotations?: string[];
  /** The specs of custom resources. */
  specs?: boolean;
}

/** As much of a descriptor as a target needs that has no words on the command line, and perhaps no planner. */
export type TargetNaming<Parsed> = Pick<
  TargetDescriptor<SchemaFactory, Parsed>,
  'type' | 'identify' | 'describe' | 'kindAliases' | 'noUndoBecause'
> &
  Partial<Pick<TargetDescriptor<SchemaFactory, Parsed>, 'loadPlanner'>>;

/** What a cloud says of a target's cluster, which need not exist. */
export interface LocatedCluster {
  /** `id` is the same whether or not it exists. `createdAt` is set if it does. */
  info: Pick<ClusterInfo, 'id' | 'name' | 'server' | 'createdAt'>;
  /** Absent if it has none. The certificate authority is in base64, as in a kubeconfig. */
  apiServer?: { url: string; certificateAuthority: string; token(): Promise<string> };
  /** For the target's planner. It is not stored. */
  description: unknown;
}

export type ClusterLocator<Parsed> = (
  target: Parsed,
  credentials: CloudCredentials,
  signal: AbortSignal,
) => Promise<LocatedCluster>;

/** It only reads. A read that fails after signing in is part of the report. */
export type LeftoverFinder = (
  query: LeftoverQuery,
  credentials: CloudCredentials,
  signal: AbortSignal,
) => Promise<LeftoverReport>;

export interface Search {
  /** Empty: everywhere. */
  namespace: string;
  labelSelector?: string;
}

export type Match = Pick<Item, 'name' | 'namespace' | 'createdAt'>;

/** `options` are the fields that each target will have besides its name and its namespace. */
export type Finder = (reader: Reader, search: Search, options: object) => Promise<Match[]>;

export interface IdentityContext {
  /** The target's own namespace, or else the default one. */
  namespace: string;
  kinds: Kinds;
}

/** Both parts are hashed and stored, so neither may change for a request that an earlier release accepted. */
export interface TargetIdentity {
  /** What the target names, however it was spelt. Requests with the same key never run side by side. */
  lockKey: unknown[];
  /** The key means the same target whichever cluster the request is filed under. */
  spansClusters?: boolean;
  /** What else decides which objects go. Options that are undefined or false are left out of the hash. */
  options?: Record<string, unknown>;
}

export interface CommandLine {
  /** With `RELEASE`, the target is given as `TYPE RELEASE`, and that word becomes its `name`. */
  operand?: string;
  /** Flags that it adds to `plan` and `destroy`. Several targets may list the same one. */
  flags?: Flag[];
  /** Which of kubectl's flags apply to it. */
  kubectlFlags?: ('recursive' | 'allNamespaces' | 'ignoreNotFound')[];
  /** For a target with many flags: they go on a subcommand, which has its own help. */
  subcommand?: Subcommand;
  /** Arguments of `winddown destroy`, for its help. */
  examples?: string[];
}

export interface Subcommand {
  description?: string;
  flags: Flag[];
  /** The arguments that follow `winddown plan` or `winddown destroy`. */
  examples: string[];
  /** A further word must follow, in place of a name. It becomes `field`, and brings flags of its own. */
  variants?: { field: string; byWord: Record<string, Subcommand> };
}

export interface Flag {
  /** Without the dashes. */
  name: string;
  /** As the help shows it: `<path>`, or `[bool]` if it may be left out. Default: the flag takes no value. */
  value?: string;
  help: string;
  /** The target's field that it sets, or false for none. Default: its name in camel case. */
  field?: string | false;
  choices?: readonly string[];
  /** Throws InputError, with a whole sentence, for a bad value. `earlier` is its last result, if the flag is repeated. */
  parse?(value: string, earlier?: unknown): unknown;
  /** Only on a subcommand. */
  required?: boolean;
  /** Manifests are read into the field. A credential file is handed to the engine, and never enters the request. */
  reads?: 'manifests' | 'credentials';
}

export interface RootKinds {
  group: string;
  kinds: string[];
}

export interface ControllerSupport<Parsed> {
  roots: RootKinds;
  /** A root of this kind is named `NAME` in a request, and any other `kind/NAME`. */
  defaultKind?: string;
  /** The target's fields that the controller's configuration may set. */
  options: (keyof Parsed & string)[];
  /** Picks the roots that get a finalizer, and may read their bodies. Default: those that have opted in. */
  qualifies?(root: Item): boolean;
}

export interface ToolEnvironment<Parsed> {
  /** The client's option that turns all of this off. */
  ignoredBy: string;
  /** Throws InputError for a variable that cannot be honoured. */
  fillIn(target: Parsed, env: Env): Parsed;
  /** The kubeconfig context that the tool would use. */
  context(env: Env): string | undefined;
}
