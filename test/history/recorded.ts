import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseExport } from '../../src/history/format.ts';
import { NODE_COMPILE_CACHE, Sandbox } from '../support/sandbox.ts';

const folder = new URL('../histories/', import.meta.url);

export const NAMES = readdirSync(folder).map((file) => file.replace(/\.json$/, ''));
export const pathOf = (name: string) => fileURLToPath(new URL(`${name}.json`, folder));
export const textOf = (name: string) => readFileSync(pathOf(name), 'utf8');
export const recorded = (name: string) => parseExport(textOf(name));

/** Someone with no kubeconfig, no key, and no place to start an engine. */
export const offline = new Sandbox({
  HOME: fileURLToPath(folder),
  WINDDOWN_HOME: '/dev/null/none',
  NODE_COMPILE_CACHE,
});
