import { isBuiltIn } from '../../kube/discovery.ts';
import type { Item } from '../../kube/item.ts';
import { nameKey } from '../../model/ref.ts';
import { TIER } from '../../model/steps.ts';
import { type Decisions, type Deletion, itemsToDelete, type PlanContext } from '../context.ts';
import { hasControllerFinalizer } from '../knowledge/finalizers.ts';
import { append, closure } from '../observe/graph.ts';
import { isClaim, isContainer, isVolume, isWorkload } from '../observe/kinds.ts';
import { mountsOf } from '../observe/workloads.ts';
import { isBookkeeping } from '../rules/bookkeeping.ts';
import { isReclaimedByDriver } from '../rules/bound-volumes.ts';
import { orphaningOwners } from '../rules/detach.ts';
import { CrdsWithInstances } from './crds.ts';
import { FINALIZED_TIER } from './finalizer-tiers.ts';
import { naturalTiers } from './tiers.ts';

export interface Placement {
  item: Item;
  action: 'delete' | 'cascade' | 'await';
  tier: number;
  goneTier?: number;
  /** The owners, or the container, whose going it follows. */
  follows: Item[];
  /** Only its Namespace's or CRD's deletion removes it. */
  withContainer?: boolean;
  /** A GitOps controller deletes it. */
  pruned?: boolean;
  /** The UID of its leader, where the plan has to remember that. */
  leader?: string;
  orphan?: boolean;
  /** Set by `sequence`: what must be gone before it, and the length of the longest such chain in its tier. */
  after: Set<Placement>;
  depth: number;
  /** Set by `sequence`: what goes before it only because of an inferred reference. */
  afterInferred: Set<Placement>;
  /** Set by `sequence`: what `depends-on` or an integration makes wait for it, in any tier. */
  precedes: Set<Placement>;
  /** Set by `sequence`: how many owners lie between it and what we delete. */
  generation: number;
}

type Spot = Pick<Placement, 'action' | 'tier' | 'follows' | 'withContainer' | 'pruned' | 'leader'>;

/** Gives each object to delete its tier, and says whether we delete it or it goes with something else. */
export function place(context: PlanContext, decisions: Decisions): Map<string, Placement> {
  const { graph, members, previous, gone, request, pruning } = context;
  const naturalTier = naturalTiers(context, decisions);
  const crds = new CrdsWithInstances(context, decisions, naturalTier);
  const orphaning = orphaningOwners(context, decisions);
  const earlierNames = new Set(context.previousEntries.map(nameKey));
  const placed = new Map<string, Placement>();

  const ownersToDelete = (item: Item): Item[] =>
    graph.ownersOf(item).flatMap((uid) => decisions.toDelete.get(uid)?.item ?? []);
  const prunersToDelete = (item: Item): Item[] =>
    pruning.prunersOf(item).filter(({ uid }) => decisions.toDelete.has(uid));
  /** In a cycle of owners and managers, nothing goes unless we delete it. */
  const isInCycle = (item: Item): boolean => {
    const leaders = (each: Item): Item[] => {
      const owners = [...ownersToDelete(each), ...prunersToDelete(each)];
      const leader = decisions.toDelete.get(decisions.toDelete.get(each.uid)?.link?.leader.uid ?? '')?.item;
      return owners.length === 0 && leader ? [leader] : owners;
    };
    return closure(leaders(item), leaders).has(item);
  };
  const mountedBy = new Map<Item, Item[]>();
  for (const workload of itemsToDelete(decisions).filter(isWorkload)) {
    for (const claim of mountsOf(graph, workload).filter(isClaim)) append(mountedBy, claim, workload);
  }

  const goneTier = (item: Item): number => placementOf(item).goneTier ?? placementOf(item).tier;
  const latest = (items: Item[], floor: number): number =>
    items.reduce((most, item) => Math.max(most, goneTier(item)), floor);

  const firstContainerOf = (item: Item): Item | undefined =>
    graph
      .containersOf(item)
      .filter(({ uid }) => decisions.toDelete.has(uid))
      .sort((a, b) => goneTier(a) - goneTier(b))[0];

  const isOwned = (item: Item): boolean => {
    const owners = graph.ownersOf(item);
    // What belongs to its own Namespace or CRD is emptied out in order, like all else in there.
    if (graph.containersOf(item).some(({ uid }) => owners.includes(uid))) return false;
    return owners.length > 0 && owners.every((uid) => decisions.toDelete.has(uid) || gone.has(uid)) && !isInCycle(item);
  };

  const withOwners = (item: Item, own: number, direct: boolean): Spot => {
    const follows = ownersToDelete(item);
    const tier = follows.length > 0 ? latest(follows, Number.NEGATIVE_INFINITY) : (previous.get(item.uid)?.tier ?? own);
    if (isVolume(item))
      return { action: members.has(item.uid) && !isReclaimedByDriver(item) ? 'delete' : 'await', tier, follows };
    const orphaned = request.cascade === 'orphan' || [item, ...follows].some((each) => orphaning.has(each));
    const entry = previous.get(item.uid);
    // A re-plan stands by an earlier decision not to wait for the owners, whose tiers may have moved since.
    const waited = entry?.after?.some((at) => follows.some(({ uid }) => uid === context.previousEntries[at]?.uid));
    if (entry?.action === 'delete' && !(orphaned && waited)) return { action: 'delete', tier: entry.tier, follows: [] };
    const uncontrolled = direct && !item.owners.some((owner) => owner.controller);
    // When a cluster is emptied, much goes late although its operator stays, such as a node with all that it owns.
    const mayLoseOperator = !context.scope.wholeCluster || (follows.some(isWorkload) && hasControllerFinalizer(item));
    const needsOperator =
      mayLoseOperator && item.finalizers.length > 0 && own < TIER.operators && tier >= TIER.operators;
    const container = firstContainerOf(item);
    const outlivesContainer = container && placementOf(container).action === 'delete' && goneTier(container) <= tier;
    // A controller that stands until its Namespace goes would only make the object again.
    const isRemade = follows.some(
      (owner) =>
        placementOf(owner).withContainer && item.owners.some(({ uid, controller }) => controller && uid === owner.uid),
    );
    if (outlivesContainer && (isRemade || context.knowledge.isFixture(item)) && !needsOperator) {
      return { action: 'cascade', tier: goneTier(container), follows: [container], withContainer: true };
    }
    if (own < tier && (uncontrolled || needsOperator || outlivesContainer || own === TIER.admission)) {
      return { action: 'delete', tier: own, follows: [] };
    }
    if (orphaned && isContainer(item) && own > tier) return { action: 'delete', tier: own, follows: [] };
    return { action: orphaned ? 'delete' : 'cascade', tier, follows };
  };

  /** For an object that is in the plan only because it goes after its leader. */
  const withLeader = ({ item, via, link: reachedBy }: Deletion, own: number): Spot | undefined => {
    const entry = previous.get(item.uid);
    if (via !== 'owner' || entry?.action === 'delete') return undefined;
    const isGoing = (uid: string): boolean => decisions.toDelete.has(uid) || gone.has(uid);
    const link = reachedBy ?? graph.linksToLeaders(item).find((each) => isGoing(each.leader.uid));
    if (!link) return undefined;
    const { action, isHeldByLeader } = link;
    const leader = decisions.toDelete.get(link.leader.uid)?.item;
    const earliest = leader ? goneTier(leader) : (entry?.tier ?? own);
    // What we delete ourselves also keeps its usual place, so that a Secret outlasts the workloads that mount it.
    const tier = action === 'delete' ? Math.max(earliest, own) : earliest;
    const follows = leader && tier === earliest ? [leader] : [];
    return { action, tier, follows, leader: isHeldByLeader ? link.leader.uid : undefined };
  };

  /** The Namespace or CRD that takes an object along, where we do not delete it first. */
  const carrierOf = (item: Item, own: number, putBack: boolean): Item | undefined => {
    // A manager may prune its own Namespace, so it does not wait for that.
    if (pruning.appliedBy(item).length > 0) return undefined;
    const entry = previous.get(item.uid);
    const container = firstContainerOf(item);
    if (!container || entry?.action === 'delete') return undefined;
    const { action, tier } = placementOf(container);
    const carried = members.has(item.uid)
      ? action === 'cascade' && tier <= own
      : action !== 'delete' || putBack || context.undeletable?.has(item.uid) || isBookkeeping(context, item);
    return carried || context.grants?.has(item.uid) ? container : undefined;
  };

  const spotOf = (deletion: Deletion): Spot => {
    const { item, container } = deletion;
    const member = members.get(item.uid);
    const entry = previous.get(item.uid);
    const own = member?.tier ?? (context.grants?.has(item.uid) ? TIER.ownGrants : naturalTier(item));
    // Deleting a volume's object ourselves could leak the storage behind it.
    const isDriversWork = isReclaimedByDriver(item) && !isOwned(item);
    if (member?.action === 'await' || isDriversWork) return { action: 'await', tier: own, follows: [] };
    const taker =
      context.leftToContainer?.has(item.uid) || entry?.withContainer ? firstContainerOf(item) : crds.takerOf(item);
    if (taker) return { action: 'cascade', tier: goneTier(taker), follows: [taker], withContainer: true };
    const hasCrdTier = own === TIER.crds || own === FINALIZED_TIER;
    const earlyTier = hasCrdTier && !member?.goneTier && !isOwned(item) ? crds.tierOf(item) : undefined;
    if (earlyTier && prunersToDelete(item).length === 0) return { action: 'delete', tier: earlyTier, follows: [] };
    if (member?.tier !== undefined || member?.dropFinalizers) return { action: 'delete', tier: own, follows: [] };
    const [pruner] = prunersToDelete(item);
    if (pruner && !isInCycle(item)) {
      return { action: 'cascade', tier: goneTier(pruner), follows: [pruner], pruned: true };
    }
    if (isOwned(item)) return withOwners(item, own, (!!member && member.via !== 'owner') || !!container);
    const led = withLeader(deletion, own);
    if (led) return led;

    const putBack = !entry && earlierNames.has(nameKey(item));
    const carrier = carrierOf(item, own, putBack);
    if (carrier) return { action: 'cascade', tier: goneTier(carrier), follows: [carrier], withContainer: true };
    // Whatever put it back may be one of the operators, so it is deleted again only after them.
    const floor = putBack && (isBuiltIn(item) || item.finalizers.length === 0) ? Math.max(own, TIER.config) : own;
    const lastUser = latest(mountedBy.get(item) ?? [], Number.NEGATIVE_INFINITY);
    return { action: 'delete', tier: entry?.tier ?? (lastUser > floor ? lastUser + 1 : floor), follows: [] };
  };

  function placementOf(item: Item): Placement {
    const known = placed.get(item.uid);
    if (known) return known;
    // Entered before it is worked out, in case the question leads back here.
    const placement: Placement = {
      item,
      action: 'delete',
      tier: naturalTier(item),
      follows: [],
      after: new Set(),
      afterInferred: new Set(),
      precedes: new Set(),
      depth: 0,
      generation: 0,
    };
    placed.set(item.uid, placement);
    const deletion = decisions.toDelete.get(item.uid);
    return Object.assign(placement, deletion && spotOf(deletion), {
      orphan: orphaning.has(item),
      goneTier: members.get(item.uid)?.goneTier,
    });
  }

  for (const { item } of decisions.toDelete.values()) placementOf(item);
  return placed;
}
