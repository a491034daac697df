// Stops a driver from deleting storage during an undo period, and allows it again afterwards.

import type { Item } from '../../kube/item.ts';
import type { Kube } from '../../kube/kube.ts';
import { BlockedError } from '../../model/errors.ts';
import { describe, type Ref } from '../../model/ref.ts';
import { HELD_BY, HELD_POLICY, HELD_UNTIL } from '../../model/undo.ts';
import { storageKindOf } from '../../planning/undo/storage.ts';

const policyFieldOf = (storage: Ref): string => storageKindOf(storage)?.policyField ?? '';

/** The policy that it has unless it is held. A run takes over the hold of an earlier one, whose period may end sooner. */
const ownPolicyOf = (storage: Item): string =>
  storage.annotations[HELD_POLICY] ?? storage.body?.spec[policyFieldOf(storage)];

export const needsHolding = (storage: Item): boolean => ownPolicyOf(storage) !== 'Retain';

export async function hold(kube: Kube, storage: Ref, run: string, until: string): Promise<void> {
  const field = policyFieldOf(storage);
  const after = await kube.patch(storage, (item) => {
    const isHeld = item.annotations[HELD_BY] === run && item.body?.spec[field] === 'Retain';
    if (isHeld || !needsHolding(item)) return undefined;
    const annotations = { [HELD_BY]: run, [HELD_POLICY]: ownPolicyOf(item), [HELD_UNTIL]: until };
    return { metadata: { annotations }, spec: { [field]: 'Retain' } };
  });
  if (!after || after.body?.spec[field] === 'Retain') return;
  throw new BlockedError({
    cause: 'cannot-hold',
    message: `${describe(storage)} could not be set to the Retain policy`,
    fix: 'Exempt it from the admission policy that changes it back, or destroy without --undo-for.',
  });
}

export const setDeadline = (kube: Kube, storage: Ref, run: string, until: string): Promise<unknown> =>
  kube.patch(storage, ({ annotations }) =>
    annotations[HELD_BY] === run ? { metadata: { annotations: { [HELD_UNTIL]: until } } } : undefined,
  );

/** Puts its policy back, if this run holds it and `when` agrees. Returns the storage as it is afterwards. */
export const release = (
  kube: Kube,
  storage: Ref,
  run: string,
  when: (storage: Item) => boolean = () => true,
): Promise<Item | undefined> =>
  kube.patch(storage, (item) => {
    if (item.annotations[HELD_BY] !== run || item.deletionTimestamp || !when(item)) return undefined;
    const annotations = { [HELD_BY]: null, [HELD_POLICY]: null, [HELD_UNTIL]: null };
    return { metadata: { annotations }, spec: { [policyFieldOf(item)]: ownPolicyOf(item) } };
  });

/** The claim that it is bound to, if that exists. */
export async function claimOf(kube: Kube, storage: Item): Promise<Item | undefined> {
  const kind = storageKindOf(storage);
  const { namespace, name, uid } = storage.body?.spec[kind?.claimField ?? ''] ?? {};
  return kind && uid ? kube.getPinned({ ...kind.claimType, namespace, name, uid }) : undefined;
}
