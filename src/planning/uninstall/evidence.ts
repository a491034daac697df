// Permission to write a kind does not make a workload its operator: many ordinary applications create custom resources.
// These functions ask for a further sign, and weigh the signs so that two candidates can be compared.

import { isBuiltIn } from '../../kube/discovery.ts';
import type { Item } from '../../kube/item.ts';
import { isCommonProgramName, isDeploymentTool } from '../../model/field-managers.ts';
import { resourceKey } from '../../model/ref.ts';
import type { Kind, Program } from './program.ts';

/**
 * Applications often bundle the CRDs that they use. So shipping one, even with RBAC that names its group, weighs less
 * than any sign that another workload does the controller's work. It only outweighs a name that sounds like an operator's.
 */
const WEIGHT = {
  integration: 32,
  fieldManager: 8,
  status: 8,
  commonName: 6,
  namedAfterKind: 4,
  shipsCrd: 3,
  namesGroup: 2,
};

/** The community's APIs, such as that for Gateways, have many implementations and belong to none of them. */
export const isSharedApi = ({ group }: Pick<Kind, 'group'>): boolean => group.endsWith('.k8s.io');

/** Whether a finalizer is in the same DNS domain as an API group, as `example.com/cleanup` is for `db.example.com`. */
export function sharesDomain(finalizer: string, group: string): boolean {
  const domain = (name: string): string => (name.split('/')[0] ?? '').split('.').slice(-2).join('.');
  return domain(finalizer) === domain(group);
}

/** What a workload might serve: a kind, perhaps only in one namespace, or one finalizer of an object. */
export interface Duty {
  kind: Kind;
  namespace?: string;
  item?: Item;
  finalizer?: string;
}

/** `ofKind` are the managers of other objects of the kind, which stand in where this duty shows none of its own. */
function weighFieldManagers(program: Program, { kind, namespace, item, finalizer }: Duty, ofKind: string[]): number {
  const { updates, namesGroup } = program.accessTo(kind, namespace);
  const managers = finalizer ? (item?.finalizerManagers?.[finalizer] ?? []) : (item?.controllers ?? ofKind);
  const own = updates ? managers.filter((name) => program.writesAs(name)) : [];
  if (own.some((name) => !isCommonProgramName(name))) return WEIGHT.fieldManager;
  const isPlausible = (name: string): boolean =>
    isBuiltIn(kind)
      ? program.customGroups.some((group) => !!finalizer && sharesDomain(finalizer, group))
      : namesGroup || program.runsCommand(name);
  return own.some(isPlausible) ? WEIGHT.commonName : 0;
}

/** A finalizer that came with the object's manifest tells nothing of the controller that will remove it. */
const hasUnknownWriter = (item: Item, finalizer: string): boolean =>
  (item.finalizerManagers?.[finalizer] ?? []).every((name) => name === item.manager || isDeploymentTool(name));

/** Weighs the signs for the workloads that a plan removes, and for those that stay. Zero means that there is no sign. */
export class Evidence {
  readonly #shipped: ReadonlySet<string>;
  readonly #staying: Program[];
  /** By custom kind: the field managers that have written the status or a finalizer of any of its objects. */
  readonly #controllers = new Map<string, Set<string>>();

  /** `shipped` are the names of the CRDs that were installed together with the scope. */
  constructor(shipped: ReadonlySet<string>, staying: Program[] = [], objects: Item[] = []) {
    this.#shipped = shipped;
    this.#staying = staying;
    for (const [kind, items] of Map.groupBy(
      objects.filter((item) => !isBuiltIn(item)),
      resourceKey,
    ))
      this.#controllers.set(kind, new Set(items.flatMap(({ controllers = [] }) => controllers)));
  }

  #weigh(program: Program, duty: Duty, stays: boolean, managersOfKind: string[] = []): number {
    const { kind, namespace, item, finalizer } = duty;
    if (!program.reaches(kind, namespace)) return 0;
    const isCustom = !isBuiltIn(kind);
    const { namesGroup, reportsStatus } = program.accessTo(kind, namespace);
    const isKnown = (isCustom && program.isKnownToServe(kind)) || (!!finalizer && program.isKnownToRemove(finalizer));
    // Known operators may each ship a CRD that they share, so among them shipping it says nothing more.
    const signs =
      (isKnown ? WEIGHT.integration : 0) +
      (!stays && !isKnown && this.#shipped.has(resourceKey(kind)) ? WEIGHT.shipsCrd : 0) +
      (isCustom && reportsStatus && (stays || !isSharedApi(kind)) ? WEIGHT.status : 0) +
      weighFieldManagers(program, duty, managersOfKind);
    const nameCounts = stays || (!!item && !!finalizer && hasUnknownWriter(item, finalizer));
    const isLikely = isCustom && namesGroup && program.isNamedLikeOperator && nameCounts;
    if (signs === 0 && !isLikely) return 0;
    const isNamedAfterKind = isCustom && program.isNamedAfter(kind);
    return signs + (namesGroup ? WEIGHT.namesGroup : 0) + (isNamedAfterKind ? WEIGHT.namedAfterKind : 0);
  }

  /** Which of the departing workloads most likely has this duty, if any. */
  serverAmong(departing: Program[], duty: Duty): Program | undefined {
    const weights = departing.map((program) => this.#weigh(program, duty, false));
    const most = Math.max(0, ...weights);
    return most > 0 ? departing[weights.indexOf(most)] : undefined;
  }

  /** A second copy of a departing workload, which stays and is allowed to take over this duty. */
  copyOf(departing: Program, { kind, namespace }: Duty): Program | undefined {
    const needsRule = departing.accessTo(kind, namespace).namesGroup;
    return this.#staying.find(
      (other) =>
        other.reaches(kind, namespace) &&
        (!needsRule || other.accessTo(kind, namespace).namesGroup) &&
        other.isCopyOf(departing),
    );
  }

  /** Whether a workload that stays has this duty: a second copy, or one with at least as much evidence. */
  isStillServed(duty: Duty, departing?: Program): boolean {
    if (departing && this.copyOf(departing, duty)) return true;
    const least = Math.max(1, departing ? this.#weigh(departing, duty, false) : 0);
    const managers = [...(this.#controllers.get(resourceKey(duty.kind)) ?? [])].filter(
      (name) => !departing?.writesAs(name),
    );
    return this.#staying.some((other) => this.#weigh(other, duty, true, managers) >= least);
  }
}
