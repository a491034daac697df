import { expect, it } from 'vitest';
import * as make from '../../support/builders.ts';
import { cluster, destroy, eventually, fieldOf } from '../../support/e2e.ts';
import { HOLD, label, named, remaining, standing, start, untilThereAre } from './scene.ts';

async function database(more = {}) {
  const namespace = await cluster.namespace();
  await cluster.apply(make.statefulSet('db', {}, { replicas: 2, ...more }), namespace);
  await untilThereAre(2, 'v1', 'Pod', namespace);
  return { namespace, claims: await untilThereAre(2, 'v1', 'PersistentVolumeClaim', namespace) };
}

async function boundClaim(reclaimPolicy: string, fields = {}) {
  const namespace = await cluster.namespace();
  const claim = make.claim('data', { namespace, body: make.claimSpec({ volumeName: namespace }) });
  const volume = await cluster.create(make.volumeFor(claim, namespace, reclaimPolicy, fields));
  await cluster.create(claim);
  await eventually(async () => (await cluster.get(claim))?.status.phase === 'Bound', 60_000);
  return { namespace, claim, volume };
}

it.concurrent("lists a StatefulSet's claims, and keeps them", async () => {
  const { namespace, claims } = await database();

  const result = await destroy('sts/db', '-n', namespace);

  expect(result.code, result.stderr).toBe(0);
  expect(fieldOf(result.json, 'reason')[label(claims[0])]).toContain('--delete-volumes');
  expect(await standing(claims)).toEqual(claims.map(label));
});

it.concurrent('deletes them with --delete-volumes, and no claim that merely looks like one', async () => {
  const { namespace, claims } = await database();
  const others = await cluster.apply([make.claim('data-db-replica-0'), make.claim('data-db')], namespace);

  const result = await destroy('sts/db', '-n', namespace, '--delete-volumes');

  expect(result.code, result.stderr).toBe(0);
  expect(await remaining([...claims, ...others])).toEqual(others.map(label));
});

it.concurrent('keeps a marked claim under whenDeleted: Delete, though the StatefulSet adopts it again', async () => {
  const { namespace, claims } = await database({ persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' } });
  await eventually(async () => (await cluster.get(claims[0]))?.metadata.ownerReferences?.length === 1);
  await cluster.patch(claims[0], { metadata: { annotations: make.KEEP } });

  const result = await destroy('sts/db', '-n', namespace, '--delete-volumes');

  expect(result.code, result.stderr).toBe(0);
  expect(await remaining(claims)).toEqual([label(claims[0])]);
  const { ownerReferences, deletionTimestamp } = (await cluster.get(claims[0]))?.metadata ?? {};
  expect([ownerReferences, deletionTimestamp]).toEqual([undefined, undefined]);
  expect(await cluster.list('v1', 'Pod', namespace)).toEqual([]);
});

it.concurrent('waits for a Delete-policy volume, and leaves the deleting to its driver', async (context) => {
  const { namespace, claim, volume } = await boundClaim('Delete');
  const run = await start(context, { target: named(namespace, claim), gracePeriod: '1s' });

  await eventually(async () => !(await cluster.exists(claim)), 60_000);
  const blocked = await run.wait({ until: ({ phase }) => phase === 'blocked' });
  expect(blocked.objects).toContainEqual(
    expect.objectContaining({ name: namespace, dataLoss: true, outcome: 'pending' }),
  );
  expect(await standing([volume])).toEqual([label(volume)]);

  await cluster.remove(volume);
  expect((await run.wait()).phase).toBe('succeeded');
});

it.concurrent('names no data loss for a claim whose volume is retained', async () => {
  const { namespace, volume } = await boundClaim('Retain');

  const result = await destroy('pvc/data', '-n', namespace);

  expect(fieldOf(result.json, 'dataLoss')).toEqual({ 'PersistentVolumeClaim/data': undefined });
  expect([result.code, await standing([volume])]).toEqual([0, [label(volume)]]);
});

it.concurrent('keeps the claim of a kept volume', async () => {
  const { namespace, claim } = await boundClaim('Delete', { annotations: make.KEEP });

  const result = await destroy('pvc/data', '-n', namespace);

  expect([result.code, result.json.blockers[0].message]).toEqual([3, expect.stringContaining('PersistentVolume ')]);
  expect(await standing([claim])).toEqual([label(claim)]);
});

it.concurrent('keeps them again when a selector is repeated after their StatefulSet has gone', async () => {
  const namespace = await cluster.namespace();
  const labels = { app: 'db' };
  const [, lookalike] = await cluster.apply(
    [make.statefulSet('db', { labels }), make.claim('logs-db-0', { labels })],
    namespace,
  );
  await untilThereAre(2, 'v1', 'PersistentVolumeClaim', namespace);
  const claims = [make.claim('data-db-0', { namespace }), lookalike];
  const again = (...flags: string[]) => destroy('-l', 'app=db', '-n', namespace, ...flags);

  for (const _ of ['first', 'repeated']) {
    expect((await again()).code).toBe(0);
    expect(await standing(claims)).toEqual([label(claims[0])]);
  }
  expect((await again('--delete-volumes')).code).toBe(0);
  expect(await remaining(claims)).toEqual([]);
});

it.concurrent('refuses to call a claim kept that is terminating already', async () => {
  const namespace = await cluster.namespace();
  const [claim, pod] = await cluster.apply([make.claim('data', { finalizers: [HOLD] }), make.pod('user')], namespace);
  await cluster.remove(claim);

  const result = await destroy('pod/user', 'pvc/data', '-n', namespace, '--keep', 'pvc/data');

  expect([result.code, result.json.blockers]).toMatchObject([3, [{ cause: 'cannot-keep' }]]);
  expect(await standing([pod])).toEqual([label(pod)]);
});
