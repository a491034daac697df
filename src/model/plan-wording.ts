// The wording of a plan, which the terminal, Markdown and the web interface share.

import type { Override, Plan, PlannedObject } from './plan.ts';
import { shortName } from './ref.ts';
import { count } from './text.ts';

const tally = (number: number, word: string): string[] => (number > 0 ? [`${number} ${word}`] : []);

/** What follows an object's name in the plan of a sequence, where two clusters may both have that name. */
export const inStep = ({ step }: { step?: string }): string => (step ? ` (step ${step})` : '');

/** Each step of a sequence, or each match of `each`, with what it would do. */
export function plannedSteps({
  sequence = [],
  objects,
  cloud,
}: Plan): [step: string, target: string, cluster: string, effect: string][] {
  const objectsOf = Map.groupBy(objects, ({ step }) => step);
  const cloudOf = Map.groupBy(cloud, ({ step }) => step);
  return sequence.map(({ step, target, cluster, refusals }) => {
    const own = objectsOf.get(step) ?? [];
    const withAction = (...wanted: string[]): number => own.filter(({ action }) => wanted.includes(action)).length;
    const resources = cloudOf.get(step)?.length;
    const effects = [
      ...tally(withAction('delete', 'cascade', 'await'), 'to delete'),
      ...tally(withAction('restore'), 'to restore'),
      ...tally(withAction('skip'), 'skipped'),
      ...(resources ? [count(resources, 'cloud resource')] : []),
      ...tally(own.filter(({ dataLoss }) => dataLoss).length, 'with data loss'),
      ...tally(withAction('keep'), 'kept'),
    ];
    const effect = refusals ? `refused: ${refusals[0]?.message}` : effects.join(', ');
    return [step, target, cluster ? `${cluster.name} (${cluster.server})` : '', effect];
  });
}

export const reasonOf = ({
  reason,
  late,
  unknownFinalizers,
}: Pick<PlannedObject, 'reason' | 'late' | 'unknownFinalizers'>): string =>
  reason + (late ? ' (late)' : '') + (unknownFinalizers ? ` (unknown finalizer ${unknownFinalizers.join(', ')})` : '');

export function wavesOf({ objects }: Plan): [number, PlannedObject[]][] {
  const going = ['delete', 'cascade', 'await', 'restore'].flatMap((wanted) =>
    objects.filter(({ action }) => action === wanted),
  );
  return [...Map.groupBy(going, ({ wave }) => wave)].sort(([a], [b]) => a - b);
}

export const dataLossOf = ({ dataLoss = [] }: Pick<Plan, 'dataLoss'>): [kind: string, name: string][] =>
  dataLoss.map((each) => [each.kind, shortName(each) + inStep(each)]);

/** The flag of a safety option, with the steps that set it unless all do. */
export const overrideTitle = ({ flag, steps }: Override): string =>
  steps ? `${flag} (${steps.length === 1 ? 'step' : 'steps'} ${steps.join(', ')})` : flag;

/** No object outlives its cluster, so a plan that deletes the cluster must not call one kept. */
export const keptTitleOf = ({ cluster }: Plan): string =>
  cluster.isTarget ? 'Left alone until they go with the cluster' : 'Kept';

/** Such as `12 objects to delete in 3 waves, 1 kept`. */
export function totalsOf(plan: Plan): string {
  const { objects, cloud } = plan;
  const [restored, skipped] = ['restore', 'skip'].map(
    (wanted) => objects.filter(({ action }) => action === wanted).length,
  );
  if (restored || skipped) return `${count(restored ?? 0, 'object')} to restore, ${skipped} skipped`;
  const kept = objects.filter(({ action }) => action === 'keep');
  const held = kept.filter((each) => each.held).length;
  const going = objects.length - kept.length;
  const losses = dataLossOf(plan);
  const totals = [
    going > 0
      ? `${count(going, 'object')} to delete in ${count(wavesOf(plan).length, 'wave')}`
      : 'No objects to delete',
    ...(cloud.length > 0 ? [count(cloud.length, 'cloud resource')] : []),
    ...(losses.length > 0 ? [`${losses.length} with data loss`] : []),
    ...(plan.overrides.length > 0 ? [count(plan.overrides.length, 'safety override')] : []),
    ...(held > 0 ? [`${held} held`] : []),
    ...(kept.length > held
      ? [`${kept.length - held} ${plan.cluster.isTarget ? 'to go with the cluster' : 'kept'}`]
      : []),
  ];
  return totals.join(', ');
}
