import * as z from 'zod';
import { NamespaceName } from '../../../model/ref.ts';
import type { TargetOf } from '../../../targets/descriptor.ts';
import { noHooksField } from '../../../targets/parts.ts';

export const schema = () =>
  z.strictObject({
    type: z.literal('namespace'),
    name: NamespaceName.describe('The namespace to delete, with all its contents'),
    noHooks: noHooksField(),
  });
export type NamespaceTarget = TargetOf<typeof schema>;
