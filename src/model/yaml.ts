// Version 5 of js-yaml enforces rules of indentation that kubectl does not, and real manifests break them.
import { loadAll, type Schema, YAMLException } from 'js-yaml-4';
import { InputError } from './errors.ts';
import { LIMITS } from './limits.ts';
import { NodeListener } from './yaml-nodes.ts';
import { respell } from './yaml-respell.ts';
import { MANIFEST_YAML, SETTINGS_YAML } from './yaml-schemas.ts';
import { splitDocuments } from './yaml-split.ts';

const PARSER_LIMITS = { maxDepth: 1000, maxTotalMergeKeys: 100 * LIMITS.yamlAliases };
/** A document is parsed again after each respelling. This many characters in all take a few seconds. */
const MOST_PARSED_AGAIN = 2 * LIMITS.manifestBytes;

export interface YamlDocument {
  value: unknown;
  /** The `file:line` where it starts. */
  source: string;
}

export interface YamlOptions {
  /** Makes a repeated key or an unknown tag an error. Otherwise the last key wins, as in kubectl. */
  uniqueKeys?: boolean;
  /** A deployment tool recorded the text, and ignored whatever follows the first value between two `---` lines. */
  recorded?: boolean;
  schema?: Schema;
}

/** The usual marks of text that was copied from a page or never rendered. The parser's reason does not name them. */
function hintAt(text: string, position: number): string {
  const near = text.slice(Math.max(position - 200, 0), position + 200);
  if (/:\u00a0|^ *\u00a0/m.test(near)) return '. There is a no-break space nearby: replace it with a plain one';
  if (/\{\{/.test(near)) return '. If this is a template, render it first';
  if (/^\s*\/\//m.test(near)) return '. JSON has no comments: remove the line that starts with //';
  return /^```/m.test(near) ? ". Remove Markdown's code fence" : '';
}

/** The non-empty documents of YAML or JSON text, read as kubectl reads them. */
export function* eachDocument(whole: string, file: string, options: YamlOptions = {}): Generator<YamlDocument> {
  const { uniqueKeys = false, recorded = false, schema = uniqueKeys ? SETTINGS_YAML : MANIFEST_YAML } = options;
  let parsedAgain = 0;

  function parse(written: string, locate: (line: number) => string): YamlDocument[] {
    // The parser drops a byte order mark, and its positions would then be off by one.
    let text = written.replace(/^\ufeff/, '');
    while (true) {
      const { roots, listener } = new NodeListener(locate, whole.length, !uniqueKeys);
      try {
        loadAll(text, null, { ...PARSER_LIMITS, schema, listener, json: !uniqueKeys });
        return roots;
      } catch (error) {
        if (!(error instanceof YAMLException)) throw error;
        const respelt = respell(text, error);
        if (respelt === undefined && recorded && roots.length > 0) return roots;
        parsedAgain += text.length;
        // The reason alone: the snippet in the full message could show a secret.
        const { reason, mark } = error;
        if (respelt === undefined || parsedAgain > MOST_PARSED_AGAIN)
          throw new InputError(`${locate(mark.line)}: not valid YAML: ${reason}${hintAt(text, mark.position)}`);
        text = respelt;
      }
    }
  }

  for (const { text, line } of splitDocuments(whole, file)) {
    const documents = parse(text, (offset) => `${file}:${line + offset}`);
    yield* documents.slice(0, recorded ? 1 : undefined).filter(({ value }) => value != null);
  }
}

export const parseDocuments = (...input: Parameters<typeof eachDocument>): YamlDocument[] => [
  ...eachDocument(...input),
];
