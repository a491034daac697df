// Every plan lists every kind, so the CRDs of finished test files would make each later test slower.
import { afterAll } from 'vitest';
import { cluster } from './e2e.ts';

/** Other files may still use a group that `unique` did not name. */
const UNIQUE_GROUP = /-[0-9a-f]{8}\./;

// Deleting them would wait for ever for the finalizers of the instances that tests leave behind.
afterAll(async () => {
  for (const crd of cluster.installedCrds.splice(0).filter(({ spec }) => UNIQUE_GROUP.test(spec.group))) {
    const versions = crd.spec.versions.map((version) => ({ ...version, served: false }));
    // Some tests have deleted theirs.
    await cluster.request('PATCH', await cluster.pathOf(crd), { spec: { versions } });
  }
});
