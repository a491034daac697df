import { Catalog } from '../../kube/discovery.ts';
import { type Item, type Json, type KubeObject, toItem } from '../../kube/item.ts';
import type { Kube, ListOptions, Located } from '../../kube/kube.ts';
import { parseSelector } from '../../kube/labels.ts';
import { InputError } from '../../model/errors.ts';
import { SHORT_NAMES } from '../../model/kind-aliases.ts';
import { type GroupKind, groupOf, kindKey, nameKey, type Ref } from '../../model/ref.ts';
import { valuesAt } from '../knowledge/matching.ts';

/** The part of `Kube` that planning and diagnosis use when they check no permissions. */
type ObjectSource = Pick<
  Kube,
  | 'catalog'
  | 'list'
  | 'get'
  | 'getPinned'
  | 'confirmRemoved'
  | 'user'
  | 'signal'
  | 'signalOr'
  | 'until'
  | 'knownCatalog'
  | 'emptyKinds'
> & {
  connection: Pick<Kube['connection'], 'concurrency' | 'sleepAfterQueue' | 'credentialsDigest'> & {
    config: { paths: string[]; context: string; user: object };
  };
};

interface Definition extends GroupKind {
  version: string;
  resource: string;
  namespaced: boolean;
}

const DEFAULT_METADATA = { resourceVersion: '1', creationTimestamp: '2000-01-01T00:00:00Z' };
const VERBS = ['delete', 'deletecollection', 'get', 'list', 'patch', 'create', 'update', 'watch'];

const kindOf = ({ apiVersion, kind }: Json): GroupKind => ({ group: groupOf(apiVersion), kind });

function pluralOf(kind: string): string {
  const singular = kind.toLowerCase();
  if (singular === 'endpoints') return singular;
  return singular.endsWith('s') ? `${singular}es` : `${singular.replace(/(?<![aeiou])y$/, 'ie')}s`;
}

/** A kind is served if there is an object of it, or a CRD for it. A CRD gives its plural and its scope. */
function definitionsOf(objects: KubeObject[]): Definition[] {
  const definitions = new Map<string, Definition>();
  for (const { kind, spec } of objects) {
    if (kind !== 'CustomResourceDefinition' || !spec?.names) continue;
    const type = { group: spec.group, kind: spec.names.kind };
    const resource = spec.names.plural ?? pluralOf(type.kind);
    const version = spec.versions?.[0]?.name ?? 'v1';
    definitions.set(kindKey(type), { ...type, version, resource, namespaced: spec.scope !== 'Cluster' });
  }
  for (const object of objects) {
    const type = kindOf(object);
    const guessed = { ...type, resource: pluralOf(type.kind), namespaced: !!object.metadata.namespace };
    const version = object.apiVersion.split('/').at(-1);
    definitions.set(kindKey(type), { ...guessed, ...definitions.get(kindKey(type)), version });
  }
  return [...definitions.values()];
}

function catalogOf(objects: KubeObject[]): Catalog {
  const items = definitionsOf(objects).map(({ group, version, kind, resource, namespaced }) => {
    const scope = namespaced ? 'Namespaced' : 'Cluster';
    const shortNames = SHORT_NAMES[kind] ?? [];
    const resources = [{ resource, responseKind: { kind }, scope, shortNames, verbs: VERBS }];
    return { metadata: { name: group }, versions: [{ version, resources }] };
  });
  return new Catalog([{ items }]);
}

/** Fills in what an API server would have. A missing UID becomes `Kind.group/namespace/name`, in ownerReferences too. */
function complete(objects: Json[]): KubeObject[] {
  const uidOf = (type: Json, namespace: string, name: string): string => nameKey({ ...kindOf(type), namespace, name });
  const uids = new Map<string, string>();
  for (const [at, object] of objects.entries()) {
    const { name, namespace = '', uid } = object?.metadata ?? {};
    if (![object?.apiVersion, object?.kind, name].every((text) => typeof text === 'string'))
      throw new InputError(`object ${at + 1} needs an apiVersion, a kind and a metadata.name`);
    const key = uidOf(object, namespace, name);
    if (uids.has(key)) throw new InputError(`${key} is given twice`);
    uids.set(key, uid ?? key);
  }
  return objects.map((object) => {
    const { name, namespace = '', ownerReferences } = object.metadata;
    const owners = ownerReferences?.map((owner: Json) => {
      const beside = uidOf(owner, namespace, owner.name);
      return { uid: uids.get(beside) ?? uids.get(uidOf(owner, '', owner.name)) ?? beside, ...owner };
    });
    const uid = uids.get(uidOf(object, namespace, name));
    return { ...object, metadata: { ...DEFAULT_METADATA, ...object.metadata, uid, ownerReferences: owners } };
  });
}

export interface OfflineOptions {
  /** Decides what is returned as an object's body. Default: the object, if its body was asked for. */
  bodyOf?(item: Item, object: KubeObject, wasAskedFor: boolean): KubeObject | undefined;
}

/** A cluster that holds just these objects, and can only be read. As on a real one, a list has bodies only on request. */
export function offlineCluster(given: Json[], { bodyOf }: OfflineOptions = {}): Kube {
  const objects = complete(given);
  const catalog = catalogOf(objects);
  const byKind = Map.groupBy(objects, (object) => kindKey(kindOf(object)));
  const read = (kind: GroupKind, { namespace, labelSelector, fieldSelector, full = false }: ListOptions): Item[] => {
    const type = catalog.find(kind);
    const isListed = (object: KubeObject): boolean =>
      (!namespace || object.metadata.namespace === namespace) &&
      parseSelector(labelSelector ?? '')((key) => object.metadata.labels?.[key]) &&
      parseSelector(fieldSelector ?? '')((path) => valuesAt(object, path)[0]);
    if (!type) return [];
    return (byKind.get(kindKey(type)) ?? []).filter(isListed).map((object) => {
      const item = toItem(type, structuredClone(object), full);
      return bodyOf ? { ...item, body: bodyOf(item, object, full) } : item;
    });
  };
  const get = async (object: Located): Promise<Item | undefined> =>
    read(object, { namespace: object.namespace, full: true }).find(({ name }) => name === object.name);
  const source: ObjectSource = {
    signal: undefined,
    knownCatalog: undefined,
    emptyKinds: undefined,
    signalOr: (signal) => signal,
    until: () => source as Kube,
    connection: {
      concurrency: 1,
      credentialsDigest: async () => 'offline',
      sleepAfterQueue: () => new Promise(() => {}),
      config: { paths: [], context: 'offline', user: {} },
    },
    catalog: async () => catalog,
    list: async (type, options = {}) => ({ items: read(type, options) }),
    get,
    getPinned: async (ref: Ref) => get(ref).then((item) => (item?.uid === ref.uid ? item : undefined)),
    confirmRemoved: async () => {},
    user: async () => undefined,
  };
  return source as Kube;
}
