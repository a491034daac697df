import { originOf } from '../context.ts';
import type { Keep, WholeCluster } from '../targets/scope.ts';

/** Whether it stays only because the teardown of its cluster needs it, which is until the nodes go. */
export function isSpared(keepTheirNodes: WholeCluster['keepTheirNodes'], keep: Keep): boolean {
  const { by, item } = originOf(keep);
  return by === 'target' && !keepTheirNodes.includes(item.uid);
}
