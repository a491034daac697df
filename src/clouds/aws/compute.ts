import type { Instance, Volume } from '@aws-sdk/client-ec2';
import { BlockedError } from '../../model/errors.ts';
import type { Account } from './clients.ts';
import { type Context, inCluster, type Kind } from './kind.ts';
import { collect, type Filtered, where } from './lists.ts';

async function listInstances({ ec2 }: Account, input: Filtered): Promise<Instance[]> {
  const reservations = await collect(ec2.paginateDescribeInstances(input), (page) => page.Reservations);
  return reservations.flatMap(({ Instances = [] }) => Instances).filter(({ State }) => State?.Name !== 'terminated');
}

const listVolumes = async ({ ec2 }: Account, input: Filtered): Promise<Volume[]> =>
  (await collect(ec2.paginateDescribeVolumes(input), (page) => page.Volumes)).filter(
    ({ State }) => State !== 'deleted',
  );

/** A VPC's gateways and routes go with it, which would cut off any other cluster that has moved in. */
export async function refuseTenants({ owns, cluster }: Context): Promise<void> {
  const [vpcs, residents] = await Promise.all([owns.vpcs(), owns.inVpcs((input) => listInstances(cluster, input))]);
  const tagged = [...vpcs, ...residents.filter(({ Tags }) => !owns.byTag(Tags))];
  const claim = tagged.find(({ Tags }) => owns.otherClusters(Tags).length > 0);
  if (!claim) return;
  const sign = 'InstanceId' in claim ? `its instance ${claim.InstanceId} runs there` : 'the VPC has its tag';
  throw new BlockedError({
    cause: 'cloud-ownership',
    message: `${claim.VpcId} is also used by cluster ${owns.otherClusters(claim.Tags).join(', ')}: ${sign}`,
    fix: `Destroy that cluster first. To keep the network, remove the tag ${owns.key} from the VPC, its internet gateway, its addresses and its DHCP options.`,
  });
}

export const instances: Kind = {
  type: 'ec2:instance',
  operatorRemoves: true,
  accounts: inCluster,
  async find(account, context) {
    const { owns } = context;
    const [found] = await Promise.all([listInstances(account, owns.filter()), refuseTenants(context)]);
    return found.map(({ InstanceId, Tags, State }) => ({
      id: InstanceId,
      evidence: owns.byTag(Tags),
      deleting: State?.Name === 'shutting-down',
    }));
  },
  lookUp: async (account, ids) =>
    (await listInstances(account, where('instance-id', ...ids))).map(({ InstanceId }) => InstanceId),
  // One call each: in a batch, one protected instance fails the others.
  remove: ({ ec2 }, { id }) => ec2.terminateInstances({ InstanceIds: [id] }),
};

export const volumes: Kind = {
  type: 'ec2:volume',
  operatorRemoves: true,
  data: true,
  accounts: ({ scope, cluster }) => (scope.keepVolumes ? [] : [cluster]),
  async find(account, { owns }) {
    return (await listVolumes(account, owns.filter())).map(({ VolumeId, Tags, State }) => ({
      id: VolumeId,
      evidence: owns.byTag(Tags),
      deleting: State === 'deleting',
    }));
  },
  lookUp: async (account, ids) =>
    (await listVolumes(account, where('volume-id', ...ids))).map(({ VolumeId }) => VolumeId),
  remove: ({ ec2 }, { id }) => ec2.deleteVolume({ VolumeId: id }),
  async holders({ ec2 }, { id }) {
    const { Volumes } = await ec2.describeVolumes({ VolumeIds: [id] });
    return (Volumes?.[0]?.Attachments ?? []).map(({ InstanceId }) => `instance ${InstanceId}`);
  },
};
