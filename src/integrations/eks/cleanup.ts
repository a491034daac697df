import { toMs } from '../../model/duration.ts';
import { badField } from '../../model/errors.ts';
import { KEEP_MARKER } from '../../model/markers.ts';
import type { ExecutionPlan } from '../../model/plan.ts';
import { withFindings } from '../../planning/cleanups.ts';
import type { TargetContext, WantedCleanup } from '../../planning/targets/scope.ts';
import { type EksIdentity, type EksScope, mustStay, type RecordedHandle } from './cloud/scope.ts';
import type { Description } from './locate.ts';
import { record, type Sources } from './record.ts';
import type { EksTarget } from './schema.ts';

const PROVIDER = 'eks';

/** A node group takes up to a quarter of an hour to go, and the control plane about ten minutes. */
const CLOUD_GRACE_MS = toMs('30m');

type Known = Pick<EksScope, 'identity' | 'recorded'>;

function knownTo(plan: ExecutionPlan | undefined): Known {
  const cleanup = plan?.cleanups.find(({ provider }) => provider === PROVIDER);
  return cleanup ? (withFindings(cleanup.scope, cleanup.findings) as EksScope) : {};
}

/** What a run that stopped short knew of this cluster. A policy may have changed since, so only reasons to keep count. */
function inheritedFrom({ unfinished, request }: TargetContext, current: EksIdentity | undefined): Known {
  const { identity, recorded } = knownTo(unfinished);
  if (current && current.createdAt !== identity?.createdAt) return {};
  if (!recorded) return { identity };
  const staying = (handles: RecordedHandle[]): RecordedHandle[] =>
    handles.filter((handle) => (request.deleteVolumes ? mustStay(handle) : handle.staysBecause));
  const { volumes, snapshots, accessPoints } = recorded;
  return {
    identity,
    recorded: {
      ...recorded,
      volumes: staying(volumes),
      snapshots: staying(snapshots),
      accessPoints: staying(accessPoints),
    },
  };
}

/** The teardown in AWS, with all that it needs to know once the cluster is gone. `sources` are its objects, if read. */
export function cleanupOf(
  target: EksTarget,
  context: TargetContext,
  found: Description,
  sources?: Sources,
): WantedCleanup {
  const { name, region, skipContents, alsoDelete, deleteLogs, allowRunningInstances } = target;
  const { request, previous } = context;
  if (!sources && !previous && request.keep.length > 0)
    throw badField('keep', `the cluster's objects cannot be read. To keep a volume, tag it ${KEEP_MARKER.key} in AWS`);
  const earlier = previous ? knownTo(previous) : inheritedFrom(context, found.identity);
  const identity = found.identity ?? earlier.identity;
  const deleteVolumes = request.deleteVolumes || undefined;
  const flags = { skipContents, deleteVolumes, alsoDelete, deleteLogs, allowRunningInstances };
  const scope: EksScope = { name, region, identity, wasGone: !found.identity || undefined, ...flags };
  return {
    provider: PROVIDER,
    // A plan holds only JSON.
    scope: JSON.parse(JSON.stringify(scope)),
    gracePeriodMs: request.gracePeriod ? undefined : CLOUD_GRACE_MS,
    findings(objects) {
      const recorded = sources ? record(sources, objects, context, earlier.recorded) : earlier.recorded;
      return recorded && { recorded };
    },
  };
}
