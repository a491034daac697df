import { isSettled, toOutcome } from './outcomes.ts';
import type { Entry, Plan, PlannedObject, Playbook } from './plan.ts';
import type { Status } from './receipt.ts';
import type { RunState } from './run.ts';

function toPlannedObject(entry: Entry): PlannedObject {
  const { group, kind, namespace, name, uid, action, wave, reason, via, dataLoss, late } = entry;
  return { group, kind, namespace, name, uid, action, wave, reason, via, dataLoss, late };
}

export function toPlan(playbook: Playbook): Plan {
  const { digest, cluster, target, absent, cloud, unread, notes } = playbook;
  const objects = playbook.objects.map(toPlannedObject);
  const steps = playbook.steps.map(({ type, summary }) => ({ type, summary }));
  return { digest, cluster, target, objects, absent, cloud, unread, notes, steps };
}

export const cleanupStepId = (provider: string, stage = '*'): string => `cleanup:${provider}:${stage}`;

export function toStatus({ summary, outcomes, done, lateCloud }: RunState, playbook: Playbook | undefined): Status {
  const objects: Status['objects'] = (playbook?.objects ?? []).map((entry, at) => ({
    ...toPlannedObject(entry),
    outcome: toOutcome(outcomes[at]),
  }));
  const absent = (playbook?.absent ?? []).map((name) => ({ ...name, outcome: 'absent' as const }));
  const cloud = [...(playbook?.cloud ?? []), ...lateCloud].map((resource) => {
    // A late resource may have turned up after its stage, so only the last scan vouches for it.
    const confirmedBy = cleanupStepId(resource.provider, resource.late ? undefined : resource.stage);
    return { ...resource, outcome: done.includes(confirmedBy) ? ('deleted' as const) : ('pending' as const) };
  });
  const remaining = [...outcomes].filter((mark) => !isSettled(mark)).length;
  // With --yes, nobody has seen the plan's notes.
  const notes = [...new Set([...(playbook?.notes ?? []), ...summary.notes])];
  return { ...summary, notes, objects: [...objects, ...absent], cloud, remaining, unread: playbook?.unread ?? [] };
}
