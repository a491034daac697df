// A sequence is a parent run whose steps are ordinary runs. Histories hold these shapes, so they only grow.

import type { Blocker } from './blocker.ts';
import { isFinal, type Phase } from './phase.ts';
import type { ClusterInfo, Entry, PlannedObject, StepPosition } from './plan.ts';
import type { Status } from './receipt.ts';

/** All that the workflow needs to start a step's run. */
export interface ChildHead {
  lock: string;
  scope: string;
  mayKeep?: boolean;
  /** A position in the sequence's `accesses`. */
  access: number;
  /** Absent: as for the whole sequence. */
  gracePeriodMs?: number;
  /** Absent: as for the whole sequence. Null: never. */
  giveUpAfterMs?: number | null;
}

export type SequenceStep = StepPosition & { child?: ChildHead; waitMs?: number };

/** What a sequence knows of a step that has begun. Once the step has ended, this outlives the step's own history. */
export interface StepReport {
  phase: Phase;
  run?: string;
  /** Changes whenever the step's phase, its blockers or its digest do. */
  version?: string;
  /** The digest that the step asks to have approved. */
  asks?: string;
  blockers: Blocker[];
  notes?: string[];
  outcomes?: string;
  /** By position: the objects that are late, or that have come to be kept since the sequence was planned. */
  revised?: Record<number, PlannedObject & Pick<Entry, 'flagHint'>>;
  /** How many more objects it deletes than were planned. */
  lateDeletions?: number;
  cloud?: Status['cloud'];
}

export type StepReports = Record<string, StepReport>;

export interface SequenceState {
  steps: SequenceStep[];
  /** The distinct clusters and credentials that the steps use. */
  accesses: { cluster: ClusterInfo; profile?: string; cloudProfile?: string; context?: string }[];
  /** How many steps may be at work at once. One that is blocked or paused does not count. */
  parallel: number;
  /** The steps are the matches of `each`, so one that fails does not stop the rest. */
  independent: boolean;
  reports: StepReports;
}

export interface OpenStep {
  step: string;
  run: string;
  version?: string;
}

/** The activities by which a sequence keeps up with its steps. A timeline shows the steps in their place. */
export const SEQUENCE_ACTIVITIES = ['followSteps', 'steerSteps'];

/** Beyond this many steps with blockers, a step's reasons are cut short, so that the state stays small. */
const MOST_FULL_DIAGNOSES = 20;

/** Nor does it hold more revised objects than this. The receipt of a step's own run has them all. */
const MOST_REVISED = 2000;

const revisedIn = ({ revised = {} }: Partial<StepReport> = {}): number => Object.keys(revised).length;

const brief = ({ cause, message }: Blocker, run: string | undefined): Blocker => ({
  cause,
  message: message.slice(0, 200),
  fix: run ? `winddown why ${run}` : '',
});

export function recordReports({ reports }: Pick<SequenceState, 'reports'>, news: StepReports): void {
  let diagnosed = Object.values(reports).filter(({ blockers }) => blockers.length > 0).length;
  let revised = Object.values(reports).reduce((sum, report) => sum + revisedIn(report), 0);
  for (const [step, report] of Object.entries(news)) {
    const known = reports[step];
    // Two activities may answer out of order.
    if (known && isFinal(known.phase)) continue;
    const hasRoom = report.blockers.length === 0 || diagnosed++ < MOST_FULL_DIAGNOSES;
    const blockers = hasRoom
      ? report.blockers.slice(0, 5)
      : report.blockers.slice(0, 1).map((blocker) => brief(blocker, report.run));
    revised -= revisedIn(known);
    const fits = revised + revisedIn(report) <= MOST_REVISED;
    const notes = [...(report.notes ?? []), `its late objects are listed only by: winddown status ${report.run}`];
    reports[step] = fits ? { ...report, blockers } : { ...report, blockers, notes, revised: undefined };
    revised += revisedIn(reports[step]);
  }
}

export const stepTitle = ({ step, target }: Omit<StepPosition, 'stage'>): string => `step ${step} (${target})`;

/** A step's blocker, as the whole sequence shows it. */
export const blockerOfStep = (step: Omit<StepPosition, 'stage'>, blocker: Blocker): Blocker => ({
  ...blocker,
  message: `${stepTitle(step)}: ${blocker.message}`,
});
