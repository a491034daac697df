import * as z from 'zod';
import { Region } from '../../clouds/aws/region.ts';
import type { TargetOf } from '../../targets/descriptor.ts';
import { booleanField } from '../../targets/parts.ts';
import { ClusterName } from './cloud/name.ts';

export const schema = () =>
  z.strictObject({
    type: z.literal('eks'),
    name: ClusterName.describe('The name of the cluster'),
    region: Region.describe('Its AWS region'),
    skipContents: booleanField().describe('Deletes the cluster without emptying it first'),
    alsoDelete: z
      .array(z.string().min(1).max(2048))
      .max(100)
      .optional()
      .describe('Cloud resources to delete although their evidence falls short of proof'),
    deleteLogs: booleanField().describe("Also deletes the cluster's log group"),
    allowRunningInstances: booleanField().describe(
      'Sweeps a cluster that is already gone although instances with its tag are running',
    ),
    leftoversIn: z
      .string()
      .regex(/^\d{12}$/, 'must be the 12 digits of an AWS account')
      .optional()
      .describe(
        'An AWS account ID. Only sweeps: refuses if the cluster exists, or if the credentials reach a different account',
      ),
    ignoreNotFound: booleanField().describe('Succeeds if there is no such cluster, and nothing of it to delete'),
  });
export type EksTarget = TargetOf<typeof schema>;
