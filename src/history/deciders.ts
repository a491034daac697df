import type { RunState } from '../model/run.ts';
import { attributesOf, firstOf } from './events.ts';
import type { Event } from './format.ts';

export type Deciders = Pick<RunState, 'approvedBy' | 'cancelledBy'>;

/** Who approved and who cancelled, as far as one execution's events go. The memo does not say. */
export function decidersIn(events: Event[], initial: RunState): Deciders {
  const settings = firstOf(attributesOf(events[0], 'workflowExecutionStarted')?.input)?.settings;
  const approvesInAdvance = !settings?.planOnly && (settings?.autoApprove || settings?.expectPlan);
  let { approvedBy, cancelledBy } = initial;
  let hasBegun = !!initial.approved;
  // An approval that was given in advance counts only once the run has a plan that it covers.
  let offeredBy = approvesInAdvance ? initial.summary.requestedBy : undefined;
  for (const event of events) {
    const decision = firstOf(attributesOf(event, 'workflowExecutionUpdateAccepted')?.acceptedRequest?.input?.args);
    if (decision?.action === 'approve') approvedBy = [...new Set([...(approvedBy ?? []), decision.by])];
    if (decision?.action === 'cancel') cancelledBy ??= decision.by;
    if (decision?.action === 'join' && decision.terms?.approve) offeredBy = decision.by;

    const summary = attributesOf(event, 'workflowPropertiesModified')?.upsertedMemo?.fields?.summary?.json;
    if (!summary || hasBegun) continue;
    if (summary.phase === 'awaiting-approval') [approvedBy, offeredBy] = [undefined, undefined];
    hasBegun = summary.phase === 'running';
    if (offeredBy && (hasBegun || (summary.phase === 'holding' && !summary.notice))) approvedBy = [offeredBy];
  }
  return { approvedBy, cancelledBy };
}
