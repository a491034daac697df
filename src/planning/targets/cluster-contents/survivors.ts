import { isBuiltIn } from '../../../kube/discovery.ts';
import type { Item, Json } from '../../../kube/item.ts';
import { matchesSelector } from '../../../kube/labels.ts';
import { describe } from '../../../model/ref.ts';
import { backendsOf } from '../../observe/backends.ts';
import { isAdmission, isService, isWorkload } from '../../observe/kinds.ts';
import { podOf } from '../../observe/workloads.ts';
import { isSpared } from '../../rules/whole-cluster.ts';
import type { Member, Scope } from '../scope.ts';
import { isAutoscaler, isBudget } from './read.ts';
import type { Observations } from './verdicts.ts';

/** Whether a value, or anything inside it, is a reference to this object. */
function refersTo(value: Json, item: Item): boolean {
  if (!value || typeof value !== 'object') return false;
  if (value.name === item.name && (value.kind ?? item.kind) === item.kind) return true;
  return Object.values(value).some((inner) => refersTo(inner, item));
}

function serves(item: Item, workload: Item): boolean {
  const { selector, scaleTargetRef } = item.body?.spec ?? {};
  if (item.namespace !== workload.namespace) return false;
  if (isAutoscaler(item)) return refersTo(scaleTargetRef, workload);
  return !!selector && matchesSelector(selector, podOf(workload)?.metadata?.labels ?? {});
}

/** A kept workload keeps its disruption budget, autoscaler and webhooks. Kept nodes keep their class, whose finalizer waits for them. */
export function alsoKeep(
  { graph, rules, controllers }: Observations,
  members: Member[],
  keepTheirNodes: string[],
): Scope['alsoKeep'] {
  const items = members.map(({ item }) => item);
  const helpers = items.filter((item) => isBudget(item) || isAutoscaler(item));
  const classes = items.filter((item) => rules.find('deletes', item)?.stage === 'afterNodes');
  const webhooks = items.filter(isAdmission);
  const isServedBy = ({ uid }: Item, webhook: Item): boolean =>
    backendsOf(graph, webhook).some((service) =>
      [service, ...controllers.behind(service)].some((each) => each.uid === uid),
    );
  const neededBy = (survivor: Item): Item[] => {
    const served =
      isWorkload(survivor) || isService(survivor) ? webhooks.filter((each) => isServedBy(survivor, each)) : [];
    if (isBuiltIn(survivor))
      return [...served, ...(isWorkload(survivor) ? helpers : []).filter((item) => serves(item, survivor))];
    const spec = rules.find('deletes', survivor)?.stage === 'nodes' && graph.get(survivor.uid)?.body?.spec;
    return classes.filter((item) => refersTo(spec, item));
  };
  return (kept) =>
    [...kept.values()]
      .filter((keep) => !isSpared(keepTheirNodes, keep))
      .flatMap(({ item: survivor }) =>
        neededBy(survivor).map((item) => ({ item, reason: `needed by ${describe(survivor)}, which stays` })),
      );
}
