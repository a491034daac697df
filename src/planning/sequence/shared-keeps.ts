// What any step of a sequence keeps is kept by all.

import { InputError } from '../../model/errors.ts';
import type { Entry, ExecutionPlan, KeepFlag, KeptElsewhere, PlanPart, StepKeep } from '../../model/plan.ts';
import type { ObjectName } from '../../model/ref.ts';
import { type StepReports, stepTitle } from '../../model/sequence.ts';
import { withDefaultNamespace } from '../../targets/identity.ts';
import type { Facts } from '../context.ts';
import { isNamespace, isVolume } from '../observe/kinds.ts';
import { covers, isOfKind, keptByOtherStep, namesAnObject, unmatchedKeep } from '../rules/keep-flag.ts';

export interface PlannedStep extends PlanPart {
  plan: ExecutionPlan;
  facts: Facts;
}

type KeptByUid = KeptElsewhere['byUid'];

const namespaceOf = (object: ObjectName): string => (isNamespace(object) ? object.name : object.namespace);

const deletedIn = ({ plan }: PlannedStep): Entry[] => plan.objects.filter(({ action }) => action !== 'keep');

/** A step may have no objects left once the earlier steps have run, so this also goes by what its target says. */
function workplaceOf({ request, cluster, objects, absent }: ExecutionPlan): Pick<StepKeep, 'namespaces'> {
  const { allNamespaces, namespace = '' } = withDefaultNamespace(request.target, cluster);
  if (allNamespaces) return {};
  return { namespaces: [...new Set(['', namespace, ...[...objects, ...absent].map(namespaceOf)])] };
}

/** The `keep` flags that this step alone was given. Undefined if it has none. */
export function keepsOfStep({ step, plan, facts }: PlannedStep, ownKeep: string[] = []): StepKeep[] | undefined {
  if (ownKeep.length === 0) return undefined;
  const workplace = workplaceOf(plan);
  return facts.keepFlags
    .filter(({ given }) => ownKeep.includes(given))
    .map((flag) => ({ ...flag, step, ...workplace }));
}

/** Of the objects that these steps keep, those that are `wanted`. */
function keptIn<Part extends PlanPart>(steps: Part[], wanted: (entry: Entry, part: Part) => boolean): KeptByUid {
  const byUid: KeptByUid = {};
  for (const part of steps) {
    const { step, plan } = part;
    const kept = plan?.objects.filter(({ action }) => action === 'keep') ?? [];
    // What `keep` saves is accepted as kept even where another step names it, and so is all that it needs.
    const hasFlag = kept.some(({ keptBy }) => keptBy === 'flag');
    for (const { uid, keptBy = 'target', reason, flagHint } of kept.filter((entry) => wanted(entry, part)))
      byUid[uid] = {
        by: keptBy === 'survivor' && hasFlag ? 'flag' : keptBy,
        reason: `step ${step} keeps it: ${reason}`,
        flagHint,
      };
  }
  return byUid;
}

/** The steps of a parallel group share a place. */
const placeOf = ({ step }: PlanPart): number => Number.parseInt(step, 10);

/** The teardown of a cluster needs such a controller only while it runs. */
const isSparedBy = ({ facts: { scope } }: PlannedStep, { uid }: Entry): boolean =>
  scope.wholeCluster?.keepTheirNodes.includes(uid) === false &&
  scope.members.some(({ item, action }) => item.uid === uid && action === 'keep');

/** The objects that one of these steps keeps and another would delete. All the steps are on one cluster. */
export function contestedKeeps(steps: PlannedStep[]): KeptByUid {
  const deleted = steps.flatMap(deletedIn);
  const places = new Map(steps.flatMap((step) => deletedIn(step).map(({ uid }) => [uid, placeOf(step)])));
  const isContested = (entry: Entry, keeper: PlannedStep): boolean => {
    const place = places.get(entry.uid);
    return place !== undefined && !(place > placeOf(keeper) && isSparedBy(keeper, entry));
  };
  const all = { byUid: keptIn(steps, isContested), flags: steps.flatMap(({ keeps = [] }) => keeps) };
  const contested: KeptByUid = {};
  for (const entry of deleted) {
    const keep = keptByOtherStep(all, entry);
    if (keep) contested[entry.uid] = keep;
  }
  return contested;
}

/**
 * What a step must also keep of the objects that come into its scope late. Undefined if there is nothing.
 *
 * @param reports Tell what the steps before it have come to keep since the sequence was planned.
 */
export function keepsForLateObjects(
  parts: PlanPart[],
  { step, plan }: { step: string; plan: ExecutionPlan },
  reports: StepReports = {},
): KeptElsewhere | undefined {
  const others = parts.filter((part) => part.step !== step && part.plan?.cluster.id === plan.cluster.id);
  const planned = new Set(plan.objects.map(({ uid }) => uid));
  const workplace = workplaceOf(plan);
  // Each step's history holds this list, so it must not grow with the whole sequence. A volume follows its claim.
  const mayComeLate = (object: ObjectName & { uid: string }): boolean =>
    !planned.has(object.uid) && !isVolume(object) && covers(workplace, namespaceOf(object));
  const byUid = keptIn(others, mayComeLate);
  for (const other of others) {
    const kept = Object.values(reports[other.step]?.revised ?? {}).filter(({ action }) => action === 'keep');
    for (const { uid, reason, flagHint } of kept.filter(mayComeLate))
      byUid[uid] ??= { by: 'survivor', reason: `step ${other.step} keeps it: ${reason}`, flagHint };
  }
  const flags = others.flatMap(({ keeps = [] }) => keeps);
  return flags.length + Object.keys(byUid).length > 0 ? { byUid, flags } : undefined;
}

/** The first of these steps that deletes objects of the flag's kind, provided that none has seen the object it names. */
function endangeredBy(flag: KeepFlag & Pick<StepKeep, 'namespaces'>, steps: PlannedStep[]): PlannedStep | undefined {
  if (steps.some(({ facts }) => namesAnObject(flag, facts.graph))) return undefined;
  return steps.find((step) => deletedIn(step).some((entry) => isOfKind(flag, entry) && covers(flag, entry.namespace)));
}

/** Throws InputError for a `keep` that is probably mistyped: it names nothing, while some step deletes others of its kind. */
export function checkKeepsMatch(steps: PlannedStep[], keepAtTop: string[]): void {
  const reject = (step: PlannedStep, flag: KeepFlag): never => {
    throw new InputError(`${stepTitle(step)}: ${unmatchedKeep(flag).message}`, { field: 'keep' });
  };
  for (const given of keepAtTop) {
    // Each cluster resolves the kind for itself.
    const [flag, ...others] = steps.flatMap(({ facts }) => facts.keepFlags.filter((each) => each.given === given));
    const kinds = new Set([flag, ...others].flatMap((each) => each?.kinds ?? []));
    const step = flag && endangeredBy({ ...flag, kinds: [...kinds] }, steps);
    if (step) reject(step, flag);
  }
  for (const onOneCluster of Map.groupBy(steps, ({ plan }) => plan.cluster.id).values()) {
    for (const step of onOneCluster) {
      const flag = step.keeps?.find((each) => endangeredBy(each, [step, ...onOneCluster]));
      if (flag) reject(step, flag);
    }
  }
}
