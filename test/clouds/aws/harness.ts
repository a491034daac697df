import { afterAll, afterEach, beforeAll, onTestFinished } from 'vitest';
import { aws } from '../../../src/clouds/aws/index.ts';
import { type AwsCloud, REGION, startAws } from '../../support/aws/cloud.ts';

export let cloud: AwsCloud;

export function useMoto() {
  beforeAll(async () => {
    cloud = await startAws();
  });
  afterEach(() => cloud.proxy.reset());
  afterAll(() => cloud.stop());
}

export function scopeOf(infraId, more = {}) {
  return { name: infraId, namespace: 'clusters', infraId, region: REGION, baseDomain: `${infraId}.test`, ...more };
}

export async function open(scope, { provider = aws, signal = new AbortController().signal, ...access } = {}) {
  const given = { env: cloud.env, files: {}, readSecret: async () => undefined, ...access };
  const session = await provider.open(scope, given, signal);
  onTestFinished(() => session.close());
  return session;
}

export const idsOf = (resources) => resources.map(({ id }) => id).sort();
