import type { ObjectName } from '../../model/ref.ts';
import { shortName } from '../../model/ref.ts';

/** Up to this many objects of one kind are each given a line. */
export const FEW = 5;

export const abridged = (names: string[], most: number): string =>
  names.slice(0, most).join(', ') + (names.length > most ? `, +${names.length - most} more` : '');

export const someNames = (objects: ObjectName[], most = 3): string => abridged(objects.map(shortName), most);

export const byKind = <Object extends ObjectName>(objects: Object[]): [string, Object[]][] => [
  ...Map.groupBy(objects, (object) => object.kind),
];

export const kindCounts = (objects: ObjectName[]): string[] =>
  byKind(objects).map(([kind, some]) => `${some.length} ${kind}`);
