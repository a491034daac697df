import type { Kube } from '../kube/kube.ts';
import type { Blocker } from '../model/blocker.ts';
import { describe, type Ref } from '../model/ref.ts';
import { quote } from '../model/text.ts';

/** Says why each of these objects is still there. With `run`, fixes are phrased as commands for that run. */
export async function diagnose(kube: Kube, objects: Ref[], run?: string): Promise<Blocker[]> {
  const items = await Promise.all(objects.map((object) => kube.getPinned(object)));
  return items.flatMap((item): Blocker[] => {
    if (!item) return [];
    const [finalizer] = item.finalizers;
    if (!item.deletionTimestamp || !finalizer) {
      return [{ cause: 'unknown', message: `${describe(item)} is still there`, fix: 'Look at its events.' }];
    }
    const message = `${describe(item)} is held by ${item.finalizers.join(', ')}`;
    const fix = `winddown force ${run} --finalizer ${quote(finalizer)}`;
    return [{ cause: 'finalizer', message, fix, risk: 'What the finalizer cleans up may leak.' }];
  });
}
