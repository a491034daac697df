import * as z from 'zod';
import { LIMITS } from '../../../model/limits.ts';
import { Dependent, Finalizer, ObjectRef } from '../../../model/targets.ts';
import type { TargetOf } from '../../../targets/descriptor.ts';
import { ignoreNotFoundField, namespaceField, noHooksField } from '../../../targets/parts.ts';

export const schema = () =>
  z.strictObject({
    type: z.literal('objects'),
    namespace: namespaceField(),
    refs: z.array(ObjectRef).min(1).max(LIMITS.objects).describe('The objects, each as `KIND/NAME`'),
    ignoreNotFound: ignoreNotFoundField(),
    finalizer: Finalizer.optional().describe('Held on each object until its dependents are gone'),
    dependents: z.array(Dependent).optional().describe('Objects that belong to these without an owner reference'),
    noHooks: noHooksField(),
  });
export type ObjectsTarget = TargetOf<typeof schema>;
