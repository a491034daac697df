import { cloudKey } from '../model/cloud.ts';
import { shortHash } from '../model/hash.ts';
import type { ExecutionPlan, PlannedCloudResource } from '../model/plan.ts';
import { identify, integrationsHash } from '../targets/identity.ts';

/** What an approval is for. Objects that controllers make and remove are left out, so Pod churn does not change it. */
export function digestOf(
  executionPlan: Pick<
    ExecutionPlan,
    'request' | 'cluster' | 'kinds' | 'objects' | 'cleanups' | 'cloud' | 'integrations'
  >,
  lateCloud: PlannedCloudResource[] = [],
): string {
  const { request, cluster, kinds, objects, cleanups, cloud, integrations } = executionPlan;
  const decisions = objects
    .filter((entry) => !entry.churns)
    .map(({ uid, action }) => `${uid} ${action === 'keep' ? 'stays' : 'goes'}`);
  const cloudData = [...cloud, ...lateCloud].filter(({ data, needsApproval }) => data || needsApproval).map(cloudKey);
  const knowledge = integrations ? [integrationsHash(integrations)] : [];
  return shortHash([
    identify(request, cluster, kinds).scope,
    cleanups.map(({ findings: _, ...cleanup }) => cleanup),
    decisions.sort(),
    cloudData.sort(),
    ...knowledge,
  ]);
}
