import pMap from 'p-map';
import { expectCluster } from '../../kube/cluster-identity.ts';
import type { Kube } from '../../kube/kube.ts';
import { BlockedError, badField, InputError } from '../../model/errors.ts';
import { shortHash } from '../../model/hash.ts';
import { CLUSTER_SCOPE, placeOf } from '../../model/namespace-globs.ts';
import type { ClusterInfo, Entry, ExecutionPlan, UndoOrigin } from '../../model/plan.ts';
import type { Policy } from '../../model/policy.ts';
import { DEFAULT_PROFILE } from '../../model/profiles.ts';
import { toRef } from '../../model/ref.ts';
import type { Request } from '../../model/request.ts';
import type { RunRef } from '../../model/run.ts';
import { type ClusterName, HELD_BY, type UndoTarget } from '../../model/undo.ts';
import { withoutSavedStorage } from '../../planning/limits/changed-objects.ts';
import { throwIfAny } from '../../planning/limits/enforce.ts';
import { refusePlaces } from '../../planning/limits/token-policy.ts';
import { AccessReviews, checkWrites, refuseDenied } from '../../planning/preflight/permissions.ts';
import { describeTarget, identify } from '../../targets/identity.ts';
import { checkUndoFor } from '../../targets/index.ts';
import { sortedSet } from '../../targets/parts.ts';
import { reachCluster } from '../runtime/cluster-access.ts';
import type { Environment } from '../runtime/environment.ts';
import { Archive } from './archive.ts';
import { claimOf } from './hold.ts';
import { readInventory } from './inventory.ts';
import { accessesOf } from './origin.ts';
import { isOpen, runThatNeeds } from './period.ts';
import { planRestore, type UndoContents } from './plan-restore.ts';

/** Throws unless the worker has an undo store that it can reach. */
export async function checkUndoable(environment: Environment, run: RunRef): Promise<void> {
  await new Archive(environment, run.name).files();
}

export const nothingSaved = (run: string): InputError =>
  new InputError(
    `nothing is saved for run ${run}: it had no --undo-for or changed nothing, or its undo period has ended`,
  );

export function checkUndoRequest(request: Request, { only, discard, scheduled, clusters }: UndoTarget): void {
  checkUndoFor(request);
  if (request.cleanups.length > 0) throw badField('cleanups', 'do not apply to an undo');
  if (only && discard) throw badField('only', 'a run is discarded as a whole');
  if (scheduled && (!discard || clusters))
    throw badField('scheduled', 'can only be used with discard, and on one cluster');
}

async function planDiscard(kube: Kube, archive: Archive): Promise<UndoContents> {
  const found = await pMap((await archive.changes()).held, (ref) => kube.getPinned(ref), { concurrency: 16 });
  const held = found.flatMap((storage) => (storage?.annotations[HELD_BY] === archive.run ? storage : []));
  const objects = await pMap(
    held,
    async (storage): Promise<Entry> => {
      const common = { ...toRef(storage), via: 'named', tier: 1, resourceVersion: '' } as const;
      return (await claimOf(kube, storage))
        ? { ...common, action: 'keep', wave: 0, reason: 'its claim exists, so only its reclaim policy is restored' }
        : {
            ...common,
            action: 'await',
            wave: 1,
            dataLoss: true,
            reason: 'its reclaim policy is restored, so its driver deletes it',
          };
    },
    { concurrency: 16 },
  );
  const summary = 'Erase the saved objects, and restore the reclaim policies of held volumes';
  return { objects, notes: [], steps: [{ id: 'discard', tier: 1, type: 'undo', does: 'discard', summary }] };
}

interface Found {
  contents: UndoContents;
  kube?: Kube;
  cluster?: ClusterInfo;
  origin?: UndoOrigin;
  /** For a token: where the run that is undone has deleted. */
  namespaces?: string[];
}

/** A token may undo only what it could have deleted. The plan of a discard lists only volumes, so it cannot show that. */
export async function enforceOnSaved(policy: Policy, archive: Archive): Promise<string[]> {
  const saved = withoutSavedStorage((await readInventory(archive, false)).map(({ item }) => item));
  const places = saved.length > 0 ? sortedSet(saved.map(placeOf)) : [CLUSTER_SCOPE];
  throwIfAny(refusePlaces(policy, places, []));
  return places;
}

async function planContents(
  environment: Environment,
  ref: RunRef,
  target: UndoTarget,
  archive: Archive,
): Promise<Found> {
  const { run, discard, scheduled } = target;
  const [origin, period] = await Promise.all([archive.get('origin'), archive.get('period')]);
  if (!origin && scheduled) return { contents: { objects: [], steps: [], notes: [] } };
  // To a caller with another profile, the run does not exist.
  const isCallers = ({ profile = DEFAULT_PROFILE }: ClusterName): boolean =>
    profile === (ref.profile ?? DEFAULT_PROFILE);
  if (!origin || !accessesOf(origin).some(isCallers)) throw nothingSaved(run);
  const namespaces = ref.policy && (await enforceOnSaved(ref.policy, archive));
  if (!period && !scheduled && (await isOpen(environment, run))) {
    const fix = `Wait for it to end, or stop it first: winddown cancel ${run}`;
    throw new BlockedError({ cause: 'conflict', message: `run ${run} is still open`, fix });
  }
  const isOver = !!period && Date.now() >= Date.parse(period.until);
  if (isOver && !discard) throw new InputError(`the undo period of run ${run} ended at ${period.until}`);
  // Copies of Secrets must not outlast the period just because the cluster can no longer be reached.
  if (isOver && scheduled && !(await runThatNeeds(environment, ref, run))) await archive.eraseObjects();

  // An undo names no namespace by which the worker could recognize the caller's cluster, but the destroy did.
  const { idAtWorker } = origin.cluster.id === ref.cluster.id ? { ...origin.cluster, ...ref.cluster } : ref.cluster;
  const cluster = { ...ref.cluster, idAtWorker };
  const { kube } = await reachCluster(environment, { ...ref, cluster }, target);
  await expectCluster(kube, origin.cluster);
  if (discard) return { kube, cluster, origin, namespaces, contents: await planDiscard(kube, archive) };
  if (period) await archive.checkComplete(period);
  const contents = await planRestore(kube, archive, target, period?.recordVersions ?? {});
  return { kube, cluster, origin, namespaces, contents };
}

/** The plan of an undo on one cluster. For a token, `namespaces` are those in which the run has deleted there. */
export async function planOnCluster(
  environment: Environment,
  ref: RunRef,
  request: Request & { target: UndoTarget },
  archive: Archive,
  checksPermissions: boolean,
): Promise<{ plan: ExecutionPlan; namespaces?: string[] }> {
  const { target } = request;
  const {
    kube,
    contents,
    cluster = ref.cluster,
    origin,
    namespaces,
  } = await planContents(environment, ref, target, archive);
  // The destroy's approval covers the end of its period, whatever is still held by then.
  const decisions = target.scheduled
    ? []
    : contents.objects.flatMap(({ uid, action, restore }) =>
        action === 'skip' ? [] : [[uid, action, restore?.by, restore?.isEmpty]],
      );
  const plan: ExecutionPlan = {
    ...contents,
    request,
    cluster,
    target: describeTarget(target, cluster),
    digest: shortHash([identify(request, cluster).scope, decisions]),
    absent: [],
    cloud: [],
    unread: [],
    events: [],
    cleanups: [],
    live: false,
    undoOrigin: archive.part ? origin : undefined,
  };
  const { denied = [] } =
    kube && checksPermissions && !target.scheduled ? await checkWrites(new AccessReviews(kube), plan) : {};
  if (denied.length > 0) throw new BlockedError(refuseDenied(denied));
  return { plan, namespaces };
}
