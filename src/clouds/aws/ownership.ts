import type { EC2, Vpc } from '@aws-sdk/client-ec2';
import type { CloudResource } from '../../model/cloud.ts';
import { tryEach } from '../batch.ts';
import { collect, type Filtered, sharingCalls, where } from './lists.ts';

export type Tags = { Key?: string; Value?: string }[] | undefined;

/** Says which AWS resources belong to one cluster. */
export interface OwnershipRule {
  /** Any one of these tags shows ownership. They go into EC2 filters, which read `*` and `?` as wildcards. */
  ownerTags: { key: string; value: string }[];
  /** The names of the other clusters that a resource's tags mention. */
  otherClusters(tags: Tags): string[];
  /** Whether a resource's tags outweigh an owner tag, its being in an owned VPC, or its name. If so, it stays. */
  overrules(tags: Tags, basis: 'tag' | 'vpc' | 'name'): boolean;
  /** The EC2 searches to make instead of one for each owner tag. They may also return other clusters' resources. */
  searches?: Filtered[];
  /** The cluster's VPCs, if an owner tag is not enough to show which they are. */
  vpcs?: WithEvidence<Vpc>[];
}

export const tagValue = (tags: Tags, key: string): string | undefined => tags?.find(({ Key }) => Key === key)?.Value;

/** For the services that give tags as an object. */
export const tagList = (tags: Record<string, string> = {}): Tags =>
  Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));

export interface Tagged {
  Tags?: Tags;
  VpcId?: string;
}
export type WithEvidence<Item> = Item & { evidence: string | undefined };
type List<Item> = (input: Filtered) => Promise<Item[]>;

/** The IDs of the cluster's VPCs, each with its evidence. */
export type OwnedVpcs = Map<string, string>;

export const VPC_TYPE = 'ec2:vpc';

export const listVpcs = (ec2: EC2, input: Filtered): Promise<Vpc[]> =>
  collect(ec2.paginateDescribeVpcs(input), (page) => page.Vpcs);

/** Applies an ownership rule. Evidence is a phrase for the plan, or undefined if the resource is not the cluster's. */
export class Ownership {
  readonly rule: OwnershipRule;
  readonly #ec2: EC2;
  readonly #taggedVpcs = sharingCalls(async () =>
    (await this.listTagged((input) => listVpcs(this.#ec2, input))).filter(({ evidence }) => evidence),
  );

  /** @param ec2 A client of the account that owns the VPC. */
  constructor(rule: OwnershipRule, ec2: EC2) {
    this.rule = rule;
    this.#ec2 = ec2;
  }

  /** The same ownership, under a rule with these changes. */
  with(changes: Partial<OwnershipRule>): Ownership {
    return new Ownership({ ...this.rule, ...changes }, this.#ec2);
  }

  byTag(tags: Tags): string | undefined {
    const tag = this.rule.ownerTags.find(({ key, value }) =>
      tags?.some(({ Key, Value }) => Key === key && Value === value),
    );
    return tag && !this.rule.overrules(tags, 'tag') ? `tag ${tag.key}=${tag.value}` : undefined;
  }

  /** @param nameEvidence What the resource's name shows, if anything. */
  byTagOrName(tags: Tags, nameEvidence: string | undefined): string | undefined {
    return this.byTag(tags) ?? (this.rule.overrules(tags, 'name') ? undefined : nameEvidence);
  }

  byTagOrVpc({ Tags, VpcId = '' }: Tagged, ownedVpcs: OwnedVpcs): string | undefined {
    const vpcEvidence = this.rule.overrules(Tags, 'vpc') ? undefined : ownedVpcs.get(VpcId);
    return this.byTag(Tags) ?? (vpcEvidence && `in ${VpcId}, which has ${vpcEvidence}`);
  }

  /** The VPCs that have an owner tag. Stages that ask at the same moment share one request. */
  vpcs(): Promise<WithEvidence<Vpc>[]> {
    return this.rule.vpcs ? Promise.resolve(this.rule.vpcs) : this.#taggedVpcs();
  }

  async ownedVpcs(): Promise<OwnedVpcs> {
    return new Map(
      (await this.vpcs()).flatMap(({ VpcId, evidence }) => (VpcId && evidence ? [[VpcId, evidence]] : [])),
    );
  }

  /**
   * Adds the VPCs that the run found earlier and that are now deleted, for resources that can outlive their VPC.
   * A VPC that still exists but has lost its tag no longer counts.
   */
  async ownedOrDeletedVpcs(known: CloudResource[]): Promise<OwnedVpcs> {
    const owned = await this.ownedVpcs();
    if (this.rule.vpcs) return owned;
    const missing = known.filter(({ type, id }) => type === VPC_TYPE && !owned.has(id));
    if (missing.length === 0) return owned;
    const untagged = await listVpcs(this.#ec2, where('vpc-id', ...missing.map(({ id }) => id)));
    const deleted = missing.filter(({ id }) => !untagged.some(({ VpcId }) => VpcId === id));
    return new Map([...owned, ...deleted.map(({ id, evidence }) => [id, evidence] as const)]);
  }

  /**
   * Lists what has an owner tag, and compares the tags itself instead of trusting the filter. EC2 requires all the
   * filters of a request to match, so each tag takes its own request, and a resource with two tags is returned twice.
   */
  async listTagged<Item extends Tagged>(list: List<Item>): Promise<WithEvidence<Item>[]> {
    const { ownerTags, searches = ownerTags.map(({ key, value }) => where(`tag:${key}`, value)) } = this.rule;
    // The SDK's paginators write their token into the input, so a search that was used twice would skip pages.
    const items = await tryEach(searches, (input) => list({ ...input }));
    return items.map((item) => ({ ...item, evidence: this.byTag(item.Tags) }));
  }

  async listInOwnedVpcs<Item extends Tagged>(list: List<Item>): Promise<WithEvidence<Item>[]> {
    const ownedVpcs = await this.ownedVpcs();
    const items = ownedVpcs.size > 0 ? await list(where('vpc-id', ...ownedVpcs.keys())) : [];
    return items
      .filter(({ VpcId = '' }) => ownedVpcs.has(VpcId))
      .map((item) => ({ ...item, evidence: this.byTagOrVpc(item, ownedVpcs) }));
  }

  /** Also finds what is tagged in a VPC that the user supplied. A resource may be returned twice. */
  async listTaggedOrInOwnedVpcs<Item extends Tagged>(list: List<Item>): Promise<WithEvidence<Item>[]> {
    return (await Promise.all([this.listInOwnedVpcs(list), this.listTagged(list)])).flat();
  }
}
