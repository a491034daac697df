import type { Item } from '../../../kube/item.ts';
import type { Integration, Teardown, TeardownStage } from '../../../model/integration.ts';
import type { GroupKind } from '../../../model/ref.ts';
import { conditionsOf, matchesPattern, type Selection } from '../../../model/selection.ts';
import type { Knowledge } from '../../knowledge/knowledge.ts';
import { coversKind, isSelected, mayBeSelected } from '../../knowledge/matching.ts';
import { perKind } from '../../knowledge/per-kind.ts';

interface Rule {
  verb: 'stops' | 'spares' | 'leaves' | 'deletes';
  objects: Selection;
  stage?: TeardownStage;
  integration: Integration;
}

function rulesOf(integration: Integration): Rule[] {
  const teardown: Teardown = integration.teardown ?? {};
  return [
    ...(['stops', 'spares', 'leaves'] as const).flatMap((verb) =>
      (teardown[verb] ?? []).map((objects) => ({ verb, objects, integration })),
    ),
    ...(teardown.deletes ?? []).map(({ objects, stage }) => ({
      verb: 'deletes' as const,
      objects,
      stage,
      integration,
    })),
  ];
}

/** What the integrations say under `teardown`. */
export class TeardownRules {
  readonly #rules: Rule[];
  readonly #namespaces: [pattern: string, Integration][];
  readonly #rulesFor = perKind((type) => this.#rules.filter(({ objects }) => coversKind(objects, type)));

  constructor({ integrations }: Knowledge) {
    this.#rules = integrations.flatMap(rulesOf);
    this.#namespaces = integrations.flatMap((integration) =>
      (integration.teardown?.namespaces ?? []).map((pattern): [string, Integration] => [pattern, integration]),
    );
  }

  /** Node pools count, because their specs name the classes that they need. */
  needsBodies(type: GroupKind): boolean {
    const readsField = ({ objects }: Rule): boolean => conditionsOf(objects).some(({ field }) => field);
    return this.#rulesFor(type).some((rule) => rule.stage === 'nodes' || readsField(rule));
  }

  /** An object whose body could not be read may be spared or left on a doubt, but is never deleted on one. */
  find(verb: Rule['verb'], item: Item): Rule | undefined {
    const selects = verb === 'spares' || verb === 'leaves' ? mayBeSelected : isSelected;
    return this.#rulesFor(item).find((rule) => rule.verb === verb && selects(rule.objects, item));
  }

  /** The platform that manages everything in this namespace. */
  platformOf(namespace: string): Integration | undefined {
    return this.#namespaces.find(([pattern]) => namespace && matchesPattern(pattern, namespace))?.[1];
  }
}
