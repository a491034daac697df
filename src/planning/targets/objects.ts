import { splitRef } from '../../model/spellings.ts';
import type { TargetOf } from '../../model/targets.ts';
import { findMembers } from '../named.ts';
import type { Scope, TargetContext, TargetPlanner } from '../scope.ts';
import { withDependents } from './own-kinds.ts';

function findNamed(target: TargetOf<'objects'>, { reader, namespace }: TargetContext): Promise<Scope> {
  const spellings = Map.groupBy(target.refs.map(splitRef), ([spelling]) => spelling);
  const wanted = [...spellings].flatMap(([spelling, refs]) => {
    const { group, kind, namespaced } = reader.catalog.resolve(spelling);
    return refs.map(([, name]) => ({
      name: { group, kind, namespace: namespaced ? namespace : '', name },
      via: 'explicit' as const,
      reason: 'named',
    }));
  });
  return findMembers(reader, wanted);
}

export const objects: TargetPlanner<TargetOf<'objects'>> = async (target, context) => {
  if (!target.finalizer && !target.dependents?.length) return findNamed(target, context);
  return withDependents(target, context, context.previous ? undefined : await findNamed(target, context));
};
