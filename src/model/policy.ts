import * as z from 'zod';

/** What a named token needs a grant for. `force` and `proceed` are decisions, and the rest are fields of a request. */
export const GRANTABLE_OVERRIDES = [
  'ignoreKeep',
  'deleteVolumes',
  'deleteInstances',
  'deleteCrds',
  'keepInstances',
  'allowCollateral',
  'allowManaged',
  'allowDenied',
  'allowUnread',
  'integrations',
  'noHooks',
  'takeOver',
  'finalizer',
  'deleteMembers',
  'alsoDelete',
  'skipContents',
  'deleteLogs',
  'allowRunningInstances',
  'policy',
  'force',
  'proceed',
] as const;

/** The limits of a named token. They travel with each of its runs and decisions, so that workers can enforce them. */
export const Policy = z.object({
  /** The token's name, never its value. */
  token: z.string(),
  /** Each of these three lists allows everything if it is absent. */
  profiles: z.array(z.string()).optional(),
  cloudProfiles: z.array(z.string()).optional(),
  cleanups: z.array(z.string()).optional(),
  /** Globs. Only `*` covers cluster-scoped objects, and only its own name covers a system namespace. */
  namespaces: z.array(z.string()),
  /** `*` grants them all. */
  overrides: z.array(z.string()),
  /** Its runs must be approved by someone else. */
  requireApproval: z.boolean(),
});
export type Policy = z.infer<typeof Policy>;

export const NamespaceGlob = z.string().regex(/^[a-z0-9*?-]{1,63}$/, 'must be a namespace, with * and ? as wildcards');

/** What a plan is held to, the first time and whenever its run plans again. */
export const PlanLimits = z.object({
  policy: Policy.optional(),
  /** Set on a shared worker. Only records and roots in these namespaces may claim whatever they like outside them. */
  trustedNamespaces: z.array(z.string()).optional(),
});
export type PlanLimits = z.infer<typeof PlanLimits>;
