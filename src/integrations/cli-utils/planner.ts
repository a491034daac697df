import type { Item } from '../../kube/item.ts';
import { BlockedError } from '../../model/errors.ts';
import type { ExecutionPlan } from '../../model/plan.ts';
import { reasonWithFlag } from '../../model/receipt-hints.ts';
import { describe, describeSome, nameKey, type ObjectName, Ref, toRef } from '../../model/ref.ts';
import { type StepOf, TIER } from '../../model/steps.ts';
import { markersOf } from '../../planning/rules/keep-markers.ts';
import { findMembers } from '../../planning/targets/named.ts';
import { holdersLast } from '../../planning/targets/record-holders.ts';
import type { Member, Scope, TargetContext, TargetPlanner } from '../../planning/targets/scope.ts';
import { desiredManifests, readDesired } from './desired.ts';
import { findInventory, type Inventory, readInventory } from './inventories.ts';
import { asServed, type Relisting } from './inventory-list.ts';
import type { InventoryTarget } from './schema.ts';

/** `abandoned`: it stays on the cluster, and leaves the inventory. */
type Verdict = Pick<Member, 'action' | 'reason' | 'flagHint'> & { abandoned?: boolean };

const Memory = Ref.extend({ id: Ref.shape.uid });

/** When planning again: the record with the UID that was first planned, as it is now. */
async function open(
  target: InventoryTarget,
  { reader, namespace, previous }: TargetContext,
): Promise<Inventory | undefined> {
  const planned = Memory.safeParse(previous?.memory).data;
  const record = await (previous
    ? planned && reader.kube.getPinned(planned)
    : findInventory(reader, target.name, namespace));
  const inventory = record && (await readInventory(reader, record));
  if (!inventory || !planned || inventory.id === planned.id) return inventory;
  throw new BlockedError({
    cause: 'inventory-changed',
    message: `${describe(planned)} had ID ${planned.id} at the plan, and now has ${inventory.id || 'none'}`,
    fix: 'Cancel this run, and plan again.',
  });
}

/** Why the policy does not let this object go, if it does not. Ownership comes first, so another's is never touched. */
function judge(
  item: Item,
  inventory: Inventory,
  { policy }: InventoryTarget,
  ignoresMarkers: boolean,
): Verdict | undefined {
  const owner = inventory.ownerOf(item);
  if (owner && owner !== inventory.id && policy !== 'force-adopt') {
    return {
      action: 'keep',
      ...reasonWithFlag(`belongs to inventory ${owner}`, '--inventory-policy', 'force-adopt deletes it'),
    };
  }
  const marker = ignoresMarkers ? undefined : markersOf(item).find(({ family }) => family === 'cli-utils');
  if (marker) {
    return {
      action: 'keep',
      reason: `marked ${marker.key}: ${marker.value}; it leaves the inventory`,
      abandoned: true,
    };
  }
  if (owner || policy !== 'strict') return undefined;
  return { action: 'keep', ...reasonWithFlag('names no owning inventory', '--inventory-policy', 'adopt deletes it') };
}

/** What has been applied since the plan. It is outside the run's scope, so the inventory must go on listing it. */
function unplanned(previous: ExecutionPlan | undefined, members: Member[], absent: ObjectName[]): ObjectName[] {
  if (!previous) return [];
  const uids = new Set(previous.objects.map(({ uid }) => uid));
  const keys = new Set([...previous.objects, ...previous.absent].map(nameKey));
  return [
    ...members.map(({ item }) => item).filter(({ uid }) => !uids.has(uid)),
    ...absent.filter((name) => !keys.has(nameKey(name))),
  ];
}

function rewriteStep({ record, format, id }: Inventory, aliases: Relisting['aliases']): StepOf<'release'> {
  return {
    id: 'inventory',
    type: 'release',
    tier: TIER.records - 1,
    summary: `Remove deleted and abandoned objects from ${describe(record)}`,
    object: toRef(record),
    record: { format, input: { id, aliases } satisfies Relisting },
    always: true,
  };
}

export const inventory: TargetPlanner<InventoryTarget> = async (target, context) => {
  const { reader, request, namespace, previous } = context;
  const found = await open(target, context);
  const manifests = target.pruneTo && desiredManifests(target.pruneTo, found);
  if (!found) {
    const notes = [`There is no inventory ${target.name} in namespace ${namespace}.`];
    return { members: [], pruning: !!manifests, notes };
  }
  const { record, id } = found;
  const desired = manifests && (await readDesired(reader, manifests, found, namespace));

  const omitted = found.entries.filter(
    (name) => !desired?.keys.has(nameKey(name)) && nameKey(name) !== nameKey(record),
  );
  const reason = `listed in inventory ${record.name}${desired ? ', but no longer desired' : ''}`;
  const served = (name: ObjectName): ObjectName => asServed(reader.catalog, name);
  const listed = await findMembers(
    reader,
    omitted.map((name) => ({ name: served(name), via: 'named', reason })),
  );

  const uids = new Map(listed.members.map(({ item }) => [nameKey(item), item.uid]));
  const aliases = omitted.flatMap((from) => {
    const to = desired?.names.get(uids.get(nameKey(served(from))) ?? '');
    return to ? [{ from, to }] : [];
  });
  const members = listed.members.map((member): Member & Verdict => ({
    ...member,
    ...(desired?.names.has(member.item.uid)
      ? { action: 'keep', reason: 'still desired, under another API group' }
      : judge(member.item, found, target, request.ignoreKeep.includes('cli-utils'))),
  }));
  const abandoned = new Set(members.filter((member) => member.abandoned).map(({ item }) => item.uid));

  const scope: Scope = {
    members,
    absent: listed.absent,
    live: true,
    memory: { ...toRef(record), id },
    steps: previous ? undefined : omitted.length > 0 ? [rewriteStep(found, aliases)] : [],
    keepPatch: ({ item }) => (abandoned.has(item.uid) ? found.disown : undefined),
  };
  const items = members.map(({ item }) => item);
  if (desired) {
    const survivors = desired.survivors(items);
    return { ...scope, pruning: true, alsoKeep: () => survivors };
  }

  const late = unplanned(previous, members, listed.absent);
  return {
    ...scope,
    members: [
      { item: record, via: 'named', reason: 'the inventory', isRecord: true, tier: TIER.records },
      ...holdersLast(members, record),
    ],
    alsoKeep(kept) {
      const pending = [...items.filter(({ uid }) => kept.has(uid) && !abandoned.has(uid)), ...late];
      return pending.length > 0
        ? [{ item: record, reason: `the inventory, which still lists ${describeSome(pending)}` }]
        : [];
    },
  };
};
