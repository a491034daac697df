import type { Item } from '../../kube/item.ts';
import { describe } from '../../model/ref.ts';
import type { Decisions, KeepRule, PlanContext } from '../context.ts';
import { dependenciesOf } from '../observe/depends-on.ts';
import { isClaim, isVolume } from '../observe/kinds.ts';
import { mountsOf } from '../observe/workloads.ts';
import type { Keep } from '../targets/scope.ts';
import { linksInForce } from './spared-followers.ts';
import { inseparableOwnersOf } from './taken-dependents.ts';
import { isSpared } from './whole-cluster.ts';

/** The controllers that a cluster's teardown spares are needed until its nodes go, and must not keep those. */
function dependentsOf({ graph, scope }: PlanContext, survivor: Keep): Item[] {
  const dependents = graph.dependentsOf(survivor.item.uid);
  const { wholeCluster } = scope;
  return wholeCluster && isSpared(wholeCluster.keepTheirNodes, survivor)
    ? dependents.filter(({ kind }) => kind !== 'Pod')
    : dependents;
}

/** Each with how it relates to the survivor. */
function needsOf(context: PlanContext, survivor: Keep, decisions: Decisions): [Item[], string][] {
  const { item } = survivor;
  const { toDelete } = decisions;
  const { graph, templateClaims } = context;
  const claim = isVolume(item) ? graph.get(item.body?.spec?.claimRef?.uid) : undefined;
  const volume = isClaim(item) ? graph.volumeOf(item) : undefined;
  // A follower that only winddown would delete can simply be left in place.
  const takers = linksInForce(context, toDelete, graph.linksToLeaders(item)).filter(
    ({ action }) => action !== 'delete',
  );
  const leaders = takers.flatMap(({ leader }) => toDelete.get(leader.uid)?.item ?? []);
  const followers = graph
    .linksToFollowers(item.uid)
    .flatMap(({ follower, rule, action }) => (rule || action === 'delete' ? follower : []));
  return [
    [graph.containersOf(item).filter((container) => toDelete.has(container.uid)), 'holds'],
    [[claim, volume, ...followers].filter((each) => each !== undefined), 'bound to'],
    [[...leaders, ...inseparableOwnersOf(context, decisions, item)], 'its deletion would also delete'],
    [dependentsOf(context, survivor), 'owned by'],
    [[...mountsOf(graph, item), ...templateClaims.of(item)], 'used by'],
    [dependenciesOf(context, item).found, 'needed by'],
  ];
}

/**
 * A survivor keeps its Namespace and CRD, its dependents and followers, what it mounts, what it depends on, and whatever
 * would take it along without owning it, at any depth.
 */
export const keepWhatSurvivorsNeed: KeepRule = (context, decisions) => {
  const needed = new Map(decisions.kept);
  // The map grows while it is walked.
  for (const survivor of needed.values()) {
    for (const [items, relation] of needsOf(context, survivor, decisions)) {
      for (const item of items.filter(({ uid }) => !needed.has(uid))) {
        const reason = `${relation} ${describe(survivor.item)}, which stays`;
        needed.set(item.uid, { item, by: 'survivor', via: 'owner', reason, neededBy: survivor } satisfies Keep);
      }
    }
  }
  return [...needed.values()];
};
