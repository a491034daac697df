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

export type ByPlatform<T> = Partial<Record<`${Platform['os']}-${Platform['arch']}`, T>>;

/** A digest in hexadecimal, after the name of its algorithm. */
export type Checksum = `${'sha256' | 'sha512'}:${string}`;

export interface Release {
  url: string;
  /** The program's path inside a .tar.gz. Without it, the download is the program. */
  member?: string;
  /** The path of a licence beside `member`, to be kept with the program. */
  licence?: string;
}

export interface CondaBuild {
  /** As `NAME=VERSION=BUILD`. */
  spec: string;
  sha256: string;
}

/** Checksums are pinned here, because one that is fetched with a file would be replaced together with it. */
export interface Program {
  name: string;
  version: string;
  /** conda-forge package specs. */
  conda: string[];
  /** The one build of the program's own package that is accepted on a platform. */
  condaBuilds?: ByPlatform<CondaBuild>;
  /** The makers' own build. It is downloaded only on the platforms that have a checksum. */
  release?: { checksums: ByPlatform<Checksum>; locate(version: string, platform: Platform): Release };
}

export const TEMPORAL_PROGRAM: Program = {
  name: 'temporal',
  version: '1.7.0',
  conda: ['temporalio-cli=1.7'],
  condaBuilds: {
    'linux-amd64': {
      spec: 'temporalio-cli=1.7.0=h643be8f_0',
      sha256: 'e9f74c86435a94c29c3dd4118c68743d0e6ab871fb58a1413899a79a3b97eb72',
    },
  },
  release: {
    checksums: {
      'darwin-amd64': 'sha256:a289156e464bdbb667a125b5e94abeab98a74814771ea4828731970cab4e907c',
      'darwin-arm64': 'sha256:88a59ea7b1a51309a873e2a914360865123d5b36528d55f8d7c34c6d79007fda',
      'linux-amd64': 'sha256:8b5de72e622f4ae062d0d5d948ca398de6212d63b2f25766a1cb810a3dc2d0ed',
      'linux-arm64': 'sha256:f78d8cf0353b4e04c9024f11e66eaba372f07efe9956de0f41cf03bd31c302f3',
    },
    locate: (version, { os, arch }) => ({
      url: `https://github.com/temporalio/cli/releases/download/v${version}/temporal_cli_${version}_${os}_${arch}.tar.gz`,
      member: 'temporal',
      licence: 'LICENSE',
    }),
  },
};
