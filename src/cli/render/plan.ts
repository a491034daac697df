import type { Plan, PlannedObject } from '../../model/plan.ts';
import { kindKey } from '../../model/ref.ts';
import { count } from '../../model/text.ts';
import { type Line, type Span, table } from '../terminal.ts';
import { byKind, FEW, shortName, someNames } from './groups.ts';

const VERBS = {
  delete: ['red', 'delete'],
  cascade: ['dim', 'cascade'],
  await: ['dim', 'await'],
  keep: ['green', 'keep'],
} as const;
/** Survivors are what a reader checks, so more of them get a line each. */
const FEW_KEPT = 25;

/** A row for each object, or one for a whole kind where there are many. Reasons that differ are never merged away. */
function rows(objects: PlannedObject[], few: number): Span[][] {
  return [...Map.groupBy(objects, ({ action, kind }) => `${action} ${kind}`).values()].flatMap((same) => {
    const [{ action, kind }] = same as [PlannedObject];
    const verb: Span = [...VERBS[action]];
    const why = (reason: string): Span => (action === 'keep' ? reason : ['dim', reason]);
    if (same.length <= few)
      return same.map((each) => [verb, kind, shortName(each), why(each.reason + (each.late ? ' (late)' : ''))]);
    const reasons = [...Map.groupBy(same, ({ reason }) => reason)];
    if (reasons.length <= few)
      return reasons.map(([reason, some]) => [verb, `${some.length} ${kind}`, someNames(some, 2), why(reason)]);
    return [[verb, `${same.length} ${kind}`, someNames(same, 2), why(`${reasons[0]?.[0]}, and others`)]];
  });
}

function section(title: Span, lines: Line[]): Line[] {
  return lines.length > 0 ? [[], [title], ...lines] : [];
}

export function wavesOf({ objects }: Plan): [number, PlannedObject[]][] {
  const going = ['delete', 'cascade', 'await'].flatMap((wanted) => objects.filter(({ action }) => action === wanted));
  return [...Map.groupBy(going, ({ wave }) => wave)].sort(([a], [b]) => a - b);
}

function renderWaves(plan: Plan): Line[] {
  const labelled = wavesOf(plan).flatMap(([wave, objects]) =>
    rows(objects, FEW).map((row, at): Span[] => [['bold', at === 0 ? `Wave ${wave}` : ''], ...row]),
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

function renderDataLoss({ objects, cloud }: Plan): Line[] {
  const names = [
    ...objects.filter(({ dataLoss }) => dataLoss).map((object) => [object.kind, shortName(object)]),
    ...cloud.filter(({ data }) => data).map(({ provider, type, id }) => [`${provider} ${type}`, id]),
  ];
  return table(names, '  ');
}

export function renderPlan(plan: Plan): Line[] {
  const { cluster, objects, absent, unread, cloud, notes, steps } = plan;
  const kept = objects.filter(({ action }) => action === 'keep');
  const going = objects.length - kept.length;
  const ownSteps = steps.filter(({ type }) => type === 'guard' || type === 'hook' || type === 'release');
  const unreadKinds = [...Map.groupBy(unread, ({ reason }) => reason)].map(([reason, kinds]): Line => {
    const names = [...new Set(kinds.map((each) => (each.kind ? kindKey(each) : each.group)))];
    return [
      `  ${names.slice(0, FEW).join(', ')}${names.length > FEW ? `, +${names.length - FEW} more` : ''}: ${reason}`,
    ];
  });
  const totals = [
    going > 0
      ? `${count(going, 'object')} to delete in ${count(wavesOf(plan).length, 'wave')}`
      : 'No objects to delete',
    ...(cloud.length > 0 ? [count(cloud.length, 'cloud resource')] : []),
    ...(kept.length > 0 ? [`${kept.length} kept`] : []),
  ];
  return [
    [['bold', `Plan for ${plan.target}`], ` on ${cluster.name} (${cluster.server})`],
    ...renderWaves(plan),
    ...section(['bold', 'Cloud'], renderCloud(plan)),
    ...section(
      ['bold', 'Also'],
      ownSteps.map(({ summary }) => [`  ${summary}`]),
    ),
    ...section(
      ['bold', 'Already absent'],
      table(
        byKind(absent).map(([kind, some]) => [kind, someNames(some, FEW)]),
        '  ',
      ),
    ),
    ...section([['bold', 'yellow'], 'Could not be listed, so dependents there are not shown'], unreadKinds),
    ...section(
      [['bold', 'green'], 'Kept'],
      table(
        rows(kept, FEW_KEPT).map((row) => row.slice(1)),
        '  ',
      ),
    ),
    ...section([['bold', 'red'], 'DATA LOSS'], renderDataLoss(plan)),
    ...section(
      ['bold', 'Notes'],
      notes.map((note) => [`  ${note}`]),
    ),
    [],
    [`${totals.join(', ')}. Digest `, ['bold', plan.digest]],
  ];
}
