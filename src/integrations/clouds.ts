import type { BuiltInClouds } from '../clouds/open.ts';
import { HYPERSHIFT_CLOUDS } from './hypershift/clouds/index.ts';

/** The cloud cleanups of all integrations. */
export const CLOUDS: BuiltInClouds = {
  ...HYPERSHIFT_CLOUDS,
  eks: async () => (await import('./eks/cloud/index.ts')).eks,
};

export const isCloud = (provider: string): boolean => Object.hasOwn(CLOUDS, provider);
