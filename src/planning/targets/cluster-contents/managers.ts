import { matchesKind } from '../../../model/selection.ts';
import { isSelected } from '../../knowledge/matching.ts';
import { isWorkload, kindTest } from '../../observe/kinds.ts';
import type { WholeCluster } from '../scope.ts';
import { isLongRunning } from './trees.ts';
import type { Observations } from './verdicts.ts';

const isServiceAccount = kindTest('ServiceAccount');

/**
 * The GitOps objects whose controllers run in this cluster, each with those controllers. Their ServiceAccounts show that
 * they ran here before an earlier teardown stopped them. With no such sign they run elsewhere, and cannot be stopped.
 */
export function findManagerControllers({ graph, rules }: Observations): WholeCluster['controllersOfManagers'] {
  const programs = graph.ofKind(isWorkload).filter(isLongRunning);
  return Object.fromEntries(
    graph.knowledge.integrations.flatMap((integration) => {
      const { managers: kinds, teardown: { accounts = [] } = {} } = integration;
      const managers = kinds ? graph.ofKind((kind) => matchesKind(kinds, kind)) : [];
      if (managers.length === 0) return [];
      const own = programs.filter((program) => rules.find('stops', program)?.integration === integration);
      const hasRunHere = graph.ofKind(isServiceAccount).some((item) => accounts.some((each) => isSelected(each, item)));
      return own.length > 0 || hasRunHere ? managers.map(({ uid }) => [uid, own.map((each) => each.uid)]) : [];
    }),
  );
}
