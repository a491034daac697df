import { switchesSet } from '../../model/plan-hazards.ts';
import type { TargetDescriptor } from '../../targets/descriptor.ts';
import { alsoDeleteOverrides, describeByName, identifyByName } from '../../targets/parts.ts';
import { HYPERSHIFT_COMMAND } from './command.ts';
import { schema } from './schema.ts';

export const hypershift: TargetDescriptor<typeof schema> = {
  type: 'hypershift',
  schema,
  loadPlanner: async () => (await import('./planner.ts')).hypershift,
  identify: identifyByName,
  describe: describeByName,
  overrides: (target) => [
    ...switchesSet(target, {
      force: "Removes the cluster's finalizers once its grace period has passed, so cloud resources may leak.",
      deleteVolumes: 'Deletes the cloud volumes and snapshots that are left, whatever their reclaim policy was.',
    }),
    ...alsoDeleteOverrides(target),
  ],
  usesCloud: true,
  reads: () => ({ annotations: ['hypershift.openshift.io/'] }),
  hasOneRoot: true,
  waitFields: ['clusterGracePeriod', 'awsInfraGracePeriod'],
  commandLine: { operand: 'PLATFORM', subcommand: HYPERSHIFT_COMMAND },
};
