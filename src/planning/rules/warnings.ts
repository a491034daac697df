import type { ClusterInfo } from '../../model/plan.ts';
import { describe, describeSome } from '../../model/ref.ts';
import { type Decisions, itemsToDelete, type PlanContext } from '../context.ts';
import { isSelected } from '../knowledge/matching.ts';
import { backendsOf, failClosedOf } from '../observe/backends.ts';
import { isAdmission, isNamespace } from '../observe/kinds.ts';
import { warnAlreadyGoing } from './already-going.ts';
import { warnOfDataLoss } from './data-loss.ts';
import { warnInUse, warnUnseenUsers } from './in-use.ts';
import { warnOfOrphans } from './orphans.ts';
import { warnOfUninstall } from './uninstall-warnings.ts';
import { warnUnknownFinalizers } from './unknown-finalizers.ts';
import { warnPassedOver } from './unread.ts';
import { warnUnseenDependents } from './unseen-dependents.ts';

function heldNamespaces({ unread }: PlanContext, decisions: Decisions): string[] {
  const dead = unread.filter(({ kind }) => !kind).map(({ group }) => group);
  const namespaces = itemsToDelete(decisions).filter(isNamespace);
  if (dead.length === 0 || namespaces.length === 0) return [];
  return [
    `Kubernetes cannot finish deleting a Namespace while the API of ${dead.join(', ')} is down. ${describeSome(namespaces)} will be emptied, then stay terminating until that APIService is fixed or deleted.`,
  ];
}

function strandedWebhooks({ graph }: PlanContext, { toDelete }: Decisions): string[] {
  return graph.ofKind(isAdmission).flatMap((item) => {
    const backend = backendsOf(graph, item, failClosedOf(item)).find(({ uid }) => toDelete.has(uid));
    if (!backend || toDelete.has(item.uid)) return [];
    return `${describe(item)} stays but loses ${describe(backend)}, so the requests that it serves will fail. Delete it first.`;
  });
}

/** Nothing in the cluster ties these to the target any more, so they may be someone else's by now. */
function outOfReach({ leftovers = [] }: PlanContext, { toDelete, kept }: Decisions): string[] {
  const left = leftovers.filter(({ uid }) => !toDelete.has(uid) && !kept.has(uid));
  if (left.length === 0) return [];
  return [
    `An earlier run was to delete ${describeSome(left)}, which this run does not delete. To delete any of them, destroy them by name.`,
  ];
}

function declaredWarnings({ knowledge }: PlanContext, decisions: Decisions): string[] {
  const toDelete = itemsToDelete(decisions);
  return knowledge.all('warnings').flatMap(({ objects, says }) => {
    const items = toDelete.filter((item) => isSelected(objects, item));
    return items.length > 0 ? `${describeSome(items)}: ${says}` : [];
  });
}

/** Consequences that are no reason to refuse, but that whoever approves the plan should know. */
export const warningsOf = (context: PlanContext, decisions: Decisions, cluster: ClusterInfo): string[] =>
  [
    heldNamespaces,
    strandedWebhooks,
    warnOfOrphans,
    warnUnknownFinalizers,
    outOfReach,
    warnOfDataLoss,
    declaredWarnings,
    warnAlreadyGoing,
    warnOfUninstall,
    warnInUse,
    warnUnseenUsers,
    warnPassedOver,
    warnUnseenDependents,
  ].flatMap((warn) => warn(context, decisions, cluster));
