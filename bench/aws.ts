// Tears down the same resources on moto twice, with 100 ms added to every call: side by side, then one call at a time.
// With `hypershift` or `eks` as its argument, it measures only that teardown, and with `leftovers` only that report.
import assert from 'node:assert/strict';
import type { AwsOptions } from '../src/clouds/aws/session.ts';
import type { Cleanup } from '../src/clouds/cleanup.ts';
import { createEks } from '../src/integrations/eks/cloud/index.ts';
import { createAws } from '../src/integrations/hypershift/clouds/aws/index.ts';
import { type AwsCloud, startAws } from '../test/support/aws/cloud.ts';
import { buildEksFootprint } from '../test/support/aws/eks-footprint.ts';
import { buildFootprint } from '../test/support/aws/footprint.ts';
import { standing } from '../test/support/aws/standing.ts';
import { runCleanup } from '../test/support/run-cleanup.ts';
import { measureLeftovers } from './aws-leftovers.ts';

interface Teardown {
  create(options: AwsOptions): Cleanup;
  /** `remaining` lists what is left of the resources to remove. */
  build(cloud: AwsCloud): Promise<{ scope: unknown; remaining(): Promise<string[]> }>;
  resources: number;
  requiredRatio: number;
}

const TEARDOWNS: Record<string, Teardown> = {
  hypershift: {
    create: createAws,
    async build(cloud) {
      const { scope, ids } = await buildFootprint(cloud, 'bench', { size: 13 });
      return { scope, remaining: () => standing(cloud.admin, ids) };
    },
    resources: 150,
    requiredRatio: 3,
  },
  eks: {
    create: createEks,
    async build(cloud) {
      const { scope, ids, site } = await buildEksFootprint(cloud, 'bench', { size: 10 });
      return { scope, remaining: () => site.standing(ids) };
    },
    resources: 151,
    requiredRatio: 5,
  },
};

async function measure(label: string, teardown: Teardown, concurrency?: number): Promise<number> {
  const cloud = await startAws();
  try {
    const { scope, remaining } = await teardown.build(cloud);
    assert.equal((await remaining()).length, teardown.resources);
    cloud.proxy.reset();
    cloud.proxy.delay(100);

    const started = performance.now();
    const access = { env: cloud.env, files: {}, readSecret: async () => undefined };
    const session = await teardown.create({ concurrency }).open(scope, access, new AbortController().signal);
    await runCleanup(session, { patienceMs: 300_000 });
    const seconds = (performance.now() - started) / 1000;
    session.close?.();

    assert.deepEqual(await remaining(), []);
    const { calls, peakInFlight } = cloud.proxy;
    console.log(`${label}: ${seconds.toFixed(1)} s, ${calls.length} calls, at most ${peakInFlight} in flight`);
    return seconds;
  } finally {
    await cloud.stop();
  }
}

const [, , only] = process.argv;
for (const name of only ? [only] : [...Object.keys(TEARDOWNS), 'leftovers']) {
  if (name === 'leftovers') {
    await measureLeftovers();
    continue;
  }
  const teardown = TEARDOWNS[name];
  assert(teardown, `the measurements are ${Object.keys(TEARDOWNS).join(', ')} and leftovers`);
  const sideBySide = await measure(`${name}, side by side`, teardown);
  const ratio = (await measure(`${name}, one call at a time`, teardown, 1)) / sideBySide;
  console.log(`${ratio.toFixed(1)} times faster; at least ${teardown.requiredRatio} is required`);
  if (ratio < teardown.requiredRatio) process.exitCode = 1;
}
