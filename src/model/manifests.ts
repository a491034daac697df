import { InputError } from './errors.ts';
import { LIMITS } from './limits.ts';
import { DECISIVE_KEYS, INVENTORY_ID } from './markers.ts';
import type { ManifestObject } from './targets.ts';
import { eachDocument } from './yaml.ts';

const KEPT_KEYS = [...DECISIVE_KEYS, INVENTORY_ID];

type Mapping = Record<string, unknown>;

const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** `$APP`, `${APP}`, `$(APP)`, `{{ app }}` or `<app>`. */
const PLACEHOLDER = /\$[\w{(]|\{\{|<.*>/;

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

/** Slips that no cluster would have accepted, and that would otherwise pass unnoticed. */
function refuseSlips({ metadata }: Mapping, { apiVersion, name, source }: ManifestObject): void {
  // It would be absent, and the run would succeed. Only RBAC objects can have such names.
  if (PLACEHOLDER.test(name.slice(0, 253)) && !apiVersion.startsWith('rbac.'))
    throw new InputError(`${source}: "${name}" is a placeholder, not a name: render the template first`);
  // `key:value` without its space is one string, and would hide a keep marker.
  const field = ['labels', 'annotations'].find((each) => !isMapping((metadata as Mapping)[each] ?? {}));
  if (field) throw new InputError(`${source}: metadata.${field} must be a mapping, with a space after each colon`);
}

/**
 * Reduces manifests to names and markers. Bodies, which may hold secrets, go no further than here.
 * `recorded` text is a tool's own record, which nobody can mend: a release that failed on a slip must still be removable.
 */
export function parseManifests(text: string, file: string, { recorded = false } = {}): ManifestObject[] {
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
    } else {
      const object = toManifestObject({ ...inherited, ...value }, source);
      if (!recorded) refuseSlips(value, object);
      if (objects.push(object) > LIMITS.objects)
        throw new InputError(`${file}: more than the limit of ${LIMITS.objects} objects`);
    }
  };
  for (const { value, source } of eachDocument(text, file)) visit(value, source);
  return objects;
}
