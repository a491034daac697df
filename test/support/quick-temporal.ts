import { spawnSync } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { quote } from '../../src/model/text.ts';
import { findProgram } from './programs.ts';

const LOADER = '/lib64/ld-linux-x86-64.so.2';

/**
 * At every start Temporal computes a checksum of its own executable, and conda-forge's build is so large that this takes
 * a second of processor time. The tests start over a hundred servers. Started through the dynamic loader, the same
 * program takes the loader for its executable. This puts such a launcher into `folder`, and that on PATH.
 */
export async function startTemporalThroughLoader(folder: string): Promise<void> {
  const program = await findProgram('temporal', console.error);
  if (spawnSync(LOADER, ['--verify', program]).status !== 0) return;
  await mkdir(folder, { recursive: true });
  // The engine hands its server no variables, so the launcher also sets those that the tests' other servers get.
  const tuning = ['GOGC', 'GOMAXPROCS'].map((name) => `${name}=${quote(process.env[name] ?? '')}`).join(' ');
  const script = `#!/bin/sh\nexport ${tuning}\nexec ${LOADER} ${quote(program)} "$@"\n`;
  await writeFile(join(folder, 'temporal'), script, { mode: 0o755 });
  process.env.PATH = [folder, process.env.PATH].join(delimiter);
}
