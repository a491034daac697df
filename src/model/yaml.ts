import { getHeapStatistics } from 'node:v8';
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

const SCHEMA = CORE_SCHEMA.withTags(mergeTag);
const BATCH_LENGTH = 2 ** 16;
/** An indicator makes up to three of the parser's events. This covers those, their values and the heap's own slack. */
const HEAP_BYTES_PER_INDICATOR = 640;

export interface YamlDocument {
  value: unknown;
  /** The `file:line` where it starts. */
  source: string;
}

/** Gives the `file:line` of a position in a batch. Positions must not go back. */
type Locate = (position: number) => string;

/** It stops at the first match too many, and keeps none. `pattern` must be global. */
const occursOver = (most: number, pattern: RegExp, text: string): boolean =>
  !text.matchAll(pattern).drop(most).next().done;

/** kubectl takes JSON objects that follow one another, as jq prints them. This makes each a document, on the same line. */
function separateJson(text: string, file: string): string {
  if (!/^\s*\{/.test(text)) return text;
  const joint = /(\}\s*\n)\{/g;
  // Replacing holds every match at once.
  if (occursOver(LIMITS.objects - 1, joint, text))
    throw new InputError(`${file}: more than the limit of ${LIMITS.objects} objects`);
  return text.replace(joint, '$1--- {');
}

/** Runs of whole documents. The parser holds many times the size of what it is given. */
function* batchesOf(text: string): Generator<{ batch: string; start: number }> {
  // A directive belongs to the document after it.
  const hasDirectives = /\n%(YAML|TAG)\s/.test(text);
  const boundary = /(?<=\n)---[ \t\r\n]/g;
  for (let start = 0; start < text.length; ) {
    boundary.lastIndex = start + BATCH_LENGTH;
    const end = (hasDirectives ? undefined : boundary.exec(text)?.index) ?? text.length;
    yield { batch: text.slice(start, end), start };
    start = end;
  }
}

/** Running out of heap cannot be caught, so the need is estimated first. */
function refuseTooDense(batch: string, fileLength: number, locate: Locate): void {
  if (batch.length < 2 * BATCH_LENGTH) return;
  let room = (getHeapStatistics().heap_size_limit - 4 * fileLength) / HEAP_BYTES_PER_INDICATOR;
  const indicator = /[,:[{]|[-?.]\s/g;
  while (indicator.test(batch)) {
    if (--room >= 0) continue;
    throw new InputError(
      `${locate(indicator.lastIndex)}: this document has more values than fit in Node's memory limit: ` +
        'split it with ---, or raise --max-old-space-size in NODE_OPTIONS',
    );
  }
}

/** Files joined without `---` would read as their last object alone, and the others would be left behind unnoticed. */
function refuseJoinedObjects(events: Event[], batch: string, locate: Locate): void {
  let depth = 0;
  let children = 0;
  let named = false;
  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) [children, named] = [0, false];
    const isRootKey = depth === 2 && event.type !== EVENT_ID.POP && children++ % 2 === 0;
    if (isRootKey && event.type === EVENT_ID.SCALAR && getScalarValue(batch, event) === 'metadata') {
      if (named)
        throw new InputError(
          `${locate(event.valueStart)}: a second metadata in one document: separate objects with ---`,
        );
      named = true;
    }
    if (event.type === EVENT_ID.POP) depth--;
    else if (event.type !== EVENT_ID.SCALAR && event.type !== EVENT_ID.ALIAS) depth++;
  }
}

/** An alias counts once, and again for each alias in what it repeats, as it would if a reader walked the value. */
function refuseAliasExpansion(events: Event[], batch: string, locate: Locate): void {
  const aliasesIn = new Map<string, number>();
  const open: { anchor: string; before: number }[] = [];
  let count = 0;
  for (const event of events) {
    const anchor =
      'anchorStart' in event && event.anchorStart >= 0 ? batch.slice(event.anchorStart, event.anchorEnd) : '';
    if (event.type === EVENT_ID.DOCUMENT) count = 0;
    if (event.type === EVENT_ID.ALIAS) {
      count += 1 + (aliasesIn.get(anchor) ?? 0);
      if (count > LIMITS.yamlAliases)
        throw new InputError(`${locate(event.anchorStart)}: aliases expand past the limit of ${LIMITS.yamlAliases}`);
    } else if (event.type === EVENT_ID.POP) {
      const closed = open.pop();
      if (closed?.anchor) aliasesIn.set(closed.anchor, count - closed.before);
    } else {
      aliasesIn.delete(anchor);
      if (event.type !== EVENT_ID.SCALAR) open.push({ anchor, before: count });
    }
  }
}

/** The usual marks of text that was copied from a page. The parser's own reason does not name them. */
function pastingHint(batch: string, position: number): string {
  const near = batch.slice(Math.max(position - 200, 0), position + 200);
  if (/:\u00a0|^ *\u00a0/m.test(near)) return '. There is a no-break space nearby: replace it with a plain one';
  return /^```/m.test(near) ? ". Remove Markdown's code fence" : '';
}

/**
 * The non-empty documents of YAML or JSON text.
 * Unless `uniqueKeys` is set, the last of a repeated key wins, as in kubectl. Charts often render one.
 */
export function* eachDocument(
  written: string,
  file: string,
  { uniqueKeys = false, schema = SCHEMA } = {},
): Generator<YamlDocument> {
  if (occursOver(LIMITS.yamlDocuments, /^(---|\.\.\.)(?!\S)/gm, written))
    throw new InputError(`${file}: more than the limit of ${LIMITS.yamlDocuments} YAML documents, counting empty ones`);
  const text = separateJson(written, file);
  let line = 1;
  let newline = text.indexOf('\n');
  for (const { batch, start } of batchesOf(text)) {
    const locate: Locate = (position) => {
      for (; newline >= 0 && newline < start + position; newline = text.indexOf('\n', newline + 1)) line++;
      return `${file}:${line}`;
    };
    try {
      refuseTooDense(batch, text.length, locate);
      const events = parseEvents(batch, {});
      refuseJoinedObjects(events, batch, locate);
      refuseAliasExpansion(events, batch, locate);
      const values = constructFromEvents(events, { source: batch, schema, json: !uniqueKeys });
      const roots = events.filter((_, at) => events[at - 1]?.type === EVENT_ID.DOCUMENT);
      for (const [at, root] of roots.entries()) {
        if (values[at] == null) continue;
        yield {
          value: values[at],
          source: locate('start' in root ? root.start : 'valueStart' in root ? root.valueStart : 0),
        };
      }
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      // The reason alone: the snippet in the full message could show a secret.
      const { mark, reason } = error;
      if (!mark) throw new InputError(`${file}: not valid YAML: ${reason}`);
      throw new InputError(`${locate(mark.position)}: not valid YAML: ${reason}${pastingHint(batch, mark.position)}`);
    }
  }
}

export const parseDocuments = (...input: Parameters<typeof eachDocument>): YamlDocument[] => [
  ...eachDocument(...input),
];
