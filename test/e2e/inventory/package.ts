import type { TestContext } from 'vitest';
import { parseManifests, Winddown } from '../../../src/client.ts';
import { type Hook, startApiProxy } from '../../support/api-proxy.ts';
import type { KubeObject } from '../../support/cluster.ts';
import { cluster, controlPlane, user } from '../../support/e2e.ts';
import { ID_LABEL, keyOf, OWNER } from '../../support/inventory.ts';

export { ID_LABEL, keyOf, OWNER };
export const KEEP = { 'cli-utils.sigs.k8s.io/on-remove': 'keep' };
export const DETACH = { 'client.lifecycle.config.k8s.io/deletion': 'detach' };
export const HOLD = { metadata: { finalizers: ['example.com/hold'] } };
export const LET_GO = { metadata: { finalizers: null } };

export const dependsOn = ({ kind, metadata }) => ({
  'config.kubernetes.io/depends-on': `/namespaces/${metadata.namespace}/${kind}/${metadata.name}`,
});

export const alive = (...objects) => Promise.all(objects.map(cluster.exists));

const yamlOf = (objects) => objects.map((object) => JSON.stringify(object)).join('\n---\n');

/** A package in a fresh namespace, whose inventory is the ConfigMap `inv`. */
export async function newPackage() {
  const namespace = await cluster.namespace('inv');
  const id = `id-${namespace}`;
  let env = user.env;

  const object = (apiVersion, kind, name, annotations = {}, rest = {}): KubeObject => ({
    apiVersion,
    kind,
    metadata: { name, namespace, annotations: { [OWNER]: id, ...annotations } },
    ...rest,
  });
  const inNamespace = (other, { metadata, ...rest }) =>
    ({ ...rest, metadata: { ...metadata, namespace: other } }) as KubeObject;
  const record = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'inv', namespace, labels: { [ID_LABEL]: id } },
  };
  const request = (target = {}, options = {}) => ({
    target: { type: 'inventory' as const, name: 'inv', namespace, ...target },
    autoApprove: true,
    ...options,
  });
  const start = (target = {}, options = {}) => new Winddown({ env }).destroy(request(target, options));
  const pruneTo = (desired) => ({ pruneTo: parseManifests(yamlOf(desired), 'desired.yaml') });

  return {
    namespace,
    id,
    record,
    object,
    inNamespace,
    start,
    pruneTo,
    configMap: (name, annotations = {}) => object('v1', 'ConfigMap', name, annotations),
    pod: (name, annotations = {}) =>
      object('v1', 'Pod', name, annotations, { spec: { containers: [{ name: 'a', image: 'a' }] } }),
    namespaceObject: (name) => inNamespace(undefined, object('v1', 'Namespace', name)),

    /** Applies the objects, and lists them together with `moreKeys`. */
    async apply(objects, moreKeys: string[] = []) {
      const live = await cluster.apply(objects);
      const value = '{"strategy":"Apply","actuation":"Succeeded","reconcile":"Succeeded"}';
      const data = Object.fromEntries([...objects.map(keyOf), ...moreKeys].map((key) => [key, value]));
      await cluster.apply({ ...record, data });
      return live;
    },
    /** The inventory's keys, or undefined if it is gone. */
    async listed() {
      const live = await cluster.get(record);
      return live && Object.keys(live.data ?? {}).sort();
    },
    plan: (target = {}, options = {}) => new Winddown({ env }).plan(request(target, options)),
    destroy: async (target = {}, options = {}) => (await start(target, options)).wait(),
    prune: async (desired, options = {}) => (await start(pruneTo(desired), options)).wait(),

    /** Runs the command with `-o events`. */
    async events(flags: string[] = [], desired?) {
      const args = ['destroy', 'inventory', 'inv', '-n', namespace, '--yes', '-o', 'events', ...flags];
      const { code, stdout } = await user.run(desired ? [...args, '--prune-to', '-'] : args, {
        env,
        input: desired && yamlOf(desired),
      });
      const all = stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      const of = (type) => Object.fromEntries(all.filter((e) => e.type === type).map((e) => [e.name, e.status]));
      return { code, all, of };
    },

    /** From now on, runs reach the cluster through a proxy. */
    async proxy(test: TestContext, hook?: Hook) {
      const proxy = await startApiProxy(controlPlane, hook);
      test.onTestFinished(() => proxy.stop());
      env = { ...user.env, KUBECONFIG: proxy.kubeconfig };
      return proxy;
    },
  };
}
