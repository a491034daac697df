// Reads the commands of a guide, and compares the output that it shows with what a terminal showed.

import { marked } from 'marked';

export interface Command {
  text: string;
  shown: string;
}

export interface Transcript {
  commands: Command[];
  /** Code blocks that begin with a comment that names a file. */
  files: Record<string, string>;
  /** Code that looks like a command, but is outside the console blocks and begins none of their commands. */
  strays: string[];
}

const PROGRAM = /^(winddown|kubectl|helm|aws|terraform|eksctl|npm|npx|curl|export) /;

function commandsOf(block: string): Command[] {
  const [before, ...commands] = block.split(/^\$ /m);
  if (before) throw new Error(`A console block must begin with a command: ${before}`);
  return commands.map((each) => {
    const [text] = /^(.*\\\n)*.*/.exec(each) as RegExpExecArray;
    return { text, shown: each.slice(text.length).replace(/^\n/, '').trimEnd() };
  });
}

export function readTranscript(markdown: string): Transcript {
  const transcript: Transcript = { commands: [], files: {}, strays: [] };
  const mentioned: string[] = [];
  void marked.walkTokens(marked.lexer(markdown), (token) => {
    if (token.type === 'codespan' && PROGRAM.test(token.text)) mentioned.push(token.text);
    if (token.type !== 'code') return;
    const file = token.lang === 'yaml' && /^# (\S+\.yaml)\n/.exec(token.text)?.[1];
    if (token.lang === 'console') transcript.commands.push(...commandsOf(token.text));
    else if (file) transcript.files[file] = `${token.text}\n`;
    else transcript.strays.push(token.text);
  });
  const isRun = (code: string) => transcript.commands.some(({ text }) => `${text} `.startsWith(`${code} `));
  transcript.strays.push(...mentioned.filter((code) => !isRun(code)));
  return transcript;
}

/** Once a guide has shown one of these, it stands for the same real value in later commands and output. */
const IDENTIFIER = /\b(?:[0-9a-f]{12}-[0-9a-f]{6}|[0-9a-f]{16}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\b/;

const GENERATED_SUFFIX = /(?<=-)[bcdfghjklmnpqrstvwxz2456789]{5,10}\b/;
const SECONDS = /\b(?:\d+m )?\d+(?:\.\d+)?m?s\b/;
const TIME = /\d{4}-\d\d-\d\dT[\d:.]+Z/;

/** What a guide may show, and what the terminal may have in its place. */
const VARIABLES: [shown: RegExp, actual: RegExp][] = [
  [/^ *…\n/m, /(?:.*\n)*?/],
  [/…/, /.*/],
  [/(?<=\S) +/, / +/],
  [/https:\/\/[\w.]+\.example\.com/, /https?:\/\/127\.0\.0\.1:\d+/],
  [/\balice\b/, /[\w.-]+/],
  [GENERATED_SUFFIX, GENERATED_SUFFIX],
  [SECONDS, /\d+(?:\.\d+)?(?:ms|s|m)(?: [\d.]+s)?/],
  [TIME, TIME],
];

const TOKEN = new RegExp(
  [IDENTIFIER, ...VARIABLES.map(([shown]) => shown), /[\s\S]/].map(({ source }) => `(${source})`).join('|'),
  'gm',
);

/** The real run names, digests and UIDs, by the ones that the guide shows. */
export type Identifiers = Map<string, string>;

export const withRealIdentifiers = (text: string, known: Identifiers) =>
  text.replace(new RegExp(IDENTIFIER, 'g'), (shown) => known.get(shown) ?? shown);

/** A `…` stands for any text within a line, or by itself for any number of lines. A match adds to `known`. */
export function showsTheSame(shown: string, actual: string, known: Identifiers): boolean {
  const unknown: string[] = [];
  const pattern = [...`${shown}\n`.matchAll(TOKEN)].map(([text, identifier, ...groups]) => {
    if (!identifier)
      return VARIABLES[groups.findIndex(Boolean)]?.[1].source ?? text.replace(/[$()*+.?[\\\]^{|}]/, '\\$&');
    if (known.has(identifier)) return known.get(identifier);
    if (unknown.includes(identifier)) return `\\${unknown.indexOf(identifier) + 1}`;
    unknown.push(identifier);
    return `(${IDENTIFIER.source})`;
  });
  const match = new RegExp(`^${pattern.join('')}$`).exec(`${actual}\n`);
  for (const [at, real] of match?.slice(1).entries() ?? []) known.set(unknown[at], real);
  return !!match;
}
