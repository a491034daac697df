import { parseManifests } from '../../../src/client.ts';
import * as build from '../../support/builders.ts';
import { schemalessCrd, unique } from '../../support/cluster.ts';
import type { Lab } from '../lab.ts';
import { appWithOthers, createAll, templates } from './app.ts';
import { SLOW } from './kinds.ts';
import type { Scene } from './scene.ts';

/** The app in three steps, the last two side by side. */
export async function sequence({ cluster }: Lab): Promise<Scene> {
  const namespace = await cluster.namespace();
  const parts = ['front', 'front', 'settings', 'password'];
  const written = parts.map((part, at) => templates({ namespace, labels: { part } })[at]);
  const step = (part: string) => ({ target: { type: 'selector', namespace, selector: `part=${part}` } });
  const steps = [step('front'), { parallel: [step('settings'), step('password')] }];
  return {
    ...(await appWithOthers(cluster, await createAll(cluster, written))),
    request: { target: { type: 'sequence', steps } },
  };
}

/** An operator with its CRD, and a custom resource in another namespace that only the running operator lets go. */
export async function operator({ cluster }: Lab): Promise<Scene> {
  const [home, tenant] = await Promise.all([cluster.namespace(), cluster.namespace()]);
  const group = `${unique('operator')}.example.com`;
  const definition = { group, kind: 'Gadget', versions: ['v1'] };
  const written = [...build.operatorParts(group, home, 'gadgets'), build.configMap('settings', { namespace: home })];
  const crd = await cluster.installCrd(definition);
  const [account, role, binding, credentials, workload, settings] = await createAll(cluster, written);
  const instance = await cluster.create(
    build.kind(`${group}/v1`, 'Gadget')('orders', { namespace: tenant, finalizers: [SLOW] }),
  );
  const [survivor, bystander] = await createAll(cluster, [
    build.configMap('ledger', { namespace: tenant, annotations: build.KEEP, ...build.ownedBy(instance) }),
    build.configMap('neighbour', { namespace: tenant }),
  ]);
  const order = [[instance], [workload], [account, role, binding, credentials, settings], [crd]];
  const objects = parseManifests(JSON.stringify([schemalessCrd(definition), ...written]), 'operator.json');
  async function finalize() {
    const [running, now] = await Promise.all([cluster.exists(workload), cluster.get(instance)]);
    if (running && now?.metadata.deletionTimestamp) await cluster.patch(instance, { metadata: { finalizers: null } });
  }
  return {
    request: { target: { type: 'manifests', objects }, deleteInstances: true },
    doomed: order.flat(),
    survivors: [survivor],
    bystanders: [bystander],
    order,
    emptied: home,
    victim: settings,
    early: instance,
    pinned: true,
    tend: () => finalize().catch(() => {}),
  };
}
