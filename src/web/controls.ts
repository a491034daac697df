// The buttons that steer a run. Approving and cancelling cannot be taken back, so each asks once more.

import { type Content, html, type Markup } from '../history/markup.ts';
import { isFinal } from '../model/phase.ts';
import type { Plan } from '../model/plan.ts';
import { totalsOf } from '../model/plan-wording.ts';
import type { RunSummary } from '../model/receipt.ts';
import { LATE_APPROVAL } from '../model/run.ts';
import { ACTION_FORM } from './layout.ts';
import { runPath } from './paths.ts';

export const CONTROLS = ['approve', 'pause', 'resume', 'cancel'] as const;
export type Control = (typeof CONTROLS)[number];

/** For each control that the viewer may not use, the reason. */
export type Denials = Partial<Record<Control, string>>;

export const waitsForApproval = ({ phase, blockers }: RunSummary): boolean =>
  phase === 'awaiting-approval' || (!isFinal(phase) && blockers.some(({ cause }) => cause === LATE_APPROVAL));

const submits = (run: string, control: Control): Markup =>
  html`id="${control}" form="${ACTION_FORM}" formaction="${runPath(run)}/${control}"`;

/** A button that opens a dialog. The browser does that without a script, and closes it on Escape. */
function withDialog(control: Control, label: string, question: string, details: Content, confirm: Markup): Markup {
  const id = `${control}-dialog`;
  return html`<button id="${control}-opener" class="${control === 'approve' && 'primary'}" popovertarget="${id}">${label}</button>
<div id="${id}" popover role="dialog" aria-label="${question}"><h2>${question}</h2>${details}
<div class="buttons"><button popovertarget="${id}" popovertargetaction="hide" autofocus>Go back</button>${confirm}</div>
</div>`;
}

function approveButton(run: string, plan: Plan): Markup {
  const clusters = [plan.cluster, ...(plan.sequence ?? []).flatMap(({ cluster }) => cluster ?? [])];
  const names = new Set(clusters.map(({ name, server }) => `${name} (${server})`));
  const details = html`<p><b>${plan.target}</b> on ${[...names].join(' and ')}</p><p>${totalsOf(plan)}.</p>
<p class="dim">Your approval covers only the plan with digest <code>${plan.digest}</code>.</p>`;
  const confirm = html`<button ${submits(run, 'approve')} class="danger" name="digest" value="${plan.digest}">Approve this plan</button>`;
  return withDialog('approve', 'Approve…', 'Approve this plan?', details, confirm);
}

function cancelButton({ run, target }: RunSummary): Markup {
  const details = html`<p><b>${target}</b></p>
<p>The run ends, and cannot be resumed. What it has deleted stays deleted, and objects that are already terminating will still be deleted.</p>`;
  const confirm = html`<button ${submits(run, 'cancel')} class="danger">Cancel the run</button>`;
  return withDialog('cancel', 'Cancel…', 'Cancel this run?', details, confirm);
}

/** The buttons that the run's phase allows. `plan` is the one on the page, and no other can be approved from it. */
function buttonsFor(summary: RunSummary, plan: Plan | undefined): [Control, Markup][] {
  const { run, phase } = summary;
  const buttons: [Control, Markup][] = [];
  const add = (control: Control, label: string): number =>
    buttons.push([control, html`<button ${submits(run, control)}>${label}</button>`]);
  if (plan && waitsForApproval(summary)) buttons.push(['approve', approveButton(run, plan)]);
  if (phase === 'paused') add('resume', 'Resume');
  if (phase === 'blocked') add('resume', 'Check again now');
  if (phase === 'running' || phase === 'blocked' || phase === 'holding') add('pause', 'Pause');
  if (!isFinal(phase)) buttons.push(['cancel', cancelButton(summary)]);
  return buttons;
}

export function controls(summary: RunSummary, plan: Plan | undefined, denials: Denials): Markup {
  const buttons = buttonsFor(summary, plan);
  const allowed = buttons.flatMap(([control, button]) => (denials[control] ? [] : button));
  const denied = buttons.map(([control]) => control).filter((control) => denials[control]);
  const explanations = Array.from(
    Map.groupBy(denied, (control) => denials[control]),
    ([reason, some]) => html`<p class="denial">You cannot ${some.join(' or ')} this run: ${reason}.</p>`,
  );
  return html`${allowed.length > 0 && html`<div class="buttons">${allowed}</div>`}${explanations}`;
}
