import * as z from 'zod';
import { ResourceName } from '../../model/targets.ts';
import type { TargetOf } from '../../targets/descriptor.ts';
import { booleanField, namespaceField } from '../../targets/parts.ts';

export const schema = () =>
  z.strictObject({
    type: z.literal('helm'),
    namespace: namespaceField(),
    name: ResourceName.describe('The name of the release'),
    noHooks: booleanField(),
    keepHistory: booleanField(),
    driver: z
      .enum(['secret', 'configmap'])
      .optional()
      .describe("Where the release's records are, as in `HELM_DRIVER`. Default: whichever of the two has them"),
  });
export type HelmTarget = TargetOf<typeof schema>;
