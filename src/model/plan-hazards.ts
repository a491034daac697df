// What an approver must see before the rest of a plan: the safety options that are set, and the data that is destroyed.

import type { DataLoss, ExecutionPlan, Override, Plan, SafetyOption } from './plan.ts';
import type { Request } from './request.ts';
import { flagName } from './text.ts';

const EFFECTS = {
  deleteVolumes: "Deletes StatefulSets' claims, which would otherwise be kept.",
  deleteInstances: "Deletes the operator's custom resources, in every namespace.",
  deleteCrds: "Deletes the operator's CRDs, and their custom resources in every namespace.",
  keepInstances: 'Deletes the operator, and leaves its custom resources without one.',
  allowCollateral: 'Deletes Namespaces, CRDs and claims although objects outside the scope depend on them.',
  allowManaged: 'Deletes objects that a controller would recreate.',
  allowDenied: 'Begins although admission denies some of the deletions.',
  allowUnread: 'Continues although some kinds cannot be listed, so objects that are not shown may be deleted.',
} satisfies Partial<Record<keyof Request, string>>;

export const ignoreKeepFlag = (family: string): string => `${flagName('ignoreKeep')} ${family}`;

/** Those of the given switches that are set. `effects` says what each one permits. */
export function switchesSet<Fields>(fields: Fields, effects: { [Option in keyof Fields]?: string }): SafetyOption[] {
  return Object.entries(effects as Record<string, string>)
    .filter(([option]) => fields[option as keyof Fields])
    .map(([option, effect]) => ({ option, flag: flagName(option), effect }));
}

/** The safety options that a request sets, apart from those of its target. */
export function requestOverrides(request: Request): SafetyOption[] {
  const ignored = [...new Set(request.ignoreKeep)].map((family) => ({
    option: 'ignoreKeep',
    flag: ignoreKeepFlag(family),
    effect: `Deletes objects although a ${family} marker says to keep them.`,
  }));
  return [...ignored, ...switchesSet<Request>(request, EFFECTS)];
}

export function overridesOf({ request, targetOverrides = [], objects }: ExecutionPlan): Override[] {
  const marked = objects.filter(({ overridden, action }) => overridden && action !== 'keep');
  const options = [...requestOverrides(request), ...targetOverrides];
  // One flag may set a field of the request and one of the target.
  return Array.from(
    Map.groupBy(options, ({ flag }) => flag),
    ([flag, same]) => ({
      ...(same[0] as SafetyOption),
      effect: same.map(({ effect }) => effect).join(' '),
      markers: marked.flatMap(({ group, kind, namespace, name, overridden = [] }) =>
        overridden.filter((each) => each.flag === flag).map(({ marker }) => ({ group, kind, namespace, name, marker })),
      ),
    }),
  );
}

/** Lists each option once, however many steps of a sequence set it. */
export function mergeOverrides(steps: { step: string; overrides: Override[] }[]): Override[] {
  const uses = steps.flatMap(({ step, overrides }) => overrides.map((override) => ({ step, override })));
  return Array.from(Map.groupBy(uses, ({ override }) => override.flag).values(), (same) => ({
    ...(same[0]?.override as Override),
    markers: same.flatMap(({ step, override }) => override.markers.map((marker) => ({ ...marker, step }))),
    steps: same.length < steps.length ? same.map(({ step }) => step) : undefined,
  }));
}

/** Undefined if no stored data is destroyed. */
export function dataLossIn(
  objects: (DataLoss & { dataLoss?: boolean })[],
  cloud: Plan['cloud'],
): DataLoss[] | undefined {
  const losses = [
    ...objects
      .filter(({ dataLoss }) => dataLoss)
      .map(({ group, kind, namespace, name, step }) => ({ group, kind, namespace, name, step })),
    ...cloud
      .filter(({ data }) => data)
      .map(({ provider, type, id, step }) => ({
        group: '',
        kind: `${provider} ${type}`,
        namespace: '',
        name: id,
        step,
      })),
  ];
  return losses.length > 0 ? losses : undefined;
}
