import { type Program, TEMPORAL_PROGRAM } from '../../src/engine/program-sources.ts';
import { locateProgram } from '../../src/engine/programs.ts';

type ProgramSource = Omit<Program, 'name'>;

const onLinuxAmd64 = (spec: string, sha256: string) => ({ 'linux-amd64': { spec, sha256 } });

/** Kubernetes publishes its servers for Linux alone, and its changelog lists checksums only of their common archive. */
const kubernetesServer = (program: string): ProgramSource => ({
  version: '1.34.3',
  conda: ['kubernetes-server=1.34'],
  condaBuilds: onLinuxAmd64(
    'kubernetes-server=1.34.3=h6950dcc_0',
    '631a0431adb3dde7c9599b4dc0f8b8b2c53d2c7bb3b1dc558f66adef0024c907',
  ),
  release: {
    checksums: {
      'linux-amd64':
        'sha512:6dacc62cf3def4873c680bd308fa88eb0ee857e4ca4e19723921172f7e6d4f7f774ea7742d59fa051807856896affb4fe86e55fc2612e2c3f729e5e10cde3200',
      'linux-arm64':
        'sha512:788e89509219b22e08ec436bc4ba39ccf47237b78253bdb26b1d2287c22d2edabacb8f2102d657fd259e3c7d2d2b671ba33ca60383beabd480873bcc30773d7b',
    },
    locate: (version, { os, arch }) => ({
      url: `https://dl.k8s.io/v${version}/kubernetes-server-${os}-${arch}.tar.gz`,
      member: `kubernetes/server/bin/${program}`,
    }),
  },
});

/** The programs that tests and benchmarks run. */
export const programSources = {
  temporal: TEMPORAL_PROGRAM,
  etcd: {
    version: '3.6.8',
    // conda-forge lags behind etcd's own releases.
    conda: ['etcd>=3.4'],
    condaBuilds: onLinuxAmd64(
      'etcd=3.4.16=ha8f183a_0',
      '0ecaf7feef2caa0eb0d9f7fb5054c40a54d269167020ec870f8697617361e8a4',
    ),
    release: {
      // etcd only serves kube-apiserver here.
      checksums: {
        'linux-amd64': 'sha256:cf9cfe91a4856cb90eed9c99e6aee4b708db2c7888b88a6f116281f04b0ea693',
        'linux-arm64': 'sha256:438f56a700d17ce761510a3e63e6fa5c1d587b2dd4d7a22c179c09a649366760',
      },
      locate(version, { os, arch }) {
        const folder = `etcd-v${version}-${os}-${arch}`;
        const url = `https://github.com/etcd-io/etcd/releases/download/v${version}/${folder}.tar.gz`;
        return { url, member: `${folder}/etcd` };
      },
    },
  },
  'kube-apiserver': kubernetesServer('kube-apiserver'),
  'kube-controller-manager': kubernetesServer('kube-controller-manager'),
  kubectl: {
    version: '1.34.3',
    conda: ['kubernetes-client=1.34'],
    condaBuilds: onLinuxAmd64(
      'kubernetes-client=1.34.3=h6950dcc_0',
      '1d64241b9bc5bd6513094543b98e19ce80918b9df392cee6e001aebaafadcc8e',
    ),
    release: {
      checksums: {
        'darwin-amd64': 'sha256:657afbd0e653c4ce3af1b5a645a4eaba282cf8eb2bcda7191ff60866e50e4d7f',
        'darwin-arm64': 'sha256:e51367d2107d605f4edd7c2fb25897b0c0695a7de1a9f9d04cd6c9356b890b14',
        'linux-amd64': 'sha256:ab60ca5f0fd60c1eb81b52909e67060e3ba0bd27e55a8ac147cbc2172ff14212',
        'linux-arm64': 'sha256:46913a7aa0327f6cc2e1cc2775d53c4a2af5e52f7fd8dacbfbfd098e757f19e9',
      },
      locate: (version, { os, arch }) => ({ url: `https://dl.k8s.io/release/v${version}/bin/${os}/${arch}/kubectl` }),
    },
  },
  helm: {
    version: '4.2.0',
    conda: ['kubernetes-helm=4.2'],
    condaBuilds: onLinuxAmd64(
      'kubernetes-helm=4.2.0=h519d9b9_0',
      '3ffe57d53a8e727ac8c896efad0c2cd334bda2aa9d79332a0b63beccbbff693b',
    ),
    release: {
      checksums: {
        'darwin-amd64': 'sha256:1376ea697140e4db316736e760d5a47d12afc1524dce704476ef06fd7fdeddc6',
        'darwin-arm64': 'sha256:f13f959015447b6bc309f9fd506509926543988a39035c088b52522ec95e2acb',
        'linux-amd64': 'sha256:97dbeb971be4ac4b27e3839976d9564c0fb35c6f3b1da89dd1e292d236af4096',
        'linux-arm64': 'sha256:1f8de130dfbd04de64978e7b852a7a547be1404956a366608276d2520b678670',
      },
      locate: (version, { os, arch }) => ({
        url: `https://get.helm.sh/helm-v${version}-${os}-${arch}.tar.gz`,
        member: `${os}-${arch}/helm`,
      }),
    },
  },
  moto_server: {
    version: '5.1.22',
    conda: ['moto=5.1.22', 'flask', 'flask-cors', 'boto3'],
    condaBuilds: onLinuxAmd64(
      'moto=5.1.22=pyhd8ed1ab_0',
      '1829b4617fe59707d5ce0352ee1d254db6bd9352e05c5b8c29b92cd254ef9e8d',
    ),
  },
  'docker-compose': {
    version: '5.5.1',
    conda: ['docker-compose=5.5'],
    condaBuilds: onLinuxAmd64(
      'docker-compose=5.5.1=hfc2019e_0',
      '3e0d851dd1a79de75ae7b07d4821179dac2724d870a76b207a6832670bec1bc0',
    ),
    release: {
      checksums: {
        'darwin-amd64': 'sha256:a264d61e824bf08a78867e59cdf32eb09f0aee9ecdf9f6ebfa43f76dc52880f1',
        'darwin-arm64': 'sha256:998735c9b6fe68a4f05895e6ea73d71ad06f9fc7046383ad89e47346781b6af5',
        'linux-amd64': 'sha256:db1889184726840f75c4f9c001048430d4f25b3be3cb084d3ddd762bc0aed576',
        'linux-arm64': 'sha256:732e3a84c1a0f67256ce80bc2598a24546b10ca05f9faa97efceb1171ece2ef7',
      },
      locate(version, { os, arch }) {
        const machine = arch === 'amd64' ? 'x86_64' : 'aarch64';
        return {
          url: `https://github.com/docker/compose/releases/download/v${version}/docker-compose-${os}-${machine}`,
        };
      },
    },
  },
  actionlint: {
    version: '1.7.12',
    conda: ['actionlint=1.7'],
    condaBuilds: onLinuxAmd64(
      'actionlint=1.7.12=h8bc977c_0',
      '1fff5ee0d83045ef90104ca83f52b4c44feb4ab2036fc7903fe9733f50721209',
    ),
    release: {
      checksums: {
        'darwin-amd64': 'sha256:5b44c3bc2255115c9b69e30efc0fecdf498fdb63c5d58e17084fd5f16324c644',
        'darwin-arm64': 'sha256:aba9ced2dee8d27fecca3dc7feb1a7f9a52caefa1eb46f3271ea66b6e0e6953f',
        'linux-amd64': 'sha256:8aca8db96f1b94770f1b0d72b6dddcb1ebb8123cb3712530b08cc387b349a3d8',
        'linux-arm64': 'sha256:325e971b6ba9bfa504672e29be93c24981eeb1c07576d730e9f7c8805afff0c6',
      },
      locate: (version, { os, arch }) => ({
        url: `https://github.com/rhysd/actionlint/releases/download/v${version}/actionlint_${version}_${os}_${arch}.tar.gz`,
        member: 'actionlint',
      }),
    },
  },
} satisfies Record<string, ProgramSource>;

export const findProgram = (name: keyof typeof programSources, onProgress?: (line: string) => void) =>
  locateProgram({ ...programSources[name], name }, onProgress);
