import type { Item } from '../kube/item.ts';
import type { Kube } from '../kube/kube.ts';
import type { Blocker } from '../model/blocker.ts';
import { InputError } from '../model/errors.ts';
import type { Explanation } from '../model/explanation.ts';
import type { Status } from '../model/receipt.ts';
import { describe, type ObjectName, type Ref } from '../model/ref.ts';
import { count } from '../model/text.ts';
import { isContainer } from '../planning/kinds.ts';
import { unavailableApis } from './causes/api-service.ts';
import { unreadable } from './causes/unreadable.ts';
import { varied } from './explain.ts';
import { explainAll } from './index.ts';
import { Inquiry, type InquiryOptions, NOT_DELETED } from './inquiry.ts';

const MOST_EXPLAINED = 50;
const MOST_OF_A_RUN = 5;

function sighting(
  { group, kind, namespace, name }: ObjectName,
  item: Item | undefined,
): Explanation['objects'][number] {
  const state = !item ? 'absent' : item.deletionTimestamp ? 'terminating' : 'live';
  return { group, kind, namespace, name, uid: item?.uid, state, since: item?.deletionTimestamp };
}

/** Explains one `KIND/NAME`, whatever began its deletion. */
export async function explainObject(
  kube: Kube,
  ref: string,
  scope: string,
  options: InquiryOptions,
): Promise<Explanation> {
  const inquiry = await Inquiry.open(kube, options);
  const { catalog } = inquiry.reader;
  const [spelling = '', name = ''] = ref.split('/');
  const nothing = { objects: [], blockers: [], notes: [], unread: [] };
  if (catalog.matching(spelling).length === 0) {
    const blockers = await unavailableApis(inquiry, (group) => spelling.endsWith(`.${group}`));
    if (blockers.length > 0) return { ...nothing, blockers };
  }
  const type = catalog.resolve(spelling);
  if (!type.verbs.includes('get')) throw new InputError(`the cluster stores no ${type.resource}`);
  const named = { ...type, namespace: type.namespaced ? scope : '', name };
  let item: Item | undefined;
  try {
    item = await kube.get(named);
  } catch (error) {
    const objects = [{ ...sighting(named, undefined), state: 'unread' as const }];
    return { ...nothing, objects, blockers: await unreadable(inquiry, named, error) };
  }
  const objects = [sighting(named, item)];
  if (!item) return { ...nothing, objects, notes: [`${describe(named)} does not exist: it is gone, or never was.`] };
  const blockers = await explainAll(inquiry, [item]);
  if (blockers[0]?.cause !== NOT_DELETED) return { ...nothing, objects, blockers };
  return {
    ...nothing,
    objects,
    notes: [`${blockers[0].message}. If it was deleted before then, that manager has put it back.`],
  };
}

/** Lists all that has been terminating for longer than this, in one namespace or everywhere, and explains it. */
export async function explainCluster(
  kube: Kube,
  namespace: string,
  olderThanMs: number,
  options: InquiryOptions,
): Promise<Explanation> {
  const inquiry = await Inquiry.open(kube, options);
  const { reader } = inquiry;
  const before = Date.now() - olderThanMs;
  const types = reader.deletableTypes.filter((type) => type.namespaced || !namespace);
  const lists = await Promise.all(types.map((type) => reader.tryList(type, { namespace })));
  const stuck = lists
    .flatMap((items) => items ?? [])
    .filter(({ deletionTimestamp }) => deletionTimestamp && Date.parse(deletionTimestamp) <= before)
    .sort((a, b) => String(a.deletionTimestamp).localeCompare(String(b.deletionTimestamp)));
  // The tops of chains come first, and cover what lies beneath them.
  const depth = (item: Item): number => (isContainer(item) ? 0 : item.owners.length === 0 ? 1 : 2);
  const chosen = varied(stuck)
    .slice(0, MOST_EXPLAINED)
    .sort((a, b) => depth(a) - depth(b));
  const blockers = await explainAll(inquiry, chosen);
  const left = stuck.filter(({ uid }) => !inquiry.visited.has(uid)).length;
  const notes = left > 0 ? [`${count(left, 'object')} listed but not explained: name one to see its chain.`] : [];
  return { objects: stuck.map((item) => sighting(item, item)), blockers, notes, unread: reader.unread };
}

/** What a run is waiting for before its grace period is over, and so before it has a diagnosis of its own. */
export async function explainWaiting(kube: Kube, { objects }: Status, options: InquiryOptions): Promise<Blocker[]> {
  const inquiry = await Inquiry.open(kube, options);
  const owed = objects.filter(({ outcome }) => outcome === 'terminating' || outcome === 'pending');
  const due = owed.toSorted((a, b) => (a.wave ?? 0) - (b.wave ?? 0));
  const waited = due.filter(({ outcome, wave }) => outcome === 'terminating' || wave === due[0]?.wave);
  const refs = waited.flatMap((object): Ref[] => {
    const type = inquiry.reader.catalog.find(object);
    return type && object.uid ? [{ ...type, ...object, uid: object.uid }] : [];
  });
  const blockers = await explainAll(inquiry, varied(refs).slice(0, MOST_OF_A_RUN));
  // The run may simply not have reached a live object yet.
  return blockers.filter(({ cause }) => cause !== NOT_DELETED && cause !== 'recreated');
}
