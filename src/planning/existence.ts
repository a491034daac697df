import type { Blocker } from '../model/blocker.ts';
import { BlockedError } from '../model/errors.ts';
import type { ExecutionPlan } from '../model/plan.ts';
import { describe } from '../model/ref.ts';
import { someOf } from '../model/text.ts';
import type { Predecessor } from './replan/leftovers.ts';
import type { Scope } from './targets/scope.ts';

type Found = Pick<ExecutionPlan, 'request' | 'target' | 'cloud' | 'notes'>;

/** An earlier run for the same target found something and began, so the target's name is not misspelt. */
function explainsAbsence({ playbook: executionPlan }: Predecessor): boolean {
  return executionPlan.objects.length > 0 || executionPlan.cleanups.length > 0;
}

const CHECK = 'Check the name, the namespace and the cluster.';

/** What is missing, as a phrase. Undefined if the target exists, or if its absence is no surprise. */
function absenceOf(
  { request, target, cloud }: Found,
  { members, absent = [], cleanups = [], hasNoTarget }: Scope,
  predecessor: Predecessor | undefined,
): string | undefined {
  if (hasNoTarget || (predecessor && explainsAbsence(predecessor))) return undefined;
  const { type } = request.target;
  // Some objects of a manifest are often gone, such as a finished Job. A name that was typed is more likely misspelt.
  const needsEach = type === 'objects' || (type === 'manifests' && request.mustExist);
  if (needsEach && absent.length > 0) return `there is no ${someOf(absent.map(describe), 5)}`;
  const isInCloud = cloud.some(({ provider }) => cleanups.some((own) => own.provider === provider));
  return members.length > 0 || isInCloud ? undefined : `nothing was found for ${target}`;
}

/** What `mustExist` would find missing, whether or not the request has it. */
export const absenceUnderMustExist = (found: Found, scope: Scope, predecessor?: Predecessor): string | undefined =>
  absenceOf({ ...found, request: { ...found.request, mustExist: true } }, scope, predecessor);

export const mustExistRefusal = (absence: string): Blocker => ({
  cause: 'not-found',
  message: `--must-exist is set, and ${absence}`,
  fix: CHECK,
});

/** Throws BlockedError if the target is absent although it refuses that, or the request has `mustExist` or cleanups. */
export function checkExistence(found: Found, scope: Scope, predecessor: Predecessor | undefined): void {
  if (scope.absenceRefusal && absenceOf(found, scope, predecessor)) {
    // The notes name what stays in a cloud, and no plan will be shown.
    const staying = found.notes.filter((note) => !scope.notes?.includes(note));
    throw new BlockedError([
      scope.absenceRefusal,
      ...staying.map((message): Blocker => ({ cause: 'left-behind', message, fix: '' })),
    ]);
  }
  const { mustExist, cleanups } = found.request;
  const absence = (mustExist || cleanups.length > 0) && absenceOf(found, scope, predecessor);
  if (!absence) return;
  if (cleanups.length === 0) throw new BlockedError(mustExistRefusal(absence));
  throw new BlockedError({
    cause: 'not-found',
    message: `${absence}, so its cleanups (${someOf(cleanups.map(({ name }) => name))}) must not run`,
    fix: `${CHECK} To run cleanups alone, give them a step of their own in a sequence.`,
  });
}
