import { execFile } from 'node:child_process';
import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import type { TestContext } from 'vitest';
import { type Hook, startApiProxy } from '../../support/api-proxy.ts';
import { binding, clusterRole, configMapIn as configMap, serviceAccount } from '../../support/builders.ts';
import type { KubeObject } from '../../support/cluster.ts';
import { cluster, controlPlane, eventually, unique, user } from '../../support/e2e.ts';
import { type Env, Sandbox } from '../../support/sandbox.ts';

export const HOLD = 'test.winddown.dev/hold';

export { configMap };

/** Writes a file, and returns its path. Objects become the documents of a manifest. */
export function fileOf(content: string | object[], name = `${unique('file')}.yaml`): string {
  const path = join(user.folder, name);
  writeFileSync(path, Array.isArray(content) ? content.map((each) => JSON.stringify(each)).join('\n---\n') : content);
  return path;
}

/** A fresh namespace with one ConfigMap, and the arguments that name it. */
export async function oneObject(metadata = {}) {
  const namespace = await cluster.namespace();
  const object = await cluster.create(configMap(namespace, 'settings', metadata));
  return { namespace, object, target: ['cm/settings', '-n', namespace] };
}

/** An app of two waves. A finalizer holds `gate` in the first, so a run stays half way until `open` is called. */
export async function gatedApp(on = cluster, namespaceName?: string) {
  const namespace = namespaceName ?? (await on.namespace());
  const pod = (name, metadata = {}) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace, ...metadata },
    spec: { containers: [{ name: 'main', image: 'none' }] },
  });
  const objects: KubeObject[] = [pod('gate', { finalizers: [HOLD] }), pod('web'), configMap(namespace, 'settings')];
  const [gate, , settings] = await on.apply(objects);
  return {
    namespace,
    gate,
    settings,
    target: ['-f', fileOf(objects)],
    halfWay: () => eventually(async () => !!(await on.get(gate))?.metadata.deletionTimestamp, 60_000),
    open: () => on.patch(gate, { metadata: { finalizers: null } }),
    async left() {
      const live = await Promise.all(objects.map((object) => on.get(object)));
      return live.flatMap((object) => object?.metadata.name ?? []);
    },
  };
}

export const ALL_DELETED = { 'Pod/gate': 'deleted', 'Pod/web': 'deleted', 'ConfigMap/settings': 'deleted' };

/** `newUser`, for tests that run concurrently. */
export async function ownEngine({ onTestFinished }: TestContext, env: Env = {}) {
  const own = await Sandbox.create(controlPlane.kubeconfig, env);
  onTestFinished(() => own.remove());
  return own;
}

/** Copies this build under another ID, and returns what runs its command and gives the standard output. */
export function earlierBuild({ folder, env }: Sandbox) {
  for (const part of ['bin', 'dist', 'package.json']) cpSync(part, join(folder, part), { recursive: true });
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  writeFileSync(join(folder, 'dist', 'build-id'), 'earlier');
  return async (...args: string[]) =>
    (await promisify(execFile)(process.execPath, [join(folder, 'bin', 'winddown.js'), ...args], { env })).stdout;
}

/** The shared engine's user, with other variables. */
export const userWith = (env: Env) => new Sandbox({ ...user.env, ...env });

/** A fault proxy, and a user whose kubeconfig leads through it. */
export async function proxied({ onTestFinished }: TestContext, hook?: Hook) {
  const proxy = await startApiProxy(controlPlane, hook);
  onTestFinished(() => proxy.stop());
  return { proxy, through: userWith({ KUBECONFIG: proxy.kubeconfig }) };
}

/** The token of a new ServiceAccount that has this ClusterRole in one namespace. */
export async function tokenWith(roleName: string, namespace: string): Promise<string> {
  const account = serviceAccount(unique('robot'), { namespace });
  await cluster.create({ ...binding(clusterRole(roleName), account), kind: 'RoleBinding', metadata: account.metadata });
  return cluster.serviceAccountToken(namespace, account.metadata.name);
}

export const destroyAs = (who: Sandbox, ...args: string[]) => who.run(['destroy', ...args, '--yes', '-o', 'json']);

/** Starts a run and returns its name. */
export async function detach(who: Sandbox, ...args: string[]): Promise<string> {
  const { code, json, stderr } = await destroyAs(who, ...args, '--detach');
  if (code !== 0) throw new Error(stderr);
  return json.run;
}

export const receiptOf = async (who: Sandbox, run: string) =>
  (await who.run(['status', run, '--wait', '-o', 'json'])).json;

/** The shared control plane's kubeconfig with another user entry. */
export function kubeconfigWith(credentials: object, server = controlPlane.server): string {
  const { ca } = controlPlane;
  return fileOf([
    {
      'current-context': 'test',
      clusters: [{ name: 'test', cluster: { server, 'certificate-authority-data': btoa(ca) } }],
      users: [{ name: 'test', user: credentials }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    },
  ]);
}
