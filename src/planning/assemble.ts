import type { Item } from '../kube/item.ts';
import { BlockedError, InputError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import type { Entry, ExecutionPlan } from '../model/plan.ts';
import { toRef } from '../model/ref.ts';
import type { Step } from '../model/steps.ts';
import { checkBounds } from './bounds.ts';
import { toPlanContext } from './build-context.ts';
import type { Decisions, Facts, PlanContext, RuleRefusal } from './context.ts';
import { digestOf } from './digest.ts';
import { toEntries } from './order/entries.ts';
import { objectSteps, VERIFY_STEP } from './order/steps.ts';
import { decide } from './rules/decide.ts';
import { checkKeepFlagsMatch } from './rules/keep-flag.ts';
import { orphansToCheck } from './rules/orphans.ts';
import { withoutSparedSteps } from './rules/outside-namespace.ts';
import { warningsOf } from './rules/warnings.ts';
import { holdStorage } from './undo/hold.ts';
import { limitsOfUndo } from './undo/limits.ts';

/** The parts of a plan that do not follow from its objects. */
export type PlanBase = Omit<ExecutionPlan, 'digest' | 'objects' | 'unread'>;

export class RefusedByRules extends BlockedError {
  /** The objects that the refusals concern, where the plan has read them. */
  readonly about: Item[];

  constructor(refusals: RuleRefusal[]) {
    super(refusals.map(({ about: _, ...blocker }) => blocker));
    this.about = refusals.flatMap(({ about }) => about).filter((object) => 'resourceVersion' in object);
  }
}

export function checkObjectLimit(objects: number): void {
  if (objects > LIMITS.objects) {
    throw new InputError(`the scope has ${objects} objects, more than the limit of ${LIMITS.objects}: split it`);
  }
}

function entriesOf(context: PlanContext, decisions: Decisions): Entry[] {
  const entries = toEntries(context, decisions);
  return context.request.undoFor ? holdStorage(context, entries) : entries;
}

/** What a refused plan would have done. It is empty if the refusal is that no order can be found. */
export function draftEntries(facts: Facts): Entry[] {
  const context = toPlanContext(facts);
  try {
    return entriesOf(context, decide(context));
  } catch (error) {
    if (error instanceof BlockedError) return [];
    throw error;
  }
}

/** Rules, then order, then steps: all of planning that makes no request. Throws BlockedError to refuse. */
export function assemble(facts: Facts, base: PlanBase): ExecutionPlan {
  const context = toPlanContext(facts);
  const { refusals, ...decisions } = decide(context);
  if (refusals.length > 0) throw new RefusedByRules(refusals);
  if (!facts.isReplan) checkKeepFlagsMatch(context, decisions);
  checkObjectLimit(decisions.toDelete.size + decisions.kept.size);

  const { undoFor } = facts.request;
  const objects = entriesOf(context, decisions);
  checkBounds(facts.request, objects, facts.isReplan);
  const pending = objects.filter(({ uid }) => facts.graph.get(uid));
  const sent = ({ uid }: Entry): boolean => facts.isReplan && !!facts.graph.get(uid)?.deletionTimestamp;
  const verifies = base.live || objects.length > 0;
  const steps: Step[] = [
    ...withoutSparedSteps(context, decisions, base.steps),
    ...objectSteps(pending, sent),
    ...(verifies ? [VERIFY_STEP] : []),
  ];
  const notes = [...base.notes, ...(facts.isReplan ? [] : warningsOf(context, decisions, base.cluster))];
  if (undoFor && !facts.isReplan) notes.push(...limitsOfUndo(context, { ...base, objects }));
  const executionPlan = { ...base, notes, objects, unread: facts.unread, steps: steps.sort((a, b) => a.tier - b.tier) };
  const orphans = facts.isReplan ? [] : orphansToCheck(context, decisions).map(toRef);
  if (orphans.length > 0) executionPlan.orphans = orphans;
  return { ...executionPlan, digest: digestOf(executionPlan) };
}
