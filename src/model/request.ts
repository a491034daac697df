import { z } from 'zod';
import { toDotPath } from 'zod/v4/core';
import { Duration } from './duration.ts';
import { InputError, messageOf } from './errors.ts';
import { MARKER_FAMILIES } from './markers.ts';
import { Target } from './targets.ts';

export const ProfileName = z.string().regex(/^[a-zA-Z0-9][\w-]{0,62}$/, 'must be a profile name, not a path or URL');

/** Options that decide what goes. Two requests for one target conflict if these differ. */
const scopeOptions = {
  keep: z.array(z.string().regex(/^[^/]+(\/[^/]+)?$/, 'must be KIND or KIND/NAME')).default([]),
  ignoreKeep: z.array(z.enum(MARKER_FAMILIES)).default([]),
  cascade: z.enum(['background', 'foreground', 'orphan']).default('background'),
  deleteVolumes: z.boolean().default(false),
  allowUnread: z.boolean().default(false),
  allowCollateral: z.boolean().default(false),
  allowManaged: z.boolean().default(false),
  cloudProfile: ProfileName.optional(),
  cleanups: z
    .array(z.strictObject({ name: ProfileName, scope: z.json().default({}) }))
    .default([])
    .describe('Cleanups that the worker registered. `scope` is stored in history, so it must hold no secret'),
};
export const SCOPE_OPTIONS = Object.keys(scopeOptions) as (keyof typeof scopeOptions)[];

export const Request = z.strictObject({
  target: Target,
  profile: ProfileName.optional().describe("A cluster that the worker was configured with. Default: the worker's own"),
  pin: z
    .strictObject({
      uid: z.string().min(1).max(128),
      expiresAt: z.string().max(64).optional().describe('What its `winddown.dev/expires-at` must say while it is live'),
    })
    .optional()
    .describe("Refuses the run unless the target's root is this very object"),
  ...scopeOptions,
  autoApprove: z.boolean().default(false),
  expectPlan: z.string().min(1).optional().describe('Approves the plan with this digest, and refuses any other'),
  hold: Duration.optional(),
  gracePeriod: Duration.default('10m'),
  giveUpAfter: z
    .union([z.literal('never'), Duration], { error: 'must be `never`, or a duration with a unit such as 24h' })
    .default('24h'),
});
export type Request = z.infer<typeof Request>;
export type RequestInput = z.input<typeof Request>;

/** Parses with `schema`, or throws an InputError that names each wrong field. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.infer<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 5)
    .map((issue) => (issue.path.length > 0 ? `${toDotPath(issue.path)}: ${issue.message}` : issue.message));
  throw new InputError(problems.join('; '), { cause: result.error });
}

/** Like `parseInput`, with an error that begins by saying where the input came from. */
export function parseFrom<Schema extends z.ZodType>(source: string, schema: Schema, input: unknown): z.infer<Schema> {
  try {
    return parseInput(schema, input);
  } catch (error) {
    throw new InputError(`${source}: ${messageOf(error)}`);
  }
}
