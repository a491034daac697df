import { chmodSync, cpSync, globSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative } from 'node:path';
import { copyInto, tracePackages } from '../trace.ts';

const COMMANDS = ['winddown', 'kubectl-winddown'];

/** What the command loads by its path, and not through an import. */
const ENTRY_POINTS = [
  'dist/command/*.cjs',
  'dist/engine/failure-converter.js',
  'node_modules/@temporalio/worker/lib/workflow/workflow-worker-thread.js',
];

const IN_LIB = /^(bin\/|dist\/|package\.json$)/;
const ONLY_FOR_THE_LIBRARY = /\.(d\.ts|map)$/;

/** The files of the npm package, so that the archive cannot differ from it. */
function packageFiles(): string[] {
  const { files } = JSON.parse(readFileSync('package.json', 'utf8')) as { files: string[] };
  const patterns = ['package.json', 'README.md', 'LICENSE', ...files.flatMap((name) => [name, `${name}/**`])];
  return globSync(patterns, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative('.', join(entry.parentPath, entry.name)));
}

/** The files of the dependencies that the command loads on this platform. */
async function dependencyFiles(): Promise<string[]> {
  const { getPrebuiltTargetName } = createRequire(import.meta.url)('@temporalio/core-bridge/common.js');
  const files = await tracePackages(globSync(ENTRY_POINTS), [
    // The SDK's bundler is of no use once the workflow is bundled.
    { path: /\/bundler\.js$/, importer: (file) => file.includes('/@temporalio/worker/') },
  ]);
  // Temporal's bridge comes built for five platforms.
  const isForAnother = (file: string): boolean =>
    file.includes('@temporalio/core-bridge/releases/') && !file.includes(getPrebuiltTargetName());
  return files.filter((file) => file.startsWith('node_modules/') && !isForAnother(file));
}

/** Fills `root` with the two commands, the manual, and in `lib/` the built package and its dependencies. */
export async function addWinddown(root: string): Promise<void> {
  const files = packageFiles();
  const code = files.filter((file) => IN_LIB.test(file) && !ONLY_FOR_THE_LIBRARY.test(file));
  const manual = files.filter((file) => !IN_LIB.test(file));
  copyInto(root, manual);
  copyInto(join(root, 'lib'), [...code, ...(await dependencyFiles())]);
  // Two copies, because krew refuses an archive that holds a link.
  for (const name of COMMANDS) {
    cpSync('scripts/archive/launcher.sh', join(root, 'bin', name));
    chmodSync(join(root, 'bin', name), 0o755);
  }
}
