import * as z from 'zod';
import { LIMITS } from '../../../model/limits.ts';
import { ManifestObject } from '../../../model/targets.ts';
import type { TargetOf } from '../../../targets/descriptor.ts';
import { ignoreNotFoundField, namespaceField, noHooksField } from '../../../targets/parts.ts';

export const schema = () =>
  z.strictObject({
    type: z.literal('manifests'),
    namespace: namespaceField(),
    objects: z
      .array(ManifestObject)
      .max(LIMITS.objects)
      .min(1)
      .describe('A reference to each object, not its whole manifest'),
    ignoreNotFound: ignoreNotFoundField(),
    noHooks: noHooksField(),
  });
export type ManifestsTarget = TargetOf<typeof schema>;
