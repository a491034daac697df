import type { ResourceType } from '../../../kube/discovery.ts';
import { ApiError } from '../../../kube/errors.ts';
import type { Item } from '../../../kube/item.ts';
import { BlockedError, InputError } from '../../../model/errors.ts';
import { fixWithCommand } from '../../../model/fix.ts';
import { type GroupKind, resourceKey } from '../../../model/ref.ts';
import type { TargetContext, TargetPlanner } from '../scope.ts';
import type { SelectorTarget } from './schema.ts';

/** Resolved once: a CRD that comes or goes must not change what an alias means. */
function namedKinds(aliases: string[], { reader, previous }: TargetContext): GroupKind[] {
  if (previous) return previous.memory as GroupKind[];
  return [...new Set(aliases.map((alias) => reader.catalog.resolve(alias)))].map((type) => {
    if (type.verbs.includes('list') && type.verbs.includes('delete')) return { group: type.group, kind: type.kind };
    throw new InputError(`${resourceKey(type)} cannot be listed and deleted`);
  });
}

export const selector: TargetPlanner<SelectorTarget> = async (target, context) => {
  const { reader, namespace } = context;
  const labelSelector = target.selector.trim();
  if (!/\w/.test(labelSelector)) {
    throw new BlockedError({
      cause: 'protected',
      message: 'an empty selector would match everything',
      ...fixWithCommand('Give a label, or name the namespace', 'winddown', 'destroy namespace NAME'),
    });
  }
  const where = target.allNamespaces ? '' : namespace;

  const matching = async (type: ResourceType): Promise<Item[]> => {
    if (where && !type.namespaced) return [];
    // The cascade needs the whole namespace anyway, and most kinds have nothing in it.
    // ConfigMaps are always asked for, so that the server gets to judge the selector.
    if (where && type.kind !== 'ConfigMap' && !(await reader.tryList(type, { namespace: where }))?.length) return [];
    return (await reader.tryList(type, { namespace: where, labelSelector })) ?? [];
  };
  const kinds = target.kinds && namedKinds(target.kinds, context);
  const reads = kinds?.map((kind) => reader.list(kind, { namespace: where, labelSelector }));
  const lists = await Promise.all(reads ?? reader.deletableTypes.map(matching)).catch((error: unknown) => {
    if (error instanceof ApiError && error.code === 400) throw new InputError(`bad selector: ${error.status.message}`);
    throw error;
  });
  const reason = `matches ${labelSelector.slice(0, 100)}`;
  // `tier!=prod` also matches what the cluster puts into every namespace, and would only put back.
  const matches = lists.flat().filter((item) => !context.knowledge.isFixture(item));
  const members = matches.map((item) => ({ item, via: 'selector' as const, reason }));
  const unbounded = where ? (kinds ?? []).filter((kind) => reader.catalog.find(kind)?.namespaced === false) : [];
  const notes = unbounded.map(({ kind }) => `A ${kind} is in no namespace, so these are matched in the whole cluster.`);
  return { members, notes, live: true, ...(kinds ? { memory: kinds } : { exhaustiveIn: where }) };
};
