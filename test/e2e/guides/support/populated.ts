import * as make from '../../../support/builders.ts';
import { cluster, eventually } from '../../../support/e2e.ts';

/** Waits for what Kubernetes adds to a namespace and to its Services, so that a plan is always the same. */
export const untilPopulated = (namespace: string, on = cluster) =>
  eventually(async () => {
    const count = async (apiVersion, kind) => (await on.list(apiVersion, kind, namespace)).length;
    const services = await count('v1', 'Service');
    return (
      (await on.exists(make.serviceAccount('default', { namespace }))) &&
      (await on.exists(make.configMapIn(namespace, 'kube-root-ca.crt'))) &&
      (await count('v1', 'Endpoints')) === services &&
      (await count('discovery.k8s.io/v1', 'EndpointSlice')) === services
    );
  });
