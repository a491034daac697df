import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { loadAll } from 'js-yaml';
import { expect } from 'vitest';
import { connect, type KubeObject } from '../../support/cluster.ts';
import { client, cluster, controlPlane, eventually, unique, user } from '../../support/e2e.ts';
import { helmFor } from '../../support/helm.ts';
import { findProgram } from '../../support/programs.ts';
import type { Env } from '../../support/sandbox.ts';
import { inRepository, yamlFile } from './support.ts';

const SECRET = 'credentials';

/** How values name a key of the Secret that `installChart` creates. */
export const secretKey = (key: string) => ({ secretName: SECRET, key });

/** Installs the chart with the real Helm, in a new namespace that has the release's name. */
export async function installChart(values: object, secrets: Record<string, string> = {}, name = unique('winddown')) {
  const labels = {
    'pod-security.kubernetes.io/enforce': 'restricted',
    'pod-security.kubernetes.io/warn': 'restricted',
  };
  const [, secret] = await cluster.apply([
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels, annotations: { 'winddown.dev/keep': 'true' } } },
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: SECRET, namespace: name }, stringData: secrets },
  ]);
  const { helm } = await helmFor(controlPlane.kubeconfig, name, user.folder);
  // With an image named `winddown`, the worker would count as the operator of finalizers that other tests' runs hold.
  const file = yamlFile({ image: { repository: name }, temporal: { address: '127.0.0.1:7233' }, ...values });
  // kubectl validates below, without downloading the server's whole OpenAPI document.
  const flags = ['-f', file, '-o', 'json', '--disable-openapi-validation'];
  const { manifest } = JSON.parse(await helm('install', name, inRepository('charts/winddown'), ...flags));
  const objects = loadAll(manifest) as KubeObject[];
  const strictly = ['--server-side', '--dry-run=server', '--validate=strict', '--warnings-as-errors'];
  const list = yamlFile({ apiVersion: 'v1', kind: 'List', items: objects });
  await promisify(execFile)(await findProgram('kubectl'), ['apply', '--field-manager=helm', ...strictly, '-f', list], {
    env: user.env,
  });

  const pods = () => cluster.list('v1', 'Pod', name);
  return {
    /** That the Pod exists shows that the namespace's restricted Pod Security level admits it. */
    container: (component: string) => containerIn(name, component),

    clientOf: async (component: string) =>
      connect({ ...controlPlane, token: await cluster.serviceAccountToken(name, `${name}-${component}`) }),

    async expectDestroyed() {
      const run = await client.destroy({ target: { type: 'helm', namespace: name, name }, autoApprove: true });
      expect(await run.wait()).toMatchObject({ phase: 'succeeded', blockers: [] });
      for (const object of objects) expect(await cluster.get(object)).toBeUndefined();
      expect(await pods()).toEqual([]);
      // Helm's record has gone too, and the user's own Secret stays.
      expect(await cluster.list('v1', 'Secret', name)).toEqual([secret]);
    },
  };
}

/** Waits for a Pod of one of the chart's components, and returns how to run it here. */
export async function containerIn(namespace: string, component: string) {
  const isOne = ({ metadata }) => metadata.labels['app.kubernetes.io/component'] === component;
  return asLocalProcess(
    await eventually(async () => (await cluster.list('v1', 'Pod', namespace)).find(isOne) ?? false),
  );
}

/**
 * Stands in for the kubelet, which the test cluster lacks. It resolves a Pod's variables, writes its volumes to folders,
 * and points its arguments and config at those folders and at a free port on loopback.
 */
async function asLocalProcess({ spec: pod, metadata: { namespace } }: KubeObject) {
  const [spec] = pod.containers;
  const root = mkdtempSync(join(user.folder, 'pod-'));
  const volumes = Object.fromEntries(spec.volumeMounts.map(({ name, mountPath }) => [name, join(root, mountPath)]));
  const localized = (text: string) => text.replace(/\/(etc|var\/lib)\/winddown/g, (path) => join(root, path));
  const dataOf = async (kind: string, name: string) =>
    (await cluster.get({ apiVersion: 'v1', kind, metadata: { name, namespace } })).data;
  const secretValue = async (name: string, key: string) => atob((await dataOf('Secret', name))[key]);
  function write(folder: string, file: string, content: string) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), content);
  }

  for (const { name, projected } of pod.volumes) {
    for (const { configMap, secret } of projected?.sources ?? []) {
      for (const [file, text] of Object.entries<string>(configMap ? await dataOf('ConfigMap', configMap.name) : {}))
        write(volumes[name], file, localized(text));
      for (const { key, path } of secret?.items ?? []) write(volumes[name], path, await secretValue(secret.name, key));
    }
  }

  const env: Env = { KUBECONFIG: undefined };
  for (const { name, value, valueFrom } of spec.env)
    env[name] = value ?? (await secretValue(valueFrom.secretKeyRef.name, valueFrom.secretKeyRef.key));
  if (pod.automountServiceAccountToken !== false) {
    const folder = join(root, 'service-account');
    const token = await cluster.serviceAccountToken(namespace, pod.serviceAccountName);
    for (const [file, content] of Object.entries({ token, namespace, 'ca.crt': controlPlane.ca }))
      write(folder, file, content);
    const { hostname: KUBERNETES_SERVICE_HOST, port: KUBERNETES_SERVICE_PORT } = new URL(controlPlane.server);
    Object.assign(env, { KUBERNETES_SERVICE_HOST, KUBERNETES_SERVICE_PORT, WINDDOWN_SERVICE_ACCOUNT_DIR: folder });
  }

  const onLoopback = (arg: string) => arg.replace(/port=\d+$/, 'port=0').replace('=0.0.0.0', '=127.0.0.1');
  return { spec, env, volumes, args: spec.args.map(onLoopback).map(localized) as string[] };
}
