import type { Item } from '../../kube/item.ts';
import { MARKERS, type Marker } from '../../model/markers.ts';
import type { Entry } from '../../model/plan.ts';
import { ignoreKeepFlag } from '../../model/plan-hazards.ts';
import type { Request } from '../../model/request.ts';
import { flagName } from '../../model/text.ts';
import type { Knowledge } from '../knowledge/knowledge.ts';
import { isSelected } from '../knowledge/matching.ts';
import { isCrd } from '../observe/kinds.ts';
import type { Keep, Member, Scope } from '../targets/scope.ts';

interface MarkerContext {
  request: Request;
  knowledge: Knowledge;
  scope: Scope;
  members: ReadonlyMap<string, Member>;
}

type FoundMarker = Marker & { value: string };

/** Every marker on the live object or in its manifest. */
export function markersOf(item: Item, declared?: Member['declared'], markers: Marker[] = MARKERS): FoundMarker[] {
  const found: FoundMarker[] = [];
  for (const values of [item.annotations, item.labels, declared?.annotations, declared?.labels]) {
    if (!values) continue;
    for (const marker of markers) {
      const value = Object.hasOwn(values, marker.key) ? values[marker.key] : undefined;
      if (value !== undefined && marker.matches(value)) found.push({ ...marker, value });
    }
  }
  return found;
}

/** The flag by which the request overrides a marker on this object, if it does. */
function overridingFlag({ ignoreKeep, deleteCrds }: Request, marker: Marker, item: Item): string | undefined {
  if (ignoreKeep.includes(marker.family)) return ignoreKeepFlag(marker.family);
  return marker.yieldsToDeleteCrds && deleteCrds && isCrd(item) ? flagName('deleteCrds') : undefined;
}

function applicableMarkers({ scope, members, knowledge }: MarkerContext, item: Item): FoundMarker[] {
  const markers = markersOf(item, members.get(item.uid)?.declared, knowledge.markers);
  const isInstallers = ({ family }: Marker): boolean =>
    knowledge.integrations.some(
      ({ name, teardown }) => name === family && teardown?.markedByInstaller?.some((each) => isSelected(each, item)),
    );
  return markers.filter(
    (marker) => (scope.pruning || !marker.pruneOnly) && !(scope.wholeCluster && isInstallers(marker)),
  );
}

const describeMarker = ({ key, value }: FoundMarker): string => `${key}: ${value.trim().slice(0, 80)}`;

export const reasonOfMarker = (marker: FoundMarker): string => `marked ${describeMarker(marker)}`;

export function honouredMarkers(context: MarkerContext, item: Item): FoundMarker[] {
  return applicableMarkers(context, item).filter((marker) => !overridingFlag(context.request, marker, item));
}

/** The markers that would have kept the object, were it not for the request's flags. Undefined if there are none. */
export function overriddenMarkers(context: MarkerContext, item: Item): Entry['overridden'] {
  const { request } = context;
  if (request.ignoreKeep.length === 0 && !request.deleteCrds) return undefined;
  // An object and its manifest usually carry the same marker.
  const distinct = new Map(applicableMarkers(context, item).map((marker) => [describeMarker(marker), marker]));
  const overridden = [...distinct].flatMap(([text, marker]) => {
    const flag = overridingFlag(request, marker, item);
    return flag ? [{ marker: text, flag }] : [];
  });
  return overridden.length > 0 ? overridden : undefined;
}

export function keptByMarker(context: MarkerContext, item: Item): Pick<Keep, 'by' | 'reason'> | undefined {
  const [marker] = honouredMarkers(context, item);
  return marker && { by: 'marker', reason: reasonOfMarker(marker) };
}
