import type { CloudResource } from '../../model/cloud.ts';
import { DNS_LINK, DNS_ZONE, isBelow, same } from './names.ts';
import type { AzureScope } from './scope.ts';
import type { Resource } from './subscription.ts';

/** OpenShift's tag and Cluster API's. Each ends in the infra ID. */
const CLUSTER_TAG = /^(?:kubernetes\.io_cluster\.|sigs\.k8s\.io_cluster-api-provider-azure_cluster_)(.+)$/i;
/** The cloud controller's tag, and its value where the controller was told no cluster's name. */
const CONTROLLER_TAG = 'k8s-azure-cluster-name';
const UNNAMED_CLUSTER = 'kubernetes';

/** How evidence that is a tag begins. */
const TAG = 'tag ';

const IDENTITIES = ['disk', 'file', 'image-registry', 'ingress', 'cloud-provider', 'node-pool-mgmt', 'network'];

const tagsOf = (resource: Resource): [string, string][] => Object.entries(resource.tags ?? {});

/** A tag that gives the resource to another cluster, or says that this one only shares it. */
export function contraryTag(resource: Resource, scope: AzureScope): string | undefined {
  const isContrary = ([key, value]: [string, string]): boolean =>
    same(key, CONTROLLER_TAG)
      ? ![scope.infraId, UNNAMED_CLUSTER].includes(value) && !tagEvidence(resource, scope)
      : CLUSTER_TAG.test(key) && !(same(CLUSTER_TAG.exec(key)?.[1], scope.infraId) && value === 'owned');
  return tagsOf(resource).find(isContrary)?.join('=');
}

export function tagEvidence(resource: Resource, { infraId }: AzureScope): string | undefined {
  const tag = tagsOf(resource).find(([key, value]) =>
    same(key, CONTROLLER_TAG) ? value === infraId : same(CLUSTER_TAG.exec(key)?.[1], infraId) && value === 'owned',
  );
  return tag && TAG + tag.join('=');
}

/** Whole names, never substrings: `demo-2-nsg` could as well be the cluster `demo-2`'s. */
function nameEvidence({ name: path, type }: Resource, { name, infraId }: AzureScope): string | undefined {
  const generated: Record<string, string[]> = {
    'microsoft.network/loadbalancers': [infraId, `${infraId}-internal`],
    'microsoft.network/publicipaddresses': [infraId],
    'microsoft.network/virtualnetworks': [`${name}-${infraId}`],
    'microsoft.network/networksecuritygroups': [`${name}-${infraId}-nsg`],
    'microsoft.managedidentity/userassignedidentities': [
      `${name}-${infraId}`,
      ...IDENTITIES.map((use) => `${name}-${use}-${infraId}`),
    ],
    [DNS_LINK.toLowerCase()]: [`${name}-${infraId}`],
  };
  const match = generated[type.toLowerCase()]?.find((candidate) => same(candidate, path.split('/').at(-1)));
  return match && `has the name that HyperShift gives it, ${match}`;
}

/** Why a resource among a group's `contents` is this cluster's, or undefined if nothing shows that it is. */
export function evidenceFor(
  resource: Resource,
  contents: Resource[],
  scope: AzureScope,
  known: CloudResource[],
): string | undefined {
  if (contraryTag(resource, scope)) return undefined;
  const direct = (other: Resource): string | undefined =>
    contraryTag(other, scope) ? undefined : (tagEvidence(other, scope) ?? nameEvidence(other, scope));
  // A zone's link and a disk's machine go first, so what the run has seen of those stands. A tag has to be there still.
  const seen = (): string | undefined =>
    known.find((other) => same(other.id, resource.id) && !other.detail?.group && !other.evidence.startsWith(TAG))
      ?.evidence;
  const own = direct(resource);
  if (own) return own;

  if (same(resource.type, DNS_ZONE)) {
    const zone = resource.name.toLowerCase();
    const generated = zone.startsWith(`${scope.name}-azurecluster.`) || zone === `${scope.name}.hypershift.local`;
    if (!generated && !zone.startsWith(`${scope.name}.`)) return undefined;
    const links = contents.filter((other) => isBelow(other.id, resource.id));
    if (!links.every(direct)) return undefined;
    if (links.length > 0) return 'named after the cluster, and linked only to its network';
    return generated ? 'named after the cluster, and linked to no network' : seen();
  }
  if (same(resource.type, 'Microsoft.Compute/disks')) {
    const machine = contents.find(
      (other) => same(other.id, resource.managedBy) && same(`${other.name}_OSDisk`, resource.name) && direct(other),
    );
    return machine ? `system disk of the cluster's machine ${machine.name}` : seen();
  }
  if (same(resource.type, DNS_LINK)) return undefined;
  const parent = contents.find((other) => isBelow(resource.id, other.id) && direct(other));
  return parent && `part of the cluster's ${parent.name}`;
}
