import * as z from 'zod';
import { Region } from '../../../../clouds/aws/region.ts';
import { InfraId } from '../../schema.ts';

const domain = z.string().regex(/^[\w-]+(\.[\w-]+)*\.?$/, 'must be a DNS name');

/** Which cluster's AWS resources to remove. It is stored in history, so it only says where credentials are. */
export const AwsScope = z.object({
  name: domain,
  namespace: z.string().min(1),
  // EC2 filters read * and ? as wildcards, and an empty ID would be a prefix of every name.
  infraId: InfraId,
  region: Region,
  /** The user did not choose the region, so the plan is refused if nothing is found there. Set it only when planning. */
  regionDefaulted: z.boolean().optional(),
  /** A HostedCluster exists, so its operator acts before the teardown. Set it only when planning. */
  operatorGoesFirst: z.boolean().optional(),
  baseDomain: domain,
  /** Absent or empty stands for the cluster's name, and `none` for no prefix. */
  baseDomainPrefix: domain.or(z.literal('')).optional(),
  /** The accounts of the roles in the HostedCluster's spec. The credentials must reach one of them. */
  specAccounts: z.array(z.string()).optional(),
  /** From `--destroy-cloud-resources=false`. */
  keepVolumes: z.boolean().optional(),
  deleteVolumes: z.boolean().optional(),
  alsoDelete: z.array(z.string()).optional(),
  preserveIam: z.boolean().optional(),
  roleArn: z
    .string()
    .regex(/^arn:[a-z-]+:iam::\d{12}:role\/\S+$/, 'must be the ARN of an IAM role')
    .optional(),
  /** The name of a Secret in `namespace`. */
  secretCreds: z.string().min(1).optional(),
  privateZonesInClusterAccount: z.boolean().optional(),
});
export type AwsScope = z.infer<typeof AwsScope>;
