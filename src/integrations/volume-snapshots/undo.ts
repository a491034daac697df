import { codeOf } from '../../kube/errors.ts';
import type { Item, Json, KubeObject } from '../../kube/item.ts';
import type { Kube } from '../../kube/kube.ts';
import { BlockedError, TransientError } from '../../model/errors.ts';
import { describe } from '../../model/ref.ts';
import { HELD_POLICY } from '../../model/undo.ts';
import type { UndoKnowledge } from '../undo-contract.ts';

const GROUP = 'snapshot.storage.k8s.io';
const CONTENTS = { group: GROUP, version: 'v1', kind: 'VolumeSnapshotContent', resource: 'volumesnapshotcontents' };
/** Without it, the driver's sidecar leaves a terminating content alone that still names a snapshot. */
const BEING_DELETED = 'snapshot.storage.kubernetes.io/volumesnapshot-being-deleted';
const DELETION_SECRET = 'snapshot.storage.kubernetes.io/deletion-secret-';

const replacementName = (snapshot: KubeObject): string => `snapcontent-restored-${snapshot.metadata.uid}`;

async function deleteContent(kube: Kube, content: Item): Promise<void> {
  if ((await kube.delete(content, { resourceVersion: content.resourceVersion })) === 'changed')
    throw new TransientError(`${describe(content)} has changed`);
}

const markBeingDeleted = (kube: Kube, content: Item): Promise<Item | undefined> =>
  kube.patch(content, ({ annotations }) =>
    BEING_DELETED in annotations ? undefined : { metadata: { annotations: { [BEING_DELETED]: 'yes' } } },
  );

/** A new snapshot binds only to a pre-provisioned content, and a content's source cannot be changed. So it is replaced. */
async function prepareBinding(kube: Kube, content: Item, snapshot: KubeObject): Promise<Json> {
  const name = replacementName(snapshot);
  const spec = { ...snapshot.spec, source: { volumeSnapshotContentName: name } };
  if (content.name === name) return spec;
  const { spec: old, status } = content.body as KubeObject;
  const snapshotHandle = status?.snapshotHandle ?? old.source.snapshotHandle;
  if (!snapshotHandle) {
    const message = `${describe(content)} has no snapshot handle`;
    throw new BlockedError({ cause: 'not-ready', message, fix: 'Wait for its driver, or leave it out with --only.' });
  }
  const annotations = Object.entries(content.annotations).filter(([key]) => key.startsWith(DELETION_SECRET));
  const replacement = {
    apiVersion: `${GROUP}/v1`,
    kind: CONTENTS.kind,
    metadata: { name, annotations: Object.fromEntries(annotations) },
    spec: {
      ...old,
      deletionPolicy: content.annotations[HELD_POLICY] ?? old.deletionPolicy,
      source: { snapshotHandle },
      volumeSnapshotRef: { name: snapshot.metadata.name, namespace: snapshot.metadata.namespace },
    },
  };
  await kube.create(CONTENTS, '', replacement).catch((error: unknown) => {
    if (codeOf(error) !== 409) throw error;
  });
  // The held content must not last to the end of the period, when it would take the shared snapshot along.
  const held = HELD_POLICY in content.annotations ? await markBeingDeleted(kube, content) : undefined;
  if (held?.body?.spec.deletionPolicy === 'Retain') await deleteContent(kube, held);
  return spec;
}

export const volumeSnapshotsUndo: UndoKnowledge = {
  storage: {
    type: CONTENTS,
    claimType: { ...CONTENTS, kind: 'VolumeSnapshot', resource: 'volumesnapshots' },
    claimField: 'volumeSnapshotRef',
    policyField: 'deletionPolicy',
    mayBeEmpty: false,
    namesFor(snapshot) {
      const { boundVolumeSnapshotContentName: name, volumeGroupSnapshotName } = snapshot.status ?? {};
      return name && !volumeGroupSnapshotName ? [name, replacementName(snapshot)] : [];
    },
    driverOf: ({ body }) => body?.spec?.driver,
    isReclaimed: ({ body }) => body?.spec?.deletionPolicy === 'Delete' && !body.status?.volumeGroupSnapshotHandle,
    prepareBinding,
    // The snapshot controller deletes a content only while it finalizes the snapshot, which is long gone.
    async reclaim(kube, content) {
      const marked = await markBeingDeleted(kube, content);
      if (marked && !marked.deletionTimestamp) await deleteContent(kube, marked);
    },
  },
  reasonToSkip({ group, kind }) {
    if (group === `group${GROUP}` && !kind.endsWith('Class'))
      return 'a group snapshot would be taken again instead of being restored';
    return group === GROUP && kind === CONTENTS.kind ? 'a content is restored only with its snapshot' : undefined;
  },
};
