// The planner stops at the first rule that keeps an object. These ask every rule, including those that were overridden.

import type { Item } from '../../kube/item.ts';
import type { AppliedRule } from '../../model/decision.ts';
import type { Via } from '../../model/plan.ts';
import { describe } from '../../model/ref.ts';
import type { Request } from '../../model/request.ts';
import { flagName } from '../../model/text.ts';
import type { Decisions, PlanContext, RuleRefusal } from '../context.ts';
import { keepCollateral } from '../rules/collateral.ts';
import { decide, KEEP_RULES } from '../rules/decide.ts';
import { keptByFlag, keptByOtherStep } from '../rules/keep-flag.ts';
import { honouredMarkers, markersOf, reasonOfMarker } from '../rules/keep-markers.ts';
import { keepWhatSurvivorsNeed } from '../rules/survivors.ts';
import { keptVolume } from '../rules/volumes.ts';
import type { Keep } from '../targets/scope.ts';

const MOST_SURVIVORS = 5;

/** The options that override a rule, each with the value that does not. */
const OVERRIDES: Partial<Request> = {
  ignoreKeep: [],
  deleteVolumes: false,
  deleteCrds: false,
  keepInstances: false,
  allowCollateral: false,
  allowManaged: false,
  allowUnread: false,
};

const staysFor = (keep: Keep | undefined, item: Item): boolean =>
  !!keep && (keep.item.uid === item.uid || staysFor(keep.neededBy, item));

/** Each rule that would keep the object by itself. */
export function rulesThatKeep(
  context: PlanContext,
  { toDelete, kept }: Decisions,
  item: Item,
  via: Via,
): AppliedRule[] {
  const member = context.members.get(item.uid);
  const alone = [
    member?.action === 'keep' ? { by: 'target', reason: member.reason } : undefined,
    ...context.keepFlags.map((flag) => keptByFlag({ keepFlags: [flag] }, item)),
    ...honouredMarkers(context, item).map((marker) => ({ by: 'marker', reason: reasonOfMarker(marker) })),
    keptByOtherStep(context.keptElsewhere, item),
    keptVolume(context, item, via),
  ];
  // The other rules look only at what is to be deleted, so they are asked as if nothing had kept it yet.
  const asIfDeleted: Decisions = {
    toDelete: new Map(toDelete).set(item.uid, { item, via, reason: '', explicit: via === 'explicit' }),
    kept: new Map([...kept].filter(([, keep]) => !staysFor(keep, item))),
  };
  const isAboutIt = (keep: Pick<Keep, 'item'>): boolean => keep.item.uid === item.uid;
  const inContext = [...KEEP_RULES, keepCollateral].flatMap((rule) => rule(context, asIfDeleted).filter(isAboutIt));
  const forSurvivors = asIfDeleted.kept
    .entries()
    .flatMap((survivor) =>
      keepWhatSurvivorsNeed(context, { ...asIfDeleted, kept: new Map([survivor]) }).filter(isAboutIt),
    )
    .take(MOST_SURVIVORS);
  return [kept.get(item.uid), ...alone, ...inContext, ...forSurvivors].flatMap((keep) =>
    keep ? { rule: keep.by, effect: 'keeps', evidence: keep.reason } : [],
  );
}

export function refusalsAbout(item: Item, refusals: RuleRefusal[]): AppliedRule[] {
  return refusals
    .filter(({ about }) => about.some(({ uid }) => uid === item.uid))
    .map(({ cause, message }) => ({ rule: cause, effect: 'refuses', evidence: message }));
}

/** The rules that would have kept an object that goes, or refused to delete it, had the request not said otherwise. */
export function rulesWaived(context: PlanContext, item: Item): AppliedRule[] {
  const { request, members, knowledge } = context;
  const byFlag = Object.entries(OVERRIDES).flatMap(([option, off]) => {
    const given = request[option as keyof Request];
    if (Array.isArray(given) ? given.length === 0 : !given) return [];
    const { kept, refusals } = decide({ ...context, request: { ...request, [option]: off } });
    const keep = kept.get(item.uid);
    const found = keep ? [{ rule: keep.by, evidence: keep.reason }] : refusalsAbout(item, refusals);
    return found.map(({ rule, evidence }) => ({ rule, evidence: `${evidence} (the request has ${flagName(option)})` }));
  });
  const pruneOnly = markersOf(item, members.get(item.uid)?.declared, knowledge.markers)
    .filter((marker) => marker.pruneOnly && !context.scope.pruning)
    .map((marker) => ({
      rule: 'marker',
      evidence: `${reasonOfMarker(marker)} (this marker counts only when a run prunes)`,
    }));
  const [set] = request.deleteVolumes ? [] : context.templateClaims.setsOf(item);
  const askedFor = set
    ? [{ rule: 'volume', evidence: `claim of ${describe(set)} (the target covers the claim itself)` }]
    : [];
  return [...byFlag, ...pruneOnly, ...askedFor].map((rule) => ({ ...rule, effect: 'waived' }));
}
