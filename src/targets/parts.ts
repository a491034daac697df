// Pieces that several descriptors are made of.

import * as z from 'zod';
import { kindOf, splitRef } from '../model/kind-aliases.ts';
import type { SafetyOption } from '../model/plan.ts';
import { switchesSet } from '../model/plan-hazards.ts';
import { groupOf, NamespaceName } from '../model/ref.ts';
import type { ManifestObject, Target } from '../model/targets.ts';
import type { Flag, IdentityContext, TargetIdentity } from './descriptor.ts';

export const namespaceField = () =>
  NamespaceName.optional().describe("Default: that of the kubeconfig's context, else `default`");

export const booleanField = () => z.boolean().optional();

export const ignoreNotFoundField = () =>
  booleanField().describe('An object counts as absent if its custom kind is no longer installed');

export const takeOverField = () => booleanField().describe("Also do the absent operator's part, finalizers included");

export const TAKE_OVER: Flag = {
  name: 'take-over',
  help: 'if the operator is gone, do its cleanup and remove its finalizers',
};

export const noHooksField = () =>
  booleanField().describe('Skips the delete hooks of releases in a Namespace that is deleted');

export const NO_HOOKS: Flag = { name: 'no-hooks', help: 'do not run the delete hooks of releases' };

export const takeOverOverride = (target: { takeOver?: boolean }): SafetyOption[] =>
  switchesSet(target, { takeOver: 'Does the cleanup of the missing operator, and removes its finalizers.' });

export const noHooksOverride = (target: Target): SafetyOption[] =>
  switchesSet(target, { noHooks: 'Skips the delete hooks, which may have cleaned up or saved something.' });

/** The value is a list with commas, and the flag may also be repeated. An empty value counts as none. */
function nameList(value: string, earlier: unknown): string[] | '' {
  const names = [...((earlier as string[] | undefined) ?? []), ...value.split(',')].filter(Boolean);
  return names.length > 0 ? [...new Set(names)].sort() : '';
}

export const ALSO_DELETE: Flag = {
  name: 'also-delete',
  value: '<names>',
  help: "also delete these cloud resources, which the plan could not prove to be this cluster's",
  parse: nameList,
};

export const alsoDeleteOverrides = ({ alsoDelete = [] }: { alsoDelete?: string[] }): SafetyOption[] =>
  alsoDelete.map((resource) => ({
    option: 'alsoDelete',
    flag: `--also-delete ${resource}`,
    effect: 'Deletes this cloud resource although only its name ties it to the cluster.',
  }));

export const sortedSet = (values: string[]): string[] => [...new Set(values)].sort();

export const manifestKey = (object: ManifestObject, namespace: string): string =>
  `${groupOf(object.apiVersion)}/${object.kind}/${object.namespace || namespace}/${object.name}`;

export const manifestKeys = (objects: ManifestObject[], namespace: string): string[] =>
  sortedSet(objects.map((object) => manifestKey(object, namespace)));

interface NamedTarget {
  type: string;
  namespace?: string;
  /** `NAME` or `KIND/NAME`. */
  name: string;
}

/** The kind is no part of the lock, because a bare name may mean an object of any of the target's kinds. */
export function identifyByName(
  target: NamedTarget,
  context: IdentityContext,
): TargetIdentity & { options: { kind?: string } } {
  const { type, namespace, name: given, ...options } = target;
  const [alias, name] = splitRef(given);
  const kind = alias ? kindOf(alias, context.kinds).resource : undefined;
  return { lockKey: [context.namespace, name], options: { ...options, kind } };
}

export const describeByName = ({ type, name }: NamedTarget, namespace: string): string =>
  `${type} ${namespace}/${name}`;
