import { isToDelete, type ResourceKind } from '../../../clouds/aws/kind.ts';
import { whereAny } from '../../../clouds/aws/lists.ts';
import { tagValue } from '../../../clouds/aws/ownership.ts';
import { accessPoints } from '../../../clouds/aws/resources/access-points.ts';
import { logGroups } from '../../../clouds/aws/resources/log-groups.ts';
import { refusingLoss, snapshots, volumes } from '../../../clouds/aws/resources/storage.ts';
import { type StoragePolicy, whenPolicyIsUnknown } from '../../../clouds/storage-policy.ts';
import type { EksScope, RecordedHandle } from './scope.ts';
import { type Findings, judged } from './verdict.ts';

const handleIds = (handles: RecordedHandle[]): string[] => handles.map(({ id }) => id);

/** Several objects may refer to the same storage. One that keeps it outweighs the others. */
function handleOf(handles: RecordedHandle[], id: string): RecordedHandle | undefined {
  const all = handles.filter((handle) => handle.id === id);
  return all.find(({ staysBecause }) => staysBecause) ?? all[0];
}

function findingsOf(handles: RecordedHandle[], id: string): Findings {
  const handle = handleOf(handles, id);
  return { proof: handle && `${handle.object} refers to it`, veto: handle?.staysBecause };
}

const policyOf =
  ({ deleteVolumes, alsoDelete }: EksScope, handles: RecordedHandle[]): StoragePolicy =>
  (id) =>
    handleOf(handles, id) || alsoDelete?.includes(id) ? undefined : whenPolicyIsUnknown({ deleteVolumes });

export function clusterVolumes(scope: EksScope, instances: ResourceKind): ResourceKind {
  const handles = scope.recorded?.volumes ?? [];
  const plain = volumes(policyOf(scope, handles), async (users, context, known) => {
    const toDelete = users.length > 0 ? (await instances.find(context.cluster, context, known)).filter(isToDelete) : [];
    const ids = new Set(toDelete.map(({ id }) => id));
    return users.filter(({ InstanceId }) => !ids.has(InstanceId));
  });
  const kind = judged(scope, plain, {
    searches: whereAny('volume-id', handleIds(handles)),
    findings: (_, id) => ({ ...findingsOf(handles, id), outsideStacks: true }),
  });
  return refusingLoss(kind);
}

/** AWS Backup and Data Lifecycle Manager copy a volume's tags to the snapshots that they take of it. */
const BACKUP_TAGS = ['aws:backup:source-resource', 'aws:dlm:lifecycle-policy-id'];

export function clusterSnapshots(scope: EksScope): ResourceKind {
  const handles = scope.recorded?.snapshots ?? [];
  return judged(scope, snapshots(policyOf(scope, handles)), {
    searches: whereAny('snapshot-id', handleIds(handles)),
    findings: ({ Tags }, id) => ({
      ...findingsOf(handles, id),
      ...(BACKUP_TAGS.some((key) => tagValue(Tags, key)) && { veto: 'it is a backup that an AWS service manages' }),
    }),
  });
}

/** The EFS driver's tag names no cluster, so access points are found only through PersistentVolumes. */
export function clusterAccessPoints(scope: EksScope): ResourceKind {
  const handles = scope.recorded?.accessPoints ?? [];
  return judged(scope, accessPoints(handleIds(handles)), {
    findings: ({ Tags }, id) => ({
      ...findingsOf(handles, id),
      doubt: tagValue(Tags, 'efs.csi.aws.com/cluster') === 'true' ? undefined : 'the EFS driver did not create it',
    }),
  });
}

export function clusterLogGroup(scope: EksScope): ResourceKind {
  const name = `/aws/eks/${scope.name}/cluster`;
  const veto = scope.deleteLogs ? undefined : 'it may hold audit logs. To delete it, pass --delete-logs';
  return judged(scope, logGroups(name), {
    findings: (_, id) =>
      id === name
        ? { proof: "the log group of the cluster's control plane", veto }
        : { veto: "it is not the log group of the cluster's control plane" },
  });
}
