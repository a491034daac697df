import type { TargetDescriptor } from '../../targets/descriptor.ts';
import { describeByName, identifyByName, NO_HOOKS } from '../../targets/parts.ts';
import { HELM_ENVIRONMENT } from './environment.ts';
import { explainHelmFile } from './not-manifests.ts';
import { schema } from './schema.ts';

export const helm: TargetDescriptor<typeof schema> = {
  type: 'helm',
  schema,
  loadPlanner: async () => (await import('./planner.ts')).helm,
  loadFinder: async () => (await import('./finder.ts')).findReleases,
  identify: identifyByName,
  describe: describeByName,
  usesCloud: false,
  hasFixedScope: true,
  reads: () => ({
    labels: ['owner', 'name', 'status'],
    annotations: ['helm.sh/', 'meta.helm.sh/', 'winddown.dev/'],
    specs: false,
  }),
  commandLine: {
    operand: 'RELEASE',
    flags: [NO_HOOKS, { name: 'keep-history', help: "keep the release's history, and mark it as uninstalled" }],
    examples: ['helm shop -n shop'],
  },
  environment: HELM_ENVIRONMENT,
  explainNonManifest: explainHelmFile,
};
