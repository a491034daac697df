import type { Item } from '../../kube/item.ts';
import type { Via } from '../../model/plan.ts';
import { describe } from '../../model/ref.ts';
import type { Keep } from '../scope.ts';
import type { Situation } from '../situation.ts';

/** A StatefulSet's claims go only when asked for: by flag, by their own name, or by that of their namespace. */
export function keptVolume(situation: Situation, item: Item, via: Via): Pick<Keep, 'by' | 'reason'> | undefined {
  const { request, scope, templateClaims, namedNamespaces } = situation;
  const [set] = templateClaims.setsOf(item);
  const askedFor = via === 'explicit' || via === 'named' || via === 'dependent' || namedNamespaces.has(item.namespace);
  if (!set || askedFor || request.deleteVolumes || scope.deleteVolumes) return undefined;
  return { by: 'volume', reason: `claim of ${describe(set)}; --delete-volumes deletes it` };
}
