import pMap from 'p-map';
import { isBuiltIn } from '../../kube/discovery.ts';
import type { Item } from '../../kube/item.ts';
import { NAMESPACES } from '../../kube/item.ts';
import type { Kube } from '../../kube/kube.ts';
import { sight } from '../../kube/track.ts';
import { BlockedError } from '../../model/errors.ts';
import type { Entry, ExecutionPlan } from '../../model/plan.ts';
import { describeSome, kindKey, nameKey, toRef } from '../../model/ref.ts';
import type { Step } from '../../model/steps.ts';
import { count } from '../../model/text.ts';
import { RESTORED_FROM, type Restoration, type UndoTarget } from '../../model/undo.ts';
import { isAdmission, isClaim, isContainer, isNamespace, isVolume, isWorkload } from '../../planning/observe/kinds.ts';
import { summarize } from '../../planning/order/steps.ts';
import { ADMISSION_GROUP } from '../../planning/preflight/admission-config.ts';
import { containersOf, selectOnly } from '../../planning/undo/only.ts';
import { findStorage, storageKindClaimedBy } from '../../planning/undo/storage.ts';
import type { Archive } from './archive.ts';
import { type Inventoried, readInventory } from './inventory.ts';

export type UndoContents = Pick<ExecutionPlan, 'objects' | 'steps' | 'notes'>;

type Verdict = { reason: string; by?: Restoration['by']; isEmpty?: boolean; isNameTaken?: boolean };

const LAST_STAGE = 5;
const MEND_STEP_TIER = 1_000_000;

/**
 * Whatever holds data or configuration comes before anything that could make an empty one in its place. The rest comes
 * in the reverse of the order in which it was deleted, which also puts dependents before their owners.
 */
function stageOf({ item, needsConfig, stays }: Inventoried): number {
  if (isContainer(item)) return 0;
  if (isVolume(item)) return 1;
  if (isClaim(item)) return 2;
  const acts = isWorkload(item) || isAdmission(item) || item.group === ADMISSION_GROUP || item.kind === 'ResourceQuota';
  if (stays || acts || !isBuiltIn(item)) return LAST_STAGE;
  return needsConfig ? 4 : 3;
}

const rankOf = (saved: Inventoried): number[] =>
  stageOf(saved) === LAST_STAGE ? [LAST_STAGE, -saved.step, -saved.wave] : [stageOf(saved), 0, 0];

function byRank(a: Inventoried, b: Inventoried): number {
  const other = rankOf(b);
  const difference = rankOf(a).map((part, at) => part - (other[at] ?? 0));
  return difference.find(Boolean) ?? (nameKey(a.item) < nameKey(b.item) ? -1 : 1);
}

/** An object that was put back while the run went on has been saved under each of its UIDs. The first is the original. */
function withoutRepeats(inventory: Inventoried[]): Inventoried[] {
  const sameName = Map.groupBy(inventory, ({ item }) => nameKey(item)).values();
  return [...sameName].flatMap((all) => all.find(({ isMissing }) => !isMissing) ?? all.slice(0, 1));
}

/** After a cancelled run, some objects still exist although their Namespace, their CRD or all their owners are going. */
function aboutToGo(inventory: Inventoried[], live: Map<string, Item | undefined>): string[] {
  const containers = inventory
    .map(({ item }) => item)
    .filter((item) => isContainer(item) && live.get(item.uid)?.deletionTimestamp);
  const terminating = new Set(containers.map(({ kind, name }) => `${kind}/${name}`));
  const isGoing = (uid: string, dependents: string[]): boolean => {
    if (!live.has(uid) || dependents.includes(uid)) return false;
    const now = live.get(uid);
    if (now?.uid !== uid || now.deletionTimestamp || containersOf(now).some((key) => terminating.has(key))) return true;
    return now.owners.length > 0 && now.owners.every((owner) => isGoing(owner.uid, [...dependents, uid]));
  };
  return [...live].flatMap(([uid, now]) => (now?.uid === uid && isGoing(uid, []) ? uid : []));
}

class Judge {
  readonly #kube: Kube;
  readonly #recordVersions: Record<string, string>;
  readonly #savedVolumes: Set<string>;

  constructor(kube: Kube, inventory: Inventoried[], recordVersions: Record<string, string>) {
    this.#kube = kube;
    this.#recordVersions = recordVersions;
    const volumes = inventory.filter(
      ({ item, skip, stays, isMissing }) => isVolume(item) && !skip && !stays && !isMissing,
    );
    this.#savedVolumes = new Set(volumes.map(({ item }) => item.name));
  }

  async verdictOn(saved: Inventoried, live: Item | undefined): Promise<Verdict> {
    const { item, isMissing, stays, skip } = saved;
    if (isMissing) return { reason: 'it was already gone or terminating, so it was not saved' };
    if (live && !live.deletionTimestamp) return this.#verdictOnLive(saved, live);
    if (stays) return { reason: 'the run kept it, and something else has deleted it' };
    if (skip) return { reason: skip };
    const kind = storageKindClaimedBy(item);
    const [name] = (item.body && kind?.namesFor(item.body)) || [];
    if (!kind || !item.body || (!name && kind.mayBeEmpty)) return { by: 'create', reason: 'was deleted' };
    if ((name && this.#savedVolumes.has(name)) || (await findStorage(this.#kube, kind, item.body)))
      return { by: 'create', reason: `is bound to ${name} again` };
    const reason = 'its storage is gone, or belongs to another claim';
    return kind.mayBeEmpty ? { by: 'create', isEmpty: true, reason } : { reason };
  }

  #verdictOnLive({ item, isRecord, stays, skip }: Inventoried, live: Item): Verdict {
    if (live.annotations[RESTORED_FROM] === item.uid)
      return item.owners.length > live.owners.length
        ? { by: 'mend', reason: 'gets back its owners' }
        : { reason: 'it has been restored already' };
    if (live.uid !== item.uid)
      return skip
        ? { reason: skip }
        : { reason: 'another object has its name, and is not overwritten', isNameTaken: true };
    if (isRecord) {
      return this.#recordVersions[item.uid] === live.resourceVersion
        ? { by: 'rewrite', reason: 'gets back the contents that it had before the run' }
        : { reason: 'it has changed since the run, and is not overwritten' };
    }
    return stays || item.owners.length > live.owners.length
      ? { by: 'mend', reason: 'has the changes that the run made to it reverted' }
      : { reason: 'it has not been deleted' };
  }
}

/** Throws unless every object that is to be created will have its Namespace and its kind. */
async function checkContainers(kube: Kube, toCreate: Item[]): Promise<void> {
  const catalog = await kube.catalog();
  const coming = new Set(toCreate.filter(isContainer).map(({ kind, name }) => `${kind}/${name}`));
  const comes = (item: Item, at: number): boolean => coming.has(containersOf(item)[at] ?? '');
  const homeless = toCreate.filter((item) => !catalog.find(item) && !comes(item, 1));
  const byNamespace = Map.groupBy(
    toCreate.filter((item) => item.namespace && !isNamespace(item) && !comes(item, 0)),
    ({ namespace }) => namespace,
  );
  for (const [name, inside] of byNamespace) {
    // Someone who may not read the Namespace finds out when the first object is created.
    const exists = await kube.get({ ...NAMESPACES, namespace: '', name }).catch(() => true);
    if (!exists) homeless.push(...inside);
  }
  if (homeless.length === 0) return;
  throw new BlockedError({
    cause: 'not-found',
    message: `the Namespace or the kind of ${describeSome(homeless)} no longer exists`,
    fix: 'Create it again, or first undo the run that deleted it. --only restores the rest.',
  });
}

function stepsFor(objects: Entry[]): Step[] {
  const waves = Map.groupBy(
    objects.filter(({ restore }) => restore && restore.by !== 'mend'),
    ({ tier }) => tier,
  );
  const restoring = [...waves].map(
    ([tier, some]): Step => ({
      id: `restore:${tier}`,
      tier,
      type: 'undo',
      does: 'restore',
      summary: `Restore ${summarize(some)}`,
    }),
  );
  const summary = 'Restore owner references and reclaim policies';
  return [...restoring, { id: 'mend', tier: MEND_STEP_TIER, type: 'undo', does: 'mend', summary }];
}

/** Compares what a run has saved with the cluster. It reads every file, so damage refuses the undo before any change. */
export async function planRestore(
  kube: Kube,
  archive: Archive,
  { only }: UndoTarget,
  recordVersions: Record<string, string>,
): Promise<UndoContents> {
  const [all, catalog] = await Promise.all([
    readInventory(archive, !!only).then(withoutRepeats),
    kube.catalog(),
    archive.changes(),
  ]);
  const selected =
    only &&
    selectOnly(
      all.map(({ item }) => item),
      only,
      catalog,
    );
  const inventory = all.filter(({ item }) => selected?.has(item.uid) ?? true).sort(byRank);

  const live = new Map<string, Item | undefined>();
  const served = inventory.map(({ item }) => item).filter((item) => catalog.find(item));
  const readKind = (some: Item[]): Promise<void> => sight(kube, some, ({ uid }, now) => live.set(uid, now));
  await pMap(Map.groupBy(served, kindKey).values(), readKind, { concurrency: 16 });
  for (const uid of aboutToGo(inventory, live)) live.delete(uid);
  const judge = new Judge(kube, inventory, recordVersions);
  const verdicts = await pMap(inventory, (saved) => judge.verdictOn(saved, live.get(saved.item.uid)), {
    concurrency: 16,
  });

  const waves = new Map<string, number>();
  const objects = inventory.map((saved, at): Entry => {
    const { by, reason, isEmpty } = verdicts[at] as Verdict;
    const { item, file } = saved;
    const rank = rankOf(saved).join();
    if (by && by !== 'mend' && !waves.has(rank)) waves.set(rank, waves.size + 1);
    const wave = by && by !== 'mend' ? (waves.get(rank) ?? 0) : 0;
    const restore = by && { by, file, isEmpty, owners: item.owners.length > 0 ? [...item.owners] : undefined };
    const action = by ? 'restore' : 'skip';
    return { ...toRef(item), action, reason, via: 'named', wave, tier: wave, resourceVersion: '', restore };
  });
  for (const entry of objects) if (entry.restore?.by === 'mend') entry.wave = waves.size + 1;
  await checkContainers(
    kube,
    inventory.flatMap(({ item }, at) => (verdicts[at]?.by === 'create' ? item : [])),
  );

  const empty = objects.filter(({ restore }) => restore?.isEmpty);
  const unbound = objects.filter((entry, at) => isClaim(entry) && verdicts[at]?.isNameTaken);
  const notes = [
    ...(empty.length > 0 ? [`${count(empty.length, 'claim')} will come back EMPTY: ${describeSome(empty, 10)}.`] : []),
    ...(unbound.length > 0
      ? [
          `The old data of ${describeSome(unbound, 10)} is not restored. Delete the new claim and undo again to get it back.`,
        ]
      : []),
  ];
  return { objects, steps: stepsFor(objects), notes };
}
