import * as z from 'zod';

/** What every target has. Its other fields are known only to its descriptor: see `targets/descriptor.ts`. */
export interface Target {
  type: string;
  namespace?: string;
  [field: string]: unknown;
}

/** What the API server accepts as a path segment. */
export const ResourceName = z
  .string()
  .max(253)
  .regex(/^(?!\.\.?$)[^/%]+$/, 'is not a Kubernetes name');
export const ObjectRef = z.string().regex(/^[^/]+\/(?!\.\.?$)[^/%]+$/, 'must be KIND/NAME');
const Strings = z.record(z.string(), z.string());

/** What winddown takes from one manifest: never its body. */
export const ManifestObject = z.strictObject({
  apiVersion: z.string().min(1).describe('Only the group counts, so the version may be a retired one'),
  kind: z.string().min(1).describe('As in the manifest'),
  namespace: z.string().optional().describe("Default: the target's namespace"),
  name: ResourceName.describe("The object's name"),
  annotations: Strings.optional().describe('Only those that affect a plan, such as keep markers and `depends-on`'),
  labels: Strings.optional().describe('Only those that affect a plan'),
  defines: z.string().optional().describe('On a CRD: the `Kind.group` that it serves'),
  source: z.string().optional().describe('`file:line`, for messages'),
});
export type ManifestObject = z.infer<typeof ManifestObject>;

export const Finalizer = z
  .string()
  .regex(/^[a-z0-9.-]+\/[\w.-]{1,63}$/, 'must be DOMAIN/NAME, such as example.com/cleanup');

export const Dependent = z.strictObject({
  kind: z.string().min(1).describe('As kubectl spells it: `pvc`, `backups.example.com`'),
  match: z
    .union([
      z.strictObject({ label: z.string().min(1) }),
      z.strictObject({ annotation: z.string().min(1) }),
      z.strictObject({ field: z.string().min(1) }),
    ])
    .describe("One of `label`, `annotation` or `field` (a dotted path), which holds the root's name or UID"),
  allNamespaces: z.boolean().optional().describe('Looks for them in every namespace'),
  action: z
    .enum(['delete', 'await', 'keep'])
    .default('delete')
    .describe('Whether to delete them, wait for them to go, or keep them'),
  order: z.int().min(0).max(99).default(0).describe('Lower numbers are gone first'),
});
export type Dependent = z.infer<typeof Dependent>;
