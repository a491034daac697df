import { isDeepStrictEqual } from 'node:util';
import { codeOf, isDenial } from '../../kube/errors.ts';
import type { Item, Json, KubeObject } from '../../kube/item.ts';
import type { Kube } from '../../kube/kube.ts';
import { BlockedError, messageOf } from '../../model/errors.ts';
import { MARK } from '../../model/outcomes.ts';
import type { Entry } from '../../model/plan.ts';
import { describe } from '../../model/ref.ts';
import { RESTORED_FROM } from '../../model/undo.ts';
import { isService } from '../../planning/observe/kinds.ts';
import { freshBody } from '../../planning/undo/fresh-body.ts';
import { findStorage, storageKindClaimedBy } from '../../planning/undo/storage.ts';
import { restoreFieldOwners, soleManagerOf } from './field-owners.ts';

async function specOfClaim(kube: Kube, entry: Entry, saved: KubeObject): Promise<Json> {
  const kind = storageKindClaimedBy(entry);
  if (!kind || kind.namesFor(saved).length === 0) return saved.spec;
  if (entry.restore?.isEmpty) return { ...saved.spec, volumeName: undefined };
  const storage = await findStorage(kube, kind, saved);
  if (storage) return kind.prepareBinding(kube, storage, saved);
  throw new BlockedError({
    cause: 'storage-lost',
    message: `the storage of ${describe(entry)} is gone, or has been given to another claim`,
    fix: 'Cancel this run and undo again, to see what can still be restored.',
  });
}

/** Drops the address or port that the API server reported as taken, so that it picks another. Returns what was dropped. */
function giveUpAllocation(spec: Json, error: unknown): string | undefined {
  const message = codeOf(error) === 422 ? messageOf(error) : '';
  if (spec.clusterIP && /spec\.clusterIPs?\b.*failed to allocate/.test(message)) {
    const { clusterIP } = spec;
    Object.assign(spec, { clusterIP: undefined, clusterIPs: undefined });
    return `cluster IP ${clusterIP}`;
  }
  const [, index] = /spec\.ports\[(\d+)\]\.nodePort/.exec(message) ?? [];
  const isHealthCheck = /health ?check ?node ?port/i.test(messageOf(error));
  const [holder, field] = isHealthCheck ? [spec, 'healthCheckNodePort'] : [spec.ports?.[index ?? -1], 'nodePort'];
  const port = holder?.[field];
  if (port) holder[field] = undefined;
  return port && `node port ${port}`;
}

async function post(kube: Kube, entry: Entry, saved: KubeObject, notes: string[]): Promise<Item> {
  const body = freshBody(entry, saved);
  const lost: string[] = [];
  for (;;) {
    try {
      const created = await kube.create(entry, entry.namespace, body, soleManagerOf(saved));
      if (lost.length > 0)
        notes.push(`${describe(entry)} was restored, but could not get its ${lost.join(' and ')} back.`);
      return created;
    } catch (error) {
      const given = isService(entry) && giveUpAllocation(body.spec, error);
      if (!given) throw error;
      lost.push(given);
    }
  }
}

/** A Namespace's default account is made the moment that the Namespace is back, without what had been added to it. */
async function completeDefaultAccount(
  kube: Kube,
  account: Item,
  { imagePullSecrets, automountServiceAccountToken, metadata }: Json,
): Promise<void> {
  await kube.patch(account, ({ body, labels, annotations }) => ({
    imagePullSecrets: body?.imagePullSecrets ?? imagePullSecrets,
    automountServiceAccountToken: body?.automountServiceAccountToken ?? automountServiceAccountToken,
    metadata: { labels: { ...metadata.labels, ...labels }, annotations: { ...metadata.annotations, ...annotations } },
  }));
}

async function markOfExisting(
  kube: Kube,
  entry: Entry,
  live: Item,
  saved: KubeObject,
  notes: string[],
): Promise<string> {
  if (live.deletionTimestamp || live.uid === entry.uid) return MARK.pending;
  if (live.annotations[RESTORED_FROM] === entry.uid) {
    await restoreFieldOwners(kube, live, saved);
    return MARK.restored;
  }
  if (!entry.group && entry.kind === 'ServiceAccount' && entry.name === 'default') {
    await completeDefaultAccount(kube, live, freshBody(entry, saved));
    return MARK.restored;
  }
  notes.push(`${describe(entry)} was not restored, because something else created it first.`);
  return MARK.skipped;
}

/** Creates a saved object again. Returns its outcome, which stays pending while an object that is going has its name. */
export async function createAgain(kube: Kube, entry: Entry, saved: KubeObject, notes: string[]): Promise<string> {
  // Storage must not be touched for a claim that exists.
  const claim = storageKindClaimedBy(entry) && (await kube.get(entry));
  if (claim) return markOfExisting(kube, entry, claim, saved, notes);
  const spec = await specOfClaim(kube, entry, saved);
  try {
    await restoreFieldOwners(kube, await post(kube, entry, { ...saved, spec }, notes), saved);
    return MARK.restored;
  } catch (error) {
    if (codeOf(error) !== 409 || isDenial(error)) throw error;
    const live = await kube.get(entry);
    return live ? markOfExisting(kube, entry, live, saved, notes) : MARK.pending;
  }
}

/** The merge patch that turns `live` into `wanted`. */
function difference(live: Json, wanted: Json): Json {
  const isMap = (value: Json): boolean => !!value && typeof value === 'object' && !Array.isArray(value);
  if (!isMap(live) || !isMap(wanted)) return wanted ?? null;
  return Object.fromEntries(
    Object.keys({ ...live, ...wanted }).map((key) => [key, difference(live[key], wanted[key])]),
  );
}

/** Restores a record's contents from before the run, unless it has changed since the version that the run left. */
export async function rewrite(
  kube: Kube,
  entry: Entry,
  saved: KubeObject,
  leftVersion: string | undefined,
): Promise<string> {
  const contentOf = ({ apiVersion, kind, status, metadata: { labels, annotations }, ...fields }: KubeObject): Json => ({
    ...fields,
    metadata: { labels, annotations },
  });
  const after = await kube.patch(entry, ({ body, resourceVersion }) =>
    body && resourceVersion === leftVersion ? difference(contentOf(body), contentOf(saved)) : undefined,
  );
  return after?.body && isDeepStrictEqual(contentOf(after.body), contentOf(saved)) ? MARK.restored : MARK.skipped;
}
