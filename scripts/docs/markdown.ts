export const code = (text: string): string => `\`${text}\``;

export const codeList = (texts: string[]): string => texts.map(code).join(', ');

/** Turns help text into Markdown sentences. Flags become code, and nothing else outside code can become markup. */
export function prose(...texts: (string | undefined)[]): string {
  const sentences = texts.filter((text): text is string => !!text).map(sentence);
  return sentences.join(' ').replace(/`[^`]*`|(?<![\w-])--?[a-z][\w=-]*|[*<]/gi, (found) => {
    if (found.startsWith('-')) return code(found);
    return found.startsWith('`') ? found : `\\${found}`;
  });
}

/** A leading word before a colon or a comma is a name, such as a target's, and keeps its case. */
function sentence(text: string): string {
  const capitalised = /^[\w-]+[:,]/.test(text) ? text : text.replace(/^[a-z]/, (letter) => letter.toUpperCase());
  return capitalised.endsWith('.') ? capitalised : `${capitalised}.`;
}

/** Padded as the formatter would pad it. Without rows, there is no table. */
export function table(header: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  const body = rows.map((cells) => cells.map((cell) => cell.replaceAll('|', '\\|')));
  const widths = header.map((title, column) => Math.max(title.length, ...body.map((row) => row[column]?.length ?? 0)));
  const line = (cells: string[]): string => `| ${cells.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(' | ')} |`;
  return [header, widths.map((width) => '-'.repeat(width)), ...body].map(line).join('\n');
}
