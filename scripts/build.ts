import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { bundleWorkflows } from './bundle.ts';

rmSync('dist', { recursive: true, force: true });
execFileSync('tsc', { stdio: 'inherit' });

writeFileSync('dist/workflow-bundle.js', await bundleWorkflows('dist'));

const id = createHash('sha256');
for (const file of globSync('dist/**/*.js').sort()) id.update(readFileSync(file));
writeFileSync('dist/build-id', id.digest('hex'));
