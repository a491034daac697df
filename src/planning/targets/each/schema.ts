import * as z from 'zod';
import { Duration } from '../../../model/duration.ts';
import { LIMITS } from '../../../model/limits.ts';
import type { TargetOf } from '../../../targets/descriptor.ts';
import { booleanField, namespaceField } from '../../../targets/parts.ts';

export const DEFAULT_PARALLEL = 100;

export const schema = () =>
  z.strictObject({
    type: z.literal('each'),
    kinds: z
      .array(z.string().min(1))
      .min(1)
      .max(100)
      .describe('As kubectl spells them, or a type of target that can be listed'),
    namespace: namespaceField(),
    allNamespaces: booleanField().describe('Looks in every namespace'),
    selector: z
      .string()
      .max(4096)
      .regex(/\w/, 'must name a label')
      .optional()
      .describe('A label selector, as in kubectl'),
    name: z
      .string()
      .max(253)
      .regex(/^[\w.:*?-]+$/, 'must be a name, in which * and ? are the only wildcards')
      .optional()
      .describe('A pattern such as `pr-*`'),
    olderThan: Duration.optional().describe('Since an object was created, or a release was last deployed'),
    parallel: z.int().min(1).max(LIMITS.steps).optional().describe(`How many at once. Default: ${DEFAULT_PARALLEL}`),
    options: z
      .record(z.string(), z.union([z.string(), z.boolean()]))
      .optional()
      .describe("Fields for each match's target, such as `noHooks`"),
  });
export type EachTarget = TargetOf<typeof schema>;
