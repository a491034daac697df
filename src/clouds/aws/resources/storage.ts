import type { Instance, Snapshot, Volume } from '@aws-sdk/client-ec2';
import type { CloudResource } from '../../../model/cloud.ts';
import { BlockedError } from '../../../model/errors.ts';
import { tryEach } from '../../batch.ts';
import type { StoragePolicy } from '../../storage-policy.ts';
import type { Account } from '../clients.ts';
import { DENIED } from '../denied-reads.ts';
import { KEEP_TAG, keptByTag } from '../keep-tag.ts';
import { type Context, clusterAccount, idsOf, type ResourceKind } from '../kind.ts';
import { chunks, collect, type Filtered, MAX_FILTER_VALUES, where, whereAny } from '../lists.ts';
import { listInstances } from './compute.ts';

const listVolumes = async ({ ec2 }: Account, input: Filtered): Promise<Volume[]> =>
  (await collect(ec2.paginateDescribeVolumes(input), (page) => page.Volumes)).filter(
    ({ State }) => State !== 'deleted',
  );

const listSnapshots = ({ ec2 }: Account, input: Filtered): Promise<Snapshot[]> =>
  collect(ec2.paginateDescribeSnapshots({ ...input, OwnerIds: ['self'] }), (page) => page.Snapshots);

const attachedInstances = ({ Attachments = [] }: Volume): string[] =>
  Attachments.flatMap(({ InstanceId, State }) => (InstanceId && State !== 'detached' ? InstanceId : []));

/** Which of these instances will outlive the cluster. */
type ForeignInstances = (instances: Instance[], context: Context, known: CloudResource[]) => Promise<Instance[]>;

const withoutOwnerTag: ForeignInstances = async (instances, { ownership }) =>
  instances.filter(({ Tags }) => !ownership.byTag(Tags));

/** A volume keeps the tag of the cluster that created it, even after another cluster has taken it over. */
export const volumes = (policy: StoragePolicy, foreignAmong = withoutOwnerTag): ResourceKind => ({
  type: 'ec2:volume',
  data: true,
  accounts: clusterAccount,
  async find(account, context, known) {
    const listing = context.ownership.listTagged((input) => listVolumes(account, input));
    const tagged = await context.deniedReads.attempt('ec2:DescribeVolumes', 'volumes were not looked for', listing);
    if (tagged === DENIED) return [];
    const searches = whereAny('instance-id', tagged.flatMap(attachedInstances));
    const users = await tryEach(searches, (input) => listInstances(account, input));
    const foreign = new Set((await foreignAmong(users, context, known)).map(({ InstanceId }) => InstanceId));
    return tagged.flatMap((volume) => {
      const { VolumeId: id = '', evidence, State, Attachments = [] } = volume;
      const found = { id, evidence, source: volume };
      if (State === 'deleting') return idsOf(known).includes(id) ? { ...found, deleting: true } : [];
      const user =
        attachedInstances(volume).find((instance) => foreign.has(instance)) ??
        Attachments.find(({ InstanceId }) => !InstanceId)?.AssociatedResource;
      if (user) return { ...found, staysBecause: `it is attached to ${user}, which is not the cluster's` };
      const deletedWith = Attachments.find(({ DeleteOnTermination }) => DeleteOnTermination)?.InstanceId;
      return { ...found, deletedWith, staysBecause: keptByTag(volume.Tags) ?? (deletedWith ? undefined : policy(id)) };
    });
  },
  findExisting: async (account, resources) =>
    (await listVolumes(account, where('volume-id', ...idsOf(resources)))).map(({ VolumeId }) => VolumeId),
  remove: ({ ec2 }, { id }) => ec2.deleteVolume({ VolumeId: id }),
  holders: async (account, { id }) =>
    (await listVolumes(account, where('volume-id', id))).flatMap(attachedInstances).map((user) => `instance ${user}`),
});

/** The same volumes, for a teardown that terminates their instances. It refuses if one that must stay would go too. */
export function refusingLoss(kind: ResourceKind): ResourceKind {
  return {
    ...kind,
    async find(account, context, known) {
      const found = await kind.find(account, context, known);
      const lost = found.find(({ deletedWith, staysBecause }) => deletedWith && staysBecause);
      if (!lost) return found;
      throw new BlockedError({
        cause: 'cloud-dependency',
        message: `Volume ${lost.id} must stay (${lost.staysBecause}), but AWS would delete it with instance ${lost.deletedWith}`,
        fix: "Turn off DeleteOnTermination for that volume in the instance's block device mappings.",
      });
    },
  };
}

export const snapshots = (policy: StoragePolicy): ResourceKind => ({
  type: 'ec2:snapshot',
  data: true,
  accounts: clusterAccount,
  async find(account, { ownership, deniedReads }) {
    const listing = ownership.listTagged((input) => listSnapshots(account, input));
    const tagged = await deniedReads.attempt('ec2:DescribeSnapshots', 'snapshots were not looked for', listing);
    if (tagged === DENIED) return [];
    return tagged.map((source) => {
      const { SnapshotId: id = '', evidence } = source;
      return { id, evidence, source, staysBecause: keptByTag(source.Tags) ?? policy(id) };
    });
  },
  findExisting: async (account, resources) =>
    (await listSnapshots(account, where('snapshot-id', ...idsOf(resources)))).map(({ SnapshotId }) => SnapshotId),
  remove: ({ ec2 }, { id }) => ec2.deleteSnapshot({ SnapshotId: id }),
});

/** Adds the keep tag to those of these volumes and snapshots that lack it. EC2 fails a whole call for one that is gone. */
export async function tagToKeep(
  account: Account,
  ec2: Account['ec2'],
  ids: { volumes: string[]; snapshots: string[] },
): Promise<void> {
  const [foundVolumes, foundSnapshots] = await Promise.all([
    tryEach(whereAny('volume-id', ids.volumes), (input) => listVolumes(account, input)),
    tryEach(whereAny('snapshot-id', ids.snapshots), (input) => listSnapshots(account, input)),
  ]);
  const untagged = [
    ...foundVolumes.map(({ VolumeId: id, Tags }) => ({ id, Tags })),
    ...foundSnapshots.map(({ SnapshotId: id, Tags }) => ({ id, Tags })),
  ].flatMap(({ id, Tags }) => (id && !keptByTag(Tags) ? id : []));
  for (const Resources of chunks(untagged, MAX_FILTER_VALUES)) await ec2.createTags({ Resources, Tags: [KEEP_TAG] });
}
