import type { Plan, PlannedObject } from '../../model/plan.ts';
import { inStep, keptTitleOf, reasonOf, totalsOf, wavesOf } from '../../model/plan-wording.ts';
import { kindKey, shortName } from '../../model/ref.ts';
import { isDescribedInPlan } from '../../model/step-types.ts';
import { unreadName } from '../../model/text.ts';
import { type Line, type Span, table } from '../terminal.ts';
import { abridged, byKind, FEW, FEW_NOTABLE, section, someNames } from './groups.ts';
import { renderHazards } from './hazards.ts';
import { renderReason } from './reason.ts';
import { renderPlannedSteps } from './sequence.ts';

const VERBS = {
  delete: ['red', 'delete'],
  cascade: ['dim', 'cascade'],
  await: ['dim', 'await'],
  keep: ['green', 'keep'],
  restore: ['green', 'restore'],
  skip: ['dim', 'skip'],
} as const;

/** `owned by ReplicaSet shop/web-5d8f7` becomes `owned by ReplicaSet ...`. */
const gist = (reason: string): string => reason.replace(/\b([A-Z][A-Za-z0-9]+) [a-z0-9][\w.:/-]*/g, '$1 ...');

/** A row for each object of a kind while they are few, then one for each reason, then one for each sort of reason. */
function rows(objects: PlannedObject[], few: number): Span[][] {
  return [...Map.groupBy(objects, (each) => `${each.action} ${kindKey(each)}`).values()].flatMap((same) => {
    const [{ action, kind }] = same as [PlannedObject];
    const verb: Span = [...VERBS[action]];
    const why = (reason: string): Span => (action === 'keep' ? reason : ['dim', reason]);
    if (same.length <= few)
      return same.map((each) => [verb, kind, shortName(each) + inStep(each), why(reasonOf(each))]);
    const exact = Map.groupBy(same, reasonOf);
    const groups = exact.size <= few ? exact : Map.groupBy(same, (each) => gist(reasonOf(each)));
    return Array.from(groups, ([reason, some]) => [verb, `${some.length} ${kind}`, someNames(some, 1), why(reason)]);
  });
}

function renderWaves(plan: Plan, few: number): Line[] {
  const labelled = wavesOf(plan).flatMap(([wave, objects]) =>
    rows(objects, few).map((row, at): Span[] => [['bold', at === 0 ? `Wave ${wave}` : ''], ...row]),
  );
  return labelled.length > 0 ? [[], ...table(labelled)] : [];
}

function renderCloud({ cloud }: Plan): Line[] {
  const types = [...Map.groupBy(cloud, ({ provider, type }) => `${provider} ${type}`)];
  return table(
    types.flatMap(([type, resources]) => resources.map(({ id, evidence }): Span[] => [type, id, ['dim', evidence]])),
    '  ',
  );
}

/** With `wide`, every object has a line of its own. Otherwise many of one kind are summed up. */
export function renderPlan(plan: Plan, { wide = false } = {}): Line[] {
  const [few, fewKept] = wide ? [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY] : [FEW, FEW_NOTABLE];
  const { cluster, objects, absent, unread, notes, steps } = plan;
  const kept = objects.filter(({ action }) => action === 'keep');
  const ownSteps = steps.filter(({ type }) => isDescribedInPlan(type));
  const unreadKinds = [...Map.groupBy(unread, ({ reason }) => reason)].map(([reason, kinds]): Line => {
    const names = [...new Set(kinds.map(unreadName))];
    return [`  ${abridged(names, few)}: ${reason}`];
  });
  const isAbridged = wavesOf(plan).some(([, some]) => rows(some, few).length < some.length) || kept.length > fewKept;
  return [
    [['bold', `Plan for ${plan.target}`], ` on ${cluster.name} (${cluster.server})`],
    ...renderReason(plan.reason),
    ...renderHazards(plan),
    ...renderPlannedSteps(plan),
    ...renderWaves(plan, few),
    ...section(['bold', 'Cloud'], renderCloud(plan)),
    ...section(
      ['bold', 'Also'],
      ownSteps.map(({ summary }) => [`  ${summary}`]),
    ),
    ...section(
      ['bold', 'Already absent'],
      table(
        byKind(absent).map(([kind, some]) => [kind, someNames(some, few)]),
        '  ',
      ),
    ),
    ...section([['bold', 'yellow'], 'Could not be listed, so dependents there are not shown'], unreadKinds),
    ...section(
      [['bold', 'green'], keptTitleOf(plan)],
      table(
        rows(kept, fewKept).map((row) => row.slice(1)),
        '  ',
      ),
    ),
    ...section(
      ['bold', 'Skipped'],
      table(
        rows(
          objects.filter(({ action }) => action === 'skip'),
          fewKept,
        ).map((row) => row.slice(1)),
        '  ',
      ),
    ),
    ...section(
      ['bold', 'Notes'],
      notes.map((note) => [`  ${note}`]),
    ),
    [],
    ...(isAbridged ? [[['dim', 'plan -o wide lists every object.']] satisfies Line] : []),
    [`${totalsOf(plan)}. Digest `, ['bold', plan.digest]],
  ];
}
