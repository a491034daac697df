// kubectl's ApplySet: a parent that names kinds and namespaces, and members that carry its ID as a label.

import { hash } from 'node:crypto';
import type { Catalog } from '../../kube/discovery.ts';
import type { Item } from '../../kube/item.ts';
import type { Patch } from '../../kube/kube.ts';
import type { Reader } from '../../kube/reader.ts';
import { BlockedError, InputError } from '../../model/errors.ts';
import { fixWithCommand } from '../../model/fix.ts';
import { describe, type GroupKind, kindKey, type ObjectName } from '../../model/ref.ts';

export const APPLYSET_ID = 'applyset.kubernetes.io/id';
export const PART_OF = 'applyset.kubernetes.io/part-of';
const TOOLING = 'applyset.kubernetes.io/tooling';
const KINDS = 'applyset.kubernetes.io/contains-group-kinds';
/** What kubectl 1.27 wrote instead. */
const RESOURCES = 'applyset.kubernetes.io/contains-group-resources';
const NAMESPACES = 'applyset.kubernetes.io/additional-namespaces';

const wordsOf = (parent: Item, key: string): string[] => parent.annotations[key]?.split(',').filter(Boolean) ?? [];

const kindsKeyOf = (parent: Item): string => (KINDS in parent.annotations ? KINDS : RESOURCES);

function kindOf(word: string, catalog: Catalog): GroupKind {
  const [kind = '', ...rest] = word.split('.');
  const group = rest.join('.');
  return catalog.types.find((type) => type.group === group && type.resource === kind) ?? { group, kind };
}

/** The ID, once the parent has passed the checks that kubectl makes. */
export function applySetId(parent: Item): string {
  const { name, namespace, kind, group, labels, annotations } = parent;
  const id = `applyset-${hash('sha256', [name, namespace, kind, group].join('.'), 'base64url')}-v1`;
  const malformed = (why: string): InputError => new InputError(`${describe(parent)} is not a valid ApplySet: ${why}`);
  if (labels[APPLYSET_ID] !== id) throw malformed(`its ${APPLYSET_ID} should be ${id}`);
  if (!(kindsKeyOf(parent) in annotations)) throw malformed(`it has no ${KINDS}`);
  const odd = wordsOf(parent, NAMESPACES).find((word) => !/^[a-z0-9-]+$/.test(word));
  const oddKind = wordsOf(parent, kindsKeyOf(parent)).find((word) => !/^[a-z][a-z0-9.-]*$/i.test(word));
  if (odd ?? oddKind) throw malformed(`"${odd ?? oddKind}" is not a ${odd ? 'namespace' : 'kind'}`);
  if (annotations[TOOLING]?.startsWith('kubectl/')) return id;
  throw new BlockedError({
    cause: 'managed',
    message: `ApplySet ${describe(parent)} is managed by ${annotations[TOOLING] ?? 'an unnamed tool'}, not kubectl`,
    ...fixWithCommand('Use that tool, or', 'winddown', `destroy -A -l ${PART_OF}=${id}`),
  });
}

/** Controllers copy labels to what they make, as from a Service to its Endpoints. Nobody applied those. */
const isCopy = ({ owners, manager }: Item): boolean =>
  manager === 'kube-controller-manager' ||
  (owners.some((owner) => owner.controller) && !manager?.startsWith('kubectl'));

export async function applySetMembers(reader: Reader, parent: Item): Promise<Item[]> {
  const labelSelector = `${PART_OF}=${applySetId(parent)}`;
  const namespaces = [...new Set([parent.namespace, ...wordsOf(parent, NAMESPACES)])].filter(Boolean);
  const lists = wordsOf(parent, kindsKeyOf(parent)).flatMap((word) => {
    const kind = kindOf(word, reader.catalog);
    const places = reader.catalog.find(kind)?.namespaced ? namespaces : [''];
    return places.map((namespace) => reader.list(kind, { namespace, labelSelector }));
  });
  return (await Promise.all(lists)).flat().filter((item) => !isCopy(item));
}

/**
 * The patch that stops naming the kinds and namespaces that `removed` objects have left empty. kubectl fails on a
 * kind whose CRD is gone. Other empty ones stay: an apply under way names them before it fills them.
 */
export function narrow(parent: Item, catalog: Catalog, removed: ObjectName[], members: Item[]): Patch | undefined {
  const emptied = (of: (object: ObjectName) => string): Set<string> =>
    new Set(removed.map(of)).difference(new Set(members.map(of)));
  const [kinds, namespaces] = [emptied(kindKey), emptied(({ namespace }) => namespace)];
  const isEmptyKind = (word: string): boolean => {
    const type = catalog.find(kindOf(word, catalog));
    return !type || kinds.has(kindKey(type));
  };
  const without = (key: string, isEmpty: (word: string) => boolean): [string, string][] => {
    const words = wordsOf(parent, key);
    return words.some(isEmpty) ? [[key, words.filter((word) => !isEmpty(word)).join(',')]] : [];
  };
  const changes = [...without(kindsKeyOf(parent), isEmptyKind), ...without(NAMESPACES, (word) => namespaces.has(word))];
  return changes.length > 0 ? { metadata: { annotations: Object.fromEntries(changes) } } : undefined;
}
