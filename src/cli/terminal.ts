import { styleText } from 'node:util';

type Style = Parameters<typeof styleText>[0];

/** Shows control characters, and those that reorder text, as escapes: names and messages come from the cluster. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (character) =>
    character === '\n' || character === '\t' ? ' ' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** Plain text, or text with a style. */
export type Span = string | [Style, string];
/** All output is built from these, so that nothing reaches a terminal without passing `printable`. */
export type Line = Span[];

export function format(lines: Line[], stream: NodeJS.WriteStream): string {
  const show = (span: Span): string =>
    typeof span === 'string' ? printable(span) : styleText(span[0], printable(span[1]), { stream });
  return lines.map((line) => line.map(show).join('').trimEnd()).join('\n');
}

/** Results. */
export function print(lines: Line[], stream: NodeJS.WriteStream = process.stdout): void {
  if (lines.length > 0) stream.write(`${format(lines, stream)}\n`);
}

/** Progress and errors. */
export const tell = (...lines: Line[]): void => print(lines, process.stderr);

let printedJson = false;

export const hasPrintedJson = (): boolean => printedJson;

export function printJson(document: unknown, indent = process.stdout.isTTY ? 2 : 0): void {
  printedJson = true;
  // JSON.stringify leaves DEL, the C1 controls and bidirectional marks as they are.
  const text = JSON.stringify(document, undefined, indent);
  process.stdout.write(`${text.replace(/[\u007f-\u009f\p{Bidi_Control}\u2028\u2029]/gu, printable)}\n`);
}

/** One line of `-o events`. */
export function printEvent(type: string, fields: object): void {
  printJson({ timestamp: new Date().toISOString().replace(/\.\d+/, ''), type, ...fields }, 0);
}

export const header = (...titles: string[]): Span[] => titles.map((title) => ['bold', title]);

/** Pads each column to its widest cell. */
export function table(rows: Span[][], indent = ''): Line[] {
  const textOf = (span: Span): string => printable(typeof span === 'string' ? span : span[1]);
  const widths: number[] = [];
  for (const row of rows) {
    for (const [at, cell] of row.entries()) widths[at] = Math.min(Math.max(widths[at] ?? 0, textOf(cell).length), 60);
  }
  const padding = (cell: Span, at: number): string =>
    ' '.repeat(Math.max((widths[at] ?? 0) - textOf(cell).length, 0) + 2);
  return rows.map((row) => [indent, ...row.flatMap((cell, at) => [cell, padding(cell, at)])]);
}
