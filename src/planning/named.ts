import type { Reader } from '../kube/reader.ts';
import { groupOf, nameKey, type ObjectName } from '../model/ref.ts';
import type { ManifestObject } from '../model/targets.ts';
import type { Member, Scope } from './scope.ts';

/** Where a manifest's object lives on this cluster. */
export function locate({ catalog }: Reader, object: ManifestObject, defaultNamespace: string): ObjectName {
  const written = { group: groupOf(object.apiVersion), kind: object.kind };
  const type = catalog.find(written);
  const namespace = type && !type.namespaced ? '' : (object.namespace ?? defaultNamespace);
  return { ...written, group: type?.group ?? written.group, namespace, name: object.name };
}

/** Looks up objects by name. Each becomes a member, or is listed as absent. */
export async function findMembers(
  reader: Reader,
  wanted: (Omit<Member, 'item'> & { name: ObjectName })[],
): Promise<Required<Pick<Scope, 'members' | 'absent'>>> {
  const found = await reader.find(wanted.map(({ name }) => name));
  const members: Member[] = [];
  const absent = new Map<string, ObjectName>();
  wanted.forEach(({ name, ...member }, at) => {
    const item = found[at];
    if (item) members.push({ ...member, item });
    else absent.set(nameKey(name), name);
  });
  return { members, absent: [...absent.values()] };
}
