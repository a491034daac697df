import * as z from 'zod';
import { ResourceName } from '../../model/targets.ts';
import type { RootKinds, TargetOf } from '../../targets/descriptor.ts';
import { namespaceField, takeOverField } from '../../targets/parts.ts';

export const schema = () =>
  z.strictObject({
    type: z.literal('kubeblocks'),
    namespace: namespaceField(),
    name: ResourceName.describe('The name of the Cluster'),
    takeOver: takeOverField(),
  });
export type KubeBlocksTarget = TargetOf<typeof schema>;

export const ROOTS: RootKinds = { group: 'apps.kubeblocks.io', kinds: ['Cluster'] };
