import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These files are short but take minutes. On a new machine Vitest would start them last, and end with idle workers. */
const LONGEST = [
  'e2e/package/install',
  'e2e/package/archive',
  'e2e/hypershift/aws',
  'e2e/eks/destroy',
  'e2e/guides/guides',
  'e2e/differential/kubectl',
  'e2e/engine-state/first-release/upgrade',
  'e2e/spine/crowd',
  'e2e/spine/blocked-cost',
  'e2e/chaos/open-runs',
  'e2e/undo/crashes',
  'e2e/spine/demo',
];

export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isLong = ({ moduleId }) => LONGEST.some((name) => moduleId.endsWith(`/${name}.test.ts`));
    const sorted = await super.sort(files);
    return [...sorted.filter(isLong), ...sorted.filter((file) => !isLong(file))];
  }
}
