// `winddown destroy hypershift PLATFORM` takes the flags of `hypershift destroy cluster PLATFORM`, in Go's syntax.

import { InputError } from '../../model/errors.ts';
import type { Flag, Subcommand } from '../../targets/descriptor.ts';
import { ALSO_DELETE } from '../../targets/parts.ts';
import type { HypershiftPlatform } from './schema.ts';

const GO_UNITS_MS = { ns: 1e-6, us: 1e-3, µs: 1e-3, μs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const GO_TERM = /(\d+\.?\d*|\.\d+)(ns|[uµμ]s|ms|s|m|h)/g;

function goDuration(value: string): string {
  const terms = value.replace(/^\+/, '').replace(/^0$/, '0s');
  if (!terms || terms.replace(GO_TERM, '')) throw new InputError('Give a duration such as 90s or 1h30m.');
  const each = [...terms.matchAll(GO_TERM)].map(([, n, unit]) => Number(n) * GO_UNITS_MS[unit as 'ms']);
  return `${Math.ceil(each.reduce((sum, ms) => sum + ms))}ms`;
}

function goBoolean(value: string): boolean {
  if (!/^(1|t|true|0|f|false)$/i.test(value)) throw new InputError('Give true or false.');
  return /^[1t]/i.test(value);
}

const text = (name: string, help: string): Flag => ({ name, help, value: '<value>' });
const toggle = (name: string, help: string): Flag => ({ name, help, value: '[bool]', parse: goBoolean });
const duration = (name: string, help: string): Flag => ({ name, help, value: '<duration>', parse: goDuration });
const credentials = (name: string, help: string): Flag => ({ name, help, value: '<file>', reads: 'credentials' });

const COMMON_FLAGS: Flag[] = [
  { ...text('name', "the HostedCluster's name (required); --namespace defaults to clusters"), required: true },
  text('infra-id', 'the infrastructure ID, required if the HostedCluster is gone'),
  duration('cluster-grace-period', 'how long the operator may take before the run is blocked (default: 10m)'),
  toggle('destroy-cloud-resources', 'have the operator remove what the guest cluster created (default: true)'),
  toggle('force', "remove this cluster's finalizers once --cluster-grace-period has passed"),
];

const CLOUD_FLAGS: Flag[] = [
  toggle('delete-volumes', 'delete the volumes and snapshots that are left, even if their policy was Retain'),
  ALSO_DELETE,
];

const PLATFORM_FLAGS: Record<HypershiftPlatform, Flag[]> = {
  aws: [
    text('region', 'the region, if the HostedCluster is gone (default: us-east-1)'),
    text('base-domain', "the cluster's base DNS domain, required if the HostedCluster is gone"),
    text(
      'base-domain-prefix',
      "the prefix of the base domain, or none, if the HostedCluster is gone (default: the cluster's name)",
    ),
    toggle('preserve-iam', 'keep the roles, the instance profile and the OIDC provider'),
    duration('aws-infra-grace-period', 'replaces --grace-period for the AWS stages, unless it is 0'),
    credentials('aws-creds', 'an AWS shared credentials or config file'),
    credentials('sts-creds', 'the output of aws sts get-session-token; needs --role-arn'),
    text('secret-creds', "a Secret with AWS keys, in the HostedCluster's namespace; needs --role-arn"),
    text('role-arn', 'the role to assume'),
    credentials('vpc-owner-aws-creds', 'AWS credentials of the account that owns a shared VPC'),
    toggle('private-zones-in-cluster-account', "a shared VPC's hosted zones are in the cluster's account"),
    ...CLOUD_FLAGS,
  ],
  azure: [
    credentials('azure-creds', "an Azure service principal's credentials, as JSON or YAML"),
    text('dns-zone-rg-name', 'the resource group of the public DNS zone (required)'),
    text('location', 'the Azure location, which is recorded but has no effect (default: eastus)'),
    text('resource-group-name', "the main resource group (default: the HostedCluster's, else NAME-INFRA_ID)"),
    toggle('preserve-resource-group', "delete only the cluster's resources from the main group"),
    ...CLOUD_FLAGS,
  ],
  powervs: [
    text('resource-group', 'the IBM Cloud resource group, required if the HostedCluster is gone'),
    text('base-domain', "the cluster's base DNS domain, required if the HostedCluster is gone"),
    text('region', 'the PowerVS region, if the HostedCluster is gone (default: us-south)'),
    text('zone', 'the PowerVS zone, if the HostedCluster is gone (default: us-south)'),
    text('vpc-region', 'the region of the VPC, if the HostedCluster is gone (default: us-south)'),
    text('transit-gateway-location', 'where the transit gateway is (default: us-south)'),
    text('vpc', 'a VPC that you supplied, which is kept'),
    text('cloud-instance-id', 'a workspace that you supplied, which is kept'),
    text('transit-gateway', 'a transit gateway that you supplied, which is kept'),
    { ...toggle('debug', 'accepted and ignored: requests hold the API key, so none is logged'), field: false },
    ...CLOUD_FLAGS,
  ],
  agent: [],
  kubevirt: [],
  none: [],
  gcp: [],
  openstack: [],
};

const EXAMPLE_FLAGS: Record<string, string> = {
  aws: ' --aws-creds ~/.aws/credentials',
  azure: ' --azure-creds azure.json --dns-zone-rg-name dns',
};

const exampleOf = (platform: string): string =>
  `hypershift ${platform} --name demo --namespace clusters${EXAMPLE_FLAGS[platform] ?? ''}`;

export const HYPERSHIFT_COMMAND: Subcommand = {
  description: 'A hosted cluster and its cloud resources. Takes the flags of hypershift destroy cluster',
  flags: COMMON_FLAGS,
  examples: [exampleOf('aws'), exampleOf('kubevirt')],
  variants: {
    field: 'platform',
    byWord: Object.fromEntries(
      Object.entries(PLATFORM_FLAGS).map(([platform, flags]) => [platform, { flags, examples: [exampleOf(platform)] }]),
    ),
  },
};
