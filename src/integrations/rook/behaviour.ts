import { describe, describeSome } from '../../model/ref.ts';
import { type Decisions, itemsToDelete, type PlanContext, type RuleRefusal } from '../../planning/context.ts';
import type { Behaviour } from '../../planning/knowledge/behaviour.ts';
import { kindTest } from '../../planning/observe/kinds.ts';
import { CLUSTER, DEPENDENTS } from './integration.ts';

const isCluster = kindTest(CLUSTER);
const isDependent = kindTest(...DEPENDENTS);

/** A DELETE cannot be taken back, so the cluster would be torn down on the day that its last dependent goes. */
function refuse({ graph, isReplan }: PlanContext, decisions: Decisions): RuleRefusal[] {
  const clusters = isReplan ? [] : itemsToDelete(decisions).filter(isCluster);
  return clusters.flatMap((cluster): RuleRefusal[] => {
    const staying = graph
      .ofKind(isDependent)
      .filter(
        (item) => item.namespace === cluster.namespace && !item.deletionTimestamp && !decisions.toDelete.has(item.uid),
      );
    if (cluster.deletionTimestamp || staying.length === 0) return [];
    return [
      {
        cause: 'in-use',
        about: [cluster, ...staying],
        message: `Rook would block the deletion of ${describe(cluster)} for as long as it serves ${describeSome(staying)}`,
        fix: 'Delete those first, or with it.',
      },
    ];
  });
}

export const rook: Behaviour = { refuse };
