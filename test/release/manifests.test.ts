import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, it, onTestFinished } from 'vitest';
import packageJson from '../../package.json' with { type: 'json' };

const { version } = packageJson;
const ADDRESS = 'https://downloads.example.com/v1';

/** Each archive's content is its name. */
function generate(archives: string[], ...flags: string[]) {
  const folder = mkdtempSync(join(tmpdir(), 'winddown-manifests-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of archives) writeFileSync(join(folder, name), name);
  const args = ['scripts/archive/manifests.ts', '--folder', folder, ...flags];
  const { status, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  return { status, stderr, files: readdirSync(folder), read: (name) => readFileSync(join(folder, name), 'utf8') };
}

it('gives each platform the address and checksum of its own archive', () => {
  const platforms = [
    ['darwin', 'arm64', 'macos', 'arm'],
    ['darwin', 'amd64', 'macos', 'intel'],
    ['linux', 'arm64', 'linux', 'arm'],
    ['linux', 'amd64', 'linux', 'intel'],
  ];
  const nameOf = ([os, arch]: string[]) => `winddown-${version}-${os}-${arch}.tar.gz`;
  const archives = [...platforms.map(nameOf), 'winddown-0.0.1-linux-amd64.tar.gz'];
  const { status, stderr, read } = generate(archives, '--url', `${ADDRESS}/`, '--homepage', 'https://example.com/w');
  expect(status, stderr).toBe(0);

  expect(load(read('winddown.yaml'))).toMatchObject({
    apiVersion: 'krew.googlecontainertools.github.com/v1alpha2',
    kind: 'Plugin',
    metadata: { name: 'winddown' },
    spec: {
      version: `v${version}`,
      homepage: 'https://example.com/w',
      platforms: platforms.map((platform) => ({
        selector: { matchLabels: { os: platform[0], arch: platform[1] } },
        uri: `${ADDRESS}/${nameOf(platform)}`,
        sha256: hash('sha256', nameOf(platform)),
      })),
    },
  });
  for (const platform of platforms) {
    const [system] = new RegExp(`^  on_${platform[2]} do$.*?^  end$`, 'ms').exec(read('winddown.rb'));
    const lines = [
      `on_${platform[3]} do`,
      `url "${ADDRESS}/${nameOf(platform)}"`,
      `sha256 "${hash('sha256', nameOf(platform))}"`,
    ];
    expect(system).toContain(lines.join('\n      '));
  }
});

it.for([
  ['no address', [], "required option '--url <address>'"],
  ['a path for an address', ['--url', 'release'], 'It must be an http or https address'],
  ['an address that Ruby would interpolate', ['--url', `${ADDRESS}/#{name}`], 'It must be an http or https address'],
  ['no archive', ['--url', ADDRESS], `has no archive of version ${version}`],
] as const)('writes nothing when given %s', ([, flags, message]) => {
  expect(generate([], ...flags)).toMatchObject({ status: 1, stderr: expect.stringContaining(message), files: [] });
});
