import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Winddown } from '../../../src/client.ts';
import { findProgram } from '../../../src/engine/programs.ts';
import type { KubeObject } from '../../support/cluster.ts';
import { cluster, controlPlane, eventually, user } from '../../support/e2e.ts';

const program = await findProgram('helm');

export const client = new Winddown({ env: user.env });

export const object = (apiVersion, kind, name, annotations = {}, rest = {}) => ({
  apiVersion,
  kind,
  metadata: { name, annotations },
  ...rest,
});
export const configMap = (name, annotations = {}) => object('v1', 'ConfigMap', name, annotations);

export const podSpec = { restartPolicy: 'Never', containers: [{ name: 'main', image: 'none' }] };
export const job = (name, annotations) =>
  object('batch/v1', 'Job', name, annotations, { spec: { backoffLimit: 0, template: { spec: podSpec } } });

export const hook = (event, weight = 0, policy?: string) => ({
  'helm.sh/hook': event,
  'helm.sh/hook-weight': String(weight),
  ...(policy && { 'helm.sh/hook-delete-policy': policy }),
});

/** The real helm, in a fresh namespace. Its release is `shop` unless a test names another. */
export async function helmIn(driver = 'secret') {
  const namespace = await cluster.namespace('helm');
  const home = mkdtempSync(join(user.folder, 'helm-'));
  const env = { HOME: home, KUBECONFIG: controlPlane.kubeconfig, HELM_DRIVER: driver };
  const helm = async (...args) => (await promisify(execFile)(program, [...args, '-n', namespace], { env })).stdout;
  const here = (template) => ({ ...template, metadata: { ...template.metadata, namespace } });
  const request = (target = {}, options = {}) => ({
    target: { type: 'helm' as const, name: 'shop', namespace, ...target },
    autoApprove: true,
    ...options,
  });
  const start = (target = {}, options = {}) => client.destroy(request(target, options));
  const appears = (template) =>
    eventually(async () => (await cluster.get(here(template))) ?? false) as Promise<KubeObject>;

  return {
    appears,
    namespace,
    helm,
    here,
    request,
    start,
    destroy: async (target = {}, options = {}) => (await start(target, options)).wait(),
    get: (template) => cluster.get(here(template)),
    exists: (template) => cluster.exists(here(template)),
    statuses: async () => JSON.parse(await helm('list', '-o', 'json')).map(({ name, status }) => `${name} ${status}`),

    install(templates, { verb = 'install', name = 'shop', flags = [] as string[] } = {}) {
      const chart = mkdtempSync(join(home, 'chart-'));
      mkdirSync(join(chart, 'templates'));
      writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: shop\nversion: 1.0.0\n');
      for (const [at, template] of templates.entries()) {
        writeFileSync(
          join(chart, 'templates', `${at}.yaml`),
          typeof template === 'string' ? template : JSON.stringify(template, undefined, 1),
        );
      }
      return helm(verb, name, chart, '--disable-openapi-validation', ...flags);
    },

    /** There is no kubelet, so this ends a Job's Pod, and the Job controller does the rest. */
    async finish(template, phase = 'Succeeded') {
      await eventually(async () => {
        const { uid } = (await appears(template)).metadata;
        const pods = await cluster.list('v1', 'Pod', namespace);
        const pod = pods.find(({ metadata }) => metadata.ownerReferences?.[0].uid === uid);
        await cluster.patchStatus(pod as KubeObject, { status: { phase } });
      });
    },
  };
}
