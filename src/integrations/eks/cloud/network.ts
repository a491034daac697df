import type { NetworkInterface, SecurityGroup, Vpc } from '@aws-sdk/client-ec2';
import { type Candidate, type Context, idsOf, isToDelete, type ResourceKind } from '../../../clouds/aws/kind.ts';
import { sharingCalls, where, whereAny } from '../../../clouds/aws/lists.ts';
import { listVpcs } from '../../../clouds/aws/ownership.ts';
import { listInstances } from '../../../clouds/aws/resources/compute.ts';
import { endpoints } from '../../../clouds/aws/resources/endpoints.ts';
import {
  describeInterface,
  listGroups,
  listInterfaces,
  securityGroups,
} from '../../../clouds/aws/resources/interfaces.ts';
import {
  addresses,
  internetGateways,
  listGateways,
  natGateways,
  routeTables,
  subnets,
  vpcs,
} from '../../../clouds/aws/resources/network.ts';
import { filterEach, tryEach } from '../../../clouds/batch.ts';
import type { CloudResource } from '../../../model/cloud.ts';
import { someOf } from '../../../model/text.ts';
import type { EksScope } from './scope.ts';
import { claimsFor, tagSearch } from './tags.ts';
import { type Findings, withVerdict } from './verdict.ts';

/** GuardDuty adds a security group and an endpoint to a cluster's VPC. They belong to the VPC. */
const isGuardDutys = ({ GroupName = '' }: SecurityGroup): boolean =>
  GroupName.startsWith('GuardDutyManagedSecurityGroup-');

const guardDutyGroups: ResourceKind = {
  ...securityGroups,
  find: async (...args) => (await securityGroups.find(...args)).filter(({ source = {} }) => isGuardDutys(source)),
};

/** In the order of their removal. */
const PARTS = [endpoints, natGateways, routeTables, guardDutyGroups, subnets, internetGateways, addresses];

type Network = Map<ResourceKind, Candidate[]>;

/** No controller in a cluster creates VPCs, so only Cluster API's tag shows that one was created for the cluster. */
function vpcFindings({ name, identity }: EksScope, { VpcId, Tags }: Vpc): Findings {
  const owners = claimsFor(name, Tags).filter(({ relation }) => relation === 'owner');
  const isProven = owners.some(({ writer }) => writer === 'cluster-api');
  return {
    hint: VpcId === identity?.vpcId ? "the cluster's VPC" : undefined,
    doubt: isProven ? undefined : 'its tag does not show that it was created for the cluster',
    veto: owners.length > 0 ? undefined : 'the cluster does not own it',
  };
}

/** An interface of a database, a function or a transit gateway may have no security group that gives it away. */
function isStranger({ Attachment, Description = '', Groups = [], Status }: NetworkInterface): boolean {
  const hasKnownUser =
    Attachment?.InstanceId || /^(ELB|Interface for NAT Gateway|VPC Endpoint Interface) /.test(Description);
  return Status !== 'available' && !hasKnownUser && Groups.every(({ GroupName }) => GroupName === 'default');
}

/** What is in the VPC and stays, besides the parts of the network. */
async function occupants(vpcId: string, contents: Candidate[], { cluster }: Context): Promise<string[]> {
  const inside = () => where('vpc-id', vpcId);
  const [instances, groups, interfaces, gateways] = await Promise.all([
    listInstances(cluster, inside()),
    listGroups(cluster, inside()),
    listInterfaces(cluster, inside()),
    listGateways(cluster, where('attachment.vpc-id', vpcId)),
  ]);
  const toDelete = new Set(contents.filter(isToDelete).map(({ id }) => id));
  const ids = [
    ...instances.map(({ InstanceId }) => InstanceId),
    ...groups.filter(({ GroupName }) => GroupName !== 'default').map(({ GroupId }) => GroupId),
    ...interfaces.filter(({ Status }) => Status === 'available').map(({ NetworkInterfaceId }) => NetworkInterfaceId),
    ...gateways.map(({ InternetGatewayId }) => InternetGatewayId),
    ...contents.filter(({ source }) => source?.VpcId === vpcId).map(({ id }) => id),
  ];
  return [
    ...new Set(ids.flatMap((id) => (id && !toDelete.has(id) ? id : []))),
    ...interfaces.filter(isStranger).map(describeInterface),
  ].sort();
}

/** A tagged gateway or address that serves another VPC is no part of this one. */
async function isPartOf(vpcId: string, { source, detail }: Candidate, { cluster }: Context): Promise<boolean> {
  if (!detail?.interface) return (source?.VpcId || detail?.vpcs || vpcId) === vpcId;
  const [user] = await listInterfaces(cluster, where('network-interface-id', detail.interface));
  return (user?.VpcId ?? vpcId) === vpcId;
}

/** The VPC is deleted as a whole or not at all, since removing routes and gateways would cut off whatever stays. */
async function survey(
  scope: EksScope,
  tenants: ResourceKind[],
  context: Context,
  known: CloudResource[],
): Promise<Network> {
  const { cluster } = context;
  const searches = [tagSearch(), ...whereAny('vpc-id', [scope.identity?.vpcId ?? []].flat())];
  const listed = await tryEach(searches, (input) => listVpcs(cluster.ec2, input));
  const network: Network = new Map([vpcs, ...PARTS].map((kind) => [kind, []]));

  for (const source of new Map(listed.map((vpc) => [vpc.VpcId, vpc])).values()) {
    const { VpcId: id = '' } = source;
    const vpc = withVerdict(scope, { id, evidence: undefined, source }, vpcFindings(scope, source));
    network.get(vpcs)?.push(vpc);
    if (!isToDelete(vpc)) continue;

    const within = { ...context, ownership: context.ownership.with({ vpcs: [{ ...source, evidence: vpc.evidence }] }) };
    const findParts = async (kind: ResourceKind) =>
      (await filterEach(await kind.find(cluster, within, known), (part) => isPartOf(id, part, context))).map(
        (part) => ({
          kind,
          part: withVerdict(scope, part, { proof: part.evidence }),
        }),
      );
    const [parts, others] = await Promise.all([
      tryEach(PARTS, findParts),
      tryEach(tenants, (kind) => kind.find(cluster, context, known)),
    ]);
    const staying = await occupants(id, [...others, ...parts.map(({ part }) => part)], context);
    if (staying.length > 0) vpc.staysBecause = `it also holds ${someOf(staying)}, which the run does not delete`;
    // Whatever kept it out of the plan is gone by now, but nobody has approved deleting a whole network.
    else if (known.length > 0 && !idsOf(known).includes(id))
      vpc.staysBecause = 'it was in use when the run was planned';
    else for (const { kind, part } of parts) network.get(kind)?.push(part);
  }
  return network;
}

/** @param tenants The kinds of the cluster's resources that are inside a VPC. */
export function clusterNetwork(scope: EksScope, tenants: ResourceKind[]): { parts: ResourceKind[]; vpc: ResourceKind } {
  const surveyOnce = sharingCalls((context: Context, known: CloudResource[]) => survey(scope, tenants, context, known));
  const fromSurvey = (kind: ResourceKind): ResourceKind => ({
    ...kind,
    find: async (_, context, known) => (await surveyOnce(context, known)).get(kind) ?? [],
  });
  return { parts: PARTS.map(fromSurvey), vpc: fromSurvey(vpcs) };
}
