import type { EC2, Vpc } from '@aws-sdk/client-ec2';
import type { CloudResource } from '../../model/cloud.ts';
import { collect, type Filtered, where } from './lists.ts';

export type Tags = { Key?: string; Value?: string }[] | undefined;

export const VPC_TYPE = 'ec2:vpc';
const CLUSTER_TAG = 'kubernetes.io/cluster/';

export const listVpcs = (ec2: EC2, input: Filtered): Promise<Vpc[]> =>
  collect(ec2.paginateDescribeVpcs(input), (page) => page.Vpcs);

/** Decides what is this cluster's. Each verdict is the evidence in words, or undefined for "not ours". */
export class Ownership {
  readonly key: string;
  readonly #ec2: EC2;
  #listing: Promise<Vpc[]> | undefined;

  /** @param ec2 A client of the account that owns the VPC. */
  constructor(infraId: string, ec2: EC2) {
    this.key = CLUSTER_TAG + infraId;
    this.#ec2 = ec2;
  }

  /** Narrows an EC2 list. Its answer still has to pass `byTag`. */
  filter(): Filtered {
    return where(`tag:${this.key}`, 'owned');
  }

  byTag(tags: Tags): string | undefined {
    return tags?.some(({ Key, Value }) => Key === this.key && Value === 'owned') ? `tag ${this.key}=owned` : undefined;
  }

  /** The infra IDs of the other clusters that these tags name. */
  otherClusters(tags: Tags): string[] {
    return (tags ?? []).flatMap(({ Key }) =>
      Key?.startsWith(CLUSTER_TAG) && Key !== this.key ? [Key.slice(CLUSTER_TAG.length)] : [],
    );
  }

  /** The tag if it is there; else a name, which any other cluster tag overrules, even this cluster's `shared`. */
  byTagOr(tags: Tags, byName: string | undefined): string | undefined {
    return this.byTag(tags) ?? (tags?.some(({ Key }) => Key?.startsWith(CLUSTER_TAG)) ? undefined : byName);
  }

  /** The tag if it is there; else that it lives in one of `vpcIds`, which another cluster's tag overrules. */
  byTagOrVpc({ Tags, VpcId = '' }: { Tags?: Tags; VpcId?: string }, vpcIds: string[]): string | undefined {
    const inside = vpcIds.includes(VpcId) && this.otherClusters(Tags).length === 0;
    return this.byTag(Tags) ?? (inside ? `in ${VpcId}, which has tag ${this.key}=owned` : undefined);
  }

  /** The tagged VPCs. Stages that ask at the same moment share one call. */
  vpcs(): Promise<Vpc[]> {
    this.#listing ??= listVpcs(this.#ec2, this.filter())
      .then((vpcs) => vpcs.filter((vpc) => this.byTag(vpc.Tags)))
      .finally(() => {
        this.#listing = undefined;
      });
    return this.#listing;
  }

  async vpcIds(): Promise<string[]> {
    return (await this.vpcs()).flatMap((vpc) => vpc.VpcId ?? []);
  }

  /** Adds the run's VPCs that are gone, for what can outlive one. A VPC that only lost its tag is no longer ours. */
  async vpcIdsEver(known: CloudResource[]): Promise<string[]> {
    const tagged = await this.vpcIds();
    const missing = known.filter(({ type, id }) => type === VPC_TYPE && !tagged.includes(id)).map(({ id }) => id);
    const untagged = missing.length > 0 ? await listVpcs(this.#ec2, where('vpc-id', ...missing)) : [];
    return [...tagged, ...missing.filter((id) => !untagged.some((vpc) => vpc.VpcId === id))];
  }

  /** Lists what lives in the cluster's VPCs, with the evidence. */
  async inVpcs<Item extends { Tags?: Tags; VpcId?: string }>(
    list: (input: Filtered) => Promise<Item[]>,
  ): Promise<(Item & { evidence: string | undefined })[]> {
    const vpcIds = await this.vpcIds();
    const items = vpcIds.length > 0 ? await list(where('vpc-id', ...vpcIds)) : [];
    return items
      .filter((item) => vpcIds.includes(item.VpcId ?? ''))
      .map((item) => ({ ...item, evidence: this.byTagOrVpc(item, vpcIds) }));
  }

  /** Also lists what is tagged elsewhere, such as in a VPC that the user brought. An item may come twice. */
  async inVpcsOrTagged<Item extends { Tags?: Tags; VpcId?: string }>(
    list: (input: Filtered) => Promise<Item[]>,
  ): Promise<(Item & { evidence: string | undefined })[]> {
    const [inside, tagged] = await Promise.all([this.inVpcs(list), list(this.filter())]);
    return [...inside, ...tagged.map((item) => ({ ...item, evidence: this.byTag(item.Tags) }))];
  }
}
