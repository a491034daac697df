import { isBuiltIn } from '../../../kube/discovery.ts';
import type { Item } from '../../../kube/item.ts';
import type { Entry } from '../../../model/plan.ts';
import { describe } from '../../../model/ref.ts';
import { TIER } from '../../../model/steps.ts';
import { backendsOf } from '../../observe/backends.ts';
import { isAdmission, isClaim, isVolume, isWorkload } from '../../observe/kinds.ts';
import { mountsOf } from '../../observe/workloads.ts';
import { tierJustBefore } from '../../order/sub-tiers.ts';
import { tierOfKind } from '../../order/tiers.ts';
import { isReclaimedByDriver } from '../../rules/bound-volumes.ts';
import type { Member } from '../scope.ts';
import { isBilled, type Tree } from './trees.ts';
import { itemsOf, type Observations, type Verdicts } from './verdicts.ts';

type Entries = ReadonlyMap<string, Entry>;

const toMember = (item: Item, reason: string, more: Partial<Member> = {}): Member => ({
  item,
  via: 'selector',
  reason,
  ...more,
});

/** What a controller has started since the plan is probably part of its cleanup, such as a Pod that wipes a volume. */
function isCleanupWork({ graph, controllers }: Observations, { root, programs }: Tree): boolean {
  if (!isWorkload(root) || root.kind === 'CronJob' || programs.length > 0) return false;
  return controllers.makersOf(root).length > 0 && !mountsOf(graph, root).some(isClaim);
}

/** The evidence against an object may go before the object does, so a re-plan stands by what was approved. */
export function followEarlierPlan(seen: Observations, verdicts: Verdicts, earlier: Entries): void {
  for (const [tree, verdict] of verdicts) {
    const entry = earlier.get(tree.root.uid);
    if (!entry) {
      if (isCleanupWork(seen, tree)) verdicts.set(tree, { action: 'ignore' });
    } else if (entry.keptBy === 'target' && verdict.action !== 'keep') {
      verdicts.set(tree, { action: 'spare', reason: entry.reason });
    } else if (entry.action !== 'keep' && verdict.action !== 'keep') {
      const isMember = entry.via === 'selector';
      verdicts.set(
        tree,
        isMember ? { action: 'delete', reason: entry.reason, tier: entry.tier } : { action: 'ignore' },
      );
    }
  }
}

function treeMembers(seen: Observations, verdicts: Verdicts): Member[] {
  const { graph, controllers, keptNamespaces } = seen;
  const going = new Set(itemsOf(verdicts, ({ action }) => action === 'delete').map(({ uid }) => uid));
  /** Its controller deletes it along with another object, and might put it back if it went first. */
  const isFollower = (item: Item): boolean =>
    !isBuiltIn(item) &&
    graph.linksToLeaders(item).some(({ leader, action }) => action === 'await' && going.has(leader.uid));

  return [...verdicts].flatMap(([{ root, items }, verdict]): Member[] => {
    if (verdict.action === 'ignore') return [];
    if (verdict.action === 'keep') return [toMember(root, verdict.reason, { action: 'keep' })];
    if (verdict.action !== 'delete') {
      // A kept object has to be alive at the end, and a controller may remove what it made once that has no use.
      const mayVanish = controllers.makersOf(root).length > 0 && !items.some(isBilled);
      return mayVanish ? [] : [toMember(root, verdict.reason, { action: 'keep' })];
    }
    if (isFollower(root)) return [];
    const elsewhere = items.filter(({ namespace }) => namespace !== root.namespace && keptNamespaces.has(namespace));
    return [
      toMember(root, verdict.reason, { tier: verdict.tier }),
      ...elsewhere.map((item) => toMember(item, keptNamespaces.get(item.namespace) ?? '', { action: 'keep' })),
    ];
  });
}

/** A volume that a driver reclaims follows its claim without being a member. These are the others under Delete. */
function volumeMembers({ graph }: Observations, going: ReadonlySet<Item>, earlier: Entries): Member[] {
  return graph.ofKind(isVolume).flatMap((volume): Member[] => {
    const { persistentVolumeReclaimPolicy: policy, claimRef } = volume.body?.spec ?? {};
    if (policy !== 'Delete' || !claimRef?.uid || earlier.get(volume.uid)?.via === 'owner') return [];
    const claim = graph.get(claimRef.uid);
    if (!isReclaimedByDriver(volume))
      return claim && going.has(claim) ? [toMember(volume, `bound to ${describe(claim)}`)] : [];
    const reason = 'its claim is gone, and its driver has yet to delete it';
    return claim || earlier.has(claimRef.uid) ? [] : [toMember(volume, reason, { action: 'await' })];
  });
}

/**
 * A webhook or an aggregated API that has lost its backend would fail the deletions that follow. It goes no sooner than
 * it must, so that it can still deny the deletions before that.
 */
function admissionMembers({ graph, controllers }: Observations, verdicts: Verdicts): Member[] {
  const tiers = new Map<Item, number>();
  for (const [{ root, items }, verdict] of verdicts) {
    if (verdict.action !== 'delete') continue;
    for (const item of items) tiers.set(item, verdict.tier ?? tierOfKind(graph.knowledge, root));
  }
  return graph.ofKind(isAdmission).flatMap((item) => {
    const lost = backendsOf(graph, item).flatMap((service) => {
      const programs = controllers.behind(service);
      if (tiers.has(service)) return [service];
      return programs.every((program) => tiers.has(program)) ? programs : [];
    });
    const [first] = lost;
    if (!first || tiers.has(item)) return [];
    const tier = tierJustBefore(Math.min(...lost.flatMap((each) => tiers.get(each) ?? [])), TIER.admission);
    return toMember(item, `its backend ${describe(first)} goes`, { tier });
  });
}

export function toMembers(seen: Observations, verdicts: Verdicts, earlier: Entries): Member[] {
  const members = treeMembers(seen, verdicts);
  const going = new Set(itemsOf(verdicts, ({ action }) => action === 'delete'));
  const all = [...members, ...volumeMembers(seen, going, earlier), ...admissionMembers(seen, verdicts)];
  const known = new Set(all.map(({ item }) => item.uid));
  const approved = [...earlier.values()].flatMap(({ uid, via, action, reason, tier }) => {
    const item = via === 'selector' && action === 'delete' && !known.has(uid) && seen.graph.get(uid);
    return item ? toMember(item, reason, { tier }) : [];
  });
  return [...all, ...approved];
}
