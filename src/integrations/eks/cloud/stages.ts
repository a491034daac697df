import { type ResourceKind, type Stage, stage } from '../../../clouds/aws/kind.ts';
import { sharingCalls } from '../../../clouds/aws/lists.ts';
import { certificates } from '../../../clouds/aws/resources/certificates.ts';
import { capabilities, clusters, fargateProfiles, nodeGroups } from '../../../clouds/aws/resources/eks.ts';
import { rulesNamingGroups } from '../../../clouds/aws/resources/group-rules.ts';
import { classicLoadBalancers, loadBalancers, targetGroups } from '../../../clouds/aws/resources/load-balancers.ts';
import { clusterRecords } from './dns.ts';
import { guarded } from './guards.ts';
import { clusterInstanceProfiles, clusterOidcProvider, clusterRoles } from './iam.ts';
import { clusterNetwork } from './network.ts';
import { clusterInstances, clusterKeyPairs, clusterLaunchTemplates, clusterScalingGroups } from './nodes.ts';
import type { EksScope } from './scope.ts';
import { clusterAccessPoints, clusterLogGroup, clusterSnapshots, clusterVolumes, keepTagsStage } from './storage.ts';
import { clusterBalancers, clusterInterfaces, clusterSecurityGroups } from './traffic.ts';
import { judged } from './verdict.ts';

/** For a kind that other kinds consult, so that stages which search at the same moment share its requests. */
const consulted = (kind: ResourceKind): ResourceKind => ({ ...kind, find: sharingCalls(kind.find) });

/** The stages of one session. Step IDs contain these names, so they must not change. */
export function stagesOf(scope: EksScope): Stage[] {
  const { name } = scope;
  const managedGroups = consulted(nodeGroups(name));
  const profiles = consulted(fargateProfiles(name));
  const scalingGroups = consulted(clusterScalingGroups(scope));
  const instances = consulted(clusterInstances(scope, scalingGroups));
  const balancers = [classicLoadBalancers, loadBalancers].map((kind) => consulted(clusterBalancers(scope, kind)));
  const groups = consulted(clusterSecurityGroups(scope, [instances, ...balancers]));
  const interfaces = consulted(clusterInterfaces(scope, groups));
  const provider = consulted(clusterOidcProvider(scope));
  const network = clusterNetwork(scope, [instances, ...balancers, groups, interfaces]);

  return [
    keepTagsStage(scope),
    stage('node-groups', [guarded(scope, managedGroups)]),
    stage('capabilities', [guarded(scope, capabilities(name))]),
    stage('fargate-profiles', [guarded(scope, profiles)]),
    // EKS deletes the groups of its own node groups, so those are gone by then.
    stage('auto-scaling-groups', [guarded(scope, scalingGroups)], ['node-groups']),
    stage(
      'cluster',
      [guarded(scope, clusters(name))],
      ['keep-tags', 'capabilities', 'fargate-profiles', 'auto-scaling-groups'],
    ),
    // Without the API server, no controller can create anything more.
    stage('instances', [instances], ['cluster']),
    stage('dns-records', [clusterRecords(scope, balancers)], ['cluster']),
    { ...stage('load-balancers', balancers, ['cluster']), inAnyOrder: true },
    stage('target-groups', [judged(scope, targetGroups)], ['load-balancers']),
    stage('certificates', [judged(scope, certificates)], ['load-balancers']),
    stage(
      'volumes',
      [clusterVolumes(scope, instances), clusterSnapshots(scope), clusterAccessPoints(scope)],
      ['instances'],
    ),
    stage('launch-templates', [clusterLaunchTemplates(scope), clusterKeyPairs(scope)], ['cluster']),
    // AWS can detach an interface minutes after its user is deleted, so the search goes on while any group remains.
    stage('security-groups', [interfaces, rulesNamingGroups(groups), groups], ['instances', 'load-balancers']),
    stage('instance-profiles', [clusterInstanceProfiles(scope)], ['instances']),
    stage('roles', [clusterRoles(scope, provider, [managedGroups, profiles])], ['instances']),
    stage('oidc-provider', [provider], ['cluster']),
    stage('network', network.parts, ['security-groups', 'target-groups']),
    stage('vpc', [network.vpc], ['network']),
    // EKS may write to the log group, and so recreate it, for a while after the cluster's deletion.
    stage('log-group', [clusterLogGroup(scope)], ['instances', 'load-balancers']),
  ];
}
