import { ResourceGroupsTaggingAPI } from '@aws-sdk/client-resource-groups-tagging-api';
import type { CloudResource, LeftResource } from '../../model/cloud.ts';
import { messageOf } from '../../model/errors.ts';
import { tryEach } from '../batch.ts';
import type { Leftovers } from '../cleanup.ts';
import type { Account, Service } from './clients.ts';
import { DENIED } from './denied-reads.ts';
import { bothAccounts, type Context } from './kind.ts';
import { collect } from './lists.ts';
import type { Tags } from './ownership.ts';

export const TAGGING: Service<ResourceGroupsTaggingAPI> = {
  Client: ResourceGroupsTaggingAPI,
  id: 'RESOURCE_GROUPS_TAGGING_API',
  iamPrefix: 'tag',
};

/** A search for what has all of these tags. */
interface TagSearch {
  region?: string;
  tags: Record<string, string>;
}

export interface UnhandledRule {
  /**
   * Types, as ARNs spell them, that the resource kinds already search for, or that are deleted with such a resource.
   * The tagging API goes on listing a resource for a while after its deletion, so it is not asked about these.
   */
  handledTypes: string[];
  /** One more search, for a global service whose resources another region lists. */
  elsewhere?: TagSearch;
  /** A better reason why a resource stays than that no stage removes it. */
  reasonFor?(type: string, tags: Tags): string | undefined;
}

/** The types that the controllers of any cluster create. */
export const WORKLOAD_TYPES = [
  'ec2:instance',
  'ec2:network-interface',
  'ec2:security-group',
  'ec2:security-group-rule',
  'ec2:snapshot',
  'ec2:volume',
  'elasticloadbalancing:listener',
  'elasticloadbalancing:listener-rule',
  'elasticloadbalancing:loadbalancer',
  'elasticloadbalancing:targetgroup',
];

const NETWORK_TYPES = [
  'ec2:dhcp-options',
  'ec2:elastic-ip',
  'ec2:internet-gateway',
  'ec2:natgateway',
  'ec2:route-table',
  'ec2:vpc',
  'ec2:vpc-endpoint',
  'ec2:vpc-endpoint-service',
];

const CONSEQUENCE = 'tagged resources of types that winddown does not remove were not looked for';

/** An ARN ends in `TYPE/NAME`, in `TYPE:NAME` or, as for buckets and queues, in the name alone. */
export function parseArn(arn: string): { type: string; name: string } {
  const [, , service = '', , , ...rest] = arn.split(':');
  const [, type, name = ''] = /^(?:([^/:]+)[/:])?(.*)$/.exec(rest.join(':')) ?? [];
  return { type: type ? `${service}:${type}` : service, name };
}

async function listTagged(
  account: Account,
  { ownership, deniedReads }: Context,
  rule: UnhandledRule,
): Promise<LeftResource[]> {
  const searches: TagSearch[] = ownership.rule.ownerTags.map(({ key, value }) => ({ tags: { [key]: value } }));
  const listing = tryEach([...searches, rule.elsewhere ?? []].flat(), ({ region, tags }) => {
    const TagFilters = Object.entries(tags).map(([Key, value]) => ({ Key, Values: [value] }));
    const pages = account.client({ ...TAGGING, region }).paginateGetResources({ TagFilters });
    return collect(pages, (page) => page.ResourceTagMappingList);
  });
  const mappings = await deniedReads.attempt('tag:GetResources', CONSEQUENCE, listing);
  return (mappings === DENIED ? [] : mappings).flatMap(({ ResourceARN: id, Tags }) => {
    const evidence = ownership.byTag(Tags);
    if (!id || !evidence) return [];
    const { type } = parseArn(id);
    const reason = rule.reasonFor?.(type, Tags) ?? "it has the cluster's tag, but no stage removes it";
    return { type, id, evidence, stage: '', reason, detail: { account: account.id } };
  });
}

/** What has an owner tag, but is not among the resources that the stages have `seen`. */
export async function findUnhandled(
  context: Context,
  seen: CloudResource[],
  rule: UnhandledRule = { handledTypes: [...WORKLOAD_TYPES, ...NETWORK_TYPES] },
): Promise<Leftovers> {
  const seenIds = new Set(seen.map(({ id }) => id));
  try {
    const tagged = await tryEach(bothAccounts(context), (account) => listTagged(account, context, rule));
    const resources = [...new Map(tagged.map((resource) => [resource.id, resource])).values()].filter(
      ({ type, id }) => !rule.handledTypes.includes(type) && !seenIds.has(id) && !seenIds.has(parseArn(id).name),
    );
    return { resources, unchecked: [] };
  } catch (error) {
    // This search only adds to the report, so a network without a route to the tagging API must not stop a teardown.
    return { resources: [], unchecked: [`tag:GetResources failed (${messageOf(error)}), so ${CONSEQUENCE}`] };
  }
}
