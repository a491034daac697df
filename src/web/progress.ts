import { html, type Markup } from '../history/markup.ts';
import { utcTime } from '../history/wording.ts';
import type { Phase } from '../model/phase.ts';
import type { Plan } from '../model/plan.ts';
import { totalsOf } from '../model/plan-wording.ts';
import type { Progress, Status } from '../model/receipt.ts';
import { waitsForApproval } from './controls.ts';
import { formatNumber } from './words.ts';

const HEADLINES: Record<Phase, string> = {
  planning: 'The run is making its plan',
  'awaiting-approval': 'This plan waits for approval',
  holding: 'The run is on hold',
  running: 'The run is under way',
  blocked: 'The run is blocked, and continues by itself once that is resolved',
  paused: 'The run is paused, and changes nothing until it is resumed',
  succeeded: 'The run has succeeded',
  failed: 'The run has failed',
  refused: 'The run was refused, and nothing was changed',
  cancelled: 'The run was cancelled',
};

export function headline(status: Status, plan: Plan | undefined): Markup {
  const { phase, holdUntil } = status;
  return html`<h2>${HEADLINES[waitsForApproval(status) ? 'awaiting-approval' : phase]}</h2>
${holdUntil && html`<p>It waits until ${utcTime(holdUntil)}, unless it is cancelled.</p>`}
${plan && html`<p><span class="dim">Plan <code id="digest">${plan.digest}</code>:</span> ${totalsOf(plan)}.</p>`}`;
}

const bar = (label: string, done: number, total: number): Markup =>
  html`<label class="bar"><span>${label}</span><span class="dim">${formatNumber(done)} of ${formatNumber(total)}</span>
<progress value="${done}" max="${total}"></progress></label>`;

const stepBar = ({ step, wave, waves, gone, total, waitingFor }: Progress): Markup =>
  bar(
    `${wave ? `Wave ${wave} of ${waves}: ` : ''}${step}${waitingFor ? `, waiting for ${waitingFor}` : ''}`,
    gone,
    total,
  );

/** Outcomes are recorded only when a step reports back, so steps in flight are shown in place of the run's totals. */
export function progressBars({
  phase,
  holdUntil,
  objects,
  cloud,
  remaining,
  progress = [],
}: Status): Markup | undefined {
  if (phase !== 'running' && phase !== 'blocked' && phase !== 'paused') return undefined;
  if (phase === 'running' && !holdUntil && progress.length > 0)
    return html`${progress.map(stepBar)}<p class="bar dim">The list of objects is updated each time a step reports its progress.</p>`;
  const affected = objects.filter(({ action }) => action && action !== 'keep' && action !== 'skip').length;
  const cloudDone = cloud.filter(({ outcome }) => outcome !== 'pending').length;
  return html`${affected > 0 && bar('Objects finished', Math.max(affected - remaining, 0), affected)}
${cloud.length > 0 && bar('Cloud resources finished', cloudDone, cloud.length)}`;
}
