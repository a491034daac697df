import * as z from 'zod';
import { ResourceName } from '../../model/targets.ts';
import type { TargetOf } from '../../targets/descriptor.ts';
import { namespaceField, noHooksField } from '../../targets/parts.ts';

export const schema = () =>
  z.strictObject({
    type: z.literal('kapp'),
    namespace: namespaceField(),
    name: ResourceName.describe('The name of the app'),
    noHooks: noHooksField(),
  });
export type KappTarget = TargetOf<typeof schema>;

/** A record that kapp has migrated has this after the app's name. */
export const RECORD_SUFFIX = '.apps.k14s.io';

export const appNameOf = ({ name }: KappTarget): string =>
  name.endsWith(RECORD_SUFFIX) ? name.slice(0, -RECORD_SUFFIX.length) : name;
