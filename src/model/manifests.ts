import {
  CORE_SCHEMA,
  constructFromEvents,
  EVENT_ID,
  type Event,
  getScalarValue,
  mergeTag,
  parseEvents,
  YAMLException,
} from 'js-yaml';
import { InputError } from './errors.ts';
import { LIMITS } from './limits.ts';
import { DECISIVE_KEYS, INVENTORY_ID } from './markers.ts';
import type { ManifestObject } from './targets.ts';

const SCHEMA = CORE_SCHEMA.withTags(mergeTag);
const KEPT_KEYS = [...DECISIVE_KEYS, INVENTORY_ID];

type Mapping = Record<string, unknown>;

const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Files joined without `---` would read as their last object alone, and the others would be left behind unnoticed. */
function refuseJoinedObjects(events: Event[], text: string, file: string): void {
  let depth = 0;
  let children = 0;
  let named = false;
  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) [children, named] = [0, false];
    const isRootKey = depth === 2 && event.type !== EVENT_ID.POP && children++ % 2 === 0;
    if (isRootKey && event.type === EVENT_ID.SCALAR && getScalarValue(text, event) === 'metadata') {
      if (named) {
        const line = text.slice(0, event.valueStart).split('\n').length;
        throw new InputError(`${file}:${line}: a second metadata in one document: separate objects with ---`);
      }
      named = true;
    }
    if (event.type === EVENT_ID.POP) depth--;
    else if (event.type !== EVENT_ID.SCALAR && event.type !== EVENT_ID.ALIAS) depth++;
  }
}

/** kubectl takes JSON objects that follow one another, as jq prints them. This makes each a document, on the same line. */
const separateJson = (text: string): string => (/^\s*\{/.test(text) ? text.replace(/(\}\s*\n)\{/g, '$1--- {') : text);

/**
 * The non-empty documents of YAML or JSON text, each with the `file:line` where it starts.
 * Unless `uniqueKeys` is set, the last of a repeated key wins, as in kubectl. Charts often render one.
 */
export function parseDocuments(
  written: string,
  file: string,
  { uniqueKeys = false, schema = SCHEMA } = {},
): { value: unknown; source: string }[] {
  const text = separateJson(written);
  try {
    const events = parseEvents(text, {});
    refuseJoinedObjects(events, text, file);
    const values = constructFromEvents(events, {
      source: text,
      schema,
      json: !uniqueKeys,
      maxAliases: LIMITS.yamlAliases,
    });
    const sources: string[] = [];
    let line = 1;
    let newline = text.indexOf('\n');
    events.forEach((event, at) => {
      const root = events[at + 1];
      if (event.type !== EVENT_ID.DOCUMENT || !root) return;
      const start = 'start' in root ? root.start : 'valueStart' in root ? root.valueStart : 0;
      for (; newline >= 0 && newline < start; newline = text.indexOf('\n', newline + 1)) line++;
      sources.push(`${file}:${line}`);
    });
    return values.flatMap((value, at) => (value == null ? [] : [{ value, source: sources[at] ?? file }]));
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The reason alone: the snippet in the full message could show a secret.
    throw new InputError(`${file}${error.mark ? `:${error.mark.line + 1}` : ''}: not valid YAML: ${error.reason}`);
  }
}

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
  const seen = new Set<unknown>();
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
  for (const { value, source } of parseDocuments(text, file)) visit(value, source);
  return objects;
}
