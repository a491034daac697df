import type { Cluster } from '@aws-sdk/client-eks';
import type { Blocker } from '../../model/blocker.ts';
import { BlockedError, InputError, messageOf } from '../../model/errors.ts';
import { clusterContents } from '../../planning/targets/cluster-contents/planner.ts';
import { refuseMarkedCluster } from '../../planning/targets/cluster-contents/refusals.ts';
import type { Scope, TargetContext, TargetPlanner } from '../../planning/targets/scope.ts';
import { cleanupOf } from './cleanup.ts';
import type { Description } from './locate.ts';
import { readSources, type Sources } from './record.ts';
import { deletionProtection, madeByStack, notFound, notLeftovers, unreachable } from './refusals.ts';
import type { EksTarget } from './schema.ts';

const KEPT_OBJECTS_NOTE =
  'Kept objects are left alone while the cluster is emptied, and then go with it. Their volumes and snapshots stay.';

/** Nobody can put off the end of a cluster that EKS is deleting already. */
const isGoing = ({ status }: Cluster): boolean => status === 'DELETING';

function refusalsOf(target: EksTarget, { request, inCloud }: TargetContext, cluster: Cluster): Blocker[] {
  if (isGoing(cluster)) return [];
  return [
    ...deletionProtection(target, cluster),
    ...(request.allowManaged ? [] : madeByStack(target, cluster)),
    ...(inCloud?.unreachable && !target.skipContents ? [unreachable(target, inCloud.unreachable)] : []),
  ];
}

/** An API server that answers still has its say on what must stay. */
async function withoutContents(target: EksTarget, context: TargetContext, found: Description): Promise<Scope> {
  const scopeWith = (note: string, sources?: Sources): Scope => ({
    members: [],
    cleanups: [cleanupOf(target, context, found, sources)],
    notes: [note],
  });
  const unread = (reason: string): Scope =>
    scopeWith(`The cluster is not emptied, and its reclaim policies and keep markers were not read: ${reason}`);
  if (context.inCloud?.unreachable) return unread(context.inCloud.unreachable);
  await refuseMarkedCluster(context);
  return readSources(context).then(
    (sources) => scopeWith('The cluster is not emptied first.', sources),
    (error: unknown) => {
      if (!(error instanceof BlockedError)) throw error;
      return unread(messageOf(error));
    },
  );
}

export const eks: TargetPlanner<EksTarget> = async (target, context) => {
  if (!context.inCloud) throw new InputError('an eks target needs a run of its own');
  const found = context.inCloud.description as Description;
  const { account, cluster } = found;
  const mistaken = notLeftovers(target, found);
  if (mistaken.length > 0) throw new BlockedError(mistaken);
  if (!cluster) {
    return {
      members: [],
      cleanups: [cleanupOf(target, context, found)],
      absenceRefusal: target.ignoreNotFound ? undefined : notFound(target, account),
      notes: [`EKS has no cluster ${target.name} in ${target.region}, so the run only sweeps what one has left.`],
    };
  }
  const refusals = refusalsOf(target, context, cluster);
  if (refusals.length > 0) throw new BlockedError(refusals);
  if (target.skipContents || (isGoing(cluster) && !context.previous)) return withoutContents(target, context, found);

  const [contents, sources] = await Promise.all([clusterContents(context), readSources(context)]);
  return {
    ...contents,
    cleanups: [cleanupOf(target, context, found, sources)],
    notes: [...(contents.notes ?? []), KEPT_OBJECTS_NOTE],
  };
};
