import type { Plan, PlannedObject } from '../../model/plan.ts';
import { keptTitleOf, overrideTitle, wavesOf } from '../../model/plan-wording.ts';
import { shortName } from '../../model/ref.ts';
import type { Line } from '../terminal.ts';
import { byKind, FEW } from './groups.ts';

/** Anything that Mermaid could read as syntax becomes a character entity. */
const escaped = (text: string): string => text.replace(/[^\w ./:,-]/gu, (character) => `#${character.codePointAt(0)};`);

function node(id: string, title: string, entries: string[], style?: string): Line {
  return [`  ${id}["${[title, ...entries].map(escaped).join('<br/>')}"]${style ? `:::${style}` : ''}`];
}

const entriesOf = (objects: PlannedObject[]): string[] =>
  byKind(objects).flatMap(([kind, some]) =>
    some.length > FEW ? `${some.length} ${kind}` : some.map((each) => `${kind} ${shortName(each)}`),
  );

export function renderMermaid(plan: Plan): Line[] {
  const waves = wavesOf(plan);
  const overrides = plan.overrides.flatMap((override) => [
    overrideTitle(override),
    ...override.markers.map((each) => `${each.kind} ${shortName(each)} is marked ${each.marker}`),
  ]);
  const kept = plan.objects.filter(({ action }) => action === 'keep');
  const cloud = [...Map.groupBy(plan.cloud, ({ type }) => type)].map(([type, some]) => `${some.length} ${type}`);
  return [
    ['flowchart TD'],
    ...(overrides.length > 0 ? [node('overrides', 'SAFETY OVERRIDES', overrides, 'dataLoss')] : []),
    ...waves.map(([wave, objects]) =>
      objects.some(({ dataLoss }) => dataLoss)
        ? node(`wave${wave}`, `Wave ${wave}: DATA LOSS`, entriesOf(objects), 'dataLoss')
        : node(`wave${wave}`, `Wave ${wave}`, entriesOf(objects)),
    ),
    ...waves.slice(1).map(([wave], at): Line => [`  wave${waves[at]?.[0]} --> wave${wave}`]),
    ...(cloud.length > 0 ? [node('cloud', 'Cloud', cloud)] : []),
    ...(kept.length > 0 ? [node('kept', keptTitleOf(plan), entriesOf(kept), 'survivor')] : []),
    ['  classDef dataLoss stroke:#c00,stroke-width:3px'],
    ['  classDef survivor stroke:#080,stroke-dasharray:4'],
  ];
}
