import * as z from 'zod';
import { LIMITS } from '../../model/limits.ts';
import { ManifestObject } from '../../model/targets.ts';
import type { TargetOf } from '../../targets/descriptor.ts';
import { namespaceField, noHooksField } from '../../targets/parts.ts';

export const POLICIES = ['strict', 'adopt', 'force-adopt'] as const;

export const schema = () =>
  z.strictObject({
    type: z.literal('inventory'),
    namespace: namespaceField(),
    name: z.string().min(1).describe('The inventory object, as `NAME` or `KIND/NAME`'),
    pruneTo: z.array(ManifestObject).max(LIMITS.objects).optional(),
    policy: z.enum(POLICIES).default('strict'),
    noHooks: noHooksField(),
  });
export type InventoryTarget = TargetOf<typeof schema>;
