import type { Item } from '../kube/item.ts';
import type { Blocker } from '../model/blocker.ts';
import { describe } from '../model/ref.ts';
import { address } from '../model/text.ts';
import type { DiagnosisContext } from './context.ts';
import { conditionsOf, quoteReport } from './evidence.ts';

/** The workloads that controllers and webhooks run as. `complete`: every kind could be listed. */
export async function listWorkloads(
  context: DiagnosisContext,
  namespace = '',
): Promise<{ items: Item[]; complete: boolean }> {
  const lists = await Promise.all(
    ['Deployment', 'StatefulSet', 'DaemonSet'].map((kind) => context.list({ group: 'apps', kind }, { namespace })),
  );
  return { items: lists.flatMap((items) => items ?? []), complete: lists.every(Boolean) };
}

/** Why a workload does no work, or undefined if a Pod of it is ready. `role` says why it matters here. */
export function workloadTrouble(context: DiagnosisContext, workload: Item, role: string): Blocker | undefined {
  const { spec, status } = workload.body ?? { spec: {}, status: {} };
  if (spec.replicas === 0) {
    return {
      cause: 'scaled-to-zero',
      message: `${describe(workload)}, which ${role}, is scaled to zero`,
      fix: context.command('kubectl', `scale ${address(workload)} --replicas=1`),
      risk: 'It resumes all of its work, and someone may have stopped it on purpose.',
    };
  }
  if (status?.readyReplicas || status?.numberReady) return undefined;
  const failure = conditionsOf(workload).find(({ type, status }) => type === 'ReplicaFailure' && status === 'True');
  return {
    cause: 'not-ready',
    message: `${describe(workload)}, which ${role}, has no ready Pod${failure ? `, and reports ${quoteReport(failure)}` : ''}`,
    fix: context.command('kubectl', `describe ${address(workload)}`),
  };
}
