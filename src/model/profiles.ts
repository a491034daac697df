import { badField, type InputError } from './errors.ts';

/** The worker's own cluster, or its own environment. */
export const DEFAULT_PROFILE = 'default';

/** How a suggested winddown command names a worker's cluster. */
export const profileFlags = (profile: string): string[] =>
  profile === DEFAULT_PROFILE ? [] : [`--profile=${profile}`];

export interface Profiles {
  profile?: string;
  /** Absent: no cloud credentials are used. */
  cloudProfile?: string;
  /** For a sequence: those of its steps. */
  stepAccess?: Omit<Profiles, 'stepAccess'>[];
}

export interface ProfileLimits {
  /** Only these cluster profiles. Default: all. */
  profiles?: string[];
  /** Only these cloud profiles, for runs that use one. Default: all. */
  cloudProfiles?: string[];
}

/** The field that names a profile outside the limits, if any does. */
export function fieldOutside(limits: ProfileLimits, used: Profiles): 'profile' | 'cloudProfile' | undefined {
  if (limits.profiles && !limits.profiles.includes(used.profile ?? DEFAULT_PROFILE)) return 'profile';
  if (used.cloudProfile && limits.cloudProfiles?.includes(used.cloudProfile) === false) return 'cloudProfile';
  return used.stepAccess?.map((step) => fieldOutside(limits, step)).find(Boolean);
}

/** Whether an environment names a Temporal server. Otherwise runs live in the embedded engine, which has no profiles. */
export const usesSharedTemporal = (env: Record<string, string | undefined>): boolean =>
  !!(env.TEMPORAL_ADDRESS || env.TEMPORAL_PROFILE || env.TEMPORAL_CONFIG_FILE);

export const needsSharedTemporal = (field: string): InputError =>
  badField(field, 'profiles belong to the workers of a shared Temporal, and none is configured');

export const onlyEmbedded = (field: string): InputError =>
  badField(field, "a shared Temporal's workers cannot read your kubeconfig: name a profile instead");
