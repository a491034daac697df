// How a run's plan would have come out with other flags or a further integration.

import { Catalog } from '../../kube/discovery.ts';
import type { Blocker } from '../../model/blocker.ts';
import { objectsOfSteps } from '../../model/deletion-count.ts';
import { InputError } from '../../model/errors.ts';
import { parseInput } from '../../model/input.ts';
import type { UserIntegration } from '../../model/integration.ts';
import type { ExecutionPlan } from '../../model/plan.ts';
import { type PastPlan, WHY_NO_INPUT, type WhatIf } from '../../model/planner-input.ts';
import { type Request, RequestOptions } from '../../model/request.ts';
import { someOf } from '../../model/text.ts';
import { tooManyBlocker } from '../bounds.ts';
import { mustExistRefusal } from '../existence.ts';
import { resolveKeepFlags } from '../rules/keep-flag.ts';
import { checkUninstallFlags } from '../uninstall/widen.ts';
import { checkReadsAreRecorded, doubtsOfFlags, doubtsOfWhatIf } from './doubts.ts';
import { planFromRecording, type RecordedFacts } from './facts.ts';
import {
  type Attempt,
  attempt,
  checkPlan,
  differenceOf,
  disagreementWith,
  type OpenedPlan,
  openPlan,
} from './verdict.ts';

/** The options that change only what the planner decides, and not what it reads. */
export const WHAT_IF_OPTIONS = [
  'keep',
  'ignoreKeep',
  'cascade',
  'deleteVolumes',
  'keepInstances',
  'allowCollateral',
  'allowManaged',
  'allowUnread',
  'allowDenied',
  'mustExist',
  'failIfKept',
  'max',
  'undoFor',
] as const;

export type WhatIfFlags = Partial<Pick<Request, (typeof WHAT_IF_OPTIONS)[number]>>;

const catalogOf = ({ types }: RecordedFacts): Catalog =>
  new Catalog([
    {
      items: types.map(({ group, version, kind, resource, names }) => ({
        metadata: { name: group },
        versions: [{ version, resources: [{ resource, responseKind: { kind }, scope: '', shortNames: names }] }],
      })),
    },
  ]);

function planWith(recorded: RecordedFacts, plan: ExecutionPlan): Attempt {
  try {
    return attempt(() => planFromRecording(recorded, plan));
  } catch (error) {
    if (error instanceof InputError) throw new InputError(`among the objects that the run recorded, ${error.message}`);
    throw error;
  }
}

/** Whether the flags settle a refusal that did not come from the rules. A `max` is checked again for all steps together. */
const isSettledBy = ({ allowDenied, max }: WhatIfFlags, { cause }: Blocker): boolean =>
  (cause === 'admission' && !!allowDenied) || (cause === 'too-many' && max !== undefined);

function answerFor(opened: OpenedPlan, flags: WhatIfFlags, added: UserIntegration[]): WhatIf & Pick<Attempt, 'made'> {
  const { plan, recorded } = opened;
  const { keep = [], ignoreKeep = [] } = flags;
  const request = {
    ...plan.request,
    ...flags,
    keep: [...plan.request.keep, ...keep],
    ignoreKeep: [...plan.request.ignoreKeep, ...ignoreKeep],
  };
  checkUninstallFlags(request);
  checkReadsAreRecorded(recorded, plan, added);
  // An integration replaces the run's own of the same name, so that a corrected file can be tried.
  const others = (plan.integrations ?? []).filter(({ name }) => !added.some((each) => each.name === name));
  const replaced = (plan.integrations ?? []).filter((each) => !others.includes(each));
  const keepFlags = [...recorded.keepFlags, ...resolveKeepFlags(keep, catalogOf(recorded), false)];

  const result: Attempt =
    flags.mustExist && recorded.absence
      ? { refusals: [mustExistRefusal(recorded.absence)] }
      : planWith({ ...recorded, keepFlags }, { ...plan, request, integrations: [...others, ...added] });
  const { changes, refusals, lifted } = differenceOf(opened, result);
  const byOtherChecks = recorded.refused?.byOtherChecks ?? [];
  const settled = byOtherChecks.filter((refusal) => isSettledBy(flags, refusal));
  const doubts = [
    ...doubtsOfWhatIf(recorded, plan, [...added, ...replaced], changes),
    ...doubtsOfFlags(recorded, plan, request, result.made),
    ...byOtherChecks
      .filter((refusal) => !settled.includes(refusal))
      .map(({ message }) => `The run was refused by a check that cannot be repeated offline: ${message}`),
  ];
  if (disagreementWith(opened))
    doubts.push("Today's planner decides differently even without this change, and those differences are included.");
  const { made: today } = planWith(recorded, plan);
  const notes = result.made?.notes.filter((note) => !today?.notes.includes(note)) ?? [];
  return { made: result.made, changes, refusals, lifted: [...lifted, ...settled], doubts, notes };
}

/** The last plan that the run made before it began. A sequence has one for each step. */
function openingPlans(plans: PastPlan[]): PastPlan[] {
  const first = plans.filter(({ input }) => input && !input.isReplan);
  const last = first.at(-1) ?? {};
  return last.input?.step === undefined ? [last] : first.filter(({ round }) => round === last.round);
}

const distinct = <Value>(values: Value[]): Value[] => [
  ...new Map(values.map((value) => [JSON.stringify(value), value])).values(),
];

/** Throws InputError if the history cannot tell. In a sequence, the flags apply to every step. */
export function whatIf(plans: PastPlan[], flags: WhatIfFlags, added: UserIntegration[]): WhatIf {
  const { keep } = parseInput(RequestOptions, flags);
  const steps = openingPlans(plans).map((past) => ({
    step: past.input?.step,
    opened: checkPlan(past).verdict === 'unreadable' ? ('unreadable' as const) : openPlan(past),
  }));
  const known = steps.flatMap(({ step, opened }) => (typeof opened === 'string' ? [] : [{ step, ...opened }]));
  const unknown = steps.flatMap(({ step, opened }) =>
    typeof opened === 'string' ? [{ step, why: WHY_NO_INPUT[opened] }] : [],
  );
  if (known.length === 0)
    throw new InputError(`this cannot be answered: for the run's first plan, the history ${unknown[0]?.why}`);

  const answers = known.map(({ step, ...opened }) => ({ step, ...answerFor(opened, flags, added) }));
  const refusals = answers.flatMap(({ step, refusals: own }) =>
    own.map((refusal) => (step ? { ...refusal, message: `step ${step}: ${refusal.message}` } : refusal)),
  );
  const objects = objectsOfSteps(answers.map(({ made }) => ({ plan: made })));
  const tooMany = refusals.length === 0 && flags.max !== undefined && tooManyBlocker(objects, flags.max, false);
  if (tooMany) refusals.push(tooMany);

  const doubts = distinct(answers.flatMap((answer) => answer.doubts));
  const catalogs = known.map(({ recorded }) => catalogOf(recorded));
  for (const given of keep) {
    if (catalogs.some((catalog) => resolveKeepFlags([given], catalog, false)[0]?.kinds.length)) continue;
    doubts.push(
      `No recorded object has the kind of --keep ${given}. If the cluster had no such kind, the request would have been rejected.`,
    );
  }
  if (known[0]?.step)
    doubts.push(
      'Each step was planned again by itself, so what one would now keep or delete for another is not shown.',
    );
  for (const [why, some] of Map.groupBy(unknown, (each) => each.why))
    doubts.push(`For ${someOf(some.map(({ step }) => `step ${step}`))}, the history ${why}.`);
  const isRefused = refusals.length > 0;
  return {
    changes: isRefused ? [] : answers.flatMap(({ step, changes }) => changes.map((change) => ({ ...change, step }))),
    refusals,
    lifted: isRefused ? [] : distinct(answers.flatMap(({ lifted }) => lifted)),
    doubts,
    notes: distinct(answers.flatMap(({ notes }) => notes)),
  };
}
