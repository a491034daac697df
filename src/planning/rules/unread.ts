import { FORBIDDEN, type Unread } from '../../model/plan.ts';
import { someOf, unreadName } from '../../model/text.ts';
import { type Decisions, itemsToDelete, type PlanContext, type RuleRefusal } from '../context.ts';
import { isCrd, isMountable, isNamespace, isService, isWorkload } from '../observe/kinds.ts';
import { resourceOfCrd } from '../observe/operators.ts';

/** The metrics APIs serve readings, not objects. */
export const holdsObjects = ({ group }: Unread): boolean => !/(^|\.)metrics\.k8s\.io$/.test(group);

/** Every stock role that may delete an application covers these. A user who cannot list one sees only part of the application. */
const isEverydayKind = (kind: Unread): boolean => isWorkload(kind) || isMountable(kind) || isService(kind);

/**
 * The unread kinds that bear on the scope. `passedOver` are forbidden to a user who can see an application's everyday
 * kinds, as with the stock `admin` and `edit` roles, and no Namespace or CRD in the plan would take them along.
 */
function unreadInScope(context: PlanContext, decisions: Decisions): { hiding: Unread[]; passedOver: Unread[] } {
  const { scope, namedNamespaces, deletableUnread = [] } = context;
  const unread = context.unread.filter(holdsObjects);
  const toDelete = unread.length > 0 ? itemsToDelete(decisions) : [];
  const namespaces = new Set(toDelete.filter(isNamespace).map(({ name }) => name));
  const crdGroups = new Set(toDelete.filter(isCrd).map((crd) => resourceOfCrd(crd).group));
  const searched = new Set([...namedNamespaces, ...(scope.exhaustiveIn ? [scope.exhaustiveIn] : [])]);

  const isTakenAlong = ({ group, kind, namespace }: Unread): boolean =>
    crdGroups.has(group) || namespaces.has(namespace) || (!kind && namespaces.size > 0);
  const isSearched = ({ kind, namespace }: Unread): boolean =>
    scope.exhaustiveIn === '' || searched.has(namespace) || (!kind && searched.size > 0);
  const relevant = unread.filter((each) => isTakenAlong(each) || isSearched(each));
  // Any kind may be the one that has something in the cloud, so the teardown of a cluster passes over none.
  const mayPassOver = !scope.wholeCluster && !relevant.some(isEverydayKind);
  const isPassedOver = (each: Unread): boolean =>
    mayPassOver && each.reason === FORBIDDEN && !isTakenAlong(each) && !deletableUnread.includes(each);
  return { hiding: relevant.filter((each) => !isPassedOver(each)), passedOver: relevant.filter(isPassedOver) };
}

/**
 * Refuses if a selector, a Namespace or a CRD could reach objects of a kind that could not be listed, or if a rule could
 * not consult a kind that it needs.
 */
export function refuseUnread(context: PlanContext, decisions: Decisions): RuleRefusal[] {
  if (context.request.allowUnread) return [];
  const { hiding } = unreadInScope(context, decisions);
  const needed = decisions.toDelete.size > 0 ? context.unread.filter((each) => each.needed) : [];
  const [unread, problem] =
    hiding.length > 0
      ? [hiding, 'the scope could hold objects that cannot be listed']
      : [needed, 'objects that could protect something in the scope cannot be listed'];
  if (unread.length === 0) return [];
  const names = unread.map((each) => `${unreadName(each)} (${each.reason})`);
  return [
    {
      cause: 'unread',
      about: [],
      message: `${problem}: ${someOf(names, 5)}`,
      fix: 'Make them readable, or pass --allow-unread to continue without seeing them.',
      apiGroups: [...new Set(unread.map(({ group }) => group))].slice(0, 20),
    },
  ];
}

export function warnPassedOver(context: PlanContext, decisions: Decisions): string[] {
  const names = [...new Set(unreadInScope(context, decisions).passedOver.map(unreadName))];
  if (names.length === 0) return [];
  return [`Your role does not cover ${someOf(names, 5)}, so objects of those kinds were not searched for.`];
}
