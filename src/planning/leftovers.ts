import type { Item } from '../kube/item.ts';
import type { Reader } from '../kube/reader.ts';
import { isGone, isTerminating } from '../model/outcomes.ts';
import type { Playbook } from '../model/plan.ts';
import { type Ref, toRef } from '../model/ref.ts';
import type { Graph } from './graph.ts';

/** The last run for the same target, if it stopped short. */
export interface Predecessor {
  playbook: Playbook;
  outcomes: string;
}

/** What it was still waiting for. Once their owners are gone, no target leads to these any more. */
export async function findLeftovers(reader: Reader, { playbook, outcomes }: Predecessor): Promise<Item[]> {
  const owed = playbook.objects.filter(
    ({ action, via }, at) =>
      action !== 'keep' && !isGone(outcomes[at]) && (via === 'owner' || isTerminating(outcomes[at])),
  );
  const uids = new Set(owed.map(({ uid }) => uid));
  return (await reader.listNear(owed)).filter(({ uid }) => uids.has(uid));
}

/** The objects that it, or a run before it, has deleted, and that still have dependents. */
export function formerOwnersOf({ playbook, outcomes }: Predecessor, graph: Graph, { unread }: Reader): Ref[] {
  const seenAbsent = ({ uid, group, kind }: Ref): boolean =>
    !graph.get(uid) && !unread.some((each) => each.group === group && (!each.kind || each.kind === kind));
  const deleted = playbook.objects.filter(
    (entry, at) => isGone(outcomes[at]) || (isTerminating(outcomes[at]) && seenAbsent(entry)),
  );
  return [...(playbook.formerOwners ?? []), ...deleted]
    .filter(({ uid }) => graph.dependentsOf(uid).length > 0)
    .map(toRef);
}
