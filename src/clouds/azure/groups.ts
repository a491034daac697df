import type { CloudResource } from '../../model/cloud.ts';
import { BlockedError } from '../../model/errors.ts';
import { someOf } from '../../model/text.ts';
import { generatedGroups, mainGroup, same } from './names.ts';
import { contraryTag, evidenceFor, tagEvidence } from './ownership.ts';
import { holdsData, kindOf } from './resource-types.ts';
import type { AzureScope } from './scope.ts';
import type { Group, Resource } from './subscription.ts';

const ALL_OURS = "named by --resource-group-name, and holds only this cluster's resources";
const PRESERVE = "Use --preserve-resource-group to delete only this cluster's resources";

/** Whether the main group can outlive the cluster: on request, or because the user supplied it and did not name it. */
export const mainGroupMayStay = (scope: AzureScope): boolean =>
  scope.preserveResourceGroup || !(scope.resourceGroupName || same(mainGroup(scope), generatedGroups(scope).main));

/** Any store of data but a machine's system disk and the image registry may be behind a PersistentVolume. */
const mayBeVolume = ({ type, name }: Resource): boolean => holdsData(type) && !/_OSDisk$|^imageregistry/i.test(name);

/** What one stage deletes of the main group: the group as a whole, or the cluster's resources in it. */
export function inMainGroup(group: Group, stage: string, scope: AzureScope, known: CloudResource[]): CloudResource[] {
  const whole = scope.preserveResourceGroup ? undefined : mainGroupEvidence(group, scope, known);
  if (whole) return stage === 'resource-group' ? wholeGroup(group, stage, whole, scope) : [];
  return group.contents
    .filter((resource) => kindOf(resource.type).stage === stage && !(scope.keepVolumes && mayBeVolume(resource)))
    .flatMap((resource) => {
      const evidence = evidenceFor(resource, group.contents, scope, known);
      return evidence ? [found(resource, stage, evidence, holdsData(resource.type))] : [];
    });
}

export function inGeneratedGroup(group: Group, stage: string, scope: AzureScope): CloudResource[] {
  return wholeGroup(group, stage, generatedName(scope), scope);
}

const generatedName = ({ name, infraId }: AzureScope): string =>
  `has the name that HyperShift gives it for cluster ${name} and infra ID ${infraId}`;

function mainGroupEvidence(group: Group, scope: AzureScope, known: CloudResource[]): string | undefined {
  if (same(group.name, generatedGroups(scope).main)) return generatedName(scope);
  const tag = tagEvidence(group, scope);
  if (tag || !scope.resourceGroupName) return tag;

  const seen = (id: string): CloudResource | undefined => known.find((other) => same(other.id, id));
  // Azure empties a group piece by piece, and what showed a disk or a zone to be ours may go before it does.
  const approved = seen(group.id)?.evidence === ALL_OURS;
  if (approved && group.provisioningState === 'Deleting') return ALL_OURS;
  const strangers = group.contents.filter(
    (resource) => !(approved && seen(resource.id)) && !evidenceFor(resource, group.contents, scope, known),
  );
  if (strangers.length === 0 && (group.contents.length > 0 || scope.specResourceGroup || approved)) return ALL_OURS;
  const contents = strangers.length > 0 ? `it holds ${sample(strangers.map(({ name }) => name))}` : 'it is empty';
  throw new BlockedError({
    cause: 'cloud-ownership',
    message: `Nothing shows that resource group ${group.name} is this cluster's alone: ${contents}`,
    fix: `${PRESERVE}, or tag the group kubernetes.io_cluster.${scope.infraId}=owned to delete it whole.`,
    risk: 'With that tag, everything in the group is deleted.',
  });
}

/** The group, and what holds data in it, so that the plan names that and a late disk needs approval. */
function wholeGroup(group: Group, stage: string, evidence: string, scope: AzureScope): CloudResource[] {
  const claims = [group, ...group.contents].flatMap((resource) => {
    const tag = contraryTag(resource, scope);
    return tag ? [`${resource.name} (${tag})`] : [];
  });
  if (claims.length > 0) {
    throw new BlockedError({
      cause: 'cloud-ownership',
      message: `Resource group ${group.name} is shared with another cluster: ${sample(claims)}`,
      fix: `${stage === 'resource-group' ? `${PRESERVE}, or move` : 'Move'} the other cluster's resources out of the group.`,
    });
  }
  const stores = group.contents
    .filter(({ type }) => holdsData(type))
    .map(({ type, id }) => ({
      type,
      id,
      stage,
      evidence: `goes with resource group ${group.name}`,
      data: true,
      detail: { group: group.name },
    }));
  return [found(group, stage, evidence, false), ...stores];
}

function found(
  { type, id, provisioningState }: Resource,
  stage: string,
  evidence: string,
  data: boolean,
): CloudResource {
  return {
    type,
    id,
    stage,
    evidence,
    ...(data && { data }),
    ...(provisioningState === 'Deleting' && { detail: { state: provisioningState } }),
  };
}

const sample = (names: string[]): string => someOf(names, 5);
