import { codeOf } from '../../kube/errors.ts';
import type { Item, Json } from '../../kube/item.ts';
import type { Reader } from '../../kube/reader.ts';
import { BlockedError } from '../../model/errors.ts';
import { describe, describeSome } from '../../model/ref.ts';
import { TIER } from '../../model/steps.ts';
import { isClaim, isWorkload } from '../../planning/observe/kinds.ts';
import { tierAtPosition } from '../../planning/order/sub-tiers.ts';
import { COMPONENT_NAME, isBackup, isComponent, isSet, SHARDING_NAME } from './cluster-objects.ts';

/** The names of components and shardings, stage by stage. A name that ends in `*` is a template's, and so a prefix. */
export type Stages = string[][];

/** -1 if no stage lists its component. */
function stageOf(stages: Stages, { labels, name }: Item, cluster: string): number {
  const part = labels[SHARDING_NAME] ?? labels[COMPONENT_NAME] ?? name.slice(cluster.length + 1);
  const exact = stages.findIndex((names) => names.includes(part));
  const isTemplateOf = (each: string): boolean => each.endsWith('*') && part.startsWith(each.slice(0, -1));
  return exact >= 0 ? exact : stages.findIndex((names) => names.some(isTemplateOf));
}

/** The order of termination in the Cluster's topology. Refuses where the operator would hang, or we would have to guess. */
export async function readStages(
  reader: Reader,
  cluster: Item,
  components: Item[],
  delegated: boolean,
): Promise<Stages> {
  const { clusterDef: name, topology: wanted } = cluster.body?.spec ?? {};
  if (!name || components.length < (delegated ? 1 : 2)) return [];
  const refuse = (problem: string, fix: string): never => {
    const message = `the order in which the components of ${describe(cluster)} are deleted is unknown: ${problem}`;
    throw new BlockedError({ cause: 'component-order', message, fix });
  };
  const title = `ClusterDefinition ${name}`;
  const definition = await reader
    .get({ group: cluster.group, kind: 'ClusterDefinition', namespace: '', name })
    .catch((error: unknown) => {
      if (!delegated || codeOf(error) !== 403) throw error;
      return 'forbidden' as const;
    });
  // The operator applies the order itself, so a namespaced Role is enough.
  if (definition === 'forbidden') return [];
  const body = definition?.body;
  if (!body) return refuse(`${title} does not exist`, 'Install it again.');
  if (delegated && body.status?.phase === 'Unavailable') refuse(`${title} is unavailable`, 'Its status tells why.');
  const topologies: Json[] = body.spec?.topologies ?? [];
  const topology = wanted
    ? topologies.find((each) => each.name === wanted)
    : (topologies.find((each) => each.default) ?? topologies[0]);
  if (wanted && !topology) refuse(`${title} has no topology ${wanted}`, 'Restore that topology.');

  const isTemplate = (part: string): boolean =>
    topology.components?.some((each: Json) => each.name === part && each.template);
  const stages: Stages = (topology?.orders?.terminate ?? []).map((stage: string) =>
    stage.split(',').map((part) => part.trim() + (isTemplate(part.trim()) ? '*' : '')),
  );
  const unlisted = components.filter((item) => stageOf(stages, item, cluster.name) < 0);
  if (stages.length > 0 && unlisted.length > 0)
    refuse(`${title} does not list ${describeSome(unlisted)}`, 'Add them to orders.terminate of the topology.');
  return stages;
}

/** Stage by stage, a workload and then its Component. Then data, and last what the workloads and Backups needed. */
export function tierOf(item: Item, stages: Stages, cluster: string): number {
  if (isSet(item) || isComponent(item) || isWorkload(item)) {
    const stage = stageOf(stages, item, cluster);
    const step = 2 * (stage < 0 ? stages.length : stage) + (isComponent(item) ? 1 : 0);
    // A topology has up to 256 parts.
    return tierAtPosition(TIER.custom, step, 32);
  }
  return isClaim(item) || isBackup(item) ? TIER.claims : TIER.config;
}
