import type { Integration } from '../../model/integration.ts';

const VOLUME = 'Volume.longhorn.io';

/** Longhorn labels the backups of a BackupTarget in this way when that goes, and then leaves them in the store. */
const onlyTheResource = { label: 'longhorn.io/delete-custom-resource-only' };

export const longhorn: Integration = {
  name: 'longhorn',
  description: 'Longhorn, whose Volumes take their PersistentVolumes and claims along',
  sources: [
    'controller/volume_controller.go',
    'controller/uninstall_controller.go',
    'controller/backup_controller.go',
    'controller/backup_target_controller.go',
    'controller/backup_volume_controller.go',
    'webhook/resources/node/validator.go',
  ].map((file) => ({ repository: 'longhorn/longhorn-manager', file, version: '5ddaa369f' })),
  kinds: ['*.longhorn.io'],
  data: [
    {
      objects: { kind: VOLUME },
      where: 'cluster',
      loses: 'all replicas of the volume, whatever its reclaim policy says',
    },
    { objects: { kind: 'BackingImage.longhorn.io' }, where: 'cluster', loses: 'the image on every node' },
    {
      objects: {
        kind: [
          'Backup.longhorn.io',
          'BackupVolume.longhorn.io',
          'BackupBackingImage.longhorn.io',
          'SystemBackup.longhorn.io',
        ],
        unless: [onlyTheResource],
      },
      where: 'outside',
      loses: 'the backups in the store (unless it goes with its BackupTarget)',
    },
  ],
  takesAlong: [
    {
      leader: { kind: VOLUME },
      follower: { kind: 'PersistentVolume' },
      leaderRef: { field: 'status.kubernetesStatus.pvName' },
      deletedBy: 'controller',
      relation: 'stored in',
      isStorage: true,
    },
    {
      // With `lastPVCRefAt`, the status only remembers a claim that the volume once had.
      leader: { kind: VOLUME, when: [{ field: 'status.kubernetesStatus.lastPVCRefAt', default: '', equals: '' }] },
      follower: { kind: 'PersistentVolumeClaim' },
      leaderRef: {
        field: 'status.kubernetesStatus.pvcName',
        namespace: { field: 'status.kubernetesStatus.namespace' },
      },
      deletedBy: 'controller',
      relation: 'stored in',
    },
  ],
  order: [
    { delete: { kind: '*.longhorn.io' }, stage: 'afterVolumes' },
    {
      delete: { kind: VOLUME },
      before: {
        kind: ['BackingImage', 'BackupTarget', 'EngineImage', 'InstanceManager', 'Node', 'Setting'].map(
          (kind) => `${kind}.longhorn.io`,
        ),
      },
      sameNamespace: true,
    },
  ],
  protects: [
    {
      objects: {
        kind: 'Setting.longhorn.io',
        name: 'deleting-confirmation-flag',
        unless: [{ field: 'value', equals: true }],
      },
      because: 'is not true, which is how Longhorn guards against being uninstalled by mistake',
      fix: `kubectl patch settings.longhorn.io/{name} -n {namespace} --type=merge -p '{"value":"true"}'`,
    },
  ],
  finalizers: [
    {
      name: 'longhorn.io',
      controller: 'longhorn-manager',
      waitsFor: 'it has removed what the object stands for from the nodes or from the backup store',
      advice:
        'Check that longhorn-manager runs on the node in its status.ownerID: kubectl get pods -n {namespace} -l app=longhorn-manager -o wide',
      risk: "Replicas stay on the nodes' disks, and backups in the store.",
    },
  ],
  operator: {
    workloads: [
      { kind: 'DaemonSet.apps', name: ['longhorn-manager', 'longhorn-csi-plugin'] },
      { kind: 'Deployment.apps', name: 'longhorn-driver-deployer' },
    ],
    creates: [
      { kind: 'BackupTarget.longhorn.io', name: 'default' },
      { kind: 'EngineImage.longhorn.io', name: 'ei-*' },
      { kind: 'InstanceManager.longhorn.io', name: 'instance-manager-*' },
      { kind: 'Node.longhorn.io', when: [{ finalizer: 'longhorn.io' }] },
      { kind: 'Setting.longhorn.io', when: [{ field: 'value' }] },
    ],
  },
  teardown: {
    // Its driver deletes the Volumes with their claims, and the rest is on the nodes' own disks or is a backup.
    leaves: [{ kind: '*.longhorn.io' }],
  },
};
