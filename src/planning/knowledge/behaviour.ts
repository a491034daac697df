import type { Item } from '../../kube/item.ts';
import type { Reader } from '../../kube/reader.ts';
import type { Blocker } from '../../model/blocker.ts';
import type { ExecutionPlan } from '../../model/plan.ts';
import type { ObjectName } from '../../model/ref.ts';
import type { Decisions, PlanContext, RuleRefusal } from '../context.ts';
import type { Graph } from '../observe/graph.ts';
import type { Link } from '../observe/links.ts';
import type { Prune } from '../observe/pruning.ts';
import type { Scope } from '../targets/scope.ts';

/** What a live manager's controller puts back once it is deleted. */
export interface Restoration {
  /** The objects for which `claimsOn` returns this name may be its own. */
  claim: string;
  /** What it says it has applied, where it keeps a list. */
  inventory: ObjectName[] | undefined;
}

export interface UninstallOptions {
  noHooks: boolean;
  /** The tier in which the Namespace begins to go. It is early if an owner or a controller takes the Namespace along. */
  namespaceTier: number;
  /** Whether the target or a controller does the uninstall, given the latest record. */
  isUninstalledByOthers(record: Item): boolean;
}

/** Both functions get the tool's records in one Namespace, without their bodies. */
export interface Uninstaller {
  /** What the uninstall adds to deleting the contents of the Namespace. */
  uninstall(reader: Reader, records: Item[], options: UninstallOptions): Promise<Scope>;
  /** For a re-plan, with the `memory` that `uninstall` returned. Throws BlockedError if the records have changed. */
  recheck(records: Item[], previous: ExecutionPlan, memory: Scope['memory']): Scope;
}

/** A deployment tool whose installations are uninstalled before the Namespace that holds their records is deleted. */
export interface Installer {
  /** Runs store this name. */
  tool: string;
  isRecord(item: Item): boolean;
  load(): Promise<Uninstaller>;
}

/** Builds a command that reaches the cluster under diagnosis. */
export type CommandBuilder = (program: 'kubectl' | 'winddown', words: string) => string;

/** What the plan for a whole cluster should say of one third party, and how long to give it. */
export interface TeardownAdvice {
  note: string;
  /** Once these objects are gone, the nodes stay for this long. */
  wait?: { after: Item[]; ms: number; summary: string };
}

/**
 * The part of a built-in integration that data cannot express. Each function is asked about objects of every kind.
 * Whatever it reads of a custom resource's body must be declared under `reads`.
 */
export interface Behaviour {
  installer?: Installer;
  /** Reads more objects that the functions below need, given those that may be deleted. */
  observe?(reader: Reader, candidates: Item[]): Promise<Item[]>;
  /** Undefined unless this is one of its `managers`, and deleting it prunes. */
  cascades?(manager: Item): Prune | undefined;
  /** How an object names the managers that may have applied it. Managers are read only if some object names one. */
  claimsOn?(item: Item): string[];
  /** Undefined unless this is one of its `managers`, and it heals what it applied to this cluster. */
  restores?(manager: Item): Restoration | undefined;
  /** Pairs in which the first must be gone before the second, given what the run deletes itself and all that goes. */
  order?(deleted: Item[], all: Item[]): [Item, Item][];
  /** Whether the operator leaves this follower alone after all, for example because it is configured to. */
  spares?(link: Link, context: PlanContext, toDelete: Decisions['toDelete']): boolean;
  /** Whether another object's deletion policy saves the data that this one stands for. */
  retains?(item: Item, graph: Graph): boolean;
  /** Refuses to delete one object, whatever else is in the plan. */
  protects?(item: Item, context: PlanContext): Blocker | undefined;
  /** Refuses a plan, once it is settled what goes and what stays. */
  refuse?(context: PlanContext, decisions: Decisions): RuleRefusal[];
  /** For a plan that empties a cluster. The graph has all its objects, and the bodies of its workloads. */
  adviseTeardown?(graph: Graph, going: Item[]): TeardownAdvice[];
  /** The objects that a terminating one's operator deletes and waits for, where no ownerReference leads to them. */
  waitsFor?(item: Item): ObjectName[];
  /** Explains a terminating object that its operator holds on purpose. It replaces the advice to remove a finalizer. */
  diagnose?(item: Item, command: CommandBuilder): Blocker | undefined;
}
