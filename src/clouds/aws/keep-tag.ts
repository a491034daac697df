// The keep marker as an AWS tag. Unlike a reclaim policy, it outlives the cluster.
import { KEEP_MARKER } from '../../model/markers.ts';
import { type Tags, tagValue } from './ownership.ts';

export const KEEP_TAG = { Key: KEEP_MARKER.key, Value: 'true' };

/** The reason to stay that these tags give, if they include the keep marker. No flag overrides it. */
export function keptByTag(tags: Tags): string | undefined {
  const value = tagValue(tags, KEEP_MARKER.key);
  return value !== undefined && KEEP_MARKER.matches(value) ? `it has the tag ${KEEP_MARKER.key}` : undefined;
}
