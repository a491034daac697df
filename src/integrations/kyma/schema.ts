import * as z from 'zod';
import type { Item } from '../../kube/item.ts';
import type { RootKinds, TargetOf } from '../../targets/descriptor.ts';
import { namespaceField, takeOverField } from '../../targets/parts.ts';

export const schema = () =>
  z.strictObject({
    type: z.literal('kyma-module'),
    namespace: namespaceField(),
    name: z.string().min(1).describe('A ModuleReleaseMeta or a ModuleTemplate, as `NAME` or `KIND/NAME`'),
    takeOver: takeOverField(),
  });
export type KymaModuleTarget = TargetOf<typeof schema>;

export const ROOTS: RootKinds = { group: 'operator.kyma-project.io', kinds: ['ModuleReleaseMeta', 'ModuleTemplate'] };

/** Whether a root stands for a mandatory module. */
export function isMandatory({ kind, body }: Item): boolean {
  const mandatory = body?.spec?.mandatory;
  return kind === 'ModuleTemplate' ? mandatory === true : !!mandatory;
}
