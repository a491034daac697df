import type { Catalog } from '../../kube/discovery.ts';
import { InputError } from '../../model/errors.ts';
import type { KeepFlag, KeptElsewhere, StepKeep } from '../../model/plan.ts';
import { type GroupKind, kindKey, type ObjectName } from '../../model/ref.ts';
import { type Decisions, itemsToDelete, type PlanContext } from '../context.ts';
import type { Graph } from '../observe/graph.ts';
import type { Keep } from '../targets/scope.ts';

const FIELD = { field: 'keep' };

/** An ambiguous kind keeps every kind that it may mean. */
export function resolveKeepFlags(flags: string[], catalog: Catalog, strict: boolean): KeepFlag[] {
  return flags.map((given) => {
    const [kind = '', name] = given.split('/');
    const kinds = catalog.matching(kind).map(kindKey);
    if (strict && kinds.length === 0) throw new InputError(`--keep ${given}: the cluster has no kind "${kind}"`, FIELD);
    return { given, kinds, name };
  });
}

export const isOfKind = ({ kinds }: KeepFlag, item: GroupKind): boolean => kinds.includes(kindKey(item));

const matches = (flag: KeepFlag, item: ObjectName): boolean =>
  (flag.name === undefined || flag.name === item.name) && isOfKind(flag, item);

export const covers = ({ namespaces }: Pick<StepKeep, 'namespaces'>, namespace: string): boolean =>
  namespaces?.includes(namespace) ?? true;

export const namesAnObject = (flag: KeepFlag & Pick<StepKeep, 'namespaces'>, graph: Graph): boolean =>
  graph.ofKind((type) => isOfKind(flag, type)).some((item) => matches(flag, item) && covers(flag, item.namespace));

export function keptByFlag(
  { keepFlags }: Pick<PlanContext, 'keepFlags'>,
  item: ObjectName,
): Pick<Keep, 'by' | 'reason'> | undefined {
  const flag = keepFlags.find((each) => matches(each, item));
  return flag && { by: 'flag', reason: `--keep ${flag.given}` };
}

export function keptByOtherStep(
  keptElsewhere: KeptElsewhere | undefined,
  item: ObjectName & { uid: string },
): Pick<Keep, 'by' | 'reason' | 'flagHint'> | undefined {
  const flag = keptElsewhere?.flags.find((each) => matches(each, item) && covers(each, item.namespace));
  return flag
    ? { by: 'flag', reason: `step ${flag.step} keeps it: --keep ${flag.given}` }
    : keptElsewhere?.byUid[item.uid];
}

export const unmatchedKeep = ({ given }: KeepFlag): InputError =>
  new InputError(`--keep ${given} names no object, while others of its kind would be deleted`, FIELD);

/** A mistyped name would otherwise delete the very object that it was meant to save. */
export function checkKeepFlagsMatch({ keepFlags, graph, keptElsewhere }: PlanContext, decisions: Decisions): void {
  // A step's flag may name an object of another step, so a sequence checks its flags as a whole.
  if (keptElsewhere) return;
  const mistyped = keepFlags.find(
    (flag) => !namesAnObject(flag, graph) && itemsToDelete(decisions).some((item) => isOfKind(flag, item)),
  );
  if (mistyped) throw unmatchedKeep(mistyped);
}
