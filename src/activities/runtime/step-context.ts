import { Context } from '@temporalio/activity';
import type { OpenCleanup } from '../../clouds/open.ts';
import { diagnoseJob } from '../../diagnosis/index.ts';
import type { IntegrationStepContext } from '../../integrations/step-contract.ts';
import { clusterNamesOf } from '../../kube/cluster-names.ts';
import type { Item } from '../../kube/item.ts';
import type { Kube } from '../../kube/kube.ts';
import { sight } from '../../kube/track.ts';
import type { StateCall, StepResult } from '../../model/activity-calls.ts';
import type { Blocker } from '../../model/blocker.ts';
import { BlockedError } from '../../model/errors.ts';
import { addClusterToFixes } from '../../model/fix.ts';
import { isGone, markGone } from '../../model/outcomes.ts';
import type { Entry, ExecutionPlan } from '../../model/plan.ts';
import { kindKey, type Ref } from '../../model/ref.ts';
import { RefusedByRules } from '../../planning/assemble.ts';
import type { Findings, Observed } from '../../planning/recording/facts.ts';
import { markOf, type ReplanOptions, replan } from '../../planning/replan/replan.ts';
import { Saver } from '../undo/save.ts';
import { type Reached, reachForStep } from './cluster-access.ts';
import type { Environment } from './environment.ts';
import { currentExecution } from './execution.ts';
import { Freshness } from './freshness.ts';
import { toHead } from './plan-head.ts';
import { explainStuck } from './stuck.ts';

/** An entry together with its position in the plan. */
export type IndexedEntry = Entry & { at: number };

/** What one activity has of a run: its cluster, its plan, and what it has seen become of each object. */
export class StepContext implements IntegrationStepContext {
  readonly kube: Kube;
  readonly openCleanup: OpenCleanup;
  readonly call: StateCall;
  readonly environment: Environment;
  /** Present if the run can be undone. */
  readonly saver: Saver | undefined;
  executionPlan: ExecutionPlan;
  /** The outcome of each entry, as one letter. */
  marks: string[];
  readonly freshness: Freshness;
  /** What the last re-plan found for the receipt. */
  notes: string[] = [];
  /** If the last re-plan was refused: what it read, why it was refused, and the objects that the rules named. */
  refused: (Required<Pick<Findings, 'observed' | 'refusals'>> & { about: Item[] }) | undefined;
  /** The objects that were last diagnosed. */
  stuck: Ref[] = [];
  waitingFor: () => string | undefined = () => undefined;

  readonly #reached: Reached;

  private constructor(environment: Environment, call: StateCall, executionPlan: ExecutionPlan, reached: Reached) {
    this.environment = environment;
    this.call = call;
    this.executionPlan = executionPlan;
    this.#reached = reached;
    this.kube = reached.kube;
    this.openCleanup = reached.openCleanup;
    this.marks = [...call.outcomes];
    if (reached.withoutApiServer === 'gone')
      this.marks = this.marks.map((mark) => (isGone(mark) ? mark : markGone(mark, false)));
    this.freshness = new Freshness(call.look);
    this.saver = executionPlan.request.undoFor ? new Saver(environment, this) : undefined;
    // An earlier attempt may have changed things.
    if (Context.current().info.attempt > 1) this.touched();
  }

  static async open(environment: Environment, call: StateCall): Promise<StepContext> {
    const executionPlan = await environment.payloads.open(call.playbook, currentExecution());
    return new StepContext(environment, call, executionPlan, await reachForStep(environment, call, executionPlan));
  }

  close(): void {
    this.#reached.close();
  }

  /** False once a run that destroys its own cluster has finished with the objects, or they have gone with the cluster. */
  get hasApiServer(): boolean {
    return !this.#reached.withoutApiServer;
  }

  touched(): void {
    this.freshness.noteChange();
  }

  entries(wanted: (entry: Entry, mark: string | undefined) => boolean): IndexedEntry[] {
    return this.executionPlan.objects.flatMap((entry, at) => (wanted(entry, this.marks[at]) ? [{ ...entry, at }] : []));
  }

  /** Records whatever has an entry's name now. */
  saw(entry: IndexedEntry, now: Item | undefined): void {
    this.marks[entry.at] = markOf(entry, this.marks[entry.at], now);
  }

  async lookAt(entries: IndexedEntry[]): Promise<void> {
    if (!this.hasApiServer) return;
    const kinds = [...Map.groupBy(entries, kindKey).values()];
    await Promise.all(kinds.map((some) => sight(this.kube, some, (entry, now) => this.saw(entry, now))));
  }

  /**
   * Reads the cluster and applies the rules again.
   * @returns The answer to give at once if the plan has changed, or if `revise` says so of the outcomes found.
   */
  async replan(
    options: ReplanOptions = {},
    revise: (outcomes: string) => boolean = () => false,
  ): Promise<StepResult | undefined> {
    if (!this.hasApiServer) return undefined;
    const started = Date.now();
    let observed: Observed | undefined;
    const onObserved = (read: Observed): void => {
      observed = read;
    };
    this.refused = undefined;
    const next = await replan(this.kube, this.executionPlan, this.marks.join(''), this.call.done, {
      ...options,
      inCloud: this.#reached.inCloud,
      onObserved,
    }).catch((error: unknown) => {
      const about = error instanceof RefusedByRules ? error.about : [];
      if (observed && error instanceof BlockedError) this.refused = { observed, refusals: error.blockers, about };
      throw error;
    });
    const { playbook: executionPlan, steps, outcomes, blockers } = next;
    const revised =
      next.changed || revise(outcomes)
        ? await toHead(this.environment, executionPlan, steps, outcomes, next.changed ? next.planned : undefined)
        : undefined;
    this.freshness.noteObservation(started, next.planned);
    if (revised) return { revised, blockers };
    this.executionPlan = executionPlan;
    this.marks = [...outcomes];
    this.notes = next.notes;
    return undefined;
  }

  explain(stuck: Ref[], failure?: string): Promise<Blocker[]> {
    this.stuck = stuck;
    return explainStuck(this, stuck, failure);
  }

  explainUnfinished(job: Item): Promise<Blocker[]> {
    return diagnoseJob(this.kube, job);
  }

  /** Adds what this activity has seen to an answer, and the cluster to the commands that it suggests. */
  answer(result: StepResult): StepResult {
    addClusterToFixes(result.blockers ?? [], clusterNamesOf(this.kube));
    const outcomes = this.marks.join('');
    return {
      ...result,
      look: this.freshness.observation,
      outcomes: result.revised || outcomes === this.call.outcomes ? undefined : outcomes,
    };
  }
}
