import * as z from 'zod';
import { Duration } from '../../model/duration.ts';
import { NamespaceName } from '../../model/ref.ts';
import type { TargetOf } from '../../targets/descriptor.ts';

export const HYPERSHIFT_PLATFORMS = [
  'aws',
  'azure',
  'powervs',
  'agent',
  'kubevirt',
  'none',
  'gcp',
  'openstack',
] as const;
export type HypershiftPlatform = (typeof HYPERSHIFT_PLATFORMS)[number];

/** Cloud resources are found by it, so it must be neither empty nor a pattern. */
export const InfraId = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/, 'must be lower-case letters, digits and inner dashes');

/** The flags of `hypershift destroy cluster`, except credential files: a request never holds a path or a URL. */
export function schema() {
  const Subdomain = z
    .string()
    .max(253)
    .regex(/^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$/, 'is not a Kubernetes name');
  // Each cloud checks its own settings further, because most of them may also come from the HostedCluster.
  const text = z.string().min(1).max(2048).optional();
  const flag = z.boolean().optional();
  const region = text.describe(
    'The region, if the HostedCluster is gone. Default: us-east-1 on AWS, us-south on PowerVS',
  );

  const aws = {
    region,
    baseDomain: text,
    baseDomainPrefix: text,
    preserveIam: flag,
    awsInfraGracePeriod: Duration.optional(),
    secretCreds: Subdomain.optional().describe("The name of a Secret in the HostedCluster's namespace"),
    roleArn: text,
    privateZonesInClusterAccount: flag,
  };
  const azure = { location: text, dnsZoneRgName: text, resourceGroupName: text, preserveResourceGroup: flag };
  const powervs = {
    region,
    baseDomain: text,
    resourceGroup: text,
    zone: text,
    vpcRegion: text,
    transitGatewayLocation: text,
    vpc: text,
    cloudInstanceId: text,
    transitGateway: text,
  };
  const anyCloud = {
    deleteVolumes: flag.describe('Delete the volumes and snapshots that are left, whatever their reclaim policy was'),
    alsoDelete: z
      .array(text.unwrap())
      .max(100)
      .optional()
      .describe('Cloud resources to delete although only their names tie them to the cluster'),
  };
  const cloudFields = Object.entries({ aws, azure, powervs }).map(
    ([platform, fields]) => [platform, { ...fields, ...anyCloud }] as const,
  );

  return z
    .strictObject({
      type: z.literal('hypershift'),
      platform: z.enum(HYPERSHIFT_PLATFORMS),
      namespace: NamespaceName.default('clusters'),
      name: Subdomain,
      infraId: z.string().max(2048).optional().describe('Needed once the HostedCluster is gone'),
      clusterGracePeriod: Duration.optional(),
      destroyCloudResources: z.boolean().default(true),
      force: flag.describe("Strip the cluster's finalizers once clusterGracePeriod has passed"),
      ...aws,
      ...azure,
      ...powervs,
      ...anyCloud,
    })
    .superRefine((target, context) => {
      if (target.deleteVolumes && !target.destroyCloudResources) {
        context.addIssue({
          code: 'custom',
          path: ['deleteVolumes'],
          message: 'contradicts --destroy-cloud-resources=false',
        });
      }
      for (const [field, value] of Object.entries(target)) {
        const platforms = cloudFields.filter(([, fields]) => field in fields).map(([platform]) => platform);
        if (value === undefined || platforms.length === 0 || platforms.includes(target.platform)) continue;
        context.addIssue({ code: 'custom', path: [field], message: `is only for ${platforms.join(' and ')}` });
      }
    });
}
export type HypershiftTarget = TargetOf<typeof schema>;
