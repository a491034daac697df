import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { requestJsonSchema } from '../src/targets/json-schema.ts';
import { bundleWorkflows } from './bundle.ts';
import { bundleCommand } from './bundle-command.ts';
import { vendorPackages } from './vendor.ts';

rmSync('dist', { recursive: true, force: true });
execFileSync('tsc', { stdio: 'inherit' });

await bundleCommand();
await vendorPackages();
cpSync('src/web/assets', 'dist/web/assets', { recursive: true });
writeFileSync('dist/request.schema.json', JSON.stringify(requestJsonSchema(), undefined, 2));
writeFileSync('dist/workflow-bundle.js', await bundleWorkflows('dist'));

const id = createHash('sha256');
for (const file of globSync('dist/**/*.{js,cjs}').sort()) id.update(readFileSync(file));
writeFileSync('dist/build-id', id.digest('hex'));
