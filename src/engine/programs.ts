import { execFile } from 'node:child_process';
import { accessSync, constants, createReadStream, createWriteStream, existsSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { messageOf, UnavailableError } from '../model/errors.ts';
import { type CondaBuild, type Program, thisPlatform } from './program-sources.ts';

type Progress = (line: string) => void;

const CONDA_CLIENTS = ['micromamba', 'mamba', 'conda'];

/** Only the release archive has this folder. */
const PACKED_PROGRAMS = fileURLToPath(new URL('../../programs/', import.meta.url));

export const packedName = ({ name, version }: Program): string => `${name}-${version}.zst`;

/** The absolute path of a program: from PATH, else the user's cache, else installed into that cache. */
export async function locateProgram(program: Program, onProgress: Progress = () => {}): Promise<string> {
  const { name, version } = program;
  const installed = onPath(name);
  if (installed) return installed;

  const entry = join(cacheFolder(), `${name}-${version}`);
  const cached = programIn(entry, name);
  if (isExecutable(cached)) return cached;

  try {
    await installAt(entry, program, onProgress);
  } catch (cause) {
    const message = `Could not install ${name}: ${messageOf(cause)}\nInstall ${name} yourself and put it on PATH.`;
    throw new UnavailableError(message, { cause });
  }
  onProgress(`Installed ${name} in ${entry}`);
  return cached;
}

function cacheFolder(): string {
  const configured = process.env.XDG_CACHE_HOME;
  return join(configured && isAbsolute(configured) ? configured : join(homedir(), '.cache'), 'winddown', 'programs');
}

function programIn(prefix: string, name: string): string {
  return join(prefix, 'bin', name);
}

/** Relative entries are skipped: a folder of manifests must not be able to supply a program. */
function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * A conda prefix cannot be moved, so each attempt fills a folder of its own, and `entry` becomes a link to a finished
 * one. No lock is needed, and an interrupted attempt is never seen.
 */
async function installAt(entry: string, program: Program, onProgress: Progress): Promise<void> {
  const { name } = program;
  await mkdir(dirname(entry), { recursive: true, mode: 0o700 });
  const attempt = await mkdtemp(`${entry}.`);
  const prefix = join(attempt, 'prefix');
  let published = false;
  try {
    await installProgram(prefix, program, onProgress);
    if (isExecutable(programIn(entry, name))) return;
    const link = join(attempt, 'link');
    await symlink(join(basename(attempt), 'prefix'), link);
    await rename(link, entry);
    published = true;
  } finally {
    if (!published) await rm(attempt, { recursive: true, force: true });
  }
}

/** Installs the program into the new folder `prefix`, and returns its path. A source with a pinned checksum comes first. */
export async function installProgram(prefix: string, program: Program, onProgress: Progress): Promise<string> {
  const { name, version, condaBuilds, release } = program;
  const target = programIn(prefix, name);
  const packed = join(PACKED_PROGRAMS, packedName(program));
  const conda = CONDA_CLIENTS.map(onPath).find(Boolean);
  const platform = thisPlatform();
  const build = platform && condaBuilds?.[`${platform.os}-${platform.arch}`];
  const checksum = platform && release?.checksums[`${platform.os}-${platform.arch}`];
  if (existsSync(packed)) {
    onProgress(`Unpacking ${name}`);
    await unpack(packed, target);
  } else if (conda && (build || !checksum)) {
    onProgress(`Installing ${name} from conda-forge with ${basename(conda)}`);
    await installWithConda(conda, prefix, program.conda, build);
  } else if (release && checksum) {
    const { downloadRelease } = await import('./download.ts');
    await downloadRelease(release.locate(version, platform), checksum, target, onProgress);
  } else {
    const machine = `${process.platform}/${process.arch}`;
    throw new Error(`there is no download for ${machine}, and none of ${CONDA_CLIENTS.join(', ')} is on PATH`);
  }
  if (!isExecutable(target)) throw new Error('the package does not contain it');
  return target;
}

async function installWithConda(conda: string, prefix: string, specs: string[], build?: CondaBuild): Promise<void> {
  const options = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  await promisify(execFile)(conda, ['create', ...options, ...specs, ...(build ? [build.spec] : [])], {
    maxBuffer: Infinity,
  });
  if (!build) return;
  // The client has checked the package against the checksum that it records here.
  const record = join(prefix, 'conda-meta', `${build.spec.replaceAll('=', '-')}.json`);
  const { sha256 } = JSON.parse(await readFile(record, 'utf8'));
  if (sha256 !== build.sha256)
    throw new Error(`${build.spec} has the checksum sha256:${sha256}, but should have sha256:${build.sha256}`);
}

async function unpack(packed: string, target: string): Promise<void> {
  const [{ pipeline }, { createZstdDecompress }] = await Promise.all([
    import('node:stream/promises'),
    import('node:zlib'),
  ]);
  await mkdir(dirname(target), { recursive: true });
  await pipeline(
    createReadStream(packed, { highWaterMark: 1 << 20 }),
    createZstdDecompress({ chunkSize: 1 << 20 }),
    createWriteStream(target, { mode: 0o755 }),
  );
}
