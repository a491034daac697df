import type { Item } from '../../kube/item.ts';
import type { Reader } from '../../kube/reader.ts';
import type { Blocker } from '../../model/blocker.ts';
import type { ClusterInfo, Entry, ExecutionPlan, FlagHint, KeepPatch, KeptBy, Via } from '../../model/plan.ts';
import type { ObjectName } from '../../model/ref.ts';
import type { Request } from '../../model/request.ts';
import type { PlannedEvent, Step } from '../../model/steps.ts';
import type { Knowledge } from '../knowledge/knowledge.ts';

/** An object that a target puts in scope. The rules may still keep it. */
export interface Member {
  item: Item;
  /** `explicit` and `named` members are pinned by UID in the first plan, so a recreated object is not taken for one. */
  via: Via;
  reason: string;
  flagHint?: FlagHint;
  /** Default: delete. `await` leaves the deleting to someone else. */
  action?: 'delete' | 'await' | 'keep';
  /** Default: by kind, or with its owner. */
  tier?: number;
  goneTier?: number;
  /** Removed once its DELETE has been accepted. */
  dropFinalizers?: string[];
  propagation?: Entry['propagation'];
  /** The target makes no sense without deleting it, so keeping it refuses the run. */
  essential?: boolean;
  /** It is the record that lists the other members. */
  isRecord?: boolean;
  /** The user did not ask for it. This names the installation that would take it along, if the user allows that. */
  collateralOf?: string;
  /** Markers from its manifest, which count like those on the live object. */
  declared?: { labels?: Record<string, string>; annotations?: Record<string, string> };
}

export const isPinned = ({ via }: { via: Via }): boolean => via === 'explicit' || via === 'named';

export interface Keep {
  item: Item;
  by: KeptBy;
  reason: string;
  flagHint?: FlagHint;
  via: Via;
  /** The UID of the object whose deletion would have led to this one. */
  reachedFrom?: string;
  /** The survivor that needs it. */
  neededBy?: Keep;
}

export interface WantedCleanup {
  provider: string;
  scope: ExecutionPlan['cleanups'][number]['scope'];
  /** Replaces `scope` while planning, for checks that hold only before the first change. */
  planningScope?: unknown;
  /** Replaces the request's grace period for its stages. */
  gracePeriodMs?: number;
  /**
   * More fields for `scope`, which follow from the objects and from what the plan does with them. A re-plan asks again,
   * and revises the plan if the answer has changed. It may throw BlockedError to refuse.
   */
  findings?(objects: Entry[]): ExecutionPlan['cleanups'][number]['findings'];
}

/** What the rules must know of a scope that empties a cluster. Its target places the operators, so none is surveyed. */
export interface WholeCluster {
  /** The UIDs of the kept members whose Pods keep their nodes. Those of the other kept members may lose them. */
  keepTheirNodes: string[];
  /** By the UID of a GitOps object: the workloads without which it restores nothing. */
  controllersOfManagers: Record<string, string[]>;
}

/** What a target's planner returns. It only reads and describes; rules, order and effects are the same for all. */
export interface Scope {
  members: Member[];
  absent?: ObjectName[];
  /** The request is only for its cleanups, so having no members does not mean that a target is missing. */
  hasNoTarget?: boolean;
  /** Ask the target again at each re-plan, to find late members and changed policies. */
  live?: boolean;
  /** Handed back as `previous.memory`. It is stored in history. */
  memory?: ExecutionPlan['memory'];
  /** Steps besides those that follow from the members. In a re-plan, leaving this out keeps the earlier ones. */
  steps?: Step[];
  events?: PlannedEvent[];
  cleanups?: WantedCleanup[];
  notes?: string[];
  /** A further note, for when there is neither a member nor a cloud resource. */
  emptyNote?: string;
  /** Refuses the run in that case, if there is no cloud resource to delete either. */
  absenceRefusal?: Blocker;
  stuckHint?: Blocker;
  /** The target claims to have seen every kind in this namespace (empty: in the cluster), so unread kinds refuse. */
  exhaustiveIn?: string;
  wholeCluster?: WholeCluster;
  /** Prune-only markers count. */
  pruning?: boolean;
  /** As if `--delete-volumes` were given. */
  deleteVolumes?: boolean;
  /** The names of CRDs that were installed with the members, but are not members themselves. */
  shippedCrds?(): string[];
  /** More objects that do not make a Namespace someone else's, such as a release's own records. */
  isBookkeeping?(item: Item): boolean;
  /** A rule of the target's own: given the survivors so far, what else must stay? */
  alsoKeep?(kept: ReadonlyMap<string, Keep>): { item: Item; reason: string }[];
  /** What to change on a survivor, besides detaching it. */
  keepPatch?(keep: Keep): KeepPatch | undefined;
}

/** What a target that is itself a cluster learns from its own locator. */
export interface ClusterInCloud {
  description: unknown;
  /** Why its API server cannot be read, if it cannot. The reader then finds no objects. */
  unreachable?: string;
}

export interface TargetContext {
  reader: Reader;
  knowledge: Knowledge;
  request: Request;
  cluster: ClusterInfo;
  /** The target's namespace, with the default filled in. */
  namespace: string;
  /** Set in a re-plan. By then the root may be gone, or have been recreated under the same name. */
  previous?: ExecutionPlan;
  /** In a first plan: that of the last run for this target, if it began and stopped short. */
  unfinished?: ExecutionPlan;
  inCloud?: ClusterInCloud;
}

/** Throws InputError for a request that makes no sense, and BlockedError to refuse. */
export type TargetPlanner<Target> = (target: Target, context: TargetContext) => Promise<Scope>;
