import * as z from 'zod';
import { Duration, GracePeriod, toMs } from './duration.ts';
import { UserIntegrations } from './integration.ts';
import { MARKER_FAMILIES } from './markers.ts';
import type { Target } from './targets.ts';

export const ProfileName = z.string().regex(/^[a-zA-Z0-9][\w-]{0,62}$/, 'must be a profile name, not a path or URL');

/** Options that decide what goes. Two requests for one target conflict if these differ. */
const scopeOptions = {
  keep: z
    .array(z.string().regex(/^[^/]+(\/[^/]+)?$/, 'must be KIND or KIND/NAME'))
    .default([])
    .describe('Keeps these objects and all that they need. Each entry is `KIND` or `KIND/NAME`'),
  ignoreKeep: z.array(z.enum(MARKER_FAMILIES)).default([]),
  cascade: z
    .enum(['background', 'foreground', 'orphan'])
    .default('background')
    .describe('What happens to dependents, as in kubectl'),
  deleteVolumes: z.boolean().default(false),
  allowUnread: z.boolean().default(false),
  allowCollateral: z.boolean().default(false),
  allowManaged: z.boolean().default(false),
  cloudProfile: ProfileName.optional(),
  cleanups: z
    .array(
      z.strictObject({
        name: ProfileName.describe('The name under which the worker registered it'),
        scope: z.json().default({}).describe('Which resources it should delete'),
      }),
    )
    .default([])
    .describe('Cleanups that the worker registered. `scope` is stored in history, so it must hold no secret'),
};
export const SCOPE_OPTIONS = Object.keys(scopeOptions) as (keyof typeof scopeOptions)[];

/** Switches that also decide what goes. Each enters a request's scope hash only when it is set. */
export const SCOPE_SWITCHES = ['allowDenied', 'deleteInstances', 'deleteCrds', 'keepInstances'] as const;

/** The schema fills in neither, so that a request that joins a run changes only the times that it gives. */
export const DEFAULT_GRACE_PERIOD = '10m';
export const DEFAULT_GIVE_UP_AFTER = '24h';

export const IdempotencyKey = z.string().regex(/^(?! )[ -~]{1,255}$/, 'must be 1 to 255 printable ASCII characters');

export const LONGEST_REASON = 500;

/** All of a request but its target. `targets/request.ts` has the schema of the whole. */
export const RequestOptions = z.strictObject({
  reason: z
    .string()
    .trim()
    .min(1, 'must not be empty')
    .max(LONGEST_REASON, `must be at most ${LONGEST_REASON} characters`)
    .optional()
    .describe('Why this is deleted. It is shown wherever the run is, and does not change the digest'),
  key: IdempotencyKey.optional().describe(
    'The same request with this key returns the same run, even after it has ended',
  ),
  profile: ProfileName.optional().describe("A cluster that the worker was configured with. Default: the worker's own"),
  pin: z
    .strictObject({
      uid: z.string().min(1).max(128).describe('The UID that the object must have'),
      expiresAt: z
        .string()
        .max(64)
        .optional()
        .describe('What its `winddown.dev/expires-at`, or else its `winddown.dev/ttl`, must say while it is live'),
      notice: Duration.optional().describe('Announces the deletion, waits this long, and then plans again'),
    })
    .optional()
    .describe("Refuses the run unless the target's root is this very object"),
  ...scopeOptions,
  allowDenied: z.boolean().optional().describe('Begins although admission denies a dry run of some DELETE'),
  deleteInstances: z.boolean().optional().describe("Deletes an operator's custom resources first, in every namespace"),
  deleteCrds: z.boolean().optional().describe("Deletes an operator's custom resources first, and its CRDs too"),
  keepInstances: z.boolean().optional().describe('Deletes an operator, but leaves its CRDs and custom resources'),
  integrations: UserIntegrations.optional().describe('Knowledge of operators, in addition to the built-in one'),
  mustExist: z.boolean().optional().describe('Refuses the run if the target, or an object that it names, is absent'),
  failIfKept: z.boolean().optional().describe('Refuses the run if its plan keeps any object'),
  max: z
    .int({ error: 'must be a whole number' })
    .min(0, 'must not be negative')
    .optional()
    .describe('Refuses the run if it would delete more objects than this'),
  undoFor: Duration.refine((duration) => toMs(duration) >= 1000, 'must be at least 1s')
    .optional()
    .describe('Saves what is deleted and holds its volumes, so that the run can be undone for this long after it ends'),
  autoApprove: z.boolean().default(false),
  expectPlan: z.string().min(1).optional().describe('Approves the plan with this digest, and refuses any other'),
  hold: Duration.optional(),
  gracePeriod: GracePeriod.optional().describe(
    `How long each wait may take before the run is blocked. Default: ${DEFAULT_GRACE_PERIOD}, or that of the run that is joined`,
  ),
  giveUpAfter: z
    .union([z.literal('never'), Duration], { error: 'must be `never`, or a duration with a unit such as 24h' })
    .optional()
    .describe(
      `How long the run may stay blocked before it fails. Default: ${DEFAULT_GIVE_UP_AFTER}, or that of the run that is joined`,
    ),
});

export type Request = { target: Target } & z.infer<typeof RequestOptions>;
