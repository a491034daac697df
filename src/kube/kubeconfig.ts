import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { decodeText } from '../model/encoding.ts';
import { ClusterAccessError, InputError, messageOf } from '../model/errors.ts';
import { parseFrom } from '../model/input.ts';
import { IN_CLUSTER } from '../model/receipt-hints.ts';
import { parseDocuments } from '../model/yaml.ts';
import { type Impersonation, impersonationIn } from './impersonation.ts';

export type Env = Record<string, string | undefined>;

export interface ClusterChoice {
  /** Default: `KUBECONFIG`, then `~/.kube/config`, then the Pod's own service account. */
  kubeconfig?: string;
  context?: string;
}

// YAML reads 007 as 7, which is another namespace or user.
const Text = z.string({ error: ({ input }) => (input == null ? 'is missing' : 'must be text: quote it') });
/** Go writes an unset field as null. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
const text = optional(Text);
/** Names are only compared with each other. */
const Name = z.union([Text, z.number().transform(String)], { error: 'must be a name' });

const hasScheme = (server: string): boolean => /^https?:\/\//.test(server);
/** A URL, or a bare `host:port`. */
const isServer = (server: string): boolean =>
  hasScheme(server) ? URL.canParse(server) : /^[^/]+\/?$/.test(server) && URL.canParse(`http://${server}`);

// The cluster is loose, since a plugin may be given its extensions.
const ENTRIES = {
  context: z.object({ cluster: Name, user: optional(Name), namespace: text }),
  cluster: z.looseObject({
    server: Text.refine(isServer, 'is not a valid server URL'),
    'certificate-authority': text,
    'certificate-authority-data': text,
    'insecure-skip-tls-verify': optional(z.boolean()),
    'tls-server-name': text,
    'proxy-url': optional(Text.refine((url) => !url || URL.canParse(url), 'is not a valid URL')),
  }),
  user: z.object({
    'client-certificate': text,
    'client-certificate-data': text,
    'client-key': text,
    'client-key-data': text,
    token: text,
    tokenFile: text,
    username: text,
    password: text,
    as: text,
    'as-uid': text,
    'as-groups': optional(z.array(Text)),
    'as-user-extra': optional(z.record(z.string(), z.array(Text))),
    'auth-provider': optional(z.looseObject({})),
    exec: optional(
      z.looseObject({
        apiVersion: text,
        command: Text,
        args: optional(z.array(Text)),
        env: optional(z.array(z.object({ name: Text, value: Text }))),
        provideClusterInfo: optional(z.boolean()),
      }),
    ),
  }),
};
type Entries = { [Key in keyof typeof ENTRIES]: z.infer<(typeof ENTRIES)[Key]> };

/** The file that holds a named entry. */
export interface EntrySource {
  path: string;
  name: string;
}

/** One context of a kubeconfig, with every path made absolute. It may hold secrets. */
export interface ClusterConfig {
  /** The files that it came from. */
  paths: string[];
  context: string;
  namespace: string;
  cluster: Entries['cluster'];
  /** No file gives a `tokenSource`. It is asked every few seconds, and must answer with a token that is still valid. */
  user: Entries['user'] & { tokenSource?(): Promise<string> };
  /** Where refreshed tokens are saved. */
  userSource?: EntrySource;
  /** What the caller has asked for. It has been applied to `user`. */
  impersonation?: Impersonation;
  /** On a shared worker: the name by which its callers know this cluster. They have neither its files nor its context. */
  profile?: string;
}

type KubeconfigFile = { path: string } & Record<string, unknown>;

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

export class NoKubeconfigError extends ClusterAccessError {}

function readKubeconfig(path: string): KubeconfigFile {
  let text: string;
  try {
    text = decodeText(readFileSync(path));
  } catch (error) {
    throw new InputError(`cannot read the kubeconfig: ${messageOf(error)}`);
  }
  return { ...(parseDocuments(text, path)[0]?.value as object), path };
}

/** A path such as /dev/fd/63 means something only to the command that gave it. */
export const isProcessPath = (path: string): boolean => /^\/(dev\/(?!shm\/)|proc\/)/.test(path);

/** The first entry of that name, and the path of its file. */
function findEntry<Key extends keyof Entries>(files: KubeconfigFile[], key: Key, name: string): [Entries[Key], string] {
  for (const { path, [`${key}s` as string]: entries } of files) {
    const entry = Array.isArray(entries) && entries.find((named) => Name.safeParse(named?.name).data === name);
    if (entry) return [parseFrom(`${key} "${name}" in ${path}`, ENTRIES[key], entry[key] ?? {}) as Entries[Key], path];
  }
  throw new InputError(`${key} "${name}" is not in ${files.map(({ path }) => path).join(', ') || 'any kubeconfig'}`);
}

/** A user's entry as its file has it now. Its paths are as they are written. */
export const readUser = ({ path, name }: EntrySource): Entries['user'] =>
  findEntry([readKubeconfig(path)], 'user', name)[0];

/** client-go's rule for a bare `host:port`: it means HTTPS if anything about TLS is set. */
function serverUrl(cluster: Entries['cluster'], user: Entries['user']): string {
  if (hasScheme(cluster.server)) return cluster.server;
  const usesTls =
    cluster['certificate-authority'] ||
    cluster['certificate-authority-data'] ||
    cluster['insecure-skip-tls-verify'] ||
    user['client-certificate'] ||
    user['client-certificate-data'];
  return `${usesTls ? 'https' : 'http'}://${cluster.server}`;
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
    context: IN_CLUSTER,
    namespace: readFileSync(namespaceFile, 'utf8').trim(),
    cluster: {
      server: `https://${host.includes(':') ? `[${host}]` : host}:${port}`,
      'certificate-authority': join(directory, 'ca.crt'),
    },
    user: { tokenFile: join(directory, 'token') },
  };
}

function readClusterConfig(choice: ClusterChoice, env: Env): ClusterConfig {
  // An unset shell variable must not select the current cluster instead.
  const blank = (['kubeconfig', 'context'] as const).find((field) => choice[field] === '');
  if (blank) throw new InputError(`--${blank} is empty`);
  const candidates = (env.KUBECONFIG || join(env.HOME ?? homedir(), '.kube', 'config')).split(delimiter);
  const given = choice.kubeconfig ? [choice.kubeconfig] : candidates.filter((path) => path && existsSync(path));
  const paths = given.map((path) => resolve(path));
  if (paths.length === 0 && !choice.context) return inCluster(env, candidates);
  const files = paths.map(readKubeconfig);
  const where = paths.join(', ') || 'any kubeconfig';

  const current = choice.context ?? files.find((file) => file['current-context'])?.['current-context'];
  if (!current) throw new InputError(`${where} sets no current context: pass --context`);
  const name = parseFrom(`current-context in ${where}`, Name, current);
  const [context] = findEntry(files, 'context', name);
  const [cluster, clusterFile] = findEntry(files, 'cluster', context.cluster);
  const [user, userFile] = context.user ? findEntry(files, 'user', context.user) : [{} as Entries['user'], ''];

  cluster.server = serverUrl(cluster, user);
  cluster['certificate-authority'] &&= resolve(dirname(clusterFile), cluster['certificate-authority']);
  for (const field of ['client-certificate', 'client-key', 'tokenFile'] as const) {
    user[field] &&= resolve(dirname(userFile), user[field]);
  }
  if (user.exec?.command.includes('/')) user.exec.command = resolve(dirname(userFile), user.exec.command);
  const userSource = context.user ? { path: userFile, name: context.user } : undefined;
  return { paths, context: name, namespace: context.namespace || 'default', cluster, user, userSource };
}

/** As in kubectl, each part that is given replaces that part of the kubeconfig's user. */
export function impersonate(config: ClusterConfig, wanted: Impersonation = {}): ClusterConfig {
  const impersonation = impersonationIn(wanted);
  if (!impersonation) return config;
  const { as = config.user.as, asGroups, asUid } = impersonation;
  if (!as) throw new InputError('--as-group and --as-uid need a user to impersonate: pass --as');
  const user = {
    ...config.user,
    as,
    ...(asGroups?.length && { 'as-groups': asGroups }),
    ...(asUid && { 'as-uid': asUid }),
  };
  return { ...config, user, impersonation };
}

/** Picks the context as kubectl does: of several files, the first to set a name or a current context wins. */
export function loadClusterConfig(choice: ClusterChoice, env: Env): ClusterConfig {
  try {
    return readClusterConfig(choice, env);
  } catch (error) {
    throw error instanceof InputError && !(error instanceof ClusterAccessError)
      ? new ClusterAccessError(error.message)
      : error;
  }
}

/** The same choice with its context named, so that a later `kubectl config use-context` does not move it. */
export const pinContext = ({ kubeconfig }: ClusterChoice, { paths, context }: ClusterConfig): ClusterChoice => ({
  kubeconfig,
  context: paths.length > 0 ? context : undefined,
});
