import type { Item, Json } from '../../kube/item.ts';
import { describe, describeSome } from '../../model/ref.ts';
import { address } from '../../model/text.ts';
import { chain, type FinalizerCause } from '../context.ts';
import { topOwner } from './recreated.ts';

/** As the protection controller sees it: a Pod counts from when it has a node until its kubelet has let it go. */
function mounts({ name, body }: Item, claim: Item): boolean {
  if (!body?.spec.nodeName || (body.metadata as Json).deletionGracePeriodSeconds === 0) return false;
  return (body.spec.volumes ?? []).some(
    (volume: Json) =>
      (volume.ephemeral ? `${name}-${volume.name}` : volume.persistentVolumeClaim?.claimName) === claim.name,
  );
}

export const claimInUse: FinalizerCause = async (context, claim, descend) => {
  const pods = await context.list({ group: '', kind: 'Pod' }, { namespace: claim.namespace });
  if (!pods) {
    const message = `${describe(claim)} stays while a Pod mounts it, and Pods could not be listed`;
    return [{ cause: 'claim-in-use', message, fix: context.command('kubectl', `describe ${address(claim)}`) }];
  }
  const users = pods.filter((pod) => mounts(pod, claim));
  const [first] = users;
  if (!first) return [];
  const running = users.find((pod) => !pod.deletionTimestamp);
  const user = running ? await topOwner(context, running) : first;
  const link = {
    cause: 'claim-in-use' as const,
    message: `${describe(claim)} is still mounted by ${describeSome(users)}`,
    fix: context.command('winddown', `destroy ${address(user)}`),
    risk: `${describe(user)} stops. The claim is then deleted, and so is its data if the reclaim policy is Delete.`,
  };
  const because = await descend(users.filter((pod) => pod.deletionTimestamp));
  return [running ? { ...link, because } : chain(link, because)];
};
