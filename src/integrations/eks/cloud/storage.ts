import { KEEP_TAG, keptByTag } from '../../../clouds/aws/keep-tag.ts';
import { isToDelete, type ResourceKind, type Stage, stage } from '../../../clouds/aws/kind.ts';
import { whereAny } from '../../../clouds/aws/lists.ts';
import { tagValue } from '../../../clouds/aws/ownership.ts';
import { accessPoints } from '../../../clouds/aws/resources/access-points.ts';
import { logGroups } from '../../../clouds/aws/resources/log-groups.ts';
import { refusingLoss, snapshots, tagToKeep, volumes } from '../../../clouds/aws/resources/storage.ts';
import { type StoragePolicy, whenPolicyIsUnknown } from '../../../clouds/storage-policy.ts';
import { BlockedError } from '../../../model/errors.ts';
import { type EksScope, mustStay, type RecordedHandle, strongestOf } from './scope.ts';
import { type Findings, judged } from './verdict.ts';

const handleIds = (handles: RecordedHandle[]): string[] => handles.map(({ id }) => id);

const handleOf = (handles: RecordedHandle[], id: string): RecordedHandle | undefined =>
  strongestOf(handles.filter((handle) => handle.id === id));

function findingsOf(handles: RecordedHandle[], id: string): Findings {
  const handle = handleOf(handles, id);
  return { proof: handle && `${handle.object} refers to it`, veto: handle?.staysBecause };
}

const policyOf =
  ({ deleteVolumes, alsoDelete }: EksScope, handles: RecordedHandle[]): StoragePolicy =>
  (id) =>
    handleOf(handles, id) || alsoDelete?.includes(id) ? undefined : whenPolicyIsUnknown({ deleteVolumes });

/** The policies and markers go with the cluster, so this stage writes their result where a later sweep can read it. */
export function keepTagsStage({ recorded }: EksScope): Stage {
  const staying = (handles: RecordedHandle[] = []): string[] => handleIds(handles.filter(mustStay));
  const ids = { volumes: staying(recorded?.volumes), snapshots: staying(recorded?.snapshots) };
  return { ...stage('keep-tags', []), begin: ({ cluster }, ec2) => tagToKeep(cluster, ec2, ids) };
}

const driverWouldDelete = ({ id, object }: RecordedHandle): BlockedError =>
  new BlockedError({
    cause: 'cannot-keep',
    message: `${id} has the tag ${KEEP_TAG.Key}, but its driver would delete it with ${object}`,
    fix: `Set the policy of ${object} to Retain. If ${id} should go, remove the tag.`,
  });

/** Has the plan show which of these get the keep tag, and refuses a plan that would ignore one. */
const withKeepTags = ({ skipContents }: EksScope, handles: RecordedHandle[], kind: ResourceKind): ResourceKind => ({
  ...kind,
  find: async (account, context, known) =>
    (await kind.find(account, context, known)).map((candidate) => {
      const handle = handleOf(handles, candidate.id ?? '');
      if (!handle) return candidate;
      const isTagged = keptByTag(candidate.source?.Tags);
      const isPlanning = known.length === 0;
      if (isTagged && !handle.staysBecause && isPlanning && !skipContents) throw driverWouldDelete(handle);
      if (!mustStay(handle)) return candidate;
      const tagging = `It ${isTagged ? 'has' : 'gets'} the tag ${KEEP_TAG.Key}`;
      return { ...candidate, staysBecause: `${candidate.staysBecause}. ${tagging}` };
    }),
});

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
  return withKeepTags(scope, handles, refusingLoss(kind));
}

/** AWS Backup and Data Lifecycle Manager copy a volume's tags to the snapshots that they take of it. */
const BACKUP_TAGS = ['aws:backup:source-resource', 'aws:dlm:lifecycle-policy-id'];

export function clusterSnapshots(scope: EksScope): ResourceKind {
  const handles = scope.recorded?.snapshots ?? [];
  const kind = judged(scope, snapshots(policyOf(scope, handles)), {
    searches: whereAny('snapshot-id', handleIds(handles)),
    findings: ({ Tags }, id) => ({
      ...findingsOf(handles, id),
      ...(BACKUP_TAGS.some((key) => tagValue(Tags, key)) && { veto: 'it is a backup that an AWS service manages' }),
    }),
  });
  return withKeepTags(scope, handles, kind);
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
