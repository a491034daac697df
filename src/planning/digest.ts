import { cloudKey } from '../model/cloud.ts';
import { fingerprint, identify } from '../model/identity.ts';
import type { PlannedCloudResource, Playbook } from '../model/plan.ts';

/** What an approval is for. Objects that controllers make and remove are left out, so Pod churn does not change it. */
export function digestOf(
  playbook: Pick<Playbook, 'request' | 'cluster' | 'kinds' | 'objects' | 'cleanups' | 'cloud'>,
  lateCloud: PlannedCloudResource[] = [],
): string {
  const { request, cluster, kinds, objects, cleanups, cloud } = playbook;
  const fates = objects
    .filter((entry) => !entry.churns)
    .map(({ uid, action }) => `${uid} ${action === 'keep' ? 'stays' : 'goes'}`);
  const cloudData = [...cloud, ...lateCloud].filter(({ data }) => data).map(cloudKey);
  return fingerprint([identify(request, cluster, kinds).scope, cleanups, fates.sort(), cloudData.sort()]);
}
