import type { KubeObject } from '../../support/cluster.ts';
import { client, cluster, controlPlane, eventually, user } from '../../support/e2e.ts';
import { helmFor } from '../../support/helm.ts';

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
  const { helm, install } = await helmFor(controlPlane.kubeconfig, namespace, user.folder, driver);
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

    install,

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
