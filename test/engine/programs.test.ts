import { createHash } from 'node:crypto';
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
import { findProgram, programSources } from '../support/programs.ts';

let home: string;
let files: Map<string, string | Buffer>;
let origin: string;
const server = createServer((request, response) => {
  if (request.url === '/cut/helm') {
    response.writeHead(200, { 'content-length': 1000 }).write('half', () => response.destroy());
    return;
  }
  response.statusCode = files.has(request.url) ? 200 : 404;
  response.end(files.get(request.url));
});

const sha256 = (content) => createHash('sha256').update(content).digest('hex');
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

function publish(path, checksums, member?) {
  files.set('/sums', checksums);
  vi.mocked(programSources.helm.release).mockReturnValue({ url: origin + path, checksumUrl: `${origin}/sums`, member });
}

beforeEach(async () => {
  home = realpathSync(mkdtempSync(join(tmpdir(), 'winddown-programs-')));
  files = new Map();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${server.address().port}`;
  vi.stubEnv('PATH', join(home, 'bin'));
  vi.stubEnv('XDG_CACHE_HOME', join(home, 'cache'));
  vi.stubEnv('no_proxy', '*');
  vi.spyOn(programSources.helm, 'release').mockReturnValue(undefined);
});

afterEach(async () => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  rmSync(home, { recursive: true });
  await once(server.close(), 'close');
});

describe('PATH', () => {
  test('comes before the cache', async () => {
    condaClient('micromamba');
    await findProgram('helm');
    const own = script('bin/helm');
    expect(await findProgram('helm')).toBe(own);
  });

  test('skips relative entries, folders and files that cannot be run', async () => {
    script('relative/helm');
    script('folder/helm/inside');
    script('plain/helm', '', 0o644);
    const real = script('real/helm');
    const absolute = ['folder', 'plain', 'real'].map((name) => join(home, name));
    vi.stubEnv('PATH', [relative('.', join(home, 'relative')), ...absolute].join(':'));
    expect(await findProgram('helm')).toBe(real);
  });
});

describe('conda', () => {
  test.each(['micromamba', 'mamba', 'conda'])('%s installs once, from conda-forge alone', async (client) => {
    condaClient(client);
    const lines = [];
    const path = await findProgram('helm', (line) => lines.push(line));

    expect(await findProgram('helm')).toBe(path);
    expect(lines[0]).toBe(`Installing helm from conda-forge with ${client}`);
    expect(readFileSync(join(home, 'calls'), 'utf8')).toMatch(
      /^create [^\n]* --override-channels --channel conda-forge kubernetes-helm=[\d.]+\n$/,
    );
  });

  test('installs that race all end with a program in the prefix it was built for', async () => {
    condaClient('micromamba');
    const paths = await Promise.all([1, 2, 3, 4].map(() => findProgram('helm')));
    for (const path of paths) expect(realpathSync(path)).toBe(join(readFileSync(path, 'utf8'), 'bin/helm'));
  });

  test('an unfinished install is not handed to another caller', async () => {
    condaClient('mamba', `touch "${home}/waiting"; while [ ! -e "${home}/go" ]; do sleep 0.01; done; kill -9 $$`);
    const interrupted = expect(findProgram('helm')).rejects.toThrow('Could not install helm');
    await vi.waitUntil(() => existsSync(join(home, 'waiting')));
    const [unfinished] = cacheEntries();
    condaClient('micromamba');

    const path = await findProgram('helm').finally(() => writeFileSync(join(home, 'go'), ''));
    await interrupted;

    expect(realpathSync(path)).not.toContain(unfinished);
    expect(cacheEntries()).not.toContain(unfinished);
  });

  test('a failure quotes the client and leaves nothing behind', async () => {
    condaClient('micromamba', 'echo "no space left" >&2; exit 1');
    await expect(findProgram('helm')).rejects.toThrow(/Could not install helm.*no space left/s);
    expect(cacheEntries()).toEqual([]);
  });

  test('a cache entry whose files were removed is installed again', async () => {
    condaClient('micromamba');
    rmSync(readFileSync(await findProgram('helm'), 'utf8'), { recursive: true });
    expect(existsSync(await findProgram('helm'))).toBe(true);
  });
});

describe('download', () => {
  test.each([
    ['a bare digest', sha256('program')],
    ['a list', `${sha256('other')}  helm.sbom\n${sha256('program')}  helm\n`],
    ['a binary-mode line', `${sha256('program')} *helm\n`],
  ])('a program is checked against %s, and cached', async (_, checksums) => {
    files.set('/helm', 'program');
    publish('/helm', checksums);
    const lines = [];
    const path = await findProgram('helm', (line) => lines.push(line));

    expect(readFileSync(path, 'utf8')).toBe('program');
    expect(statSync(path).mode & 0o777).toBe(0o755);
    expect(lines).toContain('  100% of 1 MB');
    files.clear();
    expect(await findProgram('helm')).toBe(path);
  });

  test.each(['helm', 'linux-amd64/helm'])('only %s is taken from an archive', async (member) => {
    const program = script(`release/${member}`, 'echo helm');
    script(`release/${dirname(member)}/LICENSE`);
    const cwd = join(home, 'release');
    const file = join(home, 'helm.tar.gz');
    await create({ gzip: true, cwd, file }, readdirSync(cwd));
    const archive = readFileSync(file);
    files.set('/helm.tar.gz', archive);
    publish('/helm.tar.gz', `${sha256(archive)}  helm.tar.gz\n`, member);

    const path = await findProgram('helm');

    expect(readFileSync(path)).toEqual(readFileSync(program));
    expect(readdirSync(dirname(path))).toEqual(['helm']);
  });

  test.each([
    ['a wrong checksum', '/helm', sha256('other'), /has the SHA-256 checksum \w+, but the published checksum is/],
    ['the checksum of another file', '/helm', `${sha256('program')}  other\n`, /has no checksum for helm/],
    ['a web page for a checksum', '/helm', '<html>Sign in</html>', /has no checksum for helm/],
    ['a missing release', '/gone/helm', sha256('program'), /answered 404/],
    ['a cut connection', '/cut/helm', sha256('program'), /Could not install helm/],
  ])('%s installs nothing', async (_, path, checksums, message) => {
    files.set('/helm', 'program');
    publish(path, checksums);
    await expect(findProgram('helm')).rejects.toThrow(message);
    expect(cacheEntries()).toEqual([]);
  });

  test('a program without a release names the conda clients', async () => {
    await expect(findProgram('moto_server')).rejects.toThrow(/no download.*micromamba, mamba, conda/);
  });
});
