import type { Item } from '../../kube/item.ts';
import type { Kube } from '../../kube/kube.ts';
import { Reader } from '../../kube/reader.ts';
import type { ExecutionPlan } from '../../model/plan.ts';
import { describe } from '../../model/ref.ts';
import { toPlanContext } from '../build-context.ts';
import { knowledgeOf } from '../knowledge/knowledge.ts';
import { FIRST_PLAN, observe } from '../observe/observe.ts';
import { decide } from '../rules/decide.ts';
import { resolveKeepFlags } from '../rules/keep-flag.ts';
import type { Scope } from '../targets/scope.ts';

/** Applies the rules to an object that the run itself made, and so no plan shows. Returns why it must stay, if it must. */
export async function reasonToSpare(
  kube: Kube,
  { request, objects, integrations, keptElsewhere }: ExecutionPlan,
  item: Item,
  isBookkeeping: Scope['isBookkeeping'],
): Promise<string | undefined> {
  const reader = await Reader.open(kube);
  const graph = await observe(reader, [item], FIRST_PLAN, knowledgeOf({ integrations }));
  const { toDelete, kept, refusals } = decide(
    toPlanContext({
      request: { ...request, cascade: 'background', allowManaged: true },
      scope: { members: [{ item, via: 'named', reason: 'made by this run' }], isBookkeeping },
      graph,
      keepFlags: resolveKeepFlags(request.keep, reader.catalog, false),
      keptElsewhere,
      unread: reader.unread,
      ...FIRST_PLAN,
    }),
  );
  // A StatefulSet's claim survives the StatefulSet in any case, so keeping one is no reason to spare the object.
  const [survivor] = [
    ...[...kept.values()].filter(({ via }) => via !== 'residue').map(({ item, reason }) => ({ ...item, reason })),
    ...objects.filter(({ uid, action }) => action === 'keep' && toDelete.has(uid)),
  ];
  if (!survivor) return refusals[0]?.message;
  return survivor.uid === item.uid
    ? survivor.reason
    : `deleting it would also delete ${describe(survivor)} (${survivor.reason})`;
}
