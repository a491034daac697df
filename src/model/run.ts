// A run's input and state, and the decisions that clients send it. Histories hold these shapes, so they only grow.

import type { LeftResource } from './cloud.ts';
import type { Footprint } from './footprint.ts';
import type { Kinds } from './kind-aliases.ts';
import type { NotificationEvent } from './notification.ts';
import type { ClusterInfo, ExecutionPlan, PlannedCloudResource } from './plan.ts';
import type { RecordedInputs } from './planner-input.ts';
import type { Policy } from './policy.ts';
import type { RunSummary } from './receipt.ts';
import type { Request } from './request.ts';
import type { SequenceState } from './sequence.ts';
import type { Step } from './steps.ts';

export const DEFAULT_TASK_QUEUE = 'winddown';
export const DESTROY_WORKFLOW = 'destroy';
/** The ID of a run's last check. */
export const VERIFY_STEP_ID = 'verify';
export const KEY_WORKFLOW = 'idempotencyKey';
export const STATE_QUERY = 'state';
export const CHUNK_SIGNAL = 'page';
/** The `cause` of a refusal that is really a usage error. */
export const BAD_INPUT = 'bad-input';
export const LATE_APPROVAL = 'late-approval';
export const CREDENTIALS_LOST = 'credentials-lost';
/** How long a step waits before it reports back, at its first call or after progress. */
export const BRIEF_WAIT_MS = 2000;
export const HEARTBEAT_TIMEOUT_MS = 6000;
/** For a long wait under `fewHeartbeats`. */
export const LONG_HEARTBEAT_TIMEOUT_MS = 15_000;

/** A value of any size. A large one is compressed, and stored in `page` signals in the history of `execution`. */
export type StoredValue<Value> = { value: Value } | { id: string; pages: number; execution?: string };

export interface Chunk {
  id: string;
  index: number;
  data: string;
}

/** Says whose credentials an activity needs, and which cluster they must reach. */
export interface RunRef {
  name: string;
  cluster: ClusterInfo;
  /** Present if the caller has identified the cluster with a kubeconfig of its own. */
  clusterProof?: ClusterProof;
  profile?: string;
  cloudProfile?: string;
  requestedBy?: string;
  /** The limits of the named token that requested it. */
  policy?: Policy;
  /** For a step of a sequence: the run whose credentials it shares, and the context that it names among them. */
  sequence?: string;
  context?: string;
}

/** Evidence of a cluster, for a worker that finds another ID for it than its caller did. */
export interface ClusterProof {
  /** A hash of the server's URL and CA. */
  addressId: string;
  /** A namespace of the request, and its UID if the caller could read that. */
  namespace: string;
  uid?: string;
}

/** What a client must know of a cluster to name a request's lock. */
export interface ClusterIdentity {
  cluster: ClusterInfo;
  kinds: Kinds;
}

interface RunSettings {
  autoApprove: boolean;
  expectPlan?: string;
  holdMs: number;
  gracePeriodMs: number;
  /** Absent: never. */
  giveUpAfterMs?: number;
  /** End as soon as there is a plan. */
  planOnly?: boolean;
  /** With `planOnly`: check permissions and admission too. */
  rehearse?: boolean;
  /** Continue as new after this many history events. Default: 2,000. */
  mostEvents?: number;
  /** Steps that only wait send few heartbeats, because a shared Temporal may bill for each. */
  fewHeartbeats?: boolean;
  /** The undo period that begins when the run ends. */
  undoForMs?: number;
}

/** How far the last run for a target got, if it stopped short. */
export interface Unfinished {
  playbook: StoredValue<ExecutionPlan>;
  outcomes: string;
}

/** Tells a step's run where its approved plan is. */
export interface StepAssignment {
  step: string;
  /** The plan of the whole sequence. */
  plan: StoredValue<ExecutionPlan>;
  /** The execution whose history holds that plan. */
  parent: { workflowId: string; runId: string };
  plannedAt: number;
  /** The sequence has waited, or been blocked or paused, since it was planned. */
  interrupted: boolean;
  /** If no worker takes the step up until after this time, it is too late to begin. */
  giveUpAt?: number;
}

export interface RunInput {
  run: RunRef;
  request: StoredValue<Request>;
  settings: RunSettings;
  unfinished?: Unfinished;
  /** For a step of a sequence, in place of a request. */
  assignment?: StepAssignment;
  /** Its summary is the run's memo too. A run that continues as new passes its whole state here. */
  state: RunState;
}

/** All that the workflow knows of a step. */
export type StepHead = Pick<Step, 'id' | 'type' | 'summary' | 'gracePeriodMs'> & { after?: string[] };

export interface PlanHead extends RecordedInputs {
  playbook: StoredValue<ExecutionPlan>;
  digest: string;
  /** Those still to do. */
  steps: StepHead[];
  outcomes: string;
  footprint?: Footprint;
  /** For the run's summary. */
  namespaces?: string[];
  /** Replaces the run's, once it has `idAtWorker`, or if it is the target. */
  cluster?: ClusterInfo;
  /** For a sequence, in place of `steps`. */
  sequence?: SequenceState;
}

/** When the cluster was last read as a whole. `fresh`: no step has run since. */
export interface Observation {
  at: number;
  tookMs: number;
  fresh: boolean;
  /** Some kinds were not listed, because watches showed them to be empty. */
  skippedKinds?: boolean;
}

/** How many objects and late cloud resources an approval covers. */
export interface Approval {
  digest: string;
  objects: number;
  cloud: number;
  /** It also covers what had been deployed again by this time, on the cluster's clock. */
  deployedUntil?: number;
}

export interface RunState {
  summary: RunSummary;
  playbook?: StoredValue<ExecutionPlan>;
  pending: StepHead[];
  done: string[];
  outcomes: string;
  lateCloud: PlannedCloudResource[];
  /** By cleanup step that is done: the keys of the resources that it left standing, as no longer the target's. */
  keptCloud?: Record<string, string[]>;
  /** By provider: what its last scan found, but does not delete. */
  leftCloud?: Record<string, LeftResource[]>;
  look?: Observation;
  approved?: Approval;
  /** What `approve` would grant now. */
  asked?: Approval;
  /** These two are kept out of the summary, because a change to the memo would break the replay of earlier runs. */
  approvedBy?: string[];
  cancelledBy?: string;
  paused?: boolean;
  /** When the current wait runs out of grace, by step. */
  deadlines: Record<string, number>;
  blockedSince?: number;
  /** When the plan that the run began with was made. */
  plannedAt?: number;
  /** When a step last finished, or the run was last resumed from a pause. */
  progressAt?: number;
  /** Set once the run has been blocked, paused or down: how many entries its plan had then. */
  entriesAtInterruption?: number;
  /** IDs of the decisions taken, so that none is taken twice. */
  decisions: string[];
  /** The events that the run's workers have receivers for. */
  subscribed?: NotificationEvent[];
  /** The occasions that have been notified, so that none is notified twice. */
  notified?: string[];
  sequence?: SequenceState;
}

export const initialState = (summary: RunSummary): RunState => ({
  summary,
  pending: [],
  done: [],
  outcomes: '',
  lateCloud: [],
  deadlines: {},
  decisions: [],
});

export interface RunMemo {
  summary: RunSummary;
  /** A hash of the request's scope and safety options. */
  scope: string;
  /** A hash of the idempotency key from which its name is derived. */
  key?: string;
  /** The execution whose unfinished work it takes up. */
  follows?: string;
  /** Its request asks for something to be kept, so later runs wait for its plan. */
  mayKeep?: boolean;
  /** Absent until it has planned, and for a run that an earlier release started. */
  footprint?: Footprint;
}

export const ACTIONS = ['approve', 'pause', 'resume', 'cancel', 'force', 'proceed', 'join'] as const;
export type Action = (typeof ACTIONS)[number];

/** What a request asks of the open run that it joins. */
export interface JoinTerms {
  /** Approves the plan as it is now, but only if it has the decision's digest, where one is given. */
  approve?: boolean;
  /** The wait that follows that approval. */
  holdMs?: number;
  gracePeriodMs?: number;
  /** Null: never. */
  giveUpAfterMs?: number | null;
}

/** The argument of the update that is named after its action. */
export interface Decision {
  id: string;
  run: string;
  action: Action;
  by: string;
  /** The limits of the named token that takes the decision. */
  policy?: Policy;
  digest?: string;
  finalizer?: string;
  terms?: JoinTerms;
  /** With `cancel`: it is turned down if the run may have changed something. */
  unlessBegun?: boolean;
  /** It is turned down if it reaches the run after this time. */
  expiresAt?: number;
}
