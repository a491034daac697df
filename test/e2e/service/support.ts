import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { dump } from 'js-yaml';
import { binding, configMapIn, role, serviceAccount } from '../../support/builders.ts';
import { cluster, eventually, unique, user } from '../../support/e2e.ts';
import { BIN, type Env } from '../../support/sandbox.ts';

export const TOKEN = 'the-token-of-these-tests';
export const FINALIZER = 'example.com/held';

export const inRepository = (path: string) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

export function yamlFile(content: object) {
  const path = join(user.folder, `${unique('settings')}.yaml`);
  writeFileSync(path, dump(content));
  return path;
}

export const configMap = (namespace: string, metadata = {}) =>
  cluster.create(configMapIn(namespace, unique('map'), metadata));

export const release = (object) => cluster.patch(object, { metadata: { finalizers: null } });

export const requestFor = ({ metadata }, more = {}) => ({
  target: { type: 'objects' as const, namespace: metadata.namespace, refs: [`configmap/${metadata.name}`] },
  ...more,
});

/** Credentials that a RoleBinding confines to one namespace, so that they cannot read kube-system. */
export async function confinedKubeconfig(on: typeof cluster, namespace: string, server?: string) {
  const account = serviceAccount('worker', { namespace });
  const rules = [{ apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list', 'watch', 'patch', 'delete'] }];
  const rights = role('worker', { namespace, body: { rules } });
  await on.apply([account, rights, binding(rights, account)]);
  return on.kubeconfigFor({ token: await on.serviceAccountToken(namespace, 'worker'), server });
}

const running = new Set<() => void>();

/** For `afterAll`: ends whatever `startNode` has left running. */
export function killStarted() {
  for (const kill of running) kill();
}

/** A Node process whose output can be read while it runs. It has the shared user's environment, plus `env`. */
export function startNode(args: string[], env: Env = {}) {
  const child = spawn(process.execPath, args, { env: { ...user.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (chunk) => (output.stdout += chunk));
  child.stderr.on('data', (chunk) => (output.stderr += chunk));
  running.add(() => child.kill('SIGKILL'));
  const exited = once(child, 'close').then(([code]) => code);
  return {
    output,
    exited,
    stop: (signal: NodeJS.Signals = 'SIGTERM') => child.kill(signal) && exited,
    async logs(text: string) {
      await eventually(() => output.stderr.includes(text) || child.exitCode !== null, 60_000);
      if (!output.stderr.includes(text)) throw new Error(`It exited: ${output.stderr}`);
    },
  };
}

export const logLines = (log: string) =>
  log
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export const urlIn = (log: string): string => logLines(log).find(({ msg }) => msg === 'Listening').url;

/** Starts `winddown serve`. A string body is sent as it is. */
export async function startApi(env: Env = {}, args: string[] = []) {
  const server = startNode([BIN, 'serve', '--port', '0', ...args], { WINDDOWN_API_TOKEN: TOKEN, ...env });
  await server.logs('"Listening"');
  const url = urlIn(server.output.stderr);

  async function send(method: string, path: string, body, token: string, more = {}) {
    const response = await fetch(url + path, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), 'content-type': 'application/json', ...more },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const type = response.headers.get('content-type')?.split(';')[0];
    const text = await response.text();
    const { status, headers } = response;
    return { status, headers, type, body: type?.endsWith('json') ? JSON.parse(text) : text };
  }
  const get = (path: string, token = TOKEN, headers = {}) => send('GET', path, undefined, token, headers);
  const post = (path: string, body?, token = TOKEN, headers = {}) => send('POST', path, body, token, headers);
  const reaches = (run: string, phase: string) =>
    eventually(async () => {
      const { body } = await get(`/v1/runs/${run}`);
      if (body.phase !== phase) throw new Error(`Not ${phase}: ${JSON.stringify(body)}`);
      return body;
    }, 60_000);
  return { ...server, url, get, post, reaches };
}

export type Api = Awaited<ReturnType<typeof startApi>>;

/** The value of one series in Prometheus' text format. */
export const sample = (metrics: string, series: string) =>
  Number(
    metrics
      .split('\n')
      .find((line) => line.startsWith(`${series} `))
      ?.split(' ')[1],
  );
