import { BEHAVIOURS } from '../../integrations/behaviours.ts';
import type { Item } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { SYSTEM_NAMESPACES } from '../../model/namespace-globs.ts';
import { describe } from '../../model/ref.ts';
import { type Decisions, itemsToDelete, type PlanContext, type RuleRefusal } from '../context.ts';
import { fixFromTemplate } from '../knowledge/fix-template.ts';
import { mayBeSelected } from '../knowledge/matching.ts';
import { isNamespace } from '../observe/kinds.ts';

export function refuseSystemNamespace(name: string): Blocker | undefined {
  if (!SYSTEM_NAMESPACES.includes(name)) return undefined;
  const fix = `Name the objects in it instead. If it is one of the manifests, add --keep namespace/${name}.`;
  return { cause: 'protected', message: `${name} is a system namespace`, fix };
}

function refuse(context: PlanContext, item: Item): Blocker | undefined {
  const system = isNamespace(item) ? refuseSystemNamespace(item.name) : undefined;
  if (system) return system;
  const rule = context.knowledge.rulesFor(item).protects.find(({ objects }) => mayBeSelected(objects, item));
  if (rule)
    return { cause: 'protected', message: `${describe(item)} ${rule.because}`, ...fixFromTemplate(rule.fix, item) };
  return BEHAVIOURS.map(({ protects }) => protects?.(item, context)).find(Boolean);
}

const about = (item: Item, refusal: Blocker | undefined): RuleRefusal[] =>
  refusal ? [{ ...refusal, about: [item] }] : [];

export function refuseProtected(context: PlanContext, decisions: Decisions): RuleRefusal[] {
  // A system namespace is refused even where another rule happens to save it: naming it is a mistake.
  const saved = [...decisions.kept.values()]
    .filter(
      ({ item, by, via }) => isNamespace(item) && (via === 'explicit' || by === 'collateral' || by === 'survivor'),
    )
    .flatMap(({ item }) => about(item, refuseSystemNamespace(item.name)));
  return [...itemsToDelete(decisions).flatMap((item) => about(item, refuse(context, item))), ...saved];
}
