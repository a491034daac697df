import { type Item, ownerKind } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { describe, nameKey } from '../../model/ref.ts';
import { address } from '../../model/text.ts';
import { claimsOn, restorationOf } from '../../planning/observe/managers.ts';
import { type DiagnosisContext, originOf } from '../context.ts';

/** The last live controller above an object, or the object itself. */
export async function topOwner(context: DiagnosisContext, item: Item, passed = new Set([item.uid])): Promise<Item> {
  const reference = item.owners.find(({ controller }) => controller);
  if (!reference || passed.has(reference.uid)) return item;
  const owner = await context.get({ ...ownerKind(reference), namespace: item.namespace, name: reference.name });
  const isLive = typeof owner === 'object' && owner.uid === reference.uid && !owner.deletionTimestamp;
  return isLive ? topOwner(context, owner, passed.add(owner.uid)) : item;
}

function restores(manager: Item, item: Item): boolean {
  const restoration = restorationOf(manager);
  if (!restoration || !claimsOn(item).includes(restoration.claim)) return false;
  return restoration.inventory?.some((name) => nameKey(name) === nameKey(item)) ?? true;
}

/** What would put a live object back: a self-healing GitOps object, or its controller. */
export async function recreated(context: DiagnosisContext, item: Item): Promise<Blocker[]> {
  const top = await topOwner(context, item);
  const managerKinds = context.reader.catalog.types.filter((type) => context.knowledge.isManager(type));
  const lists = await Promise.all((claimsOn(top).length > 0 ? managerKinds : []).map((kind) => context.list(kind)));
  const manager = lists.flatMap((items) => items ?? []).find((each) => restores(each, top)) ?? top;
  if (manager === item) return [];
  const message = `${describe(item)} (${originOf(item)}) is recreated by ${describe(manager)} whenever it is deleted`;
  if (manager !== top) {
    return [{ cause: 'recreated', message, fix: `Remove ${describe(top)} from Git, or suspend the ${manager.kind}.` }];
  }
  const fix = context.command('winddown', `destroy ${address(top)}`);
  return [{ cause: 'recreated', message, fix, risk: `Everything else that ${describe(top)} owns is deleted too.` }];
}
