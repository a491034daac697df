import {
  type ObjectChange,
  type ObjectDecision,
  type PlanCheck,
  type PlanDifference,
  WHY_NO_INPUT,
  type WhatIf,
} from '../../model/planner-input.ts';
import { describe } from '../../model/ref.ts';
import { count, someOf } from '../../model/text.ts';
import type { Line } from '../terminal.ts';
import { renderBlockers } from './blockers.ts';

function treatment(decision: ObjectDecision | undefined): string {
  if (!decision) return 'left out of the plan';
  if (decision.action === 'keep') return 'kept';
  const how = decision.action === 'delete' ? 'deleted' : 'taken along';
  return `${how} in wave ${decision.wave}${decision.dataLoss ? ' with a warning of data loss' : ''}`;
}

function renderChange(change: ObjectChange): Line {
  const [before, after] = [treatment(change.before), treatment(change.after)];
  const reason = change.after && change.after.reason !== change.before?.reason ? ` (${change.after.reason})` : '';
  const contrast = before === after ? 'but in another order among the other objects' : `instead of being ${before}`;
  return [
    `  ${describe(change)}${change.step ? ` in step ${change.step}` : ''} would be ${after}${reason}, ${contrast}.`,
  ];
}

const renderDifference = ({ changes, refusals, lifted, doubts }: PlanDifference): Line[] => [
  ...lifted.map(({ message }): Line => [`  This would no longer refuse it: ${message}`]),
  ...changes.map(renderChange),
  ...renderBlockers(refusals),
  ...doubts.map((doubt): Line => [['yellow', `  This is not certain. ${doubt}`]]),
];

function namePlans(group: PlanCheck[], all: PlanCheck[]): string {
  if (group.length === all.length) return 'this run';
  if (group[0]?.step)
    return someOf(
      group.map(({ plan, step }) => `plan ${plan} of step ${step}`),
      10,
    );
  return `plan${group.length > 1 ? 's' : ''} ${group.map(({ plan }) => plan).join(', ')} of ${all.length}`;
}

export function renderPlanChecks(checks: PlanCheck[]): Line[] {
  return [...Map.groupBy(checks, ({ verdict }, at) => (verdict === 'different' ? at : verdict)).values()].flatMap(
    (group): Line[] => {
      const first = group[0] as PlanCheck;
      const which = namePlans(group, checks);
      if (first.verdict === 'same')
        return [[`Today's planner decides the same for ${which}.`], ...renderDifference(first)];
      if (first.verdict !== 'different')
        return [[`Today's planner cannot be compared for ${which}: the history ${WHY_NO_INPUT[first.verdict]}.`]];
      const verb = first.refusals.length > 0 ? 'refuse' : 'decide differently for';
      return [[[['bold', 'yellow'], `Today's planner would ${verb} ${which}:`]], ...renderDifference(first)];
    },
  );
}

export function renderWhatIf(answer: WhatIf): Line[] {
  const { changes, refusals, lifted, doubts, notes } = answer;
  const differences =
    changes.length > 0 ? `differed for ${count(changes.length, 'object')}:` : 'treated every object the same.';
  const result = refusals.length > 0 ? 'been refused:' : lifted.length > 0 ? 'been accepted:' : differences;
  return [
    [['bold', `${doubts.length > 0 ? 'As far as the history tells, the' : 'The'} plan would have ${result}`]],
    ...renderDifference(answer),
    ...notes.map((note): Line => [`  It would also have warned: ${note}`]),
  ];
}
