import pMap from 'p-map';
import type { Context } from '../../../clouds/aws/kind.ts';
import { listClusterNames } from '../../../clouds/aws/resources/eks.ts';
import { snapshots } from '../../../clouds/aws/resources/storage.ts';
import { parseArn } from '../../../clouds/aws/unhandled.ts';
import { cloudKey } from '../../../model/cloud.ts';
import { messageOf } from '../../../model/errors.ts';
import type { LeftoverReport, LeftoverResource } from '../../../model/leftovers.ts';
import { CSI_TAG, groupByCluster, isUnattributedVolume, listOtherTypes, searchesIn } from './inventory.ts';
import { signsOfLife } from './life.ts';
import { rehearse } from './rehearse.ts';
import { describeItem, type Item, itemsOf } from './resource.ts';

export type Findings = Pick<LeftoverReport, 'failures' | 'dead' | 'uncertain' | 'unattributed' | 'live' | 'recent'>;

export const noFindings = (): Findings => ({
  failures: [],
  dead: [],
  uncertain: [],
  unattributed: [],
  live: [],
  recent: [],
});

export interface Settings {
  /** A cluster with a resource that was created after this time is left out. */
  cutoff?: string;
  /** The file of `--aws-creds`, which the suggested commands need too. */
  creds?: string;
}

const CLUSTERS_AT_ONCE = 8;
const UNREAD = 'a read failed, so a sign of life may have been missed';
const NO_AGE = 'nothing of it seems to be running, but AWS gives no age for any of its resources';
const NO_TRACE =
  'only snapshots or tagged resources of other types name it, and those may be copies, or deleted already';

/** Sorts one region's clusters into the live, the dead, and those of which neither is known. */
export async function surveyRegion(context: Context, { cutoff, creds }: Settings): Promise<Findings> {
  const { region, cluster: account } = context;
  const findings = noFindings();
  const errors = new Set<string>();
  const failed = (error: unknown): undefined => void errors.add(messageOf(error));

  const [listedLive, others, ...lists] = await Promise.all([
    listClusterNames(account).catch(failed),
    listOtherTypes(context).catch(failed),
    ...searchesIn(region).map(({ type, find }) => find(account, context, []).then((all) => itemsOf(type, all), failed)),
  ]);
  const live = listedLive ?? [];
  const isAllRead = listedLive && others && lists.every(Boolean);
  const listed = [...new Map(lists.flatMap((list) => list ?? []).map((item) => [cloudKey(item), item])).values()];
  const ids = new Set(listed.map(({ id }) => id));
  const unlisted = (others ?? []).filter(({ id }) => !ids.has(id) && !ids.has(parseArn(id).name));
  const items = [...listed, ...unlisted];

  const isRecent = ({ createdAt }: LeftoverResource) => Boolean(cutoff && createdAt && createdAt > cutoff);
  const isTrace = ({ type, id }: Item) => ids.has(id) && type !== snapshots(() => undefined).type;

  async function sort(name: string, own: Item[]): Promise<unknown> {
    const resources = own.map((item) => describeItem(item, item.evidence ?? ''));
    const doubt = (reasons: string[]) => findings.uncertain.push({ name, region, reasons, resources });
    if (resources.some(isRecent)) return findings.recent.push({ name, region });
    try {
      const signs = await signsOfLife(name, own, { items, live }, context);
      if (signs.length > 0) return doubt(signs);
      if (!isAllRead) return doubt([UNREAD]);
      if (!own.some(isTrace)) return doubt([NO_TRACE]);
      const dead = await rehearse(name, own, context, creds);
      if (dead.resources.some(isRecent)) return findings.recent.push({ name, region });
      if (cutoff && !dead.resources.some(({ createdAt }) => createdAt)) return doubt([NO_AGE]);
      return findings.dead.push(dead);
    } catch (error) {
      failed(error);
      return doubt([UNREAD]);
    }
  }
  const absent = [...groupByCluster(items)].filter(([name]) => !live.includes(name));
  await pMap(absent, ([name, own]) => sort(name, own), { concurrency: CLUSTERS_AT_ONCE });

  return {
    ...findings,
    failures: [...errors].sort().map((message) => ({ region, message })),
    live: live.map((name) => ({ name, region })),
    unattributed: listed
      .filter(isUnattributedVolume)
      .map((item) => ({ ...describeItem(item, `unattached, with the tag ${CSI_TAG}=true`), region }))
      .filter((volume) => !isRecent(volume)),
  };
}
