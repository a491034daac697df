import { copyFileSync, mkdirSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { build, type Plugin } from 'esbuild';

/** The folder of the package that holds `file`, if it lies in `node_modules`. */
export const packageFolderOf = (file: string): string | undefined =>
  /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0];

/** What no import names: manifests, which also say whether files are ES modules, licences, and WebAssembly. */
const COMPANION = /^package\.json$|^(licen[cs]e|notice|copying|third.?party)|\.wasm$/i;

const filesIn = (folder: string): string[] =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? join(folder, entry.name) : []));

/** Imports to leave out, with all that only they lead to. */
export interface Omission {
  path: RegExp;
  importer: (file: string) => boolean;
}

/**
 * The files in `node_modules` that Node can load from `entryPoints`, with their packages' manifests and licences. Most
 * of a package is types, source maps and builds for other runtimes, none of which is listed.
 */
export async function tracePackages(entryPoints: string[], omissions: Omission[]): Promise<string[]> {
  const omit: Plugin = {
    name: 'omit',
    setup({ onResolve }) {
      for (const { path, importer } of omissions)
        onResolve({ filter: path }, (found) => (importer(found.importer) ? { external: true } : undefined));
    },
  };
  const { metafile } = await build({
    stdin: {
      contents: entryPoints.map((file) => `import ${JSON.stringify(`./${file}`)};`).join('\n'),
      resolveDir: '.',
    },
    bundle: true,
    format: 'esm',
    platform: 'node',
    // Resolve as Node does, and not as bundlers do.
    mainFields: ['main'],
    conditions: ['module-sync'],
    ignoreAnnotations: true,
    preserveSymlinks: true,
    tsconfigRaw: {},
    loader: { '.node': 'empty' },
    plugins: [omit],
    write: false,
    metafile: true,
    logLevel: 'error',
  });
  const code = Object.keys(metafile.inputs).filter(packageFolderOf);
  const folders = new Set<string>();
  for (const file of code)
    for (let folder = dirname(file); packageFolderOf(folder); folder = dirname(folder)) folders.add(folder);
  const companions = [...folders].flatMap(filesIn).filter((file) => COMPANION.test(basename(file)));
  return [...new Set([...code, ...companions])].sort();
}

/** Copies each file to the same relative path below `folder`. */
export function copyInto(folder: string, files: string[]): void {
  for (const file of files) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    copyFileSync(file, join(folder, file));
  }
}
