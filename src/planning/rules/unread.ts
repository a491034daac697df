import type { Blocker } from '../../model/blocker.ts';
import type { Unread } from '../../model/plan.ts';
import { someOf, unreadName } from '../../model/text.ts';
import { isCrd, isNamespace } from '../kinds.ts';
import { resourceOfCrd } from '../operators.ts';
import { doomedItems, type Fates, type Situation } from '../situation.ts';

/** The metrics APIs serve readings, not objects. */
export const holdsObjects = ({ group }: Unread): boolean => !/(^|\.)metrics\.k8s\.io$/.test(group);

/** Where a selector, a Namespace or a CRD could hide something in a kind that could not be listed, refuse. */
export function refuseUnread({ request, scope, unread, namedNamespaces }: Situation, fates: Fates): Blocker[] {
  if (request.allowUnread || unread.length === 0) return [];
  const doomed = doomedItems(fates);
  const namespaces = new Set([...namedNamespaces, ...doomed.filter(isNamespace).map(({ name }) => name)]);
  if (scope.exhaustiveIn) namespaces.add(scope.exhaustiveIn);
  const crdGroups = new Set(doomed.filter(isCrd).map((crd) => resourceOfCrd(crd).group));

  const couldHide = ({ group, kind, namespace }: Unread): boolean =>
    scope.exhaustiveIn === '' || crdGroups.has(group) || namespaces.has(namespace) || (!kind && namespaces.size > 0);
  const hiding = unread.filter((each) => holdsObjects(each) && couldHide(each));
  if (hiding.length === 0) return [];
  const names = hiding.map((each) => `${unreadName(each)} (${each.reason})`);
  return [
    {
      cause: 'unread',
      message: `the scope could hold objects that cannot be listed: ${someOf(names, 5)}`,
      fix: 'Make them readable, or pass --allow-unread to go on without seeing them.',
    },
  ];
}
