import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import type { Blocker } from '../model/blocker.ts';
import { BlockedError, UnavailableError } from '../model/errors.ts';
import { deletedBy, deletionKey, type Footprint, footprintOf, keptBy, survivalKeys } from '../model/footprint.ts';
import { isFinal } from '../model/phase.ts';
import type { ClusterInfo, Entry, ExecutionPlan } from '../model/plan.ts';
import type { Policy } from '../model/policy.ts';
import { describeSome } from '../model/ref.ts';
import { type RunState, STATE_QUERY } from '../model/run.ts';
import { HIDDEN_CONFLICT, maySee } from '../model/run-access.ts';
import { describeWorkflow, type Listed } from './executions.ts';
import { workflowIdOfRun } from './names.ts';
import { OpenRuns } from './open-runs.ts';
import { CALL_MS, type Service } from './service.ts';

/** How long a run waits for the plans of earlier ones. One that takes longer is then checked against it instead. */
const EARLIER_PLANS_MS = 10_000;
const POLL_MS = 100;
/** Long enough for a run's footprint to reach its memo, and for that to be listed. */
const RECENT_MS = 120_000;

interface Rival {
  run: string;
  cluster: ClusterInfo;
  footprint: Footprint;
}

/** A run that this worker has planned. Lists lag, so this is how two runs that plan at one moment meet. */
interface Recent extends Rival {
  /** Sorts runs by their start. */
  rank: string;
  admitted: boolean;
  policy?: Policy;
}

const rankOf = (startedAt: string, run: string): string => `${startedAt} ${run}`;

/** The ways in which a plan can clash: its entries, by the key that another run's footprint would have for them. */
interface Exposure {
  deletes: Map<string, Entry[]>;
  keeps: Map<string, Entry[]>;
}

function exposureOf(kept: Entry[], deleted: Entry[]): Exposure {
  const keeps = new Map<string, Entry[]>();
  for (const entry of kept) {
    for (const key of survivalKeys(entry)) keeps.get(key)?.push(entry) ?? keeps.set(key, [entry]);
  }
  return { deletes: Map.groupBy(deleted, deletionKey), keeps };
}

/** A run that destroys its cluster knows it by the cloud's ID, and any other run by that of its API server. */
const isSameCluster = (a: ClusterInfo, b: ClusterInfo): boolean =>
  !a.isTarget === !b.isTarget
    ? a.id === b.id
    : a.server === b.server || [a.id, a.idAtWorker].some((id) => id && [b.id, b.idAtWorker].includes(id));

const othersThan = ({ run, cluster }: Rival, open: Listed[]): Listed[] =>
  open.filter(({ summary }) => summary.run !== run && isSameCluster(summary.cluster, cluster));

/** The deletion of a cluster destroys every object in it, whether or not its plan lists the object. */
const destroysClusterOf = (a: Rival, b: Rival): boolean => !!a.cluster.isTarget && !b.cluster.isTarget;

function clash(own: Rival, exposure: Exposure, rival: Rival): Blocker | undefined {
  const { run, footprint } = rival;
  const { keeps = [] } = footprint;
  const deletes = destroysClusterOf(rival, own) ? [...exposure.keeps.keys()] : (footprint.deletes ?? []);
  const endangered = [...new Set(deletes.flatMap((key) => exposure.keeps.get(key) ?? []))];
  const dangerous = keeps.flatMap((key) => exposure.deletes.get(key) ?? []);
  const losesAll = destroysClusterOf(own, rival) && keeps.length > 0;
  if (endangered.length + dangerous.length === 0 && !losesAll) return undefined;
  const message =
    endangered.length > 0
      ? `run ${run} is open and deletes what this request keeps: ${describeSome(endangered)}`
      : `run ${run} is open and keeps what this request would delete with ${losesAll ? 'the cluster' : describeSome(dangerous)}`;
  return { cause: 'conflict', message, fix: `Wait for that run to end, or cancel it: winddown cancel ${run}` };
}

/** Keeps two runs on one task queue from being open together if one deletes what the other was asked to keep. */
export class Overlaps {
  readonly #service: Service;
  readonly #open: OpenRuns;
  readonly #recent = new LRUCache<string, Recent>({ ttl: RECENT_MS, ttlAutopurge: true });
  /** Footprints that no memo holds in full, by run and digest. */
  readonly #fromPlans = new LRUCache<string, Footprint>({ max: 5000 });

  constructor(service: Service) {
    this.#service = service;
    this.#open = new OpenRuns(service);
  }

  /** Throws BlockedError if the plan clashes with that of a run that was there first. */
  async admit(run: string, startedAt: string, executionPlan: ExecutionPlan): Promise<void> {
    const footprint = footprintOf(executionPlan);
    const rank = rankOf(startedAt, run);
    const { cluster, limits } = executionPlan;
    const own: Recent = { run, cluster, footprint, rank, admitted: false, policy: limits?.policy };
    const exposure = exposureOf(keptBy(executionPlan), deletedBy(executionPlan));
    this.#recent.set(run, own);
    try {
      const listed = await this.#listOnceEarlierRunsHavePlanned(own, exposure);
      await this.#refuseClashes(own, exposure, await this.#rivalsAmong(listed, exposure));
    } catch (error) {
      this.#recent.delete(run);
      throw error;
    }
  }

  /** Like `admit`, but claims nothing: for a rehearsal, or for the `late` entries of a plan that is under way. */
  async check(run: string, executionPlan: ExecutionPlan, late?: Entry[]): Promise<void> {
    await this.#checkAgainst(await this.#open.list(), run, executionPlan, late);
  }

  /** `check` for all the steps of a sequence. They share one list of runs, as each is admitted anew when it begins. */
  checkerForSteps(run: string): (plan: ExecutionPlan) => Promise<void> {
    let open: Promise<Listed[]> | undefined;
    return async (plan) => {
      open ??= this.#open.list();
      await this.#checkAgainst(await open, run, plan);
    };
  }

  async #checkAgainst(open: Listed[], run: string, executionPlan: ExecutionPlan, late?: Entry[]): Promise<void> {
    const { cluster, limits } = executionPlan;
    const exposure = late ? exposureOf([], late) : exposureOf(keptBy(executionPlan), deletedBy(executionPlan));
    const own: Recent = { run, cluster, footprint: {}, rank: '', admitted: true, policy: limits?.policy };
    await this.#refuseClashes(own, exposure, await this.#rivalsAmong(othersThan(own, open), exposure));
  }

  async #listOnceEarlierRunsHavePlanned(own: Recent, exposure: Exposure): Promise<Listed[]> {
    const isAwaited = ({ summary: { run, phase, digest, startedAt }, mayKeep }: Listed): boolean =>
      phase === 'planning' &&
      !digest &&
      !this.#recent.has(run) &&
      rankOf(startedAt, run) < own.rank &&
      (!!mayKeep || exposure.keeps.size > 0);
    for (const deadline = Date.now() + EARLIER_PLANS_MS; ; await sleep(POLL_MS)) {
      const listed = othersThan(own, await this.#open.list());
      if (!listed.some(isAwaited) || Date.now() > deadline) return listed;
    }
  }

  #rivalsAmong(listed: Listed[], exposure: Exposure): Promise<Rival[]> {
    const toRival = async (other: Listed): Promise<Rival> => {
      const { summary, footprint = {} } = other;
      const isEnough = footprint.keeps && (footprint.deletes || exposure.keeps.size === 0);
      const whole = isEnough || !summary.digest ? footprint : await this.#readFootprint(other);
      return { run: summary.run, cluster: summary.cluster, footprint: whole };
    };
    return pMap(listed, toRival, { concurrency: 8 });
  }

  /** For a large run, or one that an earlier release started. A run that cannot answer takes no steps either. */
  async #readFootprint({ summary: { run, digest }, runId, footprint = {} }: Listed): Promise<Footprint> {
    const key = `${run} ${digest}`;
    const known = this.#fromPlans.get(key);
    if (known) return known;
    const { client, payloads } = this.#service;
    const execution = { workflowId: workflowIdOfRun(run), runId };
    const read = async (): Promise<Footprint> => {
      const { playbook: executionPlan } = await client.workflow
        .getHandle(execution.workflowId, runId)
        .query<RunState>(STATE_QUERY);
      return executionPlan ? footprintOf(await payloads.open(executionPlan, execution)) : {};
    };
    const whole = await this.#service.within(6 * CALL_MS, read).catch((error: unknown) => {
      if (error instanceof UnavailableError) throw error;
    });
    if (whole) this.#fromPlans.set(key, whole);
    return whole ?? footprint;
  }

  /** The last check of the recent runs and the admission are one synchronous step, so two runs cannot both slip through. */
  async #refuseClashes(own: Recent, exposure: Exposure, listed: Rival[]): Promise<void> {
    const precedes = ({ cluster, admitted, rank }: Recent): boolean =>
      isSameCluster(cluster, own.cluster) && (admitted || rank < own.rank);
    for (const ended = new Set([own.run]); ; ) {
      const rivals = [...[...this.#recent.values()].filter(precedes), ...listed].filter(({ run }) => !ended.has(run));
      const rival = rivals.find((each) => clash(own, exposure, each));
      const blocker = rival && clash(own, exposure, rival);
      if (!blocker) break;
      const now = await describeWorkflow(this.#service, workflowIdOfRun(rival.run));
      if (now?.summary.run === rival.run && !isFinal(now.summary.phase))
        throw new BlockedError(maySee(own.policy, now.summary) ? blocker : HIDDEN_CONFLICT);
      ended.add(rival.run);
      this.#recent.delete(rival.run);
      this.#open.forget(rival.run);
    }
    own.admitted = true;
  }
}
