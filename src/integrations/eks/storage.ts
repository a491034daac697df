// Which EBS volumes, EBS snapshots and EFS access points lie behind a cluster's objects, and which of them must stay.

import type { Item } from '../../kube/item.ts';
import type { Entry } from '../../model/plan.ts';
import { describe } from '../../model/ref.ts';
import { type Recorded, type RecordedHandle, strongestOf } from './cloud/scope.ts';

/** Without this, Kubernetes never deletes what is behind a volume, whatever its reclaim policy says. */
const PROVISIONED_BY = 'pv.kubernetes.io/provisioned-by';

/** A CSI handle, or `aws://ZONE/vol-ID` from the former in-tree driver. */
const VOLUME_ID = /(?:^|\/)(vol-[0-9a-f]+)$/;
const SNAPSHOT_ID = /^(snap-[0-9a-f]+)$/;
/** `FILE_SYSTEM:PATH:ACCESS_POINT`. */
const ACCESS_POINT_ID = /:(fsap-[0-9a-f]+)$/;

/** What the plan and the request say of an object. */
export interface Verdicts {
  entryOf(uid: string | undefined): Entry | undefined;
  /** The keep marker or `--keep` flag on this object or on its Namespace, for an object that the plan does not list. */
  keepOn(uid: string | undefined): string | undefined;
  deleteVolumes: boolean;
}

/** A PersistentVolume with its claim, or a VolumeSnapshotContent with its VolumeSnapshot. */
interface Binding {
  item: Item;
  user: { uid?: string; kind: string; namespace: string; name: string } | undefined;
  /** Its user was deleted, and Kubernetes has yet to delete it. */
  isReleased?: boolean;
}

type Staying = Pick<RecordedHandle, 'staysBecause' | 'awaitsFlag'> | undefined;

function keptBecause({ item, user, isReleased }: Binding, verdicts: Verdicts): Staying {
  const objects = [...(user ? [{ group: '', ...user }] : []), item];
  for (const object of objects) {
    const entry = verdicts.entryOf(object.uid);
    const reason = entry ? entry.action === 'keep' && entry.reason : verdicts.keepOn(object.uid);
    if (reason) return { staysBecause: `${describe(object)} is kept: ${reason}` };
  }
  if (isReleased || verdicts.deleteVolumes || objects.some(({ uid }) => verdicts.entryOf(uid))) return undefined;
  const staysBecause = `the run does not delete ${describe(objects[0] ?? item)}. To delete it, pass --delete-volumes`;
  return { staysBecause, awaitsFlag: true };
}

function handle(pattern: RegExp, text: string | undefined, item: Item, staying: Staying): RecordedHandle[] {
  const id = pattern.exec(text ?? '')?.[1];
  return id ? [{ id, object: describe(item), ...staying }] : [];
}

function reasonVolumeStays(item: Item, verdicts: Verdicts): Staying {
  const { persistentVolumeReclaimPolicy: policy, claimRef } = item.body?.spec ?? {};
  if (policy !== 'Delete') return { staysBecause: `its reclaim policy is ${policy}` };
  if (!item.annotations[PROVISIONED_BY]) return { staysBecause: 'the cluster did not provision it' };
  const user = claimRef && { ...claimRef, kind: 'PersistentVolumeClaim' };
  return keptBecause({ item, user, isReleased: ['Released', 'Failed'].includes(item.body?.status?.phase) }, verdicts);
}

function reasonSnapshotStays(item: Item, verdicts: Verdicts): Staying {
  const { deletionPolicy: policy, volumeSnapshotRef } = item.body?.spec ?? {};
  if (policy !== 'Delete') return { staysBecause: `its deletion policy is ${policy}` };
  return keptBecause({ item, user: volumeSnapshotRef && { ...volumeSnapshotRef, kind: 'VolumeSnapshot' } }, verdicts);
}

export function storageBehind(
  volumes: Item[],
  snapshotContents: Item[],
  verdicts: Verdicts,
): Pick<Recorded, 'volumes' | 'snapshots' | 'accessPoints'> {
  const behindVolumes = (pattern: RegExp): RecordedHandle[] =>
    volumes.flatMap((item) => {
      const { csi, awsElasticBlockStore } = item.body?.spec ?? {};
      return handle(
        pattern,
        csi?.volumeHandle ?? awsElasticBlockStore?.volumeID,
        item,
        reasonVolumeStays(item, verdicts),
      );
    });
  return {
    volumes: behindVolumes(VOLUME_ID),
    accessPoints: behindVolumes(ACCESS_POINT_ID),
    snapshots: snapshotContents.flatMap((item) => {
      const text = item.body?.status?.snapshotHandle ?? item.body?.spec?.source?.snapshotHandle;
      return handle(SNAPSHOT_ID, text, item, reasonSnapshotStays(item, verdicts));
    }),
  };
}

/** What an object says now replaces what it said earlier. If two objects name one handle, a reason to stay wins. */
export function mergeHandles(earlier: RecordedHandle[], now: RecordedHandle[]): RecordedHandle[] {
  const latest = new Map([...earlier, ...now].map((each) => [`${each.id} ${each.object}`, each]));
  const sorted = [...latest.keys()].sort().flatMap((key) => latest.get(key) ?? []);
  return [...Map.groupBy(sorted, ({ id }) => id).values()].flatMap((same) => strongestOf(same) ?? []);
}
