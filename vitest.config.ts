import { defineConfig } from 'vitest/config';
import { FileOrder } from './test/support/file-order.ts';

// The tests' servers use less processor time with rarer garbage collections, and with no idle threads looking for work.
process.env.GOGC ??= '400';
process.env.GOMAXPROCS ??= '1';

const E2E = 'test/e2e/**/*.test.ts';
const CLOUDS = 'test/**/clouds/**/*.test.ts';
/** One replaces a module, and the other needs a process that has seen no secrets. */
const ISOLATED = ['test/targets/new-target.test.ts', 'test/model/secrets.test.ts'];

export default defineConfig({
  test: {
    // Most tests wait more than they compute.
    maxWorkers: 4,
    // A process that runs many files has a large heap, and with the defaults spends a third of its time collecting it.
    execArgv: ['--max-semi-space-size=128', '--min-semi-space-size=64', '--v8-pool-size=1'],
    // Loading the modules afresh would cost each file about a second. A file must restore whatever it changes.
    isolate: false,
    sequence: { sequencer: FileOrder },
    testTimeout: 180_000,
    hookTimeout: 180_000,
    env: { AWS_EC2_METADATA_DISABLED: 'true', TEMPORAL_VERSION_CHECK_DISABLED: '1' },
    projects: [
      // `npm run test:quick` runs the unit projects alone, so they must stay under a minute and start no control plane.
      { extends: true, test: { name: 'unit', include: ['test/**/*.test.ts'], exclude: [E2E, CLOUDS, ...ISOLATED] } },
      { extends: true, test: { name: 'unit-isolated', include: ISOLATED, isolate: true } },
      // These change environment variables that the clouds' libraries read only once.
      { extends: true, test: { name: 'clouds', include: [CLOUDS], isolate: true } },
      { extends: true, test: { name: 'e2e', include: [E2E], globalSetup: ['test/support/global-setup.ts'] } },
    ],
  },
});
