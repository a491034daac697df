import packageJson from '../../package.json' with { type: 'json' };
import type { Platform } from '../../src/engine/program-sources.ts';

export const PLATFORMS: Platform[] = [
  { os: 'darwin', arch: 'arm64' },
  { os: 'darwin', arch: 'amd64' },
  { os: 'linux', arch: 'arm64' },
  { os: 'linux', arch: 'amd64' },
];

export const archiveName = ({ os, arch }: Platform): string => `winddown-${packageJson.version}-${os}-${arch}.tar.gz`;
