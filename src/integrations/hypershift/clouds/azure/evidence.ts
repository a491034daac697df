import type { Evidence } from '../../../../clouds/azure/kind.ts';
import type { CloudResource } from '../../../../model/cloud.ts';

/**
 * What evidence rests on: the resource's tag, its name, a related resource, or a group's contents. A run stores it in
 * `detail.basis`, because the last two can be deleted before the resource itself is.
 */
export type Basis = 'tag' | 'name' | 'relation' | 'contents';

export const evidence = (basis: Basis, text: string): Evidence => ({ evidence: text, detail: { basis } });

export const CONTENTS_EVIDENCE = evidence(
  'contents',
  "named by --resource-group-name, and holds only this cluster's resources",
);

/** Whether the run found this resource on the given basis. */
export const wasFoundBy = (basis: 'tag' | 'contents', resource: CloudResource): boolean =>
  (resource.detail?.basis ?? basisOfEarlierRelease(resource.evidence)) === basis;

/** The first release stored only the text. These are its words, and they must not follow today's wording. */
function basisOfEarlierRelease(text: string): Basis | undefined {
  if (text.startsWith('tag ')) return 'tag';
  return text === "named by --resource-group-name, and holds only this cluster's resources" ? 'contents' : undefined;
}
