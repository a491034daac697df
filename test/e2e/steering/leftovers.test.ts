import { expect, it } from 'vitest';
import * as make from '../../support/builders.ts';
import { cluster, eventually, fieldOf, unique, untilBlocked } from '../../support/e2e.ts';
import { HOLD, letGo, named, remaining, start } from '../safety/scene.ts';

const briefly = { gracePeriod: '100ms' };

it.concurrent('takes up what an unfinished run left of an owner that is gone', async (context) => {
  const namespace = await cluster.namespace();
  const [root] = await cluster.apply(make.configMap('root'), namespace);
  const [middle] = await cluster.apply(make.configMap('middle', make.controlledBy(root)), namespace);
  const [leaf] = await cluster.apply(
    make.secret('leaf', { finalizers: [HOLD], ...make.controlledBy(middle) }),
    namespace,
  );
  const request = { target: named(namespace, root), ...briefly };

  expect((await (await start(context, { ...request, giveUpAfter: '100ms' })).wait()).phase).toBe('failed');
  expect(await remaining([root, middle, leaf])).toEqual(['Secret/leaf']);
  const second = await start(context, request);
  expect((await second.wait(untilBlocked)).blockers[0]?.message).toContain('/leaf');
  await second.cancel();
  // A run that never had a plan must not break the chain.
  expect((await (await start(context, { ...request, keep: ['no-such-kind'] })).wait()).phase).toBe('refused');

  const last = await start(context, request);
  expect((await last.wait(untilBlocked)).phase).toBe('blocked');
  await letGo(leaf);
  const receipt = await last.wait();
  expect([receipt.phase, fieldOf(receipt, 'outcome')]).toEqual([
    'succeeded',
    { 'ConfigMap/root': 'absent', 'Secret/leaf': 'deleted' },
  ]);
});

it.concurrent('waits for the volume of a claim that an unfinished run deleted, until it is retained', async (context) => {
  const namespace = await cluster.namespace();
  const name = unique('volume');
  const [claim] = await cluster.apply(make.claim('data', { body: make.claimSpec({ volumeName: name }) }), namespace);
  const volume = await cluster.create(make.volumeFor(claim, name, 'Delete'));
  const request = { target: named(namespace, claim), ...briefly };
  const first = await start(context, request);
  await eventually(async () => !(await cluster.exists(claim)));
  await first.cancel();

  const second = await start(context, request);
  expect((await second.wait(untilBlocked)).blockers[0]?.message).toContain(name);
  await cluster.patch(volume, { spec: { persistentVolumeReclaimPolicy: 'Retain' } });
  await second.resume();
  const receipt = await second.wait();
  expect([receipt.phase, fieldOf(receipt, 'outcome')[`PersistentVolume/${name}`]]).toEqual(['succeeded', 'kept']);
  expect((await cluster.get(volume))?.metadata).not.toHaveProperty('deletionTimestamp');
  await cluster.remove(volume);
});
