import { expect, it } from 'vitest';
import type { KubeObject } from '../../support/cluster.ts';
import { cluster, fieldOf, user } from '../../support/e2e.ts';
import { configMap, destroyAs, detach, gatedApp, oneObject, proxied, receiptOf } from './fixtures.ts';

async function replace(object) {
  await cluster.remove(object);
  return cluster.create(configMap(object.metadata.namespace, object.metadata.name));
}

it.concurrent('a namesake created while an earlier wave waits survives', async () => {
  const app = await gatedApp();
  const run = await detach(user, ...app.target);
  await app.halfWay();

  const namesake = await replace(app.settings);
  await app.open();

  const receipt = await receiptOf(user, run);
  expect(receipt.phase).toBe('succeeded');
  expect(fieldOf(receipt, 'outcome')['ConfigMap/settings']).toBe('replaced');
  expect((await cluster.get(namesake))?.metadata.uid).toBe(namesake.metadata.uid);
});

it.concurrent('a namesake created while the DELETE is on its way survives', async (context) => {
  const { object, target } = await oneObject();
  let namesake: KubeObject | undefined;
  const { through } = await proxied(context, async ({ method }) => {
    if (method === 'DELETE') namesake ??= await replace(object);
  });

  const { code, json } = await destroyAs(through, ...target);

  expect(code).toBe(0);
  expect(fieldOf(json, 'outcome')).toEqual({ 'ConfigMap/settings': 'replaced' });
  expect((await cluster.get(object))?.metadata.uid).toBe(namesake.metadata.uid);
});
