import { afterAll, afterEach, beforeAll, expect, onTestFinished } from 'vitest';
import policy from '../../../docs/clouds/aws-policy.json' with { type: 'json' };
import { aws } from '../../../src/integrations/hypershift/clouds/aws/index.ts';
import { type AwsCloud, REGION, startAws } from './cloud.ts';

export const actionsOf = ({ Statement }): string[] => Statement.flatMap(({ Action }) => Action);

const S3_PERMISSIONS = {
  's3:ListObjectsV2': 's3:ListBucket',
  's3:ListBuckets': 's3:ListAllMyBuckets',
  's3:ListObjectVersions': 's3:ListBucketVersions',
  's3:DeleteObjects': 's3:DeleteObjectVersion',
};

export let cloud: AwsCloud;

/** Starts one moto for a file, and checks every test's calls against the `documented` actions. */
export function useMoto(documented = actionsOf(policy)) {
  beforeAll(async () => {
    cloud = await startAws();
  });
  afterEach(() => {
    const used = cloud.proxy.calls.map(({ action }) => S3_PERMISSIONS[action] ?? action);
    cloud.proxy.reset();
    const undocumented = used.filter((action) => !action.startsWith('sts:') && !documented.includes(action));
    expect(undocumented, 'calls that the documented policy would deny').toEqual([]);
  });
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
