// Finding and compiling hundreds of small modules would be most of a command's time, so the command and the engine are
// one file each, which `src/start/bundles.ts` loads. In such a file, a module that is imported on demand runs on demand.
// The files lie two folders deep, as do the sources that name paths.
import { hash } from 'node:crypto';
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Metafile, type Plugin } from 'esbuild';
import { packageFolderOf } from './trace.ts';

const FOLDER = 'dist/command';

const ENTRY_POINTS = {
  cli: 'src/cli/main.ts',
  engine: 'src/engine/main.ts',
  'credential-thread': 'src/clouds/aws/credential-thread.ts',
};

/** The dependencies that are bundled. The others are loaded from `node_modules`. */
const INLINED = [
  '@exodus/bytes',
  '@kubernetes/client-node',
  'commander',
  'js-yaml',
  'js-yaml-4',
  'lru-cache',
  'p-map',
  'parse-duration',
  'pretty-ms',
  'undici',
  'zod',
];

/** These are large and most commands need neither, so each has a file of its own. */
const SEPARATE: Record<string, string> = {
  undici: 'undici',
  '@kubernetes/client-node/dist/config.js': 'kubeconfig',
};

const separateFiles: Plugin = {
  name: 'separate-files',
  setup({ onResolve }) {
    onResolve({ filter: /^[^.]/ }, ({ path, kind }) =>
      kind !== 'entry-point' && SEPARATE[path] ? { path: `./${SEPARATE[path]}.cjs`, external: true } : undefined,
    );
  },
};

/** The Kubernetes client's generated code only declares classes, so the hundreds that we do not use can be left out. */
const withoutUnusedApis: Plugin = {
  name: 'without-unused-apis',
  setup({ onResolve }) {
    onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir }) => {
      const file = join(resolveDir, path);
      return file.includes('/@kubernetes/client-node/dist/gen/') ? { path: file, sideEffects: false } : undefined;
    });
  },
};

/** One other character would double the size of the source in memory. esbuild leaves them only in regular expressions. */
const toAscii = (code: string): string =>
  code.replace(/[\u0080-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

function licencesOf({ inputs }: Metafile): string {
  const packages = new Set(Object.keys(inputs).flatMap((path) => packageFolderOf(path) ?? []));
  const licences = [...packages].flatMap((folder) =>
    globSync(`${folder}/{LICENSE,license}*`).map(
      (file) => `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(file)}`,
    ),
  );
  return licences.join('\n\n');
}

export async function bundleCommand(): Promise<void> {
  const { dependencies, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const { metafile, outputFiles } = await build({
    entryPoints: {
      ...ENTRY_POINTS,
      ...Object.fromEntries(Object.entries(SEPARATE).map(([path, name]) => [name, path])),
    },
    outdir: FOLDER,
    outExtension: { '.js': '.cjs' },
    bundle: true,
    format: 'cjs',
    platform: 'node',
    external: Object.keys({ ...dependencies, ...devDependencies }).filter((name) => !INLINED.includes(name)),
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: "'use strict'; const bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
    minifyWhitespace: true,
    // Node prints the whole line on which an uncaught error was thrown.
    lineLimit: 200,
    plugins: [separateFiles, withoutUnusedApis],
    metafile: true,
    write: false,
    preserveSymlinks: true,
    logLevel: 'warning',
  });
  const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  if (bundled.some((path) => path.endsWith('zod/v4/locales/de.js')))
    throw new Error("The command has all of zod in it: write `import * as z from 'zod'`, which esbuild can prune");

  mkdirSync(FOLDER, { recursive: true });
  for (const { path, text } of outputFiles) writeFileSync(path, `// ${hash('sha256', text)}\n${toAscii(text)}`);
  writeFileSync(`${FOLDER}/LICENSES.txt`, licencesOf(metafile));
}
