export interface Platform {
  os: 'linux' | 'darwin';
  arch: 'amd64' | 'arm64';
}

/** This machine, in the words that releases use, unless it is one that winddown does not run on. */
export function thisPlatform(): Platform | undefined {
  const os = process.platform;
  const arch = process.arch === 'x64' ? 'amd64' : process.arch;
  return (os === 'linux' || os === 'darwin') && (arch === 'amd64' || arch === 'arm64') ? { os, arch } : undefined;
}

export interface Release {
  url: string;
  /** A bare SHA-256 digest, or lines as `sha256sum` prints them. */
  checksumUrl: string;
  /** The program's path inside a .tar.gz. Without it, the download is the program. */
  member?: string;
  /** The path of a licence beside `member`, to be kept with the program. */
  licence?: string;
}

export interface Program {
  name: string;
  version: string;
  /** conda-forge package specs. */
  conda: string[];
  /** The makers' own build, where they publish one for the platform. */
  release?: (version: string, platform: Platform) => Release | undefined;
}

export const TEMPORAL_PROGRAM: Program = {
  name: 'temporal',
  version: '1.7.0',
  conda: ['temporalio-cli=1.7'],
  release(version, { os, arch }) {
    const base = `https://github.com/temporalio/cli/releases/download/v${version}`;
    const url = `${base}/temporal_cli_${version}_${os}_${arch}.tar.gz`;
    return { url, checksumUrl: `${base}/checksums.txt`, member: 'temporal', licence: 'LICENSE' };
  },
};
