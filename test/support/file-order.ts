import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These files are short but take minutes. On a new machine Vitest would start them last, and end with idle workers. */
const LONGEST = [
  'e2e/package/install',
  'e2e/package/archive',
  'e2e/hypershift/aws',
  'e2e/eks/destroy',
  'e2e/guides/guides',
  'e2e/differential/kubectl',
  'e2e/spine/crowd',
  'e2e/spine/blocked-cost',
  'e2e/chaos/open-runs',
  'e2e/undo/crashes',
  'e2e/spine/demo',
];

/** These leave CRDs on the shared cluster, and every later plan has to list those kinds. They run last, in this order. */
const LEAVE_CRDS = [
  'e2e/safety/unknown-operators',
  'e2e/safety/operators',
  'e2e/safety/kept',
  'e2e/safety/admission',
  'e2e/helm/operator',
  'e2e/engine-state/first-release/upgrade',
  'e2e/hypershift/flow',
  'e2e/controller/targets',
  'e2e/kubeblocks/current-api',
  'e2e/olm/package',
  'e2e/appmesh/members',
  'e2e/kyma/modules',
  'e2e/safety/gitops',
];

/**
 * Lower ranks start first: the longest files, then those in neither list (-1), then those that leave CRDs. The unit
 * tests come last, because they are quick and keep the workers busy while the other files end.
 */
function rankOf({ moduleId, project }: TestSpecification): number {
  const isThis = (name: string) => moduleId.endsWith(`/${name}.test.ts`);
  if (LONGEST.some(isThis)) return -2;
  return project.name.startsWith('unit') ? LEAVE_CRDS.length : LEAVE_CRDS.findIndex(isThis);
}

export class FileOrder extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).toSorted((a, b) => rankOf(a) - rankOf(b));
  }
}
