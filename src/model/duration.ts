import parse from 'parse-duration';
import * as z from 'zod';

const YEAR_MS = 365 * 24 * 3600_000;

export const toMs = (duration: string): number => Math.ceil(parse(duration) ?? 0);

const NOT_A_DURATION = 'must be a duration with a unit, such as 30s, 10m, 24h or 7d';

const durationSchema = (ifBareNumber: string) =>
  z
    .string({ error: NOT_A_DURATION })
    .regex(/^(\d+(\.\d+)?(ms|s|m|h|d))+$/, {
      abort: true,
      error: ({ input }) => (/^-?\d+$/.test(String(input)) ? ifBareNumber : NOT_A_DURATION),
    })
    .refine((duration) => toMs(duration) <= YEAR_MS, 'must be at most 365d');

export const Duration = durationSchema('needs a unit, such as 30s, 10m, 24h or 7d');

/** kubectl has a flag of the same name, which takes a bare number and means something else. */
export const GracePeriod = durationSchema(
  `needs a unit, such as 30s or 10m. It is how long winddown waits, not kubectl's seconds for a Pod to stop`,
);
