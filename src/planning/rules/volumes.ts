import type { Item } from '../../kube/item.ts';
import type { Via } from '../../model/plan.ts';
import { reasonWithFlag } from '../../model/receipt-hints.ts';
import { describe } from '../../model/ref.ts';
import type { PlanContext } from '../context.ts';
import { isFromTemplate } from '../observe/workloads.ts';
import type { Keep } from '../targets/scope.ts';

/** A StatefulSet's claims go only when asked for: by flag, by their own name, or by that of their namespace. */
export function keptVolume(
  context: PlanContext,
  item: Item,
  via: Via,
): Pick<Keep, 'by' | 'reason' | 'flagHint'> | undefined {
  const { request, scope, templateClaims, namedNamespaces } = context;
  const [set] = templateClaims.setsOf(item);
  const askedFor = via === 'explicit' || via === 'named' || via === 'dependent' || namedNamespaces.has(item.namespace);
  if (askedFor || request.deleteVolumes || scope.deleteVolumes) return undefined;
  // Claims carry their StatefulSet's labels, so a repeated selector finds those that the first run kept.
  const source = set ? describe(set) : via === 'selector' && isFromTemplate(item) && 'a StatefulSet that is gone';
  return source
    ? { by: 'volume', ...reasonWithFlag(`claim of ${source}`, '--delete-volumes', 'deletes it') }
    : undefined;
}
