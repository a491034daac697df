// What the workflow passes to each activity, and what it gets back. Histories hold these shapes, so they only grow.

import type { Blocker } from './blocker.ts';
import type { CallerCluster } from './caller-cluster.ts';
import type { ClusterQuestion, Explanation } from './explanation.ts';
import type { CheckSchedule } from './pace.ts';
import type { ClusterInfo, ExecutionPlan, PlannedCloudResource } from './plan.ts';
import type { RecordedInputs } from './planner-input.ts';
import type { Progress } from './receipt.ts';
import type { Request } from './request.ts';
import type {
  Approval,
  ClusterIdentity,
  Decision,
  Observation,
  PlanHead,
  RunRef,
  RunState,
  StepAssignment,
  StoredValue,
  Unfinished,
} from './run.ts';
import type { OpenStep, StepReports } from './sequence.ts';
import type { Step } from './steps.ts';
import type { Target } from './targets.ts';

export interface StateCall
  extends Pick<
    RunState,
    'done' | 'outcomes' | 'lateCloud' | 'look' | 'approved' | 'plannedAt' | 'entriesAtInterruption'
  > {
  run: RunRef;
  playbook: StoredValue<ExecutionPlan>;
}

/** Asks a step to keep checking, at a slow pace, for as long as it finds nothing but these blockers. */
export interface Recheck {
  /** None, for a wait that a crowded worker has cut short. */
  blockers: Blocker[];
  /** When the run was blocked. The longer ago, the slower the pace. */
  since?: number;
  /** When to answer in any case. */
  until?: number;
  schedule?: CheckSchedule;
}

export interface StepCall extends StateCall {
  step: string;
  /** How long to wait without progress before answering. */
  patienceMs: number;
  firstCall: boolean;
  /** The grace period is over: answer with a diagnosis unless the step is done. */
  overdue: boolean;
  /** The run already shows what blocks this step. */
  blocked?: boolean;
  recheck?: Recheck;
  /** The run's own, which a request that joined it may have changed. */
  gracePeriodMs?: number;
  /** Temporal may deliver a call long after it was made. From this time on, it is too late to act on it. */
  giveUpAt?: number;
  /** Earlier checks of a blocked run have used its budget of requests up to this time. */
  budgetSpentUntil?: number;
  /** The run's last check is all that follows, so the activity may make it too, and save a round trip through Temporal. */
  thenVerify?: boolean;
}

export interface StepResult extends Pick<RecordedInputs, 'plannerInput'> {
  done?: boolean;
  /** Something new was set in motion, so the grace period starts again. */
  progressed?: boolean;
  outcomes?: string;
  look?: Observation;
  /** A re-plan changed the plan. Its steps replace those that were pending. */
  revised?: PlanHead;
  lateCloud?: PlannedCloudResource[];
  keptCloud?: RunState['keptCloud'];
  leftCloud?: RunState['leftCloud'];
  blockers?: Blocker[];
  /** With `blockers`: approving this clears them. */
  asked?: Approval;
  /** With `blockers`: they cannot clear, so the run fails. */
  fatal?: boolean;
  notes?: string[];
  /** The worker has no room for a long wait, so the next call should be a recheck. */
  crowded?: boolean;
  /** For the rechecks that follow. */
  schedule?: CheckSchedule;
  /** With `done`, in answer to `thenVerify`: the last check has passed too. */
  verified?: boolean;
  /** At some time since its plan, no worker was running the run. */
  wasDown?: boolean;
  /** Nothing was done, because the call came after its `giveUpAt`, or was made by a release that set none. */
  declined?: 'too-late' | 'outdated';
}

/** Whether an answer tells of anything but blockers. */
export const hasNews = ({ done, progressed, outcomes, revised, fatal, lateCloud, notes }: StepResult): boolean =>
  !!(done || progressed || outcomes || revised || fatal || lateCloud?.length || notes?.length);

/** Adds what a step has learnt of cloud resources. Two providers may use the same type and ID. */
function recordCloud(state: RunState, { lateCloud = [], keptCloud, leftCloud }: StepResult): void {
  const keyOf = ({ provider, type, id }: PlannedCloudResource): string => `${provider} ${type} ${id}`;
  const known = new Set(state.lateCloud.map(keyOf));
  state.lateCloud.push(...lateCloud.filter((resource) => !known.has(keyOf(resource))));
  if (keptCloud) state.keptCloud = { ...state.keptCloud, ...keptCloud };
  if (leftCloud) state.leftCloud = { ...state.leftCloud, ...leftCloud };
}

/** Applies what an activity has found to a run's plan and outcomes. The workflow and the reader of exports share it. */
export function recordFindings(state: RunState, answer: StepResult & Partial<PlanHead>): void {
  const latest = answer.revised ?? answer;
  state.playbook = latest.playbook ?? state.playbook;
  state.outcomes = latest.outcomes ?? state.outcomes;
  state.sequence = answer.sequence ?? state.sequence;
  recordCloud(state, answer);
}

/** One attempt of an activity. A failure lists it, and those before it, in its details. */
export interface FailedAttempt {
  attempt: number;
  at: number;
  message: string;
}

/** An activity's heartbeat. It is how one attempt hears of those before it. */
export interface Beat {
  progress?: Progress;
  failures: FailedAttempt[];
  /** A recheck's schedule, if an earlier attempt has replaced the one in its input. */
  schedule?: CheckSchedule;
}

/** An approval of a run that has yet to begin, as the `plan` activity checks it. */
export interface ApprovalCheck {
  givenAt: number;
  /** Absent: never. */
  expiresAt?: number;
  /** The run has been blocked or paused since. */
  interrupted: boolean;
}

export interface PlanRefusal extends RecordedInputs {
  refusals: Blocker[];
  /** The least time to wait before planning again. */
  restMs?: number;
}

/** `voided`: the approval has expired while the run was down, or something in the plan has been deployed since. */
type Planned = PlanHead & { look: Observation; voided?: 'expired' | 'redeployed' };

/** For a step of a sequence: what the sequence's approval covers, and whether the sequence has been interrupted since. */
type Inherited = { approved?: Approval; interrupted?: boolean };

export type PlanResult = (Planned & Inherited) | PlanRefusal;

export interface SequenceActivities {
  /** Answers as soon as one of the steps has changed, or after `timeoutMs`. */
  followSteps(call: { open: OpenStep[]; ended: number; total: number; timeoutMs: number; giveUpAt?: number }): Promise<{
    reports: StepReports;
    /** No worker has been there until after `giveUpAt`. */
    tooLate?: boolean;
  }>;
  /** Passes a decision on to each of the steps. `objections` has the reason of each one that turned it down. */
  steerSteps(call: { open: OpenStep[]; decision: Omit<Decision, 'run'> }): Promise<{
    reports: StepReports;
    objections: string[];
  }>;
}

export interface UndoPeriodCall {
  run: RunRef;
  undoForMs: number;
}

export interface DiagnosisCall {
  profile?: string;
  /** The cluster that the profile must reach. */
  cluster: ClusterInfo;
  question: ClusterQuestion;
}

export type Activities = Record<Step['type'], (call: StepCall) => Promise<StepResult>> &
  SequenceActivities & {
    /** With `expected`, it refuses unless the profile reaches that cluster. */
    identify(call: {
      profile?: string;
      spellings: string[];
      expected?: CallerCluster;
      /** In place of a profile: a target that is a cluster, and the credentials with which to find it. */
      inCloud?: { target: Target; cloudProfile?: string };
    }): Promise<ClusterIdentity | { refusals: Blocker[] }>;
    diagnose(call: DiagnosisCall): Promise<Explanation | { refusals: Blocker[] }>;
    plan(call: {
      run: RunRef;
      request: StoredValue<Request>;
      planOnly?: boolean;
      unfinished?: Unfinished;
      rehearse?: boolean;
      startedAt?: string;
      approval?: ApprovalCheck;
      assignment?: StepAssignment;
      /** The last attempt to plan has blocked the run. */
      blocked?: boolean;
    }): Promise<PlanResult>;
    force(call: StateCall & { finalizer: string }): Promise<StepResult>;
    /** Revises the plan so that objects of later waves need not wait for those that block the run. */
    proceed(call: StateCall): Promise<StepResult>;
    /** Ends a run early: takes back its guards, updates its records and reads what became of each object. */
    settle(call: StateCall): Promise<StepResult>;
    /** Records when the undo period of a run that has ended is over, and starts the run that waits for that. */
    beginUndoPeriod(call: UndoPeriodCall): Promise<StepResult>;
    /** Copies a plan into the current execution, so that it outlives the retention of earlier ones. */
    carry(executionPlan: StoredValue<ExecutionPlan>): Promise<StoredValue<ExecutionPlan>>;
  };
