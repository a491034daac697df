import type { Item } from '../../kube/item.ts';
import { isCommonProgramName, isDeploymentTool } from '../../model/field-managers.ts';
import type { ClusterInfo } from '../../model/plan.ts';
import { destroyCommand } from '../../model/receipt-hints.ts';
import { describeSome, resourceKey } from '../../model/ref.ts';
import { quote, someOf } from '../../model/text.ts';
import type { Decisions, PlanContext } from '../context.ts';
import { controllerFinalizersOf } from '../knowledge/finalizers.ts';
import { backendsOf } from '../observe/backends.ts';
import { isCrd } from '../observe/kinds.ts';
import type { Uninstall } from '../uninstall/uninstall.ts';
import { strandedBy, unreadInstances } from './instances.ts';

const MOST_LISTED = 10;

function unservedFinalizers(context: PlanContext, decisions: Decisions, { operatorsOwn }: Uninstall): string[] {
  const own = [...operatorsOwn.values()].filter(({ uid }) => !decisions.toDelete.has(uid));
  const held = [
    ...strandedBy(context, decisions),
    ...own.map((item) => ({ item, finalizers: controllerFinalizersOf(item) })),
  ].flatMap(({ item, finalizers }) => finalizers.map((finalizer) => ({ item, finalizer })));
  return Array.from(Map.groupBy(held, ({ finalizer }) => finalizer)).map(
    ([finalizer, some]) =>
      `No controller will be left to remove the finalizer ${finalizer} of ${describeSome(some.map(({ item }) => item))}, so a deletion will hang until the operator is installed again.`,
  );
}

/** Objects that are not provably the operator's, but that its field manager created. */
function probableLeftovers({ graph }: PlanContext, { operators, memory }: Uninstall): Item[] {
  const isCreatedByOperator = ({ manager, namespace }: Item): boolean =>
    !!manager &&
    !isDeploymentTool(manager) &&
    operators.some(
      (program) =>
        program.writesAs(manager) && (namespace === program.workload.namespace || !isCommonProgramName(manager)),
    );
  return [...graph.items].filter(
    (item) =>
      item.owners.length === 0 &&
      !isCrd(item) &&
      !memory.kinds.includes(resourceKey(item)) &&
      isCreatedByOperator(item),
  );
}

/** What stays when an operator goes. */
export function warnOfUninstall(context: PlanContext, decisions: Decisions, cluster: ClusterInfo): string[] {
  const { uninstall, request, scope, graph } = context;
  if (!uninstall?.operators.length) return [];
  const stays = ({ uid }: Item): boolean => !decisions.toDelete.has(uid);
  const isUnlisted = (item: Item): boolean => stays(item) && !decisions.kept.has(item.uid);
  const instances = [...uninstall.instances, ...uninstall.operatorsOwn.values()].filter(isUnlisted);
  const crds = uninstall.crds.filter(isUnlisted).map(({ name }) => quote(name));
  const unconverted = graph.ofKind(isCrd).filter((crd) => stays(crd) && !backendsOf(graph, crd).every(stays));
  const leftovers = probableLeftovers(context, uninstall).filter(isUnlisted);
  const unread = unreadInstances(context);
  const runsHooks = request.keepInstances && scope.steps?.some(({ type }) => type === 'hook');
  return [
    ...unservedFinalizers(context, decisions, uninstall),
    instances.length > 0 && `These stay without their operator: ${describeSome(instances, MOST_LISTED)}.`,
    crds.length > 0 &&
      `The operator's CRDs stay. To delete them afterwards, with their instances: ${destroyCommand(['crd', ...crds], cluster)}`,
    unconverted.length > 0 &&
      `The conversion webhook of ${describeSome(unconverted)} is deleted, so reading instances may fail until the operator is installed again.`,
    leftovers.length > 0 &&
      `The operator seems to have created ${describeSome(leftovers, MOST_LISTED)}. They are kept, because something else may use them too.`,
    unread.length > 0 &&
      `${someOf(unread, 5)} cannot be listed in every namespace, so instances may be left without their operator.`,
    !!runsHooks && 'Delete hooks still run, and may delete instances themselves. With --no-hooks they do not run.',
  ].filter((warning) => warning !== false);
}
