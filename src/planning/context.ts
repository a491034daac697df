import type { Item } from '../kube/item.ts';
import type { Blocker } from '../model/blocker.ts';
import type { Entry, Installation, KeepFlag, KeptElsewhere, Unread, Via } from '../model/plan.ts';
import type { Ref } from '../model/ref.ts';
import type { Request } from '../model/request.ts';
import type { Knowledge } from './knowledge/knowledge.ts';
import type { Graph } from './observe/graph.ts';
import type { Link } from './observe/links.ts';
import type { Operators } from './observe/operators.ts';
import type { Pruning } from './observe/pruning.ts';
import type { TemplateClaims } from './observe/workloads.ts';
import type { Keep, Member, Scope } from './targets/scope.ts';
import type { Uninstall } from './uninstall/uninstall.ts';

export interface Facts {
  /** False for a request's first plan. True when a run that has begun applies the rules again to what is left. */
  isReplan: boolean;
  request: Request;
  scope: Scope;
  graph: Graph;
  keepFlags: KeepFlag[];
  /** Set for a step of a sequence. */
  keptElsewhere?: KeptElsewhere;
  /** The UIDs that steps which run side by side with this one delete. An operator among them takes nothing over. */
  deletedAlongside?: ReadonlySet<string>;
  /** What `mustExist` would find missing, as a phrase. */
  absence?: string;
  unread: Unread[];
  /** The unread kinds that the caller may delete. Known only where permissions are checked. */
  deletableUnread?: Unread[];
  /** The entries of the plan that is being made again, in order. A first plan has none. */
  previousEntries: Entry[];
  /** Deleted by an earlier run, whose work on their dependents this one takes up. */
  formerOwners?: Ref[];
  /** What that run was still to delete. */
  leftovers?: Item[];
  /** Set if the scope removes an operator, or the request says what becomes of one's instances. */
  uninstall?: Uninstall;
  installations?: Installation[];
  /** The survivors have been detached once already. */
  detached?: boolean;
  /** Contents that the caller may not delete itself, and so go with their Namespace or CRD. */
  undeletable?: ReadonlySet<string>;
  /** Contents whose DELETE admission denies, perhaps only until their Namespace is terminating. */
  leftToContainer?: ReadonlySet<string>;
  /** The RBAC objects and the ServiceAccount by which the run itself may act. */
  grants?: ReadonlySet<string>;
}

/** Everything that rules and order read. They make no request. */
export interface PlanContext extends Facts {
  knowledge: Knowledge;
  members: ReadonlyMap<string, Member>;
  previous: ReadonlyMap<string, Entry>;
  /** By UID: what was to be deleted and is gone now. */
  gone: ReadonlyMap<string, Ref>;
  namedNamespaces: ReadonlySet<string>;
  templateClaims: TemplateClaims;
  operators: Operators;
  pruning: Pruning;
}

export interface Deletion {
  item: Item;
  via: Via;
  reason: string;
  /** It follows from an object that was given as KIND/NAME. */
  explicit: boolean;
  /** The Namespace or CRD that holds it and is to be deleted. */
  container?: Item;
  /** The UID of the object whose deletion leads to this one, unless that is its container. */
  reachedFrom?: string;
  /** The link by which it came into the plan, if it is a follower. */
  link?: Link;
}

/** Both are keyed by UID. */
export interface Decisions {
  toDelete: Map<string, Deletion>;
  kept: Map<string, Keep>;
}

/** A rule that finds more survivors. It may name objects that are not to be deleted; those are ignored. */
export type KeepRule = (context: PlanContext, decisions: Decisions) => Omit<Keep, 'via'>[];

export const itemsToDelete = ({ toDelete }: Decisions): Item[] =>
  Array.from(toDelete.values(), (deletion) => deletion.item);

export function wasPlannedForDeletion({ previous }: PlanContext, item: Item): boolean {
  const entry = previous.get(item.uid);
  return entry !== undefined && entry.action !== 'keep';
}

/** The survivor at the start of the chain that keeps this one. */
export function originOf(keep: Keep): Keep {
  let origin = keep;
  while (origin.neededBy) origin = origin.neededBy;
  return origin;
}

/** A rule's refusal, with the objects that it concerns. `--explain` reads those, and a blocked run probes them. */
export type RuleRefusal = Blocker & { about: (Item | { uid: string })[] };
