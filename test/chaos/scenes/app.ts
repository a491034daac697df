// The small app that most scenes delete, and what stands around it.
import * as build from '../../support/builders.ts';
import { type Cluster, eventually, type KubeObject } from '../../support/cluster.ts';
import { SLOW, WIDGETS } from './kinds.ts';

export const widget = build.kind(WIDGETS, 'Widget');

export const templates = (metadata: object) => [
  widget('queue', { ...metadata, finalizers: [SLOW] }),
  build.deployment('web', metadata),
  build.configMap('settings', metadata),
  build.secret('password', metadata),
];

export const createAll = (cluster: Cluster, objects: KubeObject[]) => Promise.all(objects.map(cluster.create));

/** Waits for the Deployment's Pod. */
export async function app(cluster: Cluster, [queue, web, settings, password]: KubeObject[]) {
  const first = (apiVersion: string, kind: string) =>
    eventually(async () => (await cluster.list(apiVersion, kind, web.metadata.namespace))[0] ?? false, 120_000);
  const workload = [web, await first('v1', 'Pod'), await first('apps/v1', 'ReplicaSet')] as KubeObject[];
  const order = [[queue], workload, [settings, password]];
  return { order, doomed: order.flat(), victim: settings, early: queue };
}

/** A marked dependent of `owner`, which the garbage collector would take, and an unrelated object. */
export async function others(cluster: Cluster, owner: KubeObject) {
  const { namespace } = owner.metadata;
  const [survivor, bystander] = await createAll(cluster, [
    build.configMap('ledger', { namespace, annotations: build.KEEP, ...build.ownedBy(owner) }),
    build.configMap('neighbour', { namespace }),
  ]);
  return { survivors: [survivor], bystanders: [bystander] };
}

export async function appWithOthers(cluster: Cluster, objects: KubeObject[]) {
  return { ...(await app(cluster, objects)), ...(await others(cluster, objects[0])) };
}
