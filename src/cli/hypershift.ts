import { type Command, Help, InvalidArgumentError, Option } from 'commander';
import type { HypershiftPlatform } from '../model/hypershift.ts';
import { CREDENTIAL_FILES, credentialOption } from './credential-flags.ts';
import { withExamples } from './options.ts';
import { suitsHypershift } from './request-flags.ts';

const GO_UNITS_MS = { ns: 1e-6, us: 1e-3, µs: 1e-3, μs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const GO_TERM = /(\d+\.?\d*|\.\d+)(ns|[uµμ]s|ms|s|m|h)/g;

function goDuration(value: string): string {
  const terms = value.replace(/^\+/, '').replace(/^0$/, '0s');
  if (!terms || terms.replace(GO_TERM, '')) throw new InvalidArgumentError('Give a duration such as 90s or 1h30m.');
  const each = [...terms.matchAll(GO_TERM)].map(([, n, unit]) => Number(n) * GO_UNITS_MS[unit as 'ms']);
  return `${Math.ceil(each.reduce((sum, ms) => sum + ms))}ms`;
}

function goBoolean(value: string): boolean {
  if (!/^(1|t|true|0|f|false)$/i.test(value)) throw new InvalidArgumentError('Give true or false.');
  return /^[1t]/i.test(value);
}

const text = (name: string, help: string): Option => new Option(`--${name} <value>`, help);
const toggle = (name: string, help: string): Option => new Option(`--${name} [bool]`, help).argParser(goBoolean);
const duration = (name: string, help: string): Option => new Option(`--${name} <duration>`, help).argParser(goDuration);

const commonOptions = (): Option[] => [
  text('name', "the HostedCluster's name (required); --namespace defaults to clusters"),
  text('infra-id', 'needed once the HostedCluster is gone'),
  duration('cluster-grace-period', 'how long the operator may take before the run is blocked (default: 10m)'),
  toggle('destroy-cloud-resources', 'have the operator remove what the guest cluster created (default: true)'),
  toggle('force', "strip this cluster's finalizers once --cluster-grace-period has passed"),
];

const platformOptions = (): Record<HypershiftPlatform, Option[]> => ({
  aws: [
    text('region', 'once the HostedCluster is gone (default: us-east-1)'),
    text('base-domain', 'needed once the HostedCluster is gone'),
    text('base-domain-prefix', "once the HostedCluster is gone: a prefix, or none (default: the cluster's name)"),
    toggle('preserve-iam', 'keep the roles, the instance profile and the OIDC provider'),
    duration('aws-infra-grace-period', 'replaces --grace-period for the AWS stages, unless it is 0'),
    credentialOption('aws-creds'),
    credentialOption('sts-creds'),
    text('secret-creds', "a Secret with AWS keys, in the HostedCluster's namespace; needs --role-arn"),
    text('role-arn', 'the role to assume'),
    credentialOption('vpc-owner-aws-creds'),
    toggle('private-zones-in-cluster-account', "a shared VPC's hosted zones are in the cluster's account"),
  ],
  azure: [
    credentialOption('azure-creds'),
    text('dns-zone-rg-name', 'the resource group of the public DNS zone (required)'),
    text('location', 'only recorded (default: eastus)'),
    text('resource-group-name', "the main resource group (default: the HostedCluster's, else NAME-INFRA_ID)"),
    toggle('preserve-resource-group', "delete only the cluster's resources from the main group"),
  ],
  powervs: [
    text('resource-group', 'needed once the HostedCluster is gone'),
    text('base-domain', 'needed once the HostedCluster is gone'),
    ...['region', 'zone', 'vpc-region'].map((name) => text(name, 'once the HostedCluster is gone (default: us-south)')),
    text('transit-gateway-location', 'where the transit gateway is (default: us-south)'),
    text('vpc', 'a VPC that you supplied; it stays'),
    text('cloud-instance-id', 'a workspace that you supplied; it stays'),
    text('transit-gateway', 'a transit gateway that you supplied; it stays'),
    toggle('debug', 'accepted and ignored: requests hold the API key, so none is logged'),
  ],
  agent: [],
  kubevirt: [],
  none: [],
  gcp: [],
  openstack: [],
});

const EXAMPLE_FLAGS: Record<string, string> = {
  aws: ' --aws-creds ~/.aws/credentials',
  azure: ' --azure-creds azure.json --dns-zone-rg-name dns',
};

/**
 * Adds `hypershift PLATFORM` below `plan` or `destroy`. As subcommands, each platform has its own help and takes no
 * other's flags. `act` gets all flags, with the target's fields in `hypershift`.
 */
export function addHypershiftCommand<Given>(parent: Command, act: (words: string[], flags: Given) => unknown): void {
  const hypershift = parent
    .command('hypershift')
    .description('A hosted cluster and its cloud resources. Takes the flags of hypershift destroy cluster');
  for (const option of commonOptions()) hypershift.addOption(option);
  const exampleOf = (platform: string): string =>
    `winddown ${parent.name()} hypershift ${platform} --name demo --namespace clusters${EXAMPLE_FLAGS[platform] ?? ''}`;
  withExamples(hypershift, exampleOf('aws'), exampleOf('kubevirt'));

  for (const [platform, options] of Object.entries(platformOptions())) {
    const command = hypershift.command(platform).configureHelp({
      showGlobalOptions: true,
      visibleGlobalOptions(shown) {
        return Help.prototype.visibleGlobalOptions.call(this, shown).filter(suitsHypershift);
      },
    });
    for (const option of options) command.addOption(option);
    withExamples(command, exampleOf(platform));
    command.action(async () => {
      if (!hypershift.opts().name) command.error("error: required option '--name <value>' not specified");
      // hypershift takes an empty value for none, which is what an unset variable in a script gives.
      const fields = [...hypershift.options, ...options]
        .filter((option) => !(option.name() in CREDENTIAL_FILES) && option.name() !== 'debug')
        .map((option) => [option.attributeName(), command.optsWithGlobals()[option.attributeName()]])
        .filter(([, value]) => value !== undefined && value !== '');
      const target = { platform, ...Object.fromEntries(fields) };
      await act(['hypershift'], { ...command.optsWithGlobals(), hypershift: target } as Given);
    });
  }
}
