import type { AwsCloud } from './cloud.ts';

/** Answers the tagging API's unfiltered listing with these tags by ARN. moto would load every service that it has. */
export function listAsTagged({ proxy }: AwsCloud, resources: Record<string, Record<string, string>> = {}): void {
  const ResourceTagMappingList = Object.entries(resources).map(([ResourceARN, tags]) => ({
    ResourceARN,
    Tags: Object.entries(tags).map(([Key, Value]) => ({ Key, Value })),
  }));
  proxy.intercept(
    ({ action, body }) => action === 'tag:GetResources' && !JSON.parse(body.toString()).TagFilters,
    async () => ({ status: 200, body: JSON.stringify({ ResourceTagMappingList }) }),
  );
}
