import type { Integration, TakesAlong } from '../../model/integration.ts';

const SNAPSHOT = 'VolumeSnapshot.snapshot.storage.k8s.io';
const GROUP_SNAPSHOT = 'VolumeGroupSnapshot.groupsnapshot.storage.k8s.io';
const CONTENT = 'VolumeSnapshotContent.snapshot.storage.k8s.io';
const GROUP_CONTENT = 'VolumeGroupSnapshotContent.groupsnapshot.storage.k8s.io';

/** Each kind of snapshot, the kind of its content, and the field in which the content names the snapshot. */
export const BINDINGS = [
  { snapshot: SNAPSHOT, content: CONTENT, field: 'spec.volumeSnapshotRef' },
  { snapshot: GROUP_SNAPSHOT, content: GROUP_CONTENT, field: 'spec.volumeGroupSnapshotRef' },
];

const controller = 'the snapshot controller';

export const volumeSnapshots: Integration = {
  name: 'volume-snapshots',
  description: 'CSI VolumeSnapshots and VolumeGroupSnapshots, and the contents behind them',
  sources: ['pkg/common-controller/snapshot_controller.go', 'pkg/utils/util.go'].map((file) => ({
    repository: 'openshift/csi-external-snapshotter',
    file,
    version: 'd1bc3ffaa',
  })),
  kinds: ['*.snapshot.storage.k8s.io', '*.groupsnapshot.storage.k8s.io'],
  data: [
    {
      objects: { kind: [CONTENT, GROUP_CONTENT], unless: [{ field: 'spec.deletionPolicy', equals: 'Retain' }] },
      where: 'cluster',
      loses: 'the snapshot in the storage system',
    },
  ],
  takesAlong: BINDINGS.map(
    ({ snapshot, content, field }): TakesAlong => ({
      leader: { kind: snapshot },
      follower: { kind: content, when: [{ field: 'spec.deletionPolicy', equals: 'Delete' }] },
      followerRef: { field },
      deletedBy: 'controller',
      relation: 'bound to',
      isStorage: true,
    }),
  ),
  finalizers: [
    {
      name: 'snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection',
      controller,
      waitsFor: 'no claim is being restored from the snapshot',
      advice: 'Look for a Pending claim that has it as its dataSource: kubectl get pvc -n {namespace}',
      risk: 'A restore that is under way may fail.',
    },
    {
      name: 'snapshot.storage.kubernetes.io/volumesnapshot-in-group-protection',
      controller,
      waitsFor: 'the VolumeGroupSnapshot that it belongs to is gone',
      advice: 'Delete the whole group: kubectl get volumegroupsnapshots -n {namespace}',
    },
    {
      name: 'snapshot.storage.kubernetes.io/pvc-as-source-protection',
      controller,
      waitsFor: 'no snapshot of the claim is being taken',
      advice: 'Look for a snapshot that is not ready: kubectl get volumesnapshots -n {namespace}',
      risk: 'A snapshot that is being taken may be incomplete.',
    },
    ...[
      'snapshot.storage.kubernetes.io/volumesnapshot',
      'groupsnapshot.storage.kubernetes.io/volumegroupsnapshot',
    ].flatMap((prefix) => [
      {
        name: `${prefix}-bound-protection`,
        controller,
        waitsFor: 'its content is gone or is retained',
        advice: 'Run `winddown why` on the content that its status names.',
        risk: 'The content, and the snapshot in the storage system, may stay.',
      },
      {
        name: `${prefix}content-bound-protection`,
        controller: "the CSI driver's snapshotter",
        waitsFor: 'its snapshot is being deleted and, under the Delete policy, the storage system has deleted the data',
        advice: 'Check that the CSI driver is running, and that the Secret which it needs for deleting still exists.',
        risk: 'The snapshot stays in the storage system.',
      },
    ]),
  ],
  operator: {
    workloads: [
      { kind: ['Deployment.apps', 'StatefulSet.apps'], name: ['snapshot-controller', 'csi-snapshot-controller'] },
    ],
  },
  teardown: {
    // A snapshot is held for as long as a claim is being restored from it.
    deletes: [{ objects: { kind: [SNAPSHOT, GROUP_SNAPSHOT] }, stage: 'claims' }],
    leaves: [{ kind: [CONTENT, GROUP_CONTENT], when: [{ field: 'spec.deletionPolicy', equals: 'Retain' }] }],
  },
};
