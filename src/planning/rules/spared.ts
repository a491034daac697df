import { MARKER_FAMILIES } from '../../model/markers.ts';
import { describe, resourceKey } from '../../model/ref.ts';
import { quote } from '../../model/text.ts';
import { type Decisions, originOf, type PlanContext, type RuleRefusal } from '../context.ts';
import { honouredMarkers } from './keep-markers.ts';

/** Keeping an object that the user asked to delete by name is no success, unless `--keep` accepted it. */
export function refuseSpared(context: PlanContext, { kept }: Decisions): RuleRefusal[] {
  return [...kept.values()].flatMap((keep) => {
    const origin = originOf(keep);
    const { essential } = context.members.get(keep.item.uid) ?? {};
    // In mid-run the rest goes on, and the last step reports what was spared.
    if (!essential && (context.isReplan || keep.via !== 'explicit' || origin.by === 'flag')) return [];
    const marked = [...new Set(honouredMarkers(context, origin.item).map((marker) => marker.family))];
    // No flag ignores the marker of a user's integration.
    const families = marked.every((family) => MARKER_FAMILIES.includes(family)) ? marked : [];
    const ways = [
      ...(essential ? [] : [`--keep ${quote(`${resourceKey(origin.item)}/${origin.item.name}`)} accepts that`]),
      ...(families.length > 0 ? [`--ignore-keep ${families.join(',')} deletes it anyway`] : []),
      ...(origin.by === 'collateral' ? ['--allow-collateral deletes it anyway'] : []),
    ];
    const why = origin === keep ? keep.reason : `${describe(origin.item)} stays (${origin.reason})`;
    const fix = ways.join('; ') || 'Remove what keeps it.';
    return [
      { cause: 'kept', about: [keep.item, origin.item], message: `${describe(keep.item)} would be kept: ${why}`, fix },
    ];
  });
}
