import { relative, resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

const MAP_MARK = '//# sourceMappingURL=data:application/json;charset=utf-8;base64,';

/** The workflow bundle of a compiled folder. Its source map leads from there to the .ts files by relative paths. */
export async function bundleWorkflows(folder: string): Promise<string> {
  const { code } = await bundleWorkflowCode({
    workflowsPath: resolve(folder, 'workflows/index.js'),
    workflowInterceptorModules: [resolve(folder, 'workflows/trace.js')],
    failureConverterPath: resolve(folder, 'workflows/failure-converter.js'),
    // Modules are otherwise named after their paths.
    webpackConfigHook: (config) => ({
      ...config,
      output: { ...config.output, pathinfo: false },
      optimization: { moduleIds: 'deterministic' },
    }),
    logger: new DefaultLogger('ERROR'),
  });
  const at = code.lastIndexOf(MAP_MARK) + MAP_MARK.length;
  const map: { sources: string[]; sourcesContent: string[] } = JSON.parse(
    Buffer.from(code.slice(at), 'base64').toString(),
  );
  map.sources = map.sources.map((source) =>
    relative(folder, source).replace(/^.*?\/node_modules\//, '../node_modules/'),
  );
  // The SDK's generated entry point names the folder.
  map.sourcesContent = map.sourcesContent.map((text) => text.replaceAll(resolve(folder), '.'));
  return code.slice(0, at) + Buffer.from(JSON.stringify(map)).toString('base64');
}
