import * as z from 'zod';
import type { TargetOf } from '../../../targets/descriptor.ts';

export const schema = () =>
  z.strictObject({
    type: z.literal('cluster-contents'),
    name: z.string().min(1).max(1024).describe('The name of the kubeconfig context or the profile that is in use'),
  });
export type ClusterContentsTarget = TargetOf<typeof schema>;
