import * as z from 'zod';
import type { TargetOf } from '../../../targets/descriptor.ts';
import { booleanField, namespaceField, noHooksField } from '../../../targets/parts.ts';

export const schema = () =>
  z.strictObject({
    type: z.literal('selector'),
    namespace: namespaceField(),
    selector: z.string().max(4096).describe('A label selector, as in kubectl'),
    allNamespaces: booleanField().describe('Looks in every namespace'),
    kinds: z.array(z.string().min(1)).min(1).optional().describe('As kubectl spells them. Default: every kind'),
    noHooks: noHooksField(),
  });
export type SelectorTarget = TargetOf<typeof schema>;
