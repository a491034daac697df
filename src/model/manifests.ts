import { InputError } from './errors.ts';
import { LIMITS } from './limits.ts';
import { MANIFEST_KEYS, MARKERS } from './markers.ts';
import type { ManifestObject } from './targets.ts';
import { eachDocument } from './yaml.ts';
import { overwritten } from './yaml-nodes.ts';

const MARKER_KEYS = new Set(MARKERS.map(({ key }) => key));

/** The names under which kustomize looks for its file in a folder. */
export const KUSTOMIZATION_FILE = /(^|[/\\])(kustomization\.ya?ml|Kustomization)$/;

type Mapping = Record<string, unknown>;

const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export interface ParseOptions {
  /** The text is a tool's own record. Nobody can mend it, so mistakes in it must not prevent a teardown. */
  recorded?: boolean;
  /** Says what a document without a kind probably is, and what to do instead. */
  explain?(document: Mapping, file: string): string | undefined;
}

/** `$APP`, `${APP}`, `$(APP)`, `{{ app }}` or `<app>`. */
const PLACEHOLDER = /\$[\w{(]|\{\{|<.*>/;

/** Every mapping that was given for a key, with the one that counts last. */
const mappingsAt = (mapping: Mapping, key: string): Mapping[] =>
  [...overwritten(mapping, key).map(({ value }) => value), mapping[key]].filter(isMapping);

/** A marker also counts if a second `annotations:` hides it, or if it has no value, which Go reads as empty text. */
function decisive(document: Mapping, field: 'labels' | 'annotations'): Record<string, string> | undefined {
  const given = mappingsAt(document, 'metadata').flatMap((metadata) => mappingsAt(metadata, field));
  const found = MANIFEST_KEYS.flatMap((key) => {
    const value = (MARKER_KEYS.has(key) ? given.findLast((each) => key in each) : given.at(-1))?.[key];
    if (value === null && MARKER_KEYS.has(key)) return [[key, '']];
    return value === undefined || typeof value === 'object' ? [] : [[key, String(value)]];
  });
  return found.length > 0 ? Object.fromEntries(found) : undefined;
}

function toManifestObject(document: Mapping, source: string, defaults: Mapping): ManifestObject {
  const metadata = isMapping(document.metadata) ? document.metadata : {};
  const text = (value: unknown, field: string): string => {
    if (typeof value === 'string' && value !== '') return value;
    throw new InputError(
      `${source}: ${field} ${value == null || value === '' ? 'is missing' : 'must be text: quote it'}`,
    );
  };
  if (!metadata.name && metadata.generateName)
    throw new InputError(`${source}: metadata.name is missing, and generateName does not say which object was created`);
  const object: ManifestObject = {
    apiVersion: text(document.apiVersion ?? defaults.apiVersion, 'apiVersion'),
    kind: text(document.kind ?? defaults.kind, 'kind'),
    name: text(metadata.name, 'metadata.name'),
    namespace: (metadata.namespace ?? '') === '' ? undefined : text(metadata.namespace, 'metadata.namespace'),
    annotations: decisive(document, 'annotations'),
    labels: decisive(document, 'labels'),
    source,
  };
  if (/^\.\.?$|[/%]/.test(object.name)) throw new InputError(`${source}: "${object.name}" is not a Kubernetes name`);
  const { spec } = document;
  if (object.kind === 'CustomResourceDefinition' && isMapping(spec) && isMapping(spec.names)) {
    object.defines = `${text(spec.names.kind, 'spec.names.kind')}.${text(spec.group, 'spec.group')}`;
  }
  return object;
}

/** Mistakes that no cluster would have accepted, and that would otherwise pass unnoticed. */
function refuseMistakes({ metadata }: Mapping, { apiVersion, name, source }: ManifestObject): void {
  // It would be absent, and the run would succeed. Only RBAC objects can have such names.
  if (PLACEHOLDER.test(name.slice(0, 253)) && !apiVersion.startsWith('rbac.'))
    throw new InputError(`${source}: "${name}" is a placeholder, not a name: render the template first`);
  // `key:value` without its space is one string, and would hide a keep marker.
  const field = ['labels', 'annotations'].find((each) => !isMapping((metadata as Mapping)[each] ?? {}));
  if (field) throw new InputError(`${source}: metadata.${field} must be a mapping, with a space after each colon`);
}

/** Files joined without `---` would read as their last object alone, and the others would be left behind unnoticed. */
function refuseJoinedObjects(document: Mapping): void {
  const names = mappingsAt(document, 'metadata').flatMap(({ name }) => name ?? []);
  const isJoined = new Set(names).size > 1 || overwritten(document, 'kind').length > 0;
  for (const key of isJoined ? ['metadata', 'items'] : ['items']) {
    const [first] = overwritten(document, key);
    if (first) throw new InputError(`${first.source}: a second ${key} in one document: separate objects with ---`);
  }
}

/** Input that is often taken for manifests. Without this, the error would only name a missing field. */
function refuseOtherFiles(document: Mapping, file: string, source: string, explain: ParseOptions['explain']): void {
  const { apiVersion, kind, metadata } = document;
  const isKustomize = typeof apiVersion === 'string' && apiVersion.startsWith('kustomize.config.k8s.io/');
  if (isKustomize || (KUSTOMIZATION_FILE.test(file) && !(apiVersion && metadata))) {
    throw new InputError(
      `${source}: this is a kustomization, not a manifest. Give its folder with -k, or pipe kubectl kustomize to -f -`,
    );
  }
  if (!kind && isMapping(document.target) && document.target.type)
    throw new InputError(`${source}: this is a request, not a manifest. Give it with --request`);
  const explanation = kind ? undefined : explain?.(document, file);
  if (explanation) throw new InputError(`${source}: ${explanation}`);
}

/** kubectl takes anything with `items` for a list. A named object whose `items` are not objects is not meant as one. */
function isList({ kind, metadata, items }: Mapping): boolean {
  if (items !== null && !Array.isArray(items)) return false;
  if (typeof kind === 'string' && kind.endsWith('List')) return true;
  if (!items?.length) return false;
  return !(metadata as Mapping | null)?.name || items.every((item) => item?.apiVersion && item.kind && item.metadata);
}

/** Reduces manifests to names and markers. Bodies, which may hold secrets, go no further than here. */
export function parseManifests(
  text: string,
  file: string,
  { recorded = false, explain }: ParseOptions = {},
): ManifestObject[] {
  const objects: ManifestObject[] = [];
  // Aliases can put one list in another many times over, or in itself.
  const seen = new WeakSet<object>();
  const visit = (value: unknown, source: string, defaults: Mapping): void => {
    if (typeof value === 'string' && /^\/[/*]/.test(value))
      throw new InputError(`${source}: JSON has no comments: remove this one`);
    if (!isMapping(value) && !Array.isArray(value)) throw new InputError(`${source}: not a Kubernetes object`);
    if (seen.has(value)) return;
    seen.add(value);
    if (Array.isArray(value)) {
      for (const item of value) visit(item, source, defaults);
      return;
    }
    if (!recorded) {
      refuseOtherFiles(value, file, source, explain);
      refuseJoinedObjects(value);
    }
    if (isList(value)) {
      const itemKind = typeof value.kind === 'string' && value.kind.replace(/List$/, '');
      visit(value.items ?? [], source, itemKind ? { apiVersion: value.apiVersion, kind: itemKind } : defaults);
      return;
    }
    const object = toManifestObject(value, source, defaults);
    if (!recorded) refuseMistakes(value, object);
    if (objects.push(object) > LIMITS.objects)
      throw new InputError(`${file}: more than the limit of ${LIMITS.objects} objects`);
  };
  // The tool that made the record looked for a kind without an apiVersion in the core group.
  const defaults = recorded ? { apiVersion: 'v1' } : {};
  for (const { value, source } of eachDocument(text, file, { recorded })) visit(value, source, defaults);
  return objects;
}
