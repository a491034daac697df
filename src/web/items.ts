// A run's objects and cloud resources, as one list.

import { isFinal } from '../model/phase.ts';
import type { PlannedObject } from '../model/plan.ts';
import { reasonOf } from '../model/plan-wording.ts';
import type { Status } from '../model/receipt.ts';
import { nameKey, type ObjectName, shortName } from '../model/ref.ts';

export interface Item {
  /** Its outcome, or what the run will do with it. */
  state: string;
  kind: string;
  /** Its API group, which tells apart kinds of the same name. */
  group?: string;
  name: string;
  reason: string;
  step?: string;
  wave?: number;
  dataLoss?: boolean;
  late?: boolean;
  /** The keep marker that an override sets aside. */
  marker?: string;
}

const INTENTIONS: Record<PlannedObject['action'], string> = {
  delete: 'to delete',
  cascade: 'to delete',
  await: 'awaited',
  keep: 'kept',
  restore: 'to restore',
  skip: 'skipped',
};
const TROUBLED = ['failed', 'terminating', 'forced'];
const GOES_WITH_CLUSTER = 'goes with the cluster';
const UNTOUCHED = ['kept', GOES_WITH_CLUSTER, 'held', 'skipped', 'absent'];

/** What needs attention comes first, and what the run leaves alone comes last. */
function rankOf({ state, late }: Item): number {
  if (TROUBLED.includes(state)) return 0;
  if (UNTOUCHED.includes(state)) return 3;
  return late ? 1 : 2;
}

const keyOf = (object: ObjectName & { step?: string }): string => `${object.step} ${nameKey(object)}`;

export function itemsOf({ phase, cluster, objects, cloud, overrides = [] }: Status): Item[] {
  const markers = new Map(overrides.flatMap((each) => each.markers).map((each) => [keyOf(each), each.marker]));
  const stateOf = (outcome: string, action: PlannedObject['action'] = 'delete'): string => {
    if (outcome !== 'pending') return outcome;
    return isFinal(phase) ? 'not reached' : INTENTIONS[action];
  };
  const inCluster = objects.map(({ outcome, action, reason = 'not on the cluster', ...object }): Item => {
    const { kind, group, step, wave, dataLoss, late } = object;
    const own = stateOf(outcome, action);
    const state = own === 'kept' && cluster.isTarget && !isFinal(phase) ? GOES_WITH_CLUSTER : own;
    return {
      ...{ state, kind, group, step, dataLoss, late },
      marker: markers.get(keyOf(object)),
      name: shortName(object),
      reason: reasonOf({ ...object, reason }),
      wave: UNTOUCHED.includes(state) ? undefined : wave,
    };
  });
  const inCloud = cloud.map(
    ({ outcome, provider, type, id, evidence, reason = evidence, step, data, late }): Item => ({
      state: stateOf(outcome),
      kind: `${provider} ${type}`,
      name: id,
      reason: late ? `${reason} (late)` : reason,
      step,
      dataLoss: data && outcome !== 'kept',
      late,
    }),
  );
  const waveOf = ({ wave = Number.MAX_SAFE_INTEGER }: Item): number => wave;
  return [...inCluster, ...inCloud].sort((a, b) => rankOf(a) - rankOf(b) || waveOf(a) - waveOf(b));
}
