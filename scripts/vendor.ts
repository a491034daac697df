import { globSync, readFileSync } from 'node:fs';
import { copyInto, packageFolderOf, tracePackages } from './trace.ts';

/**
 * Copies into `dist/node_modules`, where Node looks first, what the built code loads of any package that is not among
 * the `dependencies`. The clouds' SDKs ship this way, because only about a tenth of their size is code that runs.
 */
export async function vendorPackages(): Promise<void> {
  const dependencies = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies);
  const entryPoints = globSync('dist/**/*.{js,cjs}');
  const files = await tracePackages(entryPoints, [
    { path: new RegExp(`^(${dependencies.join('|')})(/|$)`), importer: (file) => !packageFolderOf(file) },
  ]);
  // Part of a dependency, copied for an SDK's sake, would hide the whole one from our own code.
  const isInstalled = (file: string): boolean => dependencies.some((name) => file.startsWith(`node_modules/${name}/`));
  copyInto(
    'dist',
    files.filter((file) => !isInstalled(file)),
  );
}
