import { INTEGRATIONS } from '../integrations/index.ts';
import type { Integration, KeepMarker } from './integration.ts';

export interface Marker {
  /** The name of the integration that it belongs to. */
  family: string;
  /** Honoured as a label or as an annotation. */
  key: string;
  matches(value: string): boolean;
  pruneOnly?: boolean;
  yieldsToDeleteCrds?: boolean;
}

function keeps({ equals, contains, ignoreCase }: KeepMarker, value: string): boolean {
  const normal = (text: string): string => (ignoreCase ? text.trim().toLowerCase() : text);
  if (contains) return value.split(',').some((option) => contains.map(normal).includes(normal(option.trim())));
  return equals === undefined || normal(value) === normal(String(equals));
}

export const markersIn = ({ name, keepMarkers = [] }: Integration): Marker[] =>
  keepMarkers.map((marker) => ({
    family: name,
    key: marker.key,
    matches: (value) => keeps(marker, value),
    pruneOnly: marker.pruneOnly,
    yieldsToDeleteCrds: marker.yieldsToDeleteCrds,
  }));

export const KEEP_MARKER: Marker = {
  family: 'winddown',
  key: 'winddown.dev/keep',
  // Whoever wrote `yes` or left the value empty meant to keep the object.
  matches: (value) => value.trim().toLowerCase() !== 'false',
};

/** winddown's own marker, and those of the built-in integrations. */
export const MARKERS: Marker[] = [KEEP_MARKER, ...INTEGRATIONS.flatMap(markersIn)];

export const MARKER_FAMILIES: string[] = [...new Set(MARKERS.map(({ family }) => family))];

export const DEPENDS_ON = 'config.kubernetes.io/depends-on';

/** Holds a root that has no finalizer of its operator's, so that a run which ends early can be taken up again. */
export const HOLD = 'winddown.dev/dependents';

/** When the controller is to destroy an object. */
export const EXPIRES_AT = 'winddown.dev/expires-at';
/** The same, as a duration since the object was created. */
const TTL = 'winddown.dev/ttl';

/** The annotation that says when an object expires. A time takes precedence over a duration. */
export function expiryAnnotationOf(annotations: Record<string, string>): { key: string; text: string } | undefined {
  const key = EXPIRES_AT in annotations ? EXPIRES_AT : TTL;
  const text = annotations[key];
  return text === undefined ? undefined : { key, text };
}

/** The labels and annotations that can change whether an object is deleted, or when. */
export const DECISIVE_KEYS: string[] = [...new Set(MARKERS.map((marker) => marker.key)), DEPENDS_ON, EXPIRES_AT, TTL];

/** The labels and annotations that are kept when a manifest is reduced to its name. */
export const MANIFEST_KEYS: string[] = [
  ...DECISIVE_KEYS,
  ...INTEGRATIONS.flatMap(({ manifestKeys = [] }) => manifestKeys),
];
