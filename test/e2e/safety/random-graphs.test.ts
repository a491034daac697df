import * as fc from 'fast-check';
import pMap from 'p-map';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { BlockedError, parseManifests, Winddown } from '../../../src/client.ts';
import { manifestsOf, type World, worlds } from '../../planning/worlds.ts';
import type { KubeObject } from '../../support/cluster.ts';
import { ownCluster } from '../../support/e2e.ts';

const GRAPHS = 36;

// So many CRDs coming and going would slow every other test's planning.
let own: Awaited<ReturnType<typeof ownCluster>>;
beforeAll(async () => {
  own = await ownCluster();
});
afterAll(() => own.stop());

async function build(world: World, id: string): Promise<KubeObject[]> {
  const objects: KubeObject[] = [];
  for (const manifest of manifestsOf(world, id)) objects.push(await own.cluster.create(manifest));
  const withOwners = manifestsOf(world, id, (at) => objects[at].metadata.uid);
  for (const { metadata, ...type } of withOwners.filter((_, at) => world[at].owners.length > 0)) {
    await own.cluster.patch({ ...type, metadata }, { metadata: { ownerReferences: metadata.ownerReferences } });
  }
  return objects;
}

it(`deletes what the plan says and nothing else, on ${GRAPHS} random graphs`, { timeout: 240_000 }, async () => {
  const { cluster, user } = own;
  const client = new Winddown({ env: user.env });
  const samples = await fc.sample(worlds, { seed: 3, numRuns: GRAPHS });
  const built = await Promise.all(samples.map((world, nth) => build(world, `w${nth}`)));

  const destroy = async (objects: KubeObject[], nth: number) => {
    const scope = JSON.stringify(objects.filter((_, at) => samples[nth][at].inScope));
    const target = { type: 'manifests' as const, objects: parseManifests(scope, 'scope') };
    const request = { target, allowCollateral: nth % 2 === 0 };
    const plan = await client.plan(request).catch((error) => {
      if (!(error instanceof BlockedError) || error.blockers[0].cause !== 'cycle') throw error;
    });
    const receipt = plan && (await (await client.destroy({ ...request, expectPlan: plan.digest })).wait());
    expect(receipt?.phase, `graph ${nth}: ${JSON.stringify(receipt?.blockers)}`).toBe(plan && 'succeeded');
    return plan?.objects.filter(({ action }) => action !== 'keep').map(({ uid }) => uid) ?? [];
  };
  const planned = await pMap(built, destroy, { concurrency: 18 });

  for (const [nth, objects] of built.entries()) {
    const live = await Promise.all(objects.map(cluster.get));
    const fates = live.map((object) => (!object ? 'gone' : object.metadata.deletionTimestamp ? 'going' : 'alive'));
    expect(fates, `graph ${nth}`).toEqual(
      objects.map(({ metadata }) => (planned[nth].includes(metadata.uid) ? 'gone' : 'alive')),
    );
    expect(samples[nth].filter(({ marked }, at) => marked && !live[at])).toEqual([]);

    // The garbage collector may not know a new kind yet, so also check that it would find nothing to take.
    const alive = new Set(live.map((object) => object?.metadata.uid));
    const owners = live.map((object) => object?.metadata.ownerReferences ?? []);
    expect(
      owners.filter((some) => some.length > 0 && !some.some(({ uid }) => alive.has(uid))),
      `graph ${nth}`,
    ).toEqual([]);
  }
  expect(planned.filter((uids) => uids.length > 0).length).toBeGreaterThan(GRAPHS / 2);
});
