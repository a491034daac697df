import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { InputError, messageOf } from '../model/errors.ts';
import { parseDocuments } from '../model/manifests.ts';

export type Env = Record<string, string | undefined>;

export interface ClusterChoice {
  /** Default: `KUBECONFIG`, then `~/.kube/config`, then the Pod's own service account. */
  kubeconfig?: string;
  context?: string;
}

interface ClusterEntry {
  server: string;
  'certificate-authority'?: string;
  'certificate-authority-data'?: string;
  'insecure-skip-tls-verify'?: boolean;
  'tls-server-name'?: string;
  'proxy-url'?: string;
}

interface UserEntry {
  'client-certificate'?: string;
  'client-certificate-data'?: string;
  'client-key'?: string;
  'client-key-data'?: string;
  token?: string;
  tokenFile?: string;
  username?: string;
  password?: string;
  as?: string;
  'as-uid'?: string;
  'as-groups'?: string[];
  'auth-provider'?: object;
  exec?: {
    apiVersion?: string;
    command: string;
    args?: string[];
    env?: { name: string; value: string }[] | null;
    provideClusterInfo?: boolean;
  };
}

/** One context of a kubeconfig, with every path made absolute. It may hold secrets. */
export interface ClusterConfig {
  /** The files that it came from. */
  paths: string[];
  context: string;
  namespace: string;
  cluster: ClusterEntry;
  user: UserEntry;
}

interface Entries {
  cluster: ClusterEntry;
  user: UserEntry;
  context: { cluster: string; user?: string; namespace?: string };
}

type KubeconfigFile = { path: string; 'current-context'?: string } & {
  [Key in keyof Entries as `${Key}s`]?: ({ name: string } & Partial<Pick<Entries, Key>>)[];
};

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

export class NoKubeconfigError extends InputError {}

function readKubeconfig(path: string): KubeconfigFile {
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new InputError(`cannot read the kubeconfig: ${messageOf(error)}`);
  }
  return { ...(parseDocuments(text, path)[0]?.value as object), path };
}

function inCluster(env: Env, lookedAt: string[]): ClusterConfig {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = env;
  const directory = env.WINDDOWN_SERVICE_ACCOUNT_DIR ?? SERVICE_ACCOUNT;
  const namespaceFile = join(directory, 'namespace');
  if (!host || !existsSync(namespaceFile)) {
    throw new NoKubeconfigError(`no kubeconfig at ${lookedAt.join(', ')}: set KUBECONFIG or pass --kubeconfig`);
  }
  return {
    paths: [],
    context: 'in-cluster',
    namespace: readFileSync(namespaceFile, 'utf8').trim(),
    cluster: {
      server: `https://${host.includes(':') ? `[${host}]` : host}:${port}`,
      'certificate-authority': join(directory, 'ca.crt'),
    },
    user: { tokenFile: join(directory, 'token') },
  };
}

/** Picks the context as kubectl does: of several files, the first to set a name or a current context wins. */
export function loadClusterConfig(choice: ClusterChoice, env: Env): ClusterConfig {
  // An unset shell variable must not select the current cluster instead.
  const blank = (['kubeconfig', 'context'] as const).find((field) => choice[field] === '');
  if (blank) throw new InputError(`--${blank} is empty`);
  const candidates = (env.KUBECONFIG || join(env.HOME ?? homedir(), '.kube', 'config')).split(delimiter);
  const given = choice.kubeconfig ? [choice.kubeconfig] : candidates.filter((path) => path && existsSync(path));
  const paths = given.map((path) => resolve(path));
  if (paths.length === 0 && !choice.context) return inCluster(env, candidates);
  const files = paths.map(readKubeconfig);
  const where = paths.join(', ') || 'any kubeconfig';

  const find = <Key extends keyof Entries>(key: Key, name: string): [Entries[Key], string] => {
    for (const file of files) {
      const entries: unknown = file[`${key}s`];
      const entry = Array.isArray(entries) ? entries.find((named) => String(named?.name) === String(name)) : undefined;
      if (entry) return [{ ...entry[key] }, dirname(file.path)];
    }
    throw new InputError(`${key} "${name}" is not in ${where}`);
  };

  const name = choice.context ?? files.find((file) => file['current-context'])?.['current-context'];
  if (!name) throw new InputError(`${where} sets no current context: pass --context`);
  const [context] = find('context', name);
  const [cluster, clusterDirectory] = find('cluster', context.cluster);
  const [user, userDirectory] = context.user ? find('user', context.user) : [{} as UserEntry, ''];
  if (!/^https?:\/\//.test(cluster.server) || !URL.canParse(cluster.server)) {
    throw new InputError(`cluster "${context.cluster}" in ${where} has no valid server URL`);
  }

  // YAML reads 007 as 7, which is another namespace.
  if (typeof (context.namespace ?? '') !== 'string') {
    throw new InputError(`the namespace of context "${name}" in ${where} must be text: quote it`);
  }

  cluster['certificate-authority'] &&= resolve(clusterDirectory, cluster['certificate-authority']);
  for (const field of ['client-certificate', 'client-key', 'tokenFile'] as const) {
    user[field] &&= resolve(userDirectory, user[field]);
  }
  if (user.exec?.command?.includes('/')) user.exec.command = resolve(userDirectory, user.exec.command);
  return { paths, context: String(name), namespace: context.namespace || 'default', cluster, user };
}
