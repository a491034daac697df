import type { Item } from '../../kube/item.ts';
import type { Reader } from '../../kube/reader.ts';
import { badField } from '../../model/errors.ts';
import type { ExecutionPlan, UninstallMemory } from '../../model/plan.ts';
import { resourceKey } from '../../model/ref.ts';
import type { Request } from '../../model/request.ts';
import type { Facts } from '../context.ts';
import type { Graph } from '../observe/graph.ts';
import type { Member } from '../targets/scope.ts';
import { addInstallations, recheckInstallations } from './installations.ts';
import { surveyOperators } from './survey.ts';
import { nothingToUninstall, type Uninstall } from './uninstall.ts';

export function checkUninstallFlags({ keepInstances, deleteInstances, deleteCrds }: Request): void {
  if (keepInstances && (deleteInstances || deleteCrds))
    throw badField('keepInstances', '--keep-instances cannot be used with --delete-instances or --delete-crds');
}

/** As members, instances get a DELETE of their own before their CRD. Those that other instances own follow these. */
function instanceMembers({ request, graph, previousEntries }: Facts, { instances, memory }: Uninstall): Member[] {
  if (!request.deleteInstances && !request.deleteCrds) return [];
  // Those of an earlier plan stay in scope even if their operator has gone since.
  const planned = previousEntries
    .filter((entry) => entry.via === 'dependent' && memory.kinds.includes(resourceKey(entry)))
    .flatMap(({ uid }) => graph.get(uid) ?? []);
  const uids = new Set(instances.map(({ uid }) => uid));
  const isOwned = ({ owners }: Item): boolean =>
    request.cascade !== 'orphan' && owners.length > 0 && owners.every(({ uid }) => uids.has(uid));
  const reason = request.deleteCrds ? '--delete-crds' : '--delete-instances';
  return [...planned, ...instances.filter((item) => !isOwned(item))].map((item) => ({
    item,
    via: 'dependent',
    reason: `instance of the operator (${reason})`,
  }));
}

const crdMembers = ({ request, isReplan }: Facts, { crds }: Uninstall): Member[] =>
  request.deleteCrds && !isReplan
    ? crds.map((item) => ({ item, via: 'named', reason: 'CRD of the operator (--delete-crds)' }))
    : [];

/** Adds what goes with the operators in a scope: their leftovers, and on request their instances and CRDs. */
async function addOperators(reader: Reader, facts: Facts, earlier: UninstallMemory | undefined): Promise<Facts> {
  if (facts.scope.wholeCluster || (facts.isReplan && !earlier)) return facts;
  const found = (await surveyOperators(reader, facts, earlier)) ?? (earlier && nothingToUninstall(earlier));
  if (!found) return facts;
  const memory = { ...found.memory, kinds: [...new Set([...(earlier?.kinds ?? []), ...found.memory.kinds])] };
  const uninstall = { ...found, memory };
  const known = new Set(facts.scope.members.map(({ item }) => item.uid));
  const fresh = [...instanceMembers(facts, uninstall), ...crdMembers(facts, uninstall), ...found.leftovers].filter(
    ({ item }) => !known.has(item.uid),
  );
  const scope = { ...facts.scope, members: [...facts.scope.members, ...fresh] };
  return { ...facts, scope, uninstall, unread: reader.unread };
}

/**
 * Adds the uninstalls that a scope calls for: of what is installed in its Namespaces, and of its operators. A release may
 * include an operator, and an instance may own a Namespace or a further operator, so this repeats until nothing is new.
 *
 * @param observe Reads the cluster around the scope and these further objects.
 * @param previous The plan that is being made again.
 */
export async function withUninstalls(
  reader: Reader,
  start: Facts,
  observe: (more: Item[]) => Promise<Graph>,
  previous?: ExecutionPlan,
): Promise<Facts> {
  const added: Item[] = [];
  let facts = previous ? await recheckInstallations(start, previous) : start;

  /** Makes `wider` the current facts, and returns whether it has new members. */
  const adopt = async (wider: Facts): Promise<boolean> => {
    const known = new Set(facts.scope.members.map(({ item }) => item.uid));
    const fresh = wider.scope.members.map(({ item }) => item).filter(({ uid }) => !known.has(uid));
    // All that is in these Namespaces has been observed already.
    const covered = new Set(wider.installations?.map(({ namespace }) => wider.graph.get(namespace)?.name));
    const unobserved = fresh.filter(({ namespace }) => !covered.has(namespace));
    for (const item of unobserved) added.push(item);
    facts = unobserved.length > 0 ? { ...wider, graph: await observe(added), unread: reader.unread } : wider;
    return fresh.length > 0;
  };

  for (;;) {
    const installed = previous ? undefined : await addInstallations(reader, facts);
    if (installed && (await adopt(installed))) continue;
    const surveyed = await addOperators(reader, facts, facts.uninstall?.memory ?? previous?.uninstall);
    if (surveyed === facts || !(await adopt(surveyed))) return facts;
  }
}
