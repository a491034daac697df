import { Reader } from '../../kube/reader.ts';
import { nameKey } from '../../model/ref.ts';
import { applySetMembers, narrow } from '../../planning/records/applyset.ts';
import { asServed, listedIn, OWNING_INVENTORY, Relisting, relist } from '../../planning/records/inventory-list.ts';
import type { RecordWriter } from '../release.ts';

/** Strikes out the planned entries that a fresh look finds gone or abandoned. One that has a namesake stays. */
export const writeInventory: RecordWriter = async (turn, { object, record }) => {
  const { kube, playbook } = turn;
  const { id, aliases } = Relisting.parse(record?.input);
  const [stored, reader] = await Promise.all([kube.getPinned(object), Reader.open(kube)]);
  if (!stored) return;

  const planned = new Set([...playbook.objects, ...playbook.absent].map(nameKey));
  const leaving = new Set(playbook.objects.filter(({ patch }) => patch).map(({ uid }) => uid));
  const entries = listedIn(stored).filter((entry) => planned.has(nameKey(asServed(reader.catalog, entry))));
  const live = await reader.find(entries);
  const settled = entries.filter((_, at) => {
    const item = live[at];
    return !item || (leaving.has(item.uid) && item.annotations[OWNING_INVENTORY] !== id);
  });
  const dropped = new Set([...settled, ...aliases.map(({ from }) => from)].map(nameKey));
  const renamed = aliases.map(({ to }) => to);
  await kube.patch(object, (item) => relist(item, dropped, renamed));
  turn.touched();
};

export const writeApplySet: RecordWriter = async (turn, { object }) => {
  const { kube, playbook } = turn;
  const [parent, reader] = await Promise.all([kube.getPinned(object), Reader.open(kube)]);
  if (!parent) return;
  const members = await applySetMembers(reader, parent);
  const planned = playbook.objects.filter(({ via, uid }) => via === 'named' && uid !== parent.uid);
  await kube.patch(object, (item) => narrow(item, reader.catalog, planned, members));
  turn.touched();
};
