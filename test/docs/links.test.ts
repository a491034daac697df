import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Slugger from 'github-slugger';
import { marked } from 'marked';
import { expect, it } from 'vitest';

const PAGES = globSync(['*.md', '{.github,bench,charts,deploy,docs,examples}/**/*.md']);

function tokensOf(markdown: string, ...types: string[]) {
  const found = [];
  void marked.walkTokens(marked.lexer(markdown), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

const plainText = (token) => token.tokens?.map(plainText).join('') ?? token.text;

function anchorsOf(path: string): string[] {
  const slugger = new Slugger();
  return tokensOf(readFileSync(path, 'utf8'), 'heading').map((heading) => slugger.slug(plainText(heading)));
}

function leadsSomewhere(link: string, from: string): boolean {
  const [file, anchor] = decodeURI(link).split('#');
  const path = file ? join(dirname(from), file) : from;
  return existsSync(path) && (anchor === undefined || (path.endsWith('.md') && anchorsOf(path).includes(anchor)));
}

function brokenLinks(markdown: string, from: string): string[] {
  const links = tokensOf(markdown, 'link', 'image').map(({ href }) => href);
  return links.filter((link) => !URL.canParse(link) && !leadsSomewhere(link, from));
}

it.for(PAGES)('every relative link in %s leads to a file and a heading', (page) => {
  expect(brokenLinks(readFileSync(page, 'utf8'), page)).toEqual([]);
});

it('every page of the manual that the source names exists', () => {
  const named = globSync('src/**/*.ts').flatMap(
    (path) => readFileSync(path, 'utf8').match(/(?<![\w/]|file: ')docs\/[\w/-]+\.md(#[\w-]+)?/g) ?? [],
  );
  expect(named.filter((link) => !leadsSomewhere(link, 'README.md'))).toEqual([]);
});

it('finds a missing file and a missing heading, in a table too', () => {
  const markdown = '[a](cli.md#exit-codes) [b](none.md) `[c](code.md)`\n\n| x |\n| - |\n| [d](cli.md#none) |';
  expect(brokenLinks(markdown, 'docs/runs.md')).toEqual(['none.md', 'cli.md#none']);
});
