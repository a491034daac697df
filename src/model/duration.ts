import parse from 'parse-duration';
import * as z from 'zod';

const YEAR_MS = 365 * 24 * 3600_000;

export const toMs = (duration: string): number => Math.ceil(parse(duration) ?? 0);

export const Duration = z
  .string({ error: 'must be a duration with a unit, such as 30s, 10m or 24h' })
  .regex(/^(\d+(\.\d+)?(ms|s|m|h|d))+$/, {
    abort: true,
    error: ({ input }) =>
      /^-?\d+$/.test(String(input))
        ? `needs a unit, such as 30s or 10m. It is how long winddown waits, not kubectl's seconds for a Pod to stop`
        : 'must be a duration with a unit, such as 30s, 10m or 24h',
  })
  .refine((duration) => toMs(duration) <= YEAR_MS, 'must be at most 365d');
