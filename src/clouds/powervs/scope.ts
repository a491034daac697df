import * as z from 'zod';
import { InfraId } from '../../model/hypershift.ts';

const given = z.string().min(1, 'must not be empty');
/** Regions and zones become part of host names, so nothing else may pass. */
const label = given.regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/, 'must be lower-case letters, digits and inner dashes');

/** Where one hosted cluster's IBM Cloud resources are. It is stored in history, so it holds no secret. */
export const PowerVsScope = z
  .object({
    name: given,
    namespace: given,
    infraId: InfraId,
    baseDomain: given,
    resourceGroup: given,
    region: label,
    zone: label,
    vpcRegion: label,
    transitGatewayLocation: label,
    /** Nobody stated the regions, so finding nothing there proves nothing. Set only while planning. */
    regionDefaulted: z.boolean().optional(),
    cisCrn: given.optional(),
    cisZoneId: given.optional(),
    /** The name of a VPC that the user supplied. It stays. */
    vpc: given.optional(),
    /** The ID of a workspace that the user supplied. It stays. */
    cloudInstanceId: given.optional(),
    /** The name of a transit gateway that the user supplied. It stays. */
    transitGateway: given.optional(),
    /** `spec.platform.powervs.serviceInstanceID` of the HostedCluster. */
    specServiceInstanceId: given.optional(),
    /** `spec.platform.powervs.vpc.name` of the HostedCluster. */
    specVpcName: given.optional(),
  })
  .refine(({ vpc, specVpcName }) => !vpc || !specVpcName || vpc === specVpcName, {
    path: ['vpc'],
    message: "--vpc contradicts the HostedCluster's spec.platform.powervs.vpc.name",
  });
export type PowerVsScope = z.infer<typeof PowerVsScope>;
