import type { Cleanup } from '../../clouds/cleanup.ts';
import type { CloudCredentials } from '../../clouds/open.ts';
import type { Kube } from '../../kube/kube.ts';
import type { UserIntegration } from '../../model/integration.ts';
import type { Entry, ExecutionPlan } from '../../model/plan.ts';
import type { Policy } from '../../model/policy.ts';
import type { RunSummary } from '../../model/receipt.ts';
import type { Request } from '../../model/request.ts';
import type { Decision, RunRef } from '../../model/run.ts';
import type { SequenceState, StepReport } from '../../model/sequence.ts';
import type { Predecessor } from '../../planning/replan/leftovers.ts';
import type { Execution, PayloadStore } from '../../temporal/payload-store.ts';
import type { ReceiverSource } from '../notify/receivers.ts';
import type { UndoStore } from '../undo/store.ts';

export interface Access {
  /** Throws if there are no credentials for a cluster. A run whose target is itself the cluster never asks. */
  kube(): Kube;
  /** Throws if there are no cloud credentials, which matters only to a run that has a cleanup. */
  cloud(): CloudCredentials;
  /** Set on a shared worker: see `PlanLimits`. */
  trustedNamespaces?: string[];
}

/** Finds a run's credentials. Requests only ever name them. */
export type AccessSource = (run: Partial<RunRef>, execution: Execution) => Promise<Access>;

export interface Environment {
  access: AccessSource;
  cleanups: Record<string, Cleanup>;
  /** Added to every first plan that this worker makes. */
  integrations?: UserIntegration[];
  payloads: PayloadStore;
  receiversOf: ReceiverSource;
  /** The runs of a sequence's steps. `temporal/step-runs.ts` describes each method. */
  steps: {
    reportOf(run: string, known: string | undefined): Promise<StepReport | undefined>;
    untilClosed(run: string, signal: AbortSignal): Promise<void>;
    steer(decision: Decision): Promise<void>;
    predecessorOf(
      lock: string,
      profile: string | undefined,
      options: { mustBeFree: boolean; policy?: Policy },
    ): Promise<Predecessor | undefined>;
    sequenceNamed(run: string): Promise<{ sequence: SequenceState; plan: ExecutionPlan }>;
    refresh(sequence: SequenceState): Promise<void>;
    checkParent(parent: Execution): Promise<void>;
  };
  undo: {
    /** Absent if the worker has none, and then refuses `undoFor`. */
    storage?: { store: UndoStore; key: Buffer };
    /** Starts a run with the credentials of this one, or finds it started, and returns its name. */
    startTimer(owner: RunRef, request: Request): Promise<string>;
    openRunOf(lock: string): Promise<RunSummary | undefined>;
  };
  /** These throw BlockedError if one run would delete what another open run keeps. */
  overlaps: {
    admit(run: string, startedAt: string, executionPlan: ExecutionPlan): Promise<void>;
    check(run: string, executionPlan: ExecutionPlan, late?: Entry[]): Promise<void>;
    checkerForSteps(run: string): (executionPlan: ExecutionPlan) => Promise<void>;
  };
}
