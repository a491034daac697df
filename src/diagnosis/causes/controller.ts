import { isBuiltIn } from '../../kube/discovery.ts';
import type { Item } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { isCommonProgramName } from '../../model/field-managers.ts';
import { describe, resourceKey } from '../../model/ref.ts';
import { address } from '../../model/text.ts';
import { Graph } from '../../planning/observe/graph.ts';
import { RBAC } from '../../planning/observe/kinds.ts';
import { Operators } from '../../planning/observe/operators.ts';
import type { DiagnosisContext } from '../context.ts';
import { listWorkloads, workloadTrouble } from '../workload.ts';

const RBAC_KINDS = ['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding'];

interface Search {
  found: { workload: Item; evidence: string }[];
  /** Every workload and role that could have matched was read. */
  complete: boolean;
}

/** What each workload may write. `complete`: every kind of RBAC could be listed. */
export async function readOperators(context: DiagnosisContext): Promise<{ operators: Operators; complete: boolean }> {
  const lists = await Promise.all(RBAC_KINDS.map((kind) => context.list({ group: RBAC, kind })));
  const rbac = lists.flatMap((list) => list ?? []);
  return {
    operators: new Operators(new Graph(rbac, [], undefined, context.knowledge)),
    complete: lists.every(Boolean),
  };
}

/** Nothing links a finalizer to a workload. The evidence is an integration, the field manager's name, or RBAC that names the kind. */
async function search(
  context: DiagnosisContext,
  item: Item,
  finalizer: string,
  manager: string | undefined,
): Promise<Search> {
  const everywhere = await listWorkloads(context);
  const { items } = everywhere.complete || !item.namespace ? everywhere : await listWorkloads(context, item.namespace);
  const known = items.filter((workload) => context.knowledge.servesFinalizer(workload, finalizer));
  if (known.length > 0)
    return { found: known.map((workload) => ({ workload, evidence: 'serves that finalizer' })), complete: true };
  const named = items.filter(
    ({ name, labels }) =>
      manager && !isCommonProgramName(manager) && [name, labels['app.kubernetes.io/name']].includes(manager),
  );
  if (named.length > 0 || isBuiltIn(item) || items.length === 0) {
    const found = named.map((workload) => ({ workload, evidence: 'has the name of that manager' }));
    return { found, complete: everywhere.complete };
  }
  const { operators, complete } = await readOperators(context);
  const found = items
    .filter((workload) => operators.writes(workload, [item]))
    .map((workload) => ({ workload, evidence: `may write ${resourceKey(item)}` }));
  return { found, complete: everywhere.complete && complete };
}

/** The state of whatever should take a finalizer off. */
export async function controllerOf(
  context: DiagnosisContext,
  item: Item,
  finalizer: string,
  manager: string | undefined,
): Promise<Blocker[]> {
  if (!manager && isBuiltIn(item) && !context.knowledge.finalizerNamed(finalizer)) {
    const message = 'managed fields do not say who set it, so its controller cannot be identified';
    return [{ cause: 'unknown', message, fix: "The finalizer's prefix usually names the project that it belongs to." }];
  }
  const { found, complete } = await search(context, item, finalizer, manager);
  const states = found.map(
    ({ workload, evidence }): Blocker =>
      workloadTrouble(context, workload, evidence) ?? {
        cause: 'controller-running',
        message: `${describe(workload)}, which ${evidence}, is ready but has not finished`,
        fix: context.command('kubectl', `logs ${address(workload)} --all-containers --tail=100`),
      },
  );
  if (states.length > 0) return states.slice(0, 3);
  if (!complete) {
    const message = 'its controller was not found, but not all workloads and roles could be read';
    return [{ cause: 'unknown', message, fix: 'Ask again with credentials that can list them in every namespace.' }];
  }
  const sought = [manager && `is named ${manager}`, !isBuiltIn(item) && `is granted ${resourceKey(item)} by name`];
  return [
    {
      cause: 'controller-gone',
      message: `no workload ${sought.filter(Boolean).join(' or ') || 'is known to serve it'}: its controller is gone, has another name, or runs outside the cluster`,
      fix: 'If the controller was removed, install it again and let it finish.',
    },
  ];
}
