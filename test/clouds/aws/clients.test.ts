import { build } from 'esbuild';
import { expect, it } from 'vitest';

async function sdksOf(entryPoint: string): Promise<Set<string>> {
  const options = { bundle: true, write: false, metafile: true, packages: 'external', format: 'esm' } as const;
  const { metafile } = await build({ ...options, entryPoints: [entryPoint], platform: 'node' });
  const imports = Object.values(metafile.outputs).flatMap((output) => output.imports);
  return new Set(imports.flatMap(({ path }) => /^@aws-sdk\/client-(.+)/.exec(path)?.[1] ?? []));
}

it("HyperShift's teardown loads none of the SDKs that only EKS needs", async () => {
  const eks = await sdksOf('src/integrations/eks/cloud/index.ts');
  const hypershift = await sdksOf('src/integrations/hypershift/clouds/aws/index.ts');
  expect(eks.difference(hypershift)).toEqual(new Set(['acm', 'auto-scaling', 'cloudwatch-logs', 'efs', 'eks']));
});
