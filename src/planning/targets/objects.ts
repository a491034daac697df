import type { TargetOf } from '../../model/targets.ts';
import { findMembers } from '../named.ts';
import type { TargetPlanner } from '../scope.ts';

export const objects: TargetPlanner<TargetOf<'objects'>> = (target, { reader, namespace }) => {
  const spellings = Map.groupBy(target.refs, (ref) => ref.slice(0, ref.indexOf('/')));
  const wanted = [...spellings].flatMap(([spelling, refs]) => {
    const { group, kind, namespaced } = reader.catalog.resolve(spelling);
    return refs.map((ref) => ({
      name: { group, kind, namespace: namespaced ? namespace : '', name: ref.slice(spelling.length + 1) },
      via: 'explicit' as const,
      reason: 'named',
    }));
  });
  return findMembers(reader, wanted);
};
