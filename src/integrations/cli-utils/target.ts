import { splitRef } from '../../model/kind-aliases.ts';
import type { TargetDescriptor } from '../../targets/descriptor.ts';
import { describeByName, identifyByName, manifestKeys, NO_HOOKS } from '../../targets/parts.ts';
import { POLICIES, schema } from './schema.ts';

const EFFECTS = {
  adopt: 'Deletes listed objects although they name no owning inventory.',
  'force-adopt': 'Deletes listed objects although they belong to another inventory, or to none.',
};

export const inventory: TargetDescriptor<typeof schema> = {
  type: 'inventory',
  schema,
  loadPlanner: async () => (await import('./planner.ts')).inventory,
  identify(target, context) {
    const { lockKey, options } = identifyByName(target, context);
    const pruneTo = target.pruneTo && manifestKeys(target.pruneTo, context.namespace);
    return { lockKey, options: { ...options, pruneTo } };
  },
  describe: describeByName,
  overrides: ({ policy }) =>
    policy === 'strict' ? [] : [{ option: 'policy', flag: `--inventory-policy ${policy}`, effect: EFFECTS[policy] }],
  usesCloud: false,
  reads: () => ({
    labels: ['applyset.kubernetes.io/', 'cli-utils.sigs.k8s.io/'],
    annotations: ['applyset.kubernetes.io/', 'config.k8s.io/'],
  }),
  kindAliases: ({ name }) => [splitRef(name)[0]],
  manifestsField: 'pruneTo',
  commandLine: {
    operand: 'NAME',
    flags: [
      {
        name: 'prune-to',
        value: '<path>',
        reads: 'manifests',
        help: 'delete only the objects that are no longer in these manifests',
      },
      {
        name: 'inventory-policy',
        value: '<policy>',
        field: 'policy',
        choices: POLICIES,
        help: 'which objects may be deleted, going by the inventory that owns them',
      },
      NO_HOOKS,
    ],
    kubectlFlags: ['recursive'],
  },
};
