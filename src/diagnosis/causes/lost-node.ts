import type { Item, Json } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { describe } from '../../model/ref.ts';
import { address } from '../../model/text.ts';
import { conditionOf, type DiagnosisContext } from '../context.ts';

/** A terminating Pod that has a node stays until the kubelet there confirms that it has stopped. */
export async function lostNode(context: DiagnosisContext, pod: Item): Promise<Blocker[]> {
  const name = pod.body?.spec.nodeName;
  if (!name || !(pod.body?.metadata as Json)?.deletionGracePeriodSeconds) return [];
  const node = await context.get({ group: '', kind: 'Node', namespace: '', name });
  const waits = `${describe(pod)} waits for the kubelet of Node ${name}`;
  if (node === 'unread' || (node && conditionOf(node, 'Ready')?.status === 'True')) {
    const state = node === 'unread' ? 'could not be read' : 'is ready';
    const message = `${waits}, which ${state}; the Pod has until ${pod.deletionTimestamp} to stop`;
    return [{ cause: 'pod-stopping', message, fix: context.command('kubectl', `describe ${address(pod)}`) }];
  }
  return [
    {
      cause: 'lost-node',
      message: `${waits}, which ${node ? 'is not ready' : 'no longer exists'}`,
      fix: context.command('kubectl', `delete ${address(pod)} --force --grace-period=0`),
      risk: 'If the machine is only unreachable, the containers keep running, and a replacement may write to the same volume.',
    },
  ];
}
