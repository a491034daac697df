import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { reservePort } from '../../src/engine/ports.ts';
import { connect } from './cluster.ts';
import { type Access, writeKubeconfig } from './kubeconfig.ts';
import { findProgram } from './programs.ts';
import { ServerGroup } from './servers.ts';

export interface ControlPlaneOptions {
  /** `false` leaves out kube-controller-manager: nothing is garbage collected and no namespace finishes terminating. */
  controllers?: boolean;
  /** Logs every write as a line of JSON. `token` is the user `admin`; the controllers are `controller-manager`. */
  audit?: boolean;
  /** Runs before the controllers start, so the garbage collector knows at once of the CRDs that it installs. */
  prepare?: (access: Access) => Promise<unknown>;
  /** Reaches webhooks and APIServices through ExternalName Services, which is how one can lead to loopback. */
  externalNames?: boolean;
  /** Hears of programs being installed. */
  onProgress?: (line: string) => void;
}

export interface ControlPlaneAccess extends Access {
  /** The path of an administrator's kubeconfig. */
  kubeconfig: string;
  auditLog?: string;
}

export interface ControlPlane extends ControlPlaneAccess {
  /** Kills kube-apiserver and resolves when it is back, with the same address, certificate and data. */
  restartApiServer(): Promise<void>;
  stop(): Promise<void>;
}

/** All that are on by default, except those that would wait for a kubelet or a cloud. */
const CONTROLLERS = [
  '*',
  '-node-lifecycle-controller',
  '-node-ipam-controller',
  '-node-route-controller',
  '-cloud-node-lifecycle-controller',
  '-service-lb-controller',
];

const SIGNING_KEY = 'service-accounts.key';

const WRITES = ['create', 'update', 'patch', 'delete', 'deletecollection'];

const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [
    {
      level: 'Metadata',
      verbs: ['create', 'update', 'patch'],
      resources: [
        { group: '', resources: ['secrets'] },
        { group: 'authentication.k8s.io', resources: ['tokenreviews'] },
      ],
    },
    { level: 'Request', verbs: WRITES },
  ],
};

/**
 * Starts a throwaway control plane on loopback. It has no scheduler or kubelet, so Pods stay Pending and go at once.
 * The garbage collector learns of a new CRD within 30 s, and a deleted namespace takes at least 5 s to go.
 */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const servers = new ServerGroup('control-plane');
  try {
    return await startIn(servers, options);
  } catch (error) {
    await servers.stop();
    throw error;
  }
}

/** The paths of the API server's self-signed certificate and its key, which are valid for any port of 127.0.0.1. */
export function servingCertificate({ kubeconfig }: { kubeconfig: string }) {
  return certificateIn(dirname(kubeconfig));
}

function certificateIn(folder: string) {
  return { cert: join(folder, 'apiserver.crt'), key: join(folder, 'apiserver.key') };
}

async function startIn(servers: ServerGroup, options: ControlPlaneOptions): Promise<ControlPlane> {
  const { controllers = true, audit = false, onProgress } = options;
  const { folder } = servers;
  const etcd = await findProgram('etcd', onProgress);
  const apiServer = await findProgram('kube-apiserver', onProgress);
  const [port, etcdPort, peerPort] = await Promise.all([reservePort(), reservePort(), reservePort()]);
  const etcdUrl = `http://127.0.0.1:${etcdPort}`;
  await startEtcd(servers, etcd, etcdUrl, `http://127.0.0.1:${peerPort}`);

  const token = randomUUID();
  const controllerToken = randomUUID();
  const auditLog = audit ? join(folder, 'audit.log') : undefined;
  const flags = [
    `--etcd-servers=${etcdUrl}`,
    `--secure-port=${port}`,
    // Webhooks and APIServices are reached through their endpoints, so a Service without any fails with no dialling.
    `--enable-aggregator-routing=${!options.externalNames}`,
    ...apiServerFlags(folder, { admin: token, 'controller-manager': controllerToken }),
    ...(auditLog ? auditFlags(folder, auditLog) : []),
  ];
  const access = () => ({
    server: `https://127.0.0.1:${port}`,
    ca: readFileSync(certificateIn(folder).cert, 'utf8'),
    token,
  });
  const startApiServer = () =>
    servers.start(apiServer, flags, () => serves(access(), '/readyz', '/api/v1/namespaces/default'));
  let running = await startApiServer();
  await options.prepare?.(access());

  if (controllers) {
    const kubeconfig = writeKubeconfig(folder, { ...access(), token: controllerToken });
    await servers.start(await findProgram('kube-controller-manager', onProgress), controllerFlags(kubeconfig), () =>
      serves(access(), '/api/v1/namespaces/default/serviceaccounts/default'),
    );
  }

  return {
    ...access(),
    kubeconfig: writeKubeconfig(folder, access()),
    auditLog,
    async restartApiServer() {
      await servers.kill(running);
      running = await startApiServer();
    },
    stop: () => servers.stop(),
  };
}

async function startEtcd(servers: ServerGroup, program: string, url: string, peerUrl: string): Promise<void> {
  const flags = [
    `--data-dir=${join(servers.folder, 'etcd')}`,
    `--listen-client-urls=${url}`,
    `--advertise-client-urls=${url}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
    `--quota-backend-bytes=${8 * 2 ** 30}`,
    '--heartbeat-interval=50',
    '--election-timeout=250',
  ];
  // As variables, these are ignored by a version that lacks them; as flags, they would stop it.
  const env = { ETCD_UNSAFE_NO_FSYNC: 'true', ETCD_UNSUPPORTED_ARCH: process.arch };
  await servers.start(program, flags, async () => (await fetch(`${url}/health`)).ok, env);
}

function apiServerFlags(folder: string, tokens: Record<string, string>): string[] {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const signingKey = write(folder, SIGNING_KEY, privateKey.export({ type: 'sec1', format: 'pem' }));
  const users = Object.entries(tokens).map(([user, token]) => `${token},${user},${user},system:masters\n`);
  return [
    `--cert-dir=${folder}`,
    `--token-auth-file=${write(folder, 'tokens.csv', users.join(''))}`,
    '--authorization-mode=RBAC',
    '--service-account-issuer=https://kubernetes.default.svc',
    `--service-account-key-file=${signingKey}`,
    `--service-account-signing-key-file=${signingKey}`,
    '--disable-admission-plugins=ServiceAccount',
    '--allow-privileged',
    '--profiling=false',
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    // The `kubernetes` Service may not have a loopback endpoint.
    '--endpoint-reconciler-type=none',
    '--service-cluster-ip-range=127.96.0.0/16',
  ];
}

function auditFlags(folder: string, auditLog: string): string[] {
  return [
    `--audit-policy-file=${write(folder, 'audit-policy.json', JSON.stringify(AUDIT_POLICY))}`,
    `--audit-log-path=${auditLog}`,
    // In megabytes. Rotation would hide earlier writes from a reader.
    '--audit-log-maxsize=10000',
  ];
}

function controllerFlags(kubeconfig: string): string[] {
  return [
    `--kubeconfig=${kubeconfig}`,
    `--controllers=${CONTROLLERS.join(',')}`,
    `--root-ca-file=${servingCertificate({ kubeconfig }).cert}`,
    `--service-account-private-key-file=${join(dirname(kubeconfig), SIGNING_KEY)}`,
    // The default is a system folder, which the volume controllers would create.
    `--flex-volume-plugin-dir=${join(dirname(kubeconfig), 'volume-plugins')}`,
    '--leader-elect=false',
    '--secure-port=0',
    '--kube-api-qps=2000',
    '--kube-api-burst=4000',
  ];
}

function write(folder: string, name: string, content: string | Buffer): string {
  const path = join(folder, name);
  writeFileSync(path, content, { mode: 0o600 });
  return path;
}

async function serves(access: Access, ...paths: string[]): Promise<boolean> {
  const cluster = connect(access);
  try {
    const replies = await Promise.all(paths.map((path) => cluster.request('GET', path)));
    return replies.every(({ status }) => status === 200);
  } finally {
    await cluster.close();
  }
}
