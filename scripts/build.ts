import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

rmSync('dist', { recursive: true, force: true });
execFileSync('tsc', { stdio: 'inherit' });

const { code } = await bundleWorkflowCode({
  workflowsPath: resolve('dist/workflows/index.js'),
  logger: new DefaultLogger('ERROR'),
});
writeFileSync('dist/workflow-bundle.js', code);

const id = createHash('sha256');
for (const file of globSync('dist/**/*.js').sort()) id.update(readFileSync(file));
writeFileSync('dist/build-id', id.digest('hex'));
