import type { Item, Json } from '../../../kube/item.ts';
import type { User } from '../../../kube/kube.ts';
import type { ClusterInfo } from '../../../model/plan.ts';
import { describe } from '../../../model/ref.ts';
import { valuesAt } from '../../knowledge/matching.ts';
import type { Graph } from '../../observe/graph.ts';
import { isBinding, isIngress, isService, isWorkload } from '../../observe/kinds.ts';
import { serviceAccountOf } from '../../observe/workloads.ts';
import type { Controllers } from './controllers.ts';
import { isLoadBalancer, isLongRunning } from './trees.ts';

const TEMPORAL_PORT = 7233;

const accountName = (namespace: string, name: string): string => `system:serviceaccount:${namespace}:${name}`;

function grantsTo({ username, groups = [] }: User, binding: Item): boolean {
  return (binding.body?.subjects ?? []).some(({ kind, name, namespace = binding.namespace }: Json) => {
    if (kind === 'Group') return groups.includes(name) && !/^system:(authenticated|serviceaccounts)/.test(name);
    return username === (kind === 'ServiceAccount' ? accountName(namespace, name) : name);
  });
}

const isTemporal = ({ body }: Item): boolean => valuesAt(body, 'spec.ports.port').includes(TEMPORAL_PORT);

function hostsOf({ body }: Item): string[] {
  const paths = ['status.loadBalancer.ingress.hostname', 'status.loadBalancer.ingress.ip', 'spec.rules.host'];
  return paths.flatMap((path) => valuesAt(body, path));
}

/** The Services to which an Ingress sends requests. */
function servicesOf(graph: Graph, { namespace, body }: Item): Item[] {
  const paths = ['spec.defaultBackend.service.name', 'spec.rules.http.paths.backend.service.name'];
  const names = paths.flatMap((path) => valuesAt(body, path));
  return names.flatMap((name) => graph.named({ group: '', kind: 'Service', namespace, name }) ?? []);
}

/** What leads to the API server under the address that the run uses. */
function routesTo(graph: Graph, server: string, controllers: Controllers): Item[] {
  const url = URL.parse(server);
  if (!url) return [];
  const port = Number(url.port || 443);
  const serves = (item: Item): boolean => isIngress(item) || valuesAt(item.body, 'spec.ports.port').includes(port);
  const routes = graph.ofKind((kind) => isService(kind) || isIngress(kind));
  const direct = routes.filter((item) => hostsOf(item).includes(url.hostname) && serves(item));
  // An Ingress reports the address of its controller's load balancer.
  const addresses = direct.filter(isIngress).flatMap(hostsOf);
  const balancers = routes.filter(
    (item) => isLoadBalancer(item) && hostsOf(item).some((host) => addresses.includes(host)),
  );
  const services = [...direct, ...balancers].flatMap((item) => (isIngress(item) ? servicesOf(graph, item) : item));
  return [...direct, ...balancers, ...services.flatMap((service) => controllers.behind(service))];
}

/** All that the run itself needs in order to finish, each with the reason. */
export function findOwnAccess(
  graph: Graph,
  controllers: Controllers,
  cluster: ClusterInfo,
  user: User | undefined,
): Map<Item, string> {
  const needed = new Map<Item, string>();
  const add = (items: Item[], reason: string): void => {
    for (const item of items) if (!needed.has(item)) needed.set(item, reason);
  };
  add(routesTo(graph, cluster.server, controllers), 'this run reaches the API server through it');
  if (!user) return needed;

  const workloads = graph.ofKind(isWorkload);
  const own = workloads.filter((item) => user.username === accountName(item.namespace, serviceAccountOf(item)));
  add(own, "runs under this run's own ServiceAccount");
  for (const service of own.some(isLongRunning) ? graph.ofKind(isService).filter(isTemporal) : []) {
    // Temporal is several workloads and a database, and only its own configuration says which.
    const beside = workloads.filter((item) => item.namespace === service.namespace && isLongRunning(item));
    add(beside, `runs beside ${describe(service)}, which may be the Temporal of this run`);
  }
  add(
    graph.ofKind(isBinding).filter((binding) => grantsTo(user, binding)),
    'gives this run its permissions',
  );
  return needed;
}
