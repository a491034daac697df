import * as z from 'zod';
import { ResourceName } from '../../model/targets.ts';
import type { TargetOf } from '../../targets/descriptor.ts';
import { namespaceField } from '../../targets/parts.ts';

export const schema = () =>
  z.strictObject({
    type: z.literal('olm'),
    namespace: namespaceField(),
    name: ResourceName.describe('The name of the package'),
  });
export type OlmTarget = TargetOf<typeof schema>;
