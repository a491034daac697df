import type { Cluster } from '../../support/cluster.ts';

const group = 'operator.kyma-project.io';
export const apiVersion = `${group}/v1beta2`;
export const MANDATORY = `${group}/mandatory-module`;
export const DECLARATIVE = 'declarative.kyma-project.io/finalizer';
export const kymaCrds = (...kinds: string[]) => kinds.map((kind) => ({ group, kind, versions: ['v1beta2'] }));

/** A control plane's namespace, and makers of what lifecycle-manager keeps in it. */
export async function fleet(cluster: Cluster) {
  const namespace = await cluster.namespace();
  const root = (kind, name, spec, finalizers = [MANDATORY]) =>
    cluster.create({ apiVersion, kind, metadata: { name, namespace, finalizers }, spec });
  return {
    namespace,
    root,
    template: (descriptor) => root('ModuleTemplate', 'warden-1', { mandatory: true, descriptor }),
    manifest: (kyma, { module = 'warden', version = '1.0.0', finalizers = [], labels = {}, annotations = {} } = {}) =>
      cluster.create({
        apiVersion,
        kind: 'Manifest',
        metadata: {
          name: `${kyma}-${module}`,
          namespace,
          finalizers,
          labels: { [MANDATORY]: 'true', [`${group}/module-name`]: module, [`${group}/kyma-name`]: kyma, ...labels },
          annotations: { [`${group}/fqdn`]: `example.com/${module}`, ...annotations },
        },
        spec: { remote: true, version, install: { name: 'raw-manifest', source: {} } },
      }),
    request: (name, more = {}) => ({ target: { type: 'kyma-module', namespace, name, ...more } }),
  };
}
