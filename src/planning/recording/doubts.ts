// What a recording cannot tell about a plan that was never made.

import { isBuiltIn } from '../../kube/discovery.ts';
import { InputError } from '../../model/errors.ts';
import type { UserIntegration } from '../../model/integration.ts';
import type { ExecutionPlan } from '../../model/plan.ts';
import type { ObjectChange } from '../../model/planner-input.ts';
import { describe, describeSome } from '../../model/ref.ts';
import type { Request } from '../../model/request.ts';
import type { Place } from '../../model/selection.ts';
import { typesWhere } from '../../targets/index.ts';
import { knowledgeOf } from '../knowledge/knowledge.ts';
import { isCrd, isNamespace, isWorkload } from '../observe/kinds.ts';
import { AllowList } from './allow-list.ts';
import { currentAllowList, type RecordedFacts } from './facts.ts';

const TARGETS_WITH_FIXED_SCOPE: string[] = typesWhere(({ hasFixedScope }) => !!hasFixedScope);

/** The parts of an integration that make the planner read further objects, or change what a target lists. */
const WIDENING_PARTS = ['takesAlong', 'takesDependents', 'operator', 'namespaceFixtures'] as const;

export const doubtsOfRelease = ({ allowList }: RecordedFacts): string[] =>
  allowList === currentAllowList() ? [] : ['The release that made the run recorded other fields than this one reads.'];

/** Throws InputError if one of the added integrations reads something of an object that was not recorded. */
export function checkReadsAreRecorded(recorded: RecordedFacts, plan: ExecutionPlan, added: UserIntegration[]): void {
  const [then, now] = [knowledgeOf(plan), knowledgeOf({ integrations: added })];
  const markerKeys = added.flatMap(({ keepMarkers = [] }) => keepMarkers.map(({ key }) => key));
  const markers = markerKeys.flatMap((key): Place[] => [{ label: key }, { annotation: key }]);
  const builtIn = knowledgeOf({});
  for (const item of recorded.items) {
    const allowed = new AllowList(then, item);
    const known = new Set(builtIn.placesRead(item).map((place) => JSON.stringify(place)));
    const places = now.placesRead(item).filter((place) => !place.finalizer && !known.has(JSON.stringify(place)));
    const missing = [...places, ...markers].find((place) => {
      if (place.field) return !item.body || !allowed.has(place);
      return !allowed.has(place) && item.withheld?.includes(place.label ? 'label' : 'annotation');
    });
    if (!missing) continue;
    const { field, label, annotation } = missing;
    const what = field ? `field ${field}` : label ? `label ${label}` : `annotation ${annotation}`;
    throw new InputError(
      `this cannot be answered from the history: the integration reads the ${what} of ${describe(item)}, which the run did not record`,
    );
  }
}

export function doubtsOfWhatIf(
  recorded: RecordedFacts,
  plan: ExecutionPlan,
  added: UserIntegration[],
  changes: ObjectChange[],
): string[] {
  const { type } = plan.request.target;
  const stays = (decision: ObjectChange['before']): boolean => (decision?.action ?? 'keep') === 'keep';
  const unchecked = changes.filter(
    (each) => stays(each.before) && !stays(each.after) && (isWorkload(each) || !isBuiltIn(each)),
  );
  const widening = WIDENING_PARTS.filter((part) =>
    added.some((integration) => Object.keys(integration[part] ?? {}).length > 0),
  );
  const changesMarkers =
    added.some(({ keepMarkers }) => keepMarkers?.length) ||
    plan.objects.some((entry) => isNamespace(entry) && entry.keptBy === 'marker');
  return [
    ...doubtsOfRelease(recorded),
    !TARGETS_WITH_FIXED_SCOPE.includes(type) &&
      `The ${type} target has rules of its own, which cannot be run again because the history holds only their result.`,
    type === 'namespace' &&
      changesMarkers &&
      changes.some(isNamespace) &&
      'Whether the releases in a Namespace are uninstalled depends on its keep markers, and was not evaluated again.',
    !!recorded.uninstall && 'The run removed an operator, and the search for what depends on it was not repeated.',
    unchecked.length > 0 &&
      `The run did not check what else depends on ${describeSome(unchecked)}, which it did not delete.`,
    widening.length > 0 &&
      `With ${widening.join(' and ')}, the integration may reach objects that the run did not read or record.`,
  ].filter((doubt) => doubt !== false);
}

/** Where a plan for `request` would have depended on something that the run had no reason to read or to record. */
export function doubtsOfFlags(
  { uninstall }: RecordedFacts,
  { request: original, objects }: ExecutionPlan,
  request: Request,
  made: ExecutionPlan | undefined,
): string[] {
  const stopsWorkloads = original.cascade === 'orphan' && request.cascade !== 'orphan' && objects.some(isWorkload);
  const keepsCrds = request.keepInstances && !original.keepInstances && objects.some(isCrd);
  const holdsStorage = !original.undoFor && !!made?.objects.some(({ held }) => held);
  return [
    !uninstall &&
      !!(stopsWorkloads || keepsCrds) &&
      'The run did not check whether this removes an operator, or which CRDs are its own.',
    holdsStorage &&
      'Holding storage is refused if the run also deletes its driver, and the arguments by which a driver is recognised are not recorded.',
  ].filter((doubt) => doubt !== false);
}
