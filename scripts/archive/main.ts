// Packs the built command for this platform, with all that it needs. Usage: main.ts [FOLDER]
import { hash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { create } from 'tar';
import { thisPlatform } from '../../src/engine/program-sources.ts';
import { addWinddown } from './contents.ts';
import { archiveName } from './names.ts';
import { addNode, addTemporal } from './programs.ts';

const LIMIT_MB = 130;

const [folder = 'release'] = process.argv.slice(2);
const platform = thisPlatform();
if (!platform) throw new Error(`There is no archive for ${process.platform}/${process.arch}`);
const name = archiveName(platform);

const scratch = mkdtempSync(join(tmpdir(), 'winddown-archive-'));
try {
  const root = join(scratch, 'winddown');
  await addWinddown(root);
  await addNode(root, scratch);
  await addTemporal(root, scratch);

  await create({ file: join(scratch, name), cwd: scratch, gzip: true, portable: true }, ['winddown']);
  const archive = readFileSync(join(scratch, name));
  const megabytes = archive.length / 1e6;
  if (megabytes > LIMIT_MB) throw new Error(`The archive has ${megabytes.toFixed(1)} MB, but may have ${LIMIT_MB} MB`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), archive);
  writeFileSync(join(folder, `${name}.sha256`), `${hash('sha256', archive)}  ${name}\n`);
  console.log(`Wrote ${join(folder, name)} (${megabytes.toFixed(1)} MB)`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
