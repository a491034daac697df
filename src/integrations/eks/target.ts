import { InputError } from '../../model/errors.ts';
import { switchesSet } from '../../model/plan-hazards.ts';
import type { TargetDescriptor } from '../../targets/descriptor.ts';
import { ALSO_DELETE, alsoDeleteOverrides } from '../../targets/parts.ts';
import { schema } from './schema.ts';

/** An empty flag counts as none, so an unset variable would turn a sweep into the deletion of a live cluster. */
function refuseEmptyAccount(account: string): string {
  if (account === '') throw new InputError('The account is empty.');
  return account;
}

export const eks: TargetDescriptor<typeof schema> = {
  type: 'eks',
  schema,
  loadPlanner: async () => (await import('./planner.ts')).eks,
  loadClusterLocator: async () => (await import('./locate.ts')).locate,
  // The cluster's ID, which the lock includes, adds the account.
  identify: ({ type: _, name, region, ...options }) => ({ lockKey: [region, name], options }),
  describe: ({ name, region }) => `EKS cluster ${name} in ${region}`,
  overrides: (target, request) => [
    ...switchesSet(target, {
      skipContents: 'Does not empty the cluster, so its controllers clean up nothing, and only the sweep of AWS does.',
      deleteLogs: "Deletes the cluster's log group, with its audit log.",
      allowRunningInstances: 'Terminates running instances with the tag of a cluster that EKS does not have.',
    }),
    ...switchesSet(request, {
      deleteVolumes: 'Deletes the cloud volumes and snapshots whose reclaim policy is unknown, and may be Retain.',
      allowManaged: 'Deletes the cluster even if a CloudFormation stack made it.',
    }),
    ...alsoDeleteOverrides(target),
  ],
  usesCloud: true,
  noUndoBecause: 'the deletion of a cluster cannot be undone',
  leftovers: {
    cloud: 'aws',
    description: 'List what dead clusters have left in AWS. Needs only read permissions, and no kubeconfig',
    examples: ['--region us-east-1', '--all-regions --older-than 24h --exit-code'],
    load: async () => (await import('./leftovers/index.ts')).findLeftovers,
  },
  commandLine: {
    operand: 'NAME',
    kubectlFlags: ['ignoreNotFound'],
    subcommand: {
      description: 'An EKS cluster, and all that it made in AWS. Needs AWS credentials, and no kubeconfig',
      flags: [
        { name: 'region', value: '<region>', help: "the cluster's region (required)", required: true },
        { name: 'aws-creds', value: '<file>', help: 'an AWS shared credentials or config file', reads: 'credentials' },
        { name: 'skip-contents', help: 'do not empty the cluster first, as when its API server cannot be reached' },
        { name: 'delete-volumes', help: 'delete volumes and snapshots whose reclaim policy is unknown', field: false },
        ALSO_DELETE,
        { name: 'delete-logs', help: "delete the cluster's log group" },
        { name: 'allow-managed', help: 'delete a cluster that a CloudFormation stack made', field: false },
        { name: 'allow-running-instances', help: 'sweep a cluster that is gone although its instances still run' },
        {
          name: 'leftovers-in',
          value: '<account>',
          help: 'only sweep: refuse if the cluster exists, or if the credentials are not for this account',
          parse: refuseEmptyAccount,
        },
        { name: 'ignore-not-found', help: 'succeed if there is no such cluster, and nothing of it to delete' },
      ],
      examples: ['eks demo --region us-east-1', 'eks demo --region us-east-1 --skip-contents --delete-logs'],
    },
  },
};
