// One small app, reached through each of the targets that know nothing of its kinds.
import { parseManifests } from '../../../src/client.ts';
import * as build from '../../support/builders.ts';
import type { KubeObject } from '../../support/cluster.ts';
import { helmFor } from '../../support/helm.ts';
import { ID_LABEL, keyOf, OWNER } from '../../support/inventory.ts';
import type { Lab } from '../lab.ts';
import { app, appWithOthers, createAll, others, templates, widget } from './app.ts';
import { SLOW } from './kinds.ts';
import type { Scene } from './scene.ts';

export async function manifests({ cluster }: Lab): Promise<Scene> {
  const written = templates({ namespace: await cluster.namespace() });
  return {
    ...(await appWithOthers(cluster, await createAll(cluster, written))),
    request: { target: { type: 'manifests', objects: parseManifests(JSON.stringify(written), 'app.json') } },
    pinned: true,
  };
}

export async function selector({ cluster }: Lab): Promise<Scene> {
  const namespace = await cluster.namespace();
  return {
    ...(await appWithOthers(cluster, await createAll(cluster, templates({ namespace, labels: { part: 'shop' } })))),
    request: { target: { type: 'selector', namespace, selector: 'part=shop' } },
  };
}

export async function namespace({ cluster }: Lab): Promise<Scene> {
  const name = await cluster.namespace();
  const contents = await app(cluster, await createAll(cluster, templates({ namespace: name })));
  const container = (await cluster.get(build.namespace(name))) as KubeObject;
  const spared = { left: [container], phase: 'failed' as const };
  return {
    ...contents,
    request: { target: { type: 'namespace', name } },
    doomed: [...contents.doomed, container],
    order: [...contents.order, [container]],
    emptied: name,
    survivors: [],
    bystanders: [await cluster.create(build.configMap(name, { namespace: 'default' }))],
    obstructed: { 'keep-marker': spared, 'late-survivor': spared },
  };
}

export async function objects({ cluster }: Lab): Promise<Scene> {
  const namespace = await cluster.namespace();
  const metadata = { namespace, labels: { shop: 'main' } };
  const [root, queue, settings, rivals] = await createAll(cluster, [
    widget('main', { namespace }),
    widget('queue', { ...metadata, finalizers: [SLOW] }),
    build.configMap('settings', metadata),
    build.configMap('rivals', { namespace, labels: { shop: 'other' } }),
  ]);
  const dependents = ['widgets', 'configmaps'].map((kind, order) => ({ kind, order, match: { label: 'shop' } }));
  const { survivors, bystanders } = await others(cluster, root);
  return {
    request: { target: { type: 'objects', namespace, refs: ['widget/main'], dependents } },
    doomed: [root, queue, settings],
    survivors,
    bystanders: [...bystanders, rivals],
    order: [[queue], [settings]],
    root,
    victim: settings,
    early: queue,
  };
}

export async function helm({ cluster, controlPlane, sandbox }: Lab): Promise<Scene> {
  const namespace = await cluster.namespace();
  const annotations = { 'helm.sh/hook': 'pre-delete', 'helm.sh/hook-delete-policy': 'hook-succeeded' };
  const hook = build.pod('farewell', { namespace, annotations });
  const written = templates({ namespace });
  await (await helmFor(controlPlane.kubeconfig, namespace, sandbox.folder)).install([...written, hook]);
  const stored = [build.secret('sh.helm.release.v1.shop.v1', { namespace }), ...written];
  const [record, ...live] = (await Promise.all(stored.map(cluster.get))) as KubeObject[];
  const scene = await appWithOthers(cluster, live);
  return {
    ...scene,
    request: { target: { type: 'helm', namespace, name: 'shop' } },
    doomed: [...scene.doomed, record],
    order: [...scene.order, [record]],
    hooks: [hook],
    pinned: true,
    tend: () => cluster.patchStatus(hook, { status: { phase: 'Succeeded' } }).catch(() => {}),
  };
}

/** A prune, which leaves the inventory and so has to rewrite it. */
export async function inventory({ cluster }: Lab): Promise<Scene> {
  const namespace = await cluster.namespace();
  const annotations = { [OWNER]: namespace };
  const written = templates({ namespace, annotations });
  const desired = build.configMap('desired', { namespace, annotations });
  const data = Object.fromEntries([...written, desired].map((object) => [keyOf(object), '']));
  const listing = build.configMap('inventory', { namespace, labels: { [ID_LABEL]: namespace }, body: { data } });
  const [record, wanted, ...live] = await createAll(cluster, [listing, desired, ...written]);
  const scene = await appWithOthers(cluster, live);
  const pruneTo = parseManifests(JSON.stringify(desired), 'desired.json');
  return {
    ...scene,
    request: { target: { type: 'inventory', namespace, name: 'inventory', pruneTo } },
    survivors: [...scene.survivors, record],
    bystanders: [...scene.bystanders, wanted],
    pinned: true,
  };
}
