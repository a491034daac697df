import { InputError } from './errors.ts';
import { LIMITS } from './limits.ts';
import { DECISIVE_KEYS, INVENTORY_ID } from './markers.ts';
import type { ManifestObject } from './targets.ts';
import { eachDocument } from './yaml.ts';

const KEPT_KEYS = [...DECISIVE_KEYS, INVENTORY_ID];

type Mapping = Record<string, unknown>;

const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function decisive(values: unknown): Record<string, string> | undefined {
  if (!isMapping(values)) return undefined;
  const found = KEPT_KEYS.filter((key) => values[key] != null && typeof values[key] !== 'object');
  return found.length > 0 ? Object.fromEntries(found.map((key) => [key, String(values[key])])) : undefined;
}

function toManifestObject(document: Mapping, source: string): ManifestObject {
  const metadata = isMapping(document.metadata) ? document.metadata : {};
  const text = (value: unknown, field: string): string => {
    if (typeof value === 'string' && value !== '') return value;
    throw new InputError(
      `${source}: ${field} ${value == null || value === '' ? 'is missing' : 'must be text: quote it'}`,
    );
  };
  const object: ManifestObject = {
    apiVersion: text(document.apiVersion, 'apiVersion'),
    kind: text(document.kind, 'kind'),
    name: text(metadata.name, 'metadata.name'),
    namespace: (metadata.namespace ?? '') === '' ? undefined : text(metadata.namespace, 'metadata.namespace'),
    annotations: decisive(metadata.annotations),
    labels: decisive(metadata.labels),
    source,
  };
  if (/^\.\.?$|[/%]/.test(object.name)) throw new InputError(`${source}: "${object.name}" is not a Kubernetes name`);
  const { spec } = document;
  if (object.kind === 'CustomResourceDefinition' && isMapping(spec) && isMapping(spec.names)) {
    object.defines = `${text(spec.names.kind, 'spec.names.kind')}.${text(spec.group, 'spec.group')}`;
  }
  return object;
}

/** Reduces manifests to names and markers. Bodies, which may hold secrets, go no further than here. */
export function parseManifests(text: string, file: string): ManifestObject[] {
  const objects: ManifestObject[] = [];
  // Aliases can put one list in another many times over, or in itself.
  const seen = new WeakSet<object>();
  const visit = (value: unknown, source: string, inherited?: Mapping): void => {
    if (!isMapping(value) && !Array.isArray(value)) throw new InputError(`${source}: not a Kubernetes object`);
    if (seen.has(value)) return;
    seen.add(value);
    if (Array.isArray(value)) {
      for (const item of value) visit(item, source, inherited);
    } else if (typeof value.kind === 'string' && value.kind.endsWith('List') && 'items' in value) {
      const itemKind = value.kind.slice(0, -'List'.length);
      visit(value.items ?? [], source, itemKind ? { apiVersion: value.apiVersion, kind: itemKind } : undefined);
    } else if (objects.push(toManifestObject({ ...inherited, ...value }, source)) > LIMITS.objects) {
      throw new InputError(`${file}: more than the limit of ${LIMITS.objects} objects`);
    }
  };
  for (const { value, source } of eachDocument(text, file)) visit(value, source);
  return objects;
}
