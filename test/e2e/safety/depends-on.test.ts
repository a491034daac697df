import { expect, it } from 'vitest';
import * as make from '../../support/builders.ts';
import { cluster, destroy, eventually } from '../../support/e2e.ts';
import { HOLD, isBlocked, label, letGo, listed, remaining, standing, start, untilTerminating } from './scene.ts';

it.concurrent('leaves the dependencies of a blocked object standing, while independent objects go', async (context) => {
  const namespace = await cluster.namespace();
  const map = (name: string, ...dependencies) =>
    make.configMap(name, { namespace, annotations: make.dependsOn(...dependencies) });
  const base = map('base');
  const middle = map('middle', base);
  const stuck = make.configMap('stuck', { namespace, finalizers: [HOLD], annotations: make.dependsOn(middle) });
  const independent = [map('other-base'), map('other', map('other-base'))];
  const objects = await cluster.apply([base, middle, stuck, ...independent]);

  const run = await start(context, { target: listed(...objects), gracePeriod: '1s' });
  await run.wait({ until: isBlocked });

  await eventually(async () => expect(await remaining(independent)).toEqual([]));
  expect(await standing(objects)).toEqual([label(base), label(middle)]);
  await letGo(stuck);
  expect((await run.wait()).phase).toBe('succeeded');
  expect(await remaining(objects)).toEqual([]);
});

it.concurrent('lets an edge override the tiers', async (context) => {
  const namespace = await cluster.namespace();
  const web = make.deployment('web', { namespace });
  const first = make.configMap('first', { namespace, finalizers: [HOLD], annotations: make.dependsOn(web) });
  await cluster.apply([web, first]);

  const run = await start(context, { target: listed(web, first) });
  await untilTerminating(first);
  expect(await standing([web])).toEqual([label(web)]);
  await letGo(first);

  expect((await run.wait()).phase).toBe('succeeded');
  expect(await remaining([web, first])).toEqual([]);
});

it.concurrent('refuses a cycle and prints it, but passes over a dependency that is gone', async () => {
  const namespace = await cluster.namespace();
  const on = (name: string) => ({ namespace, annotations: make.dependsOn(make.configMap(name, { namespace })) });
  const objects = await cluster.apply([make.configMap('a', on('b')), make.configMap('b', on('a'))]);

  const refused = await destroy('cm', 'a', 'b', '-n', namespace);
  expect(refused.code).toBe(3);
  expect(refused.json.blockers[0].message).toMatch(/ConfigMap \S+\/(a|b) -> ConfigMap \S+ -> ConfigMap \S+\/\1$/);
  expect(await standing(objects)).toHaveLength(2);

  await cluster.remove(objects[1]);
  expect((await destroy('cm', 'a', 'b', '-n', namespace)).code).toBe(0);
  expect(await remaining(objects)).toEqual([]);
});
