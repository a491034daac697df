// Writes the krew manifest and the Homebrew formula for the archives in a folder.
import { hash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { dump } from 'js-yaml';
import packageJson from '../../package.json' with { type: 'json' };
import type { Platform } from '../../src/engine/program-sources.ts';
import { archiveName, PLATFORMS } from './names.ts';

interface Download extends Platform {
  url: string;
  sha256: string;
}

const { version, description, license } = packageJson;

function krewManifest(downloads: Download[], homepage: string | undefined): string {
  const spec = {
    version: `v${version}`,
    ...(homepage && { homepage }),
    shortDescription: 'Delete things in order, durably and as planned',
    description: `${description}.`,
    caveats: 'Where winddown suggests a command, type "kubectl winddown" in place of "winddown".',
    platforms: downloads.map(({ os, arch, url, sha256 }) => ({
      selector: { matchLabels: { os, arch } },
      uri: url,
      sha256,
      files: [{ from: 'winddown/*', to: '.' }],
      bin: 'bin/kubectl-winddown',
    })),
  };
  const plugin = { apiVersion: 'krew.googlecontainertools.github.com/v1alpha2', kind: 'Plugin' };
  return dump({ ...plugin, metadata: { name: 'winddown' }, spec }, { lineWidth: -1 });
}

const ON = { darwin: 'on_macos', linux: 'on_linux', amd64: 'on_intel', arm64: 'on_arm' };

const block = (head: string, lines: string[]): string[] => [head, ...lines.map((line) => line && `  ${line}`), 'end'];

function homebrewFormula(downloads: Download[], homepage: string | undefined): string {
  const sources = [...Map.groupBy(downloads, ({ os }) => os)].flatMap(([os, ofSystem]) => [
    ...block(
      `${ON[os]} do`,
      ofSystem.flatMap(({ arch, url, sha256 }) => block(`${ON[arch]} do`, [`url "${url}"`, `sha256 "${sha256}"`])),
    ),
    '',
  ]);
  const formula = block('class Winddown < Formula', [
    `desc "${description}"`,
    ...(homepage ? [`homepage "${homepage}"`] : []),
    `version "${version}"`,
    `license "${license}"`,
    '',
    ...sources,
    ...block('def install', [
      'libexec.install Dir["*"]',
      'bin.install_symlink libexec/"bin/winddown", libexec/"bin/kubectl-winddown"',
    ]),
    '',
    ...block('test do', ['assert_equal version.to_s, shell_output("#{bin}/winddown --version").strip']),
  ]);
  return `${formula.join('\n')}\n`;
}

/** Parsing escapes quotes, and without `#` nothing in the address is code to Ruby. */
function webAddress(text: string): string {
  const href = URL.parse(text)?.href;
  if (!href || !/^https?:[^?#"]+$/.test(href))
    throw new InvalidArgumentError('It must be an http or https address with no query and no fragment.');
  return href.replace(/\/+$/, '');
}

const command = new Command('npm run manifests --')
  .requiredOption('--url <address>', 'the folder from which users will download the archives', webAddress)
  .option('--homepage <address>', "the project's page", webAddress)
  .option('--folder <path>', 'where the archives are, and the manifests go', 'release')
  .parse();
const { url, homepage, folder } = command.opts<{ url: string; homepage?: string; folder: string }>();

const downloads = PLATFORMS.filter((platform) => existsSync(join(folder, archiveName(platform)))).map((platform) => ({
  ...platform,
  url: `${url}/${archiveName(platform)}`,
  sha256: hash('sha256', readFileSync(join(folder, archiveName(platform)))),
}));
if (downloads.length === 0)
  command.error(`error: ${folder} has no archive of version ${version}. Run: npm run archive`);

writeFileSync(join(folder, 'winddown.yaml'), krewManifest(downloads, homepage));
writeFileSync(join(folder, 'winddown.rb'), homebrewFormula(downloads, homepage));
console.log(
  `Wrote winddown.yaml and winddown.rb in ${folder}, for ${downloads.map(({ os, arch }) => `${os}/${arch}`).join(', ')}`,
);
