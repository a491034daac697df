import { hash } from 'node:crypto';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { create } from 'tar';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { type Program, thisPlatform } from '../../src/engine/program-sources.ts';
import { locateProgram } from '../../src/engine/programs.ts';
import { programSources } from '../support/programs.ts';

let home: string;
let files: Map<string, string | Buffer>;
let origin: string;
let helm: Program;
const server = createServer((request, response) => {
  if (request.url === '/cut/helm') {
    response.writeHead(200, { 'content-length': 1000 }).write('half', () => response.destroy());
    return;
  }
  response.statusCode = files.has(request.url) ? 200 : 404;
  response.end(files.get(request.url));
});

const HERE = `${thisPlatform().os}-${thisPlatform().arch}`;
const sha256 = (content) => `sha256:${hash('sha256', content)}`;
const cacheEntries = () => readdirSync(join(home, 'cache/winddown/programs'));

function script(path, body = '', mode = 0o755) {
  const file = join(home, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}\n`, { mode });
  return file;
}

/** A stand-in that, like conda, writes its prefix into the program it installs. */
function condaClient(name, afterwards = '') {
  script(
    `bin/${name}`,
    `echo "$@" >> "${home}/calls"
     while [ "$1" != --prefix ]; do shift; done
     mkdir -p "$2/bin" && printf %s "$2" > "$2/bin/helm" && chmod +x "$2/bin/helm"
     ${afterwards}`,
  );
}

function publish(path, checksum, more = {}) {
  helm.release = { checksums: { [HERE]: checksum }, locate: () => ({ url: origin + path, ...more }) };
}

/** Pins a build with the checksum `pinned`, and has the client record the checksum `served`. */
function pinBuild(pinned, served) {
  helm.condaBuilds = { [HERE]: { spec: 'kubernetes-helm=4.2.0=h1_0', sha256: pinned } };
  const record = '"$2/conda-meta/kubernetes-helm-4.2.0-h1_0.json"';
  condaClient('micromamba', `mkdir "$2/conda-meta"; echo '{ "sha256": "${served}" }' > ${record}`);
}

beforeEach(async () => {
  home = realpathSync(mkdtempSync(join(tmpdir(), 'winddown-programs-')));
  files = new Map();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${server.address().port}`;
  vi.stubEnv('PATH', join(home, 'bin'));
  vi.stubEnv('XDG_CACHE_HOME', join(home, 'cache'));
  vi.stubEnv('no_proxy', '*');
  helm = { name: 'helm', version: '4.2.0', conda: ['kubernetes-helm=4.2'] };
});

afterEach(async () => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
  await once(server.close(), 'close');
});

describe('PATH', () => {
  test('comes before the cache', async () => {
    condaClient('micromamba');
    await locateProgram(helm);
    const own = script('bin/helm');
    expect(await locateProgram(helm)).toBe(own);
  });

  test('skips relative entries, folders and files that cannot be run', async () => {
    script('relative/helm');
    script('folder/helm/inside');
    script('plain/helm', '', 0o644);
    const real = script('real/helm');
    const absolute = ['folder', 'plain', 'real'].map((name) => join(home, name));
    vi.stubEnv('PATH', [relative('.', join(home, 'relative')), ...absolute].join(':'));
    expect(await locateProgram(helm)).toBe(real);
  });
});

describe('conda', () => {
  test.each(['micromamba', 'mamba', 'conda'])('%s installs once, from conda-forge alone', async (client) => {
    condaClient(client);
    const lines = [];
    const path = await locateProgram(helm, (line) => lines.push(line));

    expect(await locateProgram(helm)).toBe(path);
    expect(lines[0]).toBe(`Installing helm from conda-forge with ${client}`);
    expect(readFileSync(join(home, 'calls'), 'utf8')).toMatch(
      /^create [^\n]* --override-channels --channel conda-forge kubernetes-helm=[\d.]+\n$/,
    );
  });

  test('installs the pinned build, in preference to a download', async () => {
    pinBuild('aa', 'aa');
    publish('/helm', sha256('program'));
    expect(existsSync(await locateProgram(helm))).toBe(true);
    expect(readFileSync(join(home, 'calls'), 'utf8')).toContain(' kubernetes-helm=4.2.0=h1_0');
  });

  test('a build with another checksum than the pinned one is not kept', async () => {
    pinBuild('aa', 'bb');
    await expect(locateProgram(helm)).rejects.toThrow('has the checksum sha256:bb, but should have sha256:aa');
    expect(cacheEntries()).toEqual([]);
  });

  test('is passed over where only the download has a pinned checksum', async () => {
    condaClient('micromamba');
    files.set('/helm', 'program');
    publish('/helm', sha256('program'));
    expect(readFileSync(await locateProgram(helm), 'utf8')).toBe('program');
  });

  test('installs that race all end with a program in the prefix it was built for', async () => {
    condaClient('micromamba');
    const paths = await Promise.all([1, 2, 3, 4].map(() => locateProgram(helm)));
    for (const path of paths) expect(realpathSync(path)).toBe(join(readFileSync(path, 'utf8'), 'bin/helm'));
  });

  test('an unfinished install is not handed to another caller', async () => {
    condaClient('mamba', `touch "${home}/waiting"; while [ ! -e "${home}/go" ]; do sleep 0.01; done; kill -9 $$`);
    const interrupted = expect(locateProgram(helm)).rejects.toThrow('Could not install helm');
    await vi.waitUntil(() => existsSync(join(home, 'waiting')));
    const [unfinished] = cacheEntries();
    condaClient('micromamba');

    const path = await locateProgram(helm).finally(() => writeFileSync(join(home, 'go'), ''));
    await interrupted;

    expect(realpathSync(path)).not.toContain(unfinished);
    expect(cacheEntries()).not.toContain(unfinished);
  });

  test('a failure quotes the client and leaves nothing behind', async () => {
    condaClient('micromamba', 'echo "no space left" >&2; exit 1');
    await expect(locateProgram(helm)).rejects.toThrow(/Could not install helm.*no space left/s);
    expect(cacheEntries()).toEqual([]);
  });

  test('a cache entry whose files were removed is installed again', async () => {
    condaClient('micromamba');
    rmSync(readFileSync(await locateProgram(helm), 'utf8'), { recursive: true });
    expect(existsSync(await locateProgram(helm))).toBe(true);
  });
});

describe('download', () => {
  test.each(['sha256', 'sha512'])('a program is checked against its pinned %s, and cached', async (algorithm) => {
    files.set('/helm', 'program');
    publish('/helm', `${algorithm}:${hash(algorithm, 'program')}`);
    const lines = [];
    const path = await locateProgram(helm, (line) => lines.push(line));

    expect(readFileSync(path, 'utf8')).toBe('program');
    expect(statSync(path).mode & 0o777).toBe(0o755);
    expect(lines).toContain('  100% of 1 MB');
    files.clear();
    expect(await locateProgram(helm)).toBe(path);
  });

  test.each([
    [{ member: 'helm' }, ['helm']],
    [{ member: 'linux-amd64/helm' }, ['helm']],
    [{ member: 'helm', licence: 'LICENSE' }, ['LICENSE', 'helm']],
  ])('only %j is taken from an archive', async (wanted, kept) => {
    const program = script(`release/${wanted.member}`, 'echo helm');
    script(`release/${dirname(wanted.member)}/LICENSE`);
    const cwd = join(home, 'release');
    const file = join(home, 'helm.tar.gz');
    await create({ gzip: true, cwd, file }, readdirSync(cwd));
    const archive = readFileSync(file);
    files.set('/helm.tar.gz', archive);
    publish('/helm.tar.gz', sha256(archive), wanted);

    const path = await locateProgram(helm);

    expect(readFileSync(path)).toEqual(readFileSync(program));
    expect(readdirSync(dirname(path))).toEqual(kept);
  });

  test.each([
    ['a wrong checksum', '/helm', sha256('other'), `${sha256('program')}, but should have ${sha256('other')}`],
    ['a platform without a checksum', '/helm', undefined, /no download for/],
    ['a missing release', '/gone/helm', sha256('program'), /answered 404/],
    ['a cut connection', '/cut/helm', sha256('program'), /Could not install helm/],
  ])('%s installs nothing', async (_, path, checksum, message) => {
    files.set('/helm', 'program');
    publish(path, checksum);
    await expect(locateProgram(helm)).rejects.toThrow(message);
    expect(cacheEntries()).toEqual([]);
  });

  test('a program without a release names the conda clients', async () => {
    await expect(locateProgram(helm)).rejects.toThrow(/no download.*micromamba, mamba, conda/);
  });
});

test('the pinned checksums are whole, and Temporal has one for each platform', () => {
  for (const { release, condaBuilds } of Object.values(programSources)) {
    for (const checksum of Object.values(release?.checksums ?? {}))
      expect(checksum).toMatch(/^(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$/);
    expect(condaBuilds['linux-amd64'].sha256).toMatch(/^[0-9a-f]{64}$/);
  }
  expect(Object.keys(programSources.temporal.release.checksums)).toEqual([
    'darwin-amd64',
    'darwin-arm64',
    'linux-amd64',
    'linux-arm64',
  ]);
});
