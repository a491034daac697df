import type { TargetDescriptor } from '../../../targets/descriptor.ts';
import { schema } from './schema.ts';

export const clusterContents: TargetDescriptor<typeof schema> = {
  type: 'cluster-contents',
  schema,
  loadPlanner: async () => (await import('./planner.ts')).contentsOfNamedCluster,
  // The name is checked when a run plans, so a request with another name must not join a run that has planned already.
  identify: ({ name }) => ({ lockKey: [], options: { name } }),
  describe: ({ name }) => `contents of cluster ${name}`,
  usesCloud: false,
  reachesWholeCluster: true,
  noUndoBecause: 'a cluster that is about to go cannot hold disks for an undo, so they would be left behind',
  // What goes and what is spared is decided once for each object, and only the safety rules can change that.
  reads: () => ({ labels: [], annotations: [], specs: false }),
  commandLine: { operand: 'CONTEXT' },
};
