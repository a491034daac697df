// How `undoFor` changes a destroy's plan.

import type { Item } from '../../kube/item.ts';
import { BlockedError } from '../../model/errors.ts';
import type { Entry } from '../../model/plan.ts';
import { describe } from '../../model/ref.ts';
import { TIER } from '../../model/steps.ts';
import type { PlanContext } from '../context.ts';
import { kindTest } from '../observe/kinds.ts';
import { podOf } from '../observe/workloads.ts';
import { storageKindOf } from './storage.ts';

const isCsiDriver = kindTest('CSIDriver.storage.k8s.io');

/** A driver's own Pods name it in their arguments, their environment or the path of their socket. */
function isPartOf(driver: string, item: Item): boolean {
  if (isCsiDriver(item)) return item.name === driver;
  const { containers = [], volumes = [] } = podOf(item)?.spec ?? {};
  const text = JSON.stringify([containers, volumes.map(({ hostPath }: { hostPath?: object }) => hostPath)]);
  return ['"', '=', '/'].some((before) => ['"', '/'].some((after) => text.includes(before + driver + after)));
}

function refuseLostDrivers({ graph }: PlanContext, objects: Entry[]): void {
  const itemsOf = (entries: Entry[]): Item[] => entries.flatMap(({ uid }) => graph.get(uid) ?? []);
  const going = itemsOf(objects.filter(({ action }) => action !== 'keep'));
  const held = itemsOf(objects.filter((entry) => entry.held));
  for (const [driver, [storage]] of Map.groupBy(held, (item) => storageKindOf(item)?.driverOf(item))) {
    const part = driver && going.find((item) => isPartOf(driver, item));
    if (!part || !storage) continue;
    throw new BlockedError({
      cause: 'cannot-hold',
      message: `${describe(storage)} cannot be held: this run deletes ${describe(part)}, and without the driver ${driver} nothing would delete it later`,
      fix: 'Keep the driver with --keep, or destroy without --undo-for.',
    });
  }
}

/** Turns the storage that would go with its claim into entries that stay. Once held, an entry stays so in every re-plan. */
export function holdStorage(context: PlanContext, entries: Entry[]): Entry[] {
  const { graph, previous, request } = context;
  const isToHold = ({ uid, action }: Entry): boolean => {
    const item = graph.get(uid);
    if (action === 'keep' || !item || item.deletionTimestamp) return false;
    return !!previous.get(uid)?.held || !!storageKindOf(item)?.isReclaimed(item);
  };
  const positions = new Set(entries.flatMap((entry, at) => (isToHold(entry) ? at : [])));
  if (positions.size === 0) return entries;
  const reason = `stays for ${request.undoFor} after the run, and is then deleted`;
  const objects = entries.map((entry, at): Entry => {
    if (!positions.has(at)) return { ...entry, after: entry.after?.filter((earlier) => !positions.has(earlier)) };
    const dataLoss = previous.get(entry.uid)?.dataLoss ?? entry.dataLoss;
    const unordered = { tier: TIER.keep, wave: 0, after: undefined, goneTier: undefined };
    return { ...entry, ...unordered, action: 'keep', held: true, reason, dataLoss };
  });
  refuseLostDrivers(context, objects);
  return objects;
}
