import { parseScope } from '../../../clouds/arguments.ts';
import type { Context } from '../../../clouds/aws/kind.ts';
import { sharingCalls } from '../../../clouds/aws/lists.ts';
import { type AwsOptions, openAws } from '../../../clouds/aws/session.ts';
import { type UnhandledRule, WORKLOAD_TYPES } from '../../../clouds/aws/unhandled.ts';
import type { Cleanup } from '../../../clouds/cleanup.ts';
import { confirmCluster } from './guards.ts';
import { EksScope } from './scope.ts';
import { stagesOf } from './stages.ts';
import { claimsFor, forbiddenBy, ownershipRule } from './tags.ts';

/** Karpenter's fleets and spot requests cannot launch anything again, and AWS discards them by itself. */
const EXPIRING_TYPES = ['ec2:fleet', 'ec2:spot-instances-request'];

/** Global Accelerator is a global service whose API is in this region, and only in AWS's main partition. */
const ACCELERATOR_REGION = 'us-west-2';
const OTHER_PARTITIONS = /^(cn|eusc|us-gov|\w+-iso\w?)-/;

const unhandledRule = ({ name, region }: EksScope): UnhandledRule => ({
  elsewhere: OTHER_PARTITIONS.test(region)
    ? undefined
    : { region: ACCELERATOR_REGION, tags: { 'elbv2.k8s.aws/cluster': name, 'elbv2.k8s.aws/cluster-region': region } },
  handledTypes: [
    ...WORKLOAD_TYPES,
    ...['ec2:key-pair', 'ec2:launch-template', 'ec2:vpc'],
    ...['eks:capability', 'eks:cluster', 'eks:fargateprofile', 'eks:nodegroup'],
    ...['eks:access-entry', 'eks:addon', 'eks:podidentityassociation'],
  ],
  reasonFor: (type, tags) =>
    EXPIRING_TYPES.includes(type) && claimsFor(name, tags).some(({ writer }) => writer === 'karpenter')
      ? 'AWS removes it some time after its instances are terminated'
      : forbiddenBy(tags, name),
});

export function createEks(options: AwsOptions = {}): Cleanup {
  return {
    async open(input, access, signal) {
      const scope = parseScope('EKS', EksScope, input);
      const confirm = sharingCalls((context: Context) => confirmCluster(scope, context));
      return openAws(
        {
          region: scope.region,
          ownership: ownershipRule(scope.name),
          stages: stagesOf(scope),
          optionalReads: ['eks:ListCapabilities', 'tag:GetResources'],
          unhandled: unhandledRule(scope),
          verify: confirm,
          confirm,
        },
        access,
        signal,
        options,
      );
    },
  };
}

export const eks: Cleanup = createEks();
