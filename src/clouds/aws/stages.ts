import type { CleanupStage } from '../cleanup.ts';
import { buckets } from './buckets.ts';
import { instances, volumes } from './compute.ts';
import { privateZones, wildcardRecords } from './dns.ts';
import { endpointServices, endpoints } from './endpoints.ts';
import { instanceProfiles, oidcProviders, roles } from './iam.ts';
import { networkInterfaces, securityGroups } from './interfaces.ts';
import type { Kind } from './kind.ts';
import { classicLoadBalancers, loadBalancers, targetGroups } from './load-balancers.ts';
import { addresses, dhcpOptions, internetGateways, natGateways, routeTables, subnets, vpcs } from './network.ts';
import { resourceShares } from './shares.ts';

export interface Stage extends CleanupStage {
  /** Removed in this order. */
  kinds: Kind[];
  /** A cluster that has moved into the VPC would depend on these. */
  servesVpc?: true;
}

const stage = (name: string, kinds: Kind[], after: string[] = []): Stage => ({ name, kinds, after });
const vpcStage: typeof stage = (...parts) => ({ ...stage(...parts), servesVpc: true });

export const DNS_STAGES = [stage('wildcard-record', [wildcardRecords]), stage('private-zones', [privateZones])];

export const REGIONAL_STAGES = [
  stage('instances', [instances]),
  stage('endpoint-services', [endpointServices]),
  vpcStage('endpoints', [endpoints]),
  vpcStage('nat-gateways', [natGateways]),
  stage('volumes', [volumes], ['instances']),
  // The registry writes for as long as its nodes run.
  stage('buckets', [buckets], ['instances']),
  vpcStage('load-balancers', [classicLoadBalancers, loadBalancers], ['endpoint-services']),
  stage('target-groups', [targetGroups], ['load-balancers']),
  stage('resource-shares', [resourceShares], ['instances', 'load-balancers']),
  vpcStage('route-tables', [routeTables], ['instances', 'endpoints', 'nat-gateways']),
  // Interfaces come loose minutes after their users go, so they are looked for as long as a group or subnet stands.
  vpcStage('subnets', [networkInterfaces, securityGroups, subnets], ['resource-shares', 'route-tables']),
  stage('addresses', [addresses], ['subnets']),
  vpcStage('internet-gateways', [internetGateways], ['subnets']),
  // The VPC is the evidence for its children, so it outlives them all.
  vpcStage('vpcs', [vpcs], ['internet-gateways', 'target-groups', 'private-zones']),
  stage('dhcp-options', [dhcpOptions], ['vpcs']),
];

/** These wait for no infrastructure, so a stuck VPC leaves no role behind. */
export const IAM_STAGES = [
  stage('oidc-provider', [oidcProviders]),
  stage('instance-profile', [instanceProfiles]),
  stage('roles', [roles], ['instance-profile']),
];
