import type { Item } from '../../kube/item.ts';
import type { Graph } from '../graph.ts';
import { isClaim, isVolume } from '../kinds.ts';

const STORES_DATA = /(Backup|Snapshot|SnapshotContent|Bucket|BucketClaim)$/;
/** Named like data, but only a pointer or a schedule. */
const STORES_NONE = /^(Bucket\.source\.toolkit\.fluxcd\.io|Scheduled)/;

const isRetained = (volume: Item | undefined): boolean =>
  volume?.body?.spec?.persistentVolumeReclaimPolicy === 'Retain';

/** Whether deleting this destroys stored data. A claim counts unless its volume is known to be retained. */
export function losesData(graph: Graph, item: Item): boolean {
  if (isVolume(item)) return !isRetained(item);
  if (!isClaim(item)) return STORES_DATA.test(item.kind) && !STORES_NONE.test(`${item.kind}.${item.group}`);
  return !isRetained(graph.volumeOf(item));
}
