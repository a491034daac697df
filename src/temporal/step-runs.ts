import pMap from 'p-map';
import { BlockedError, InputError, UnknownRunError } from '../model/errors.ts';
import { shortHash } from '../model/hash.ts';
import { isFinal } from '../model/phase.ts';
import type { ExecutionPlan } from '../model/plan.ts';
import type { Policy } from '../model/policy.ts';
import { DEFAULT_PROFILE } from '../model/profiles.ts';
import type { RunSummary } from '../model/receipt.ts';
import { DESTROY_WORKFLOW, type Decision, LATE_APPROVAL, type RunState } from '../model/run.ts';
import { HIDDEN_CONFLICT, maySee } from '../model/run-access.ts';
import { lockOfRun, workflowIdOfLock } from '../model/run-name.ts';
import { recordReports, type SequenceState, type StepReport } from '../model/sequence.ts';
import { findingsOf } from '../model/sequence-views.ts';
import { describeWorkflow, type LocatedRun, locate } from './executions.ts';
import { type Execution, unlessExpired } from './payload-store.ts';
import type { Service } from './service.ts';
import { succeed, unlessUnavailable } from './succession.ts';

/** How the steps' own runs are read and steered. */
export interface RunAccess {
  service: Service;
  read(located: LocatedRun): Promise<{ state?: RunState; plan?: ExecutionPlan }>;
  steer(decision: Decision): Promise<void>;
}

const VANISHED: StepReport = {
  phase: 'failed',
  blockers: [{ cause: 'terminated', message: 'Temporal no longer has its run', fix: 'Run the same destroy again.' }],
};

/** Undefined for a step that is simply at work, which is what its sequence assumes once it has started it. */
const versionOf = ({ phase, blockers, digest }: RunSummary): string | undefined =>
  phase === 'planning' || phase === 'running'
    ? undefined
    : shortHash([phase, digest, blockers.map(({ message }) => message)], 8);

/** The runs of a sequence's steps, as the sequence sees them. */
export class StepRuns {
  readonly #runs: RunAccess;

  constructor(runs: RunAccess) {
    this.#runs = runs;
  }

  /** Undefined if the step is still at the version that the caller knows. */
  async reportOf(run: string, known: string | undefined): Promise<StepReport | undefined> {
    try {
      const located = await locate(this.#runs.service, run);
      return versionOf(located.summary) === known ? undefined : await this.#report(located);
    } catch (error) {
      if (error instanceof UnknownRunError) return { ...VANISHED, run };
      throw error;
    }
  }

  /** Resolves once the step's workflow has closed, or waiting for that has failed. It is only a cue to ask `reportOf`. */
  async untilClosed(run: string, signal: AbortSignal): Promise<void> {
    const { client } = this.#runs.service;
    const handle = client.workflow.getHandle(workflowIdOfLock(lockOfRun(run) ?? ''));
    await client.withAbortSignal(signal, () => handle.result()).catch(() => {});
  }

  /** Brings a copy of a sequence's state up to date. The sequence itself hears of a step only when its phase changes. */
  async refresh(sequence: SequenceState): Promise<void> {
    const update = async ([step, { run, phase }]: [string, StepReport]): Promise<void> => {
      const report = run && !isFinal(phase) ? await this.reportOf(run, 'outdated') : undefined;
      if (report) recordReports(sequence, { [step]: report });
    };
    await pMap(Object.entries(sequence.reports), update, { concurrency: 8 });
  }

  /** A sequence's state and plan, as its steps need them. */
  async sequenceNamed(run: string): Promise<{ sequence: SequenceState; plan: ExecutionPlan }> {
    const { state, plan } = await this.#runs.read(await locate(this.#runs.service, run));
    if (!state?.sequence || !plan) throw new InputError(`its sequence, run ${run}, can no longer be read`);
    return { sequence: state.sequence, plan };
  }

  steer(decision: Decision): Promise<void> {
    return this.#runs.steer(decision);
  }

  /** The unfinished run that a step takes over from. With `mustBeFree`, an open one throws BlockedError. */
  async predecessorOf(
    lock: string,
    profile: string | undefined,
    { mustBeFree, policy }: { mustBeFree: boolean; policy?: Policy },
  ): Promise<{ playbook: ExecutionPlan; outcomes: string } | undefined> {
    const { service } = this.#runs;
    const last = await describeWorkflow(service, workflowIdOfLock(lock)).catch(unlessUnavailable);
    if (!last) return undefined;
    const { run, phase, profile: itsProfile = DEFAULT_PROFILE } = last.summary;
    const hasSameRights =
      itsProfile === (profile ?? DEFAULT_PROFILE) && last.description.taskQueue === service.taskQueue;
    if (!isFinal(phase)) {
      if (!mustBeFree) return undefined;
      if (!maySee(policy, last.summary)) throw new BlockedError(HIDDEN_CONFLICT);
      const fix = `Wait for that run to end, or cancel it: winddown cancel ${run}`;
      throw new BlockedError({ cause: 'conflict', message: `run ${run} is open for this target`, fix });
    }
    const { unfinished } = hasSameRights ? await succeed(service, last) : {};
    const plan = unfinished && (await service.payloads.open(unfinished.playbook, last).catch(unlessExpired));
    return plan && { playbook: plan, outcomes: unfinished.outcomes };
  }

  /** A step trusts the plan that its parent hands it, so that parent must be a run of these very workers. */
  async checkParent({ workflowId, runId }: Execution): Promise<void> {
    const { service } = this.#runs;
    const parent = (await describeWorkflow(service, workflowId, runId))?.description;
    if (parent?.type !== DESTROY_WORKFLOW || parent.taskQueue !== service.taskQueue)
      throw new InputError('only a sequence can start a step');
  }

  async #report(located: LocatedRun): Promise<StepReport> {
    const { summary } = located;
    const { run, phase, blockers, notes, digest } = summary;
    const { state, plan } = await this.#runs.read(located);
    return {
      run,
      phase: phase === 'planning' ? 'running' : phase,
      version: versionOf(summary),
      asks: blockers.some(({ cause }) => cause === LATE_APPROVAL) ? digest : undefined,
      blockers,
      notes: notes.length > 0 ? notes : undefined,
      ...(state && plan && findingsOf(state, plan)),
    };
  }
}
