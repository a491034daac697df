import { type ResourceKind, type Stage, stage } from '../../../../clouds/aws/kind.ts';
import { buckets } from '../../../../clouds/aws/resources/buckets.ts';
import { instances } from '../../../../clouds/aws/resources/compute.ts';
import { endpointServices, endpoints } from '../../../../clouds/aws/resources/endpoints.ts';
import { networkInterfaces, securityGroups } from '../../../../clouds/aws/resources/interfaces.ts';
import { classicLoadBalancers, loadBalancers, targetGroups } from '../../../../clouds/aws/resources/load-balancers.ts';
import {
  addresses,
  dhcpOptions,
  internetGateways,
  natGateways,
  routeTables,
  subnets,
  vpcs,
} from '../../../../clouds/aws/resources/network.ts';
import { resourceShares } from '../../../../clouds/aws/resources/shares.ts';
import { refusingLoss, snapshots, volumes } from '../../../../clouds/aws/resources/storage.ts';
import { whenPolicyIsUnknown } from '../../../../clouds/storage-policy.ts';
import { clusterPrivateZones, ingressWildcardRecord } from './dns.ts';
import { clusterOidcProvider, clusterRoles, workerInstanceProfile } from './iam.ts';
import type { AwsScope } from './scope.ts';

/** The HyperShift operator may delete all of these with its own credentials, before the teardown starts. */
export const REMOVED_BY_OPERATOR = [
  'ec2:volume',
  ...[instances, endpointServices, endpoints, networkInterfaces, securityGroups].map(({ type }) => type),
];

/** The operator has the guest cluster delete what has the `Delete` policy, so what is left may have been retained. */
function storage(scope: AwsScope): ResourceKind[] {
  const policy = () => whenPolicyIsUnknown(scope);
  return [refusingLoss(volumes(policy)), snapshots(policy)];
}

const dnsStages = (scope: AwsScope): Stage[] => [
  stage('wildcard-record', [ingressWildcardRecord(scope)]),
  stage('private-zones', [clusterPrivateZones(scope)]),
];

export const regionalStages = (scope: AwsScope): Stage[] => [
  stage('instances', [instances]),
  stage('endpoint-services', [endpointServices]),
  stage('endpoints', [endpoints]),
  stage('nat-gateways', [natGateways]),
  stage('volumes', storage(scope), ['instances']),
  // The image registry keeps writing to its bucket for as long as the nodes run.
  stage('buckets', [buckets(`${scope.infraId}-image-registry-`)], ['instances']),
  stage('load-balancers', [classicLoadBalancers, loadBalancers], ['endpoint-services']),
  stage('target-groups', [targetGroups], ['load-balancers']),
  stage('resource-shares', [resourceShares], ['instances', 'load-balancers']),
  stage('route-tables', [routeTables], ['instances', 'endpoints', 'nat-gateways']),
  // AWS can detach an interface minutes after its user is deleted. Sharing a stage with the security groups and
  // subnets keeps the search for interfaces going for as long as one of those remains.
  stage('subnets', [networkInterfaces, securityGroups, subnets], ['resource-shares', 'route-tables']),
  stage('addresses', [addresses], ['subnets']),
  stage('internet-gateways', [internetGateways], ['subnets']),
  // The VPC's tag is the evidence for everything in it, so the VPC is deleted after all of that.
  stage('vpcs', [vpcs], ['internet-gateways', 'target-groups', 'private-zones']),
  stage('dhcp-options', [dhcpOptions], ['vpcs']),
];

/** These wait for no other stage, so a VPC that cannot be deleted does not leave the roles behind. */
const iamStages = ({ infraId }: AwsScope): Stage[] => [
  stage('oidc-provider', [clusterOidcProvider(infraId)]),
  stage('instance-profile', [workerInstanceProfile(infraId)]),
  stage('roles', [clusterRoles(infraId)], ['instance-profile']),
];

/** Step IDs contain these names, so they must not change. */
export const stagesOf = (scope: AwsScope): Stage[] => [
  ...dnsStages(scope),
  ...regionalStages(scope),
  ...(scope.preserveIam ? [] : iamStages(scope)),
];
