import type { ObjectName } from '../../model/ref.ts';

/** Up to this many objects of one kind are each given a line. */
export const FEW = 5;

export const shortName = ({ namespace, name }: ObjectName): string => (namespace ? `${namespace}/${name}` : name);

export function someNames(objects: ObjectName[], most = 3): string {
  const more = objects.length > most ? `, +${objects.length - most} more` : '';
  return objects.slice(0, most).map(shortName).join(', ') + more;
}

export const byKind = <Object extends ObjectName>(objects: Object[]): [string, Object[]][] => [
  ...Map.groupBy(objects, (object) => object.kind),
];

export const kindCounts = (objects: ObjectName[]): string[] =>
  byKind(objects).map(([kind, some]) => `${some.length} ${kind}`);
