import * as z from 'zod';
import type { RootKinds, TargetOf } from '../../targets/descriptor.ts';
import { booleanField, namespaceField, takeOverField } from '../../targets/parts.ts';

export const schema = () =>
  z.strictObject({
    type: z.literal('appmesh'),
    namespace: namespaceField(),
    name: z.string().min(1).describe('The name of a Mesh, or `virtualgateway/NAME`'),
    deleteMembers: booleanField(),
    takeOver: takeOverField(),
  });
export type AppMeshTarget = TargetOf<typeof schema>;

export const ROOTS: RootKinds = { group: 'appmesh.k8s.aws', kinds: ['Mesh', 'VirtualGateway'] };
