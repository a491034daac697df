import type { Item } from '../../kube/item.ts';
import type { AppliedRule } from '../../model/decision.ts';
import type { OrderRule } from '../../model/integration.ts';
import { DEPENDS_ON } from '../../model/markers.ts';
import type { Entry } from '../../model/plan.ts';
import { describeSome } from '../../model/ref.ts';
import type { Selection } from '../../model/selection.ts';
import { someOf } from '../../model/text.ts';
import { type Decisions, itemsToDelete, type PlanContext } from '../context.ts';
import { controllerFinalizersOf } from '../knowledge/finalizers.ts';
import { isSelected, valuesIn } from '../knowledge/matching.ts';
import { dependenciesOf } from '../observe/depends-on.ts';
import { isContainer, isWorkload } from '../observe/kinds.ts';
import { naturalTiers, tierOfKind } from '../order/tiers.ts';

const STAGES = { first: 'it is deleted in the first stage', afterVolumes: 'it is deleted after claims and volumes' };

const about = (words: string, objects: (Item | Entry)[]): string[] =>
  objects.length > 0 ? [`${words} ${describeSome(objects)}`] : [];

function evidenceOf(
  { delete: first, before, stage, byWave, sameNamespace }: OrderRule,
  item: Item,
  going: Item[],
): string[] {
  const others = (selection: Selection): Item[] =>
    going.filter(
      (each) => each !== item && isSelected(selection, each) && (!sameNamespace || each.namespace === item.namespace),
    );
  if (before && isSelected(before, item)) return about('it waits for', others(first));
  if (!isSelected(first, item)) return [];
  if (before) return about('it is deleted before', others(before));
  if (stage) return isContainer(item) ? [] : [STAGES[stage]];
  return valuesIn(item, { annotation: byWave }).map(
    (wave) => `it has ${byWave}: ${wave}, and higher numbers are deleted first`,
  );
}

function rulesOfRole(context: PlanContext, decisions: Decisions, item: Item): [string, string[]][] {
  const [tier, usual] = [naturalTiers(context, decisions)(item), tierOfKind(context.knowledge, item)];
  const finalizers = controllerFinalizersOf(item);
  if (tier < usual && finalizers.length > 0)
    return [
      [
        'finalizer',
        [`it is deleted earlier than others of its kind, while the controller of ${someOf(finalizers)} still runs`],
      ],
    ];
  if (tier > usual && isWorkload(item))
    return [
      ['operator', ['it is deleted later than other workloads, because it serves objects that the plan deletes']],
    ];
  return [];
}

/** The rules that give an object its place, besides its kind. `entries` is the plan that `entry` belongs to. */
export function rulesThatOrder(
  context: PlanContext,
  decisions: Decisions,
  item: Item,
  { entry, entries }: { entry: Entry; entries: Entry[] },
): AppliedRule[] {
  const going = itemsToDelete(decisions);
  const position = entries.indexOf(entry);
  const dependencies = dependenciesOf(context, item).found.filter(({ uid }) => decisions.toDelete.has(uid));
  const dependents = going.filter((each) => dependenciesOf(context, each).found.includes(item));
  const referring = (entry.afterInferred ?? []).flatMap((at) => entries[at] ?? []);
  const referredTo = entries.filter(({ afterInferred }) => afterInferred?.includes(position));
  const found: [rule: string, evidence: string[]][] = [
    ...rulesOfRole(context, decisions, item),
    ['depends-on', about(`by its ${DEPENDS_ON}, it is deleted before`, dependencies)],
    ['depends-on', about(`it waits for the objects that name it in ${DEPENDS_ON}:`, dependents)],
    ['reference', about('a finalizer may need it, so it waits for what refers to it:', referring)],
    ['reference', about('a finalizer may need what it refers to, so it is deleted before', referredTo)],
    ...context.knowledge.integrations.map(({ name, order = [] }): [string, string[]] => [
      `integration ${name}`,
      order.flatMap((rule) => evidenceOf(rule, item, going)),
    ]),
  ];
  return found.flatMap(([rule, all]) => all.map((evidence): AppliedRule => ({ rule, effect: 'orders', evidence })));
}
