import type { Json } from '../../kube/item.ts';
import { toMs } from '../../model/duration.ts';
import { quote } from '../../model/text.ts';
import type { WantedCleanup } from '../../planning/targets/scope.ts';
import type { AwsScope } from './clouds/aws/scope.ts';
import type { AzureScope } from './clouds/azure/scope.ts';
import type { PowerVsScope } from './clouds/powervs/scope.ts';
import type { Inputs } from './inputs.ts';
import type { HypershiftPlatform, HypershiftTarget } from './schema.ts';

type ScopeMaker = (inputs: Inputs, target: HypershiftTarget, spec: Json) => object;

const IBM_REGION = 'us-south';
const REGION_FIELDS = ['region', 'zone', 'vpcRegion'];

/** Whoever has the operator leave the guest cluster's volumes does not want the teardown to take them. */
const keepVolumes = (target: HypershiftTarget): true | undefined => !target.destroyCloudResources || undefined;

function aws(inputs: Inputs, target: HypershiftTarget, spec: Json): Omit<AwsScope, 'infraId'> {
  const { name, namespace, preserveIam, roleArn, secretCreds, privateZonesInClusterAccount } = target;
  const { region, rolesRef = {}, sharedVPC } = spec?.platform?.aws ?? {};
  const prefix = spec?.dns?.baseDomainPrefix;
  const accounts = Object.values(rolesRef).flatMap((arn) => /^arn:[a-z-]+:iam::(\d{12}):/.exec(String(arn))?.[1] ?? []);
  if (sharedVPC)
    inputs.notes.push("The VPC is shared: its owner's resources are deleted only with --vpc-owner-aws-creds");
  return {
    ...{ name, namespace, preserveIam, roleArn, secretCreds, privateZonesInClusterAccount },
    keepVolumes: keepVolumes(target),
    region: inputs.withDefault('region', region, 'us-east-1'),
    baseDomain: inputs.required('baseDomain', spec?.dns?.baseDomain),
    // In a spec, an empty prefix means no prefix, and an absent one the cluster's name.
    baseDomainPrefix: inputs.optional('baseDomainPrefix', spec && (prefix === '' ? 'none' : (prefix ?? name))) ?? name,
    specAccounts: accounts.length > 0 ? [...new Set(accounts)] : undefined,
  };
}

function azure(inputs: Inputs, target: HypershiftTarget, spec: Json): Omit<AzureScope, 'infraId'> {
  const { name, resourceGroupName, preserveResourceGroup } = target;
  const { location, cloud, subscriptionID, resourceGroup } = spec?.platform?.azure ?? {};
  // The CRD fills this in where nobody named a group.
  const unnamed = resourceGroup === 'default' && resourceGroupName !== 'default';
  if (unnamed) inputs.notes.push('The resource group "default" is searched only with --resource-group-name default');
  else if (resourceGroup) inputs.specFlags.push(`--resource-group-name ${quote(resourceGroup)}`);
  return {
    ...{ name, resourceGroupName, preserveResourceGroup },
    keepVolumes: keepVolumes(target),
    location: inputs.withDefault('location', location, 'eastus'),
    cloud: cloud || undefined,
    subscriptionId: subscriptionID || undefined,
    specResourceGroup: unnamed ? undefined : resourceGroup || undefined,
    dnsZoneRgName: inputs.required('dnsZoneRgName'),
  };
}

function powervs(inputs: Inputs, target: HypershiftTarget, spec: Json): Omit<PowerVsScope, 'infraId'> {
  const { name, namespace, vpc, cloudInstanceId, transitGateway } = target;
  const stated = spec?.platform?.powervs ?? {};
  return {
    ...{ name, namespace, vpc, cloudInstanceId, transitGateway },
    baseDomain: inputs.required('baseDomain', spec?.dns?.baseDomain),
    resourceGroup: inputs.required('resourceGroup', stated.resourceGroup),
    region: inputs.withDefault('region', stated.region, IBM_REGION),
    zone: inputs.withDefault('zone', stated.zone, IBM_REGION),
    vpcRegion: inputs.withDefault('vpcRegion', stated.vpc?.region, IBM_REGION),
    transitGatewayLocation: inputs.withDefault('transitGatewayLocation', undefined, IBM_REGION),
    cisCrn: stated.cisInstanceCRN || undefined,
    cisZoneId: spec?.dns?.privateZoneID || undefined,
    specServiceInstanceId: stated.serviceInstanceID || undefined,
    specVpcName: stated.vpc?.name || undefined,
  };
}

const SCOPE_MAKERS: Partial<Record<HypershiftPlatform, ScopeMaker>> = { aws, azure, powervs };

export const hasCloud = (platform: HypershiftPlatform): boolean => platform in SCOPE_MAKERS;

/** The platform's teardown, with all that it needs to know once the HostedCluster is gone. */
export function cleanupOf(
  inputs: Inputs,
  target: HypershiftTarget,
  spec: Json,
  infraId: string,
): WantedCleanup | undefined {
  const made = SCOPE_MAKERS[target.platform]?.(inputs, target, spec);
  if (!made) return undefined;
  const { deleteVolumes, alsoDelete } = target;
  const settings: object = { ...made, infraId, deleteVolumes: deleteVolumes || undefined, alsoDelete };
  const scope = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
  const regionDefaulted = REGION_FIELDS.some((field) => inputs.defaulted.has(field));
  return {
    provider: target.platform,
    scope,
    planningScope: { ...scope, regionDefaulted, operatorGoesFirst: !!spec },
    gracePeriodMs: toMs(target.awsInfraGracePeriod ?? '0s') || undefined,
  };
}
