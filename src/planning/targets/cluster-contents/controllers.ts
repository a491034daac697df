// Tells the workloads that a teardown needs from applications, by evidence that holds for any vendor.

import { isBuiltIn } from '../../../kube/discovery.ts';
import type { Item, Json } from '../../../kube/item.ts';
import { isCommonProgramName, isControllerManager, isDeploymentTool } from '../../../model/field-managers.ts';
import { describe } from '../../../model/ref.ts';
import { backendsOf, failClosedOf, selects } from '../../observe/backends.ts';
import { append, type Graph } from '../../observe/graph.ts';
import { isAdmission, isCrd, isService, isWorkload, kindTest } from '../../observe/kinds.ts';
import { Operators, programNames } from '../../observe/operators.ts';
import { podOf } from '../../observe/workloads.ts';
import { isSharedApi } from '../../uninstall/evidence.ts';
import { isLongRunning } from './trees.ts';

/**
 * Why a workload has to keep running.
 * - `cluster`: nothing else works without it, so it is never deleted.
 * - `provider`: it serves nodes, disks or the system. It is deleted only to free a disk or a load balancer of its own.
 * - `operator`: the same, and it is also deleted if it would put back what it made.
 */
export interface Role {
  rank: 'cluster' | 'provider' | 'operator';
  reason: string;
}

const isDaemonSet = kindTest('DaemonSet.apps');
const WRITE_VERBS = ['update', 'patch', '*'];
const NETWORK_PLUGIN_PATH = /(^|\/)cni(\/|$)/;
const DNS_PORT = 53;

const core = (resource: string): { group: string; resource: string } => ({ group: '', resource });
export const VOLUMES = [core('persistentvolumes')];
const NODES = [core('nodes'), { group: 'storage.k8s.io', resource: 'volumeattachments' }];

const hostPathsOf = (workload: Item): string[] =>
  (podOf(workload)?.spec?.volumes ?? []).flatMap(({ hostPath }: Json) => hostPath?.path ?? []);

const isNetworkPlugin = (workload: Item): boolean =>
  isDaemonSet(workload) && hostPathsOf(workload).some((path) => NETWORK_PLUGIN_PATH.test(path));

function usesHost(workload: Item): boolean {
  const { hostNetwork, hostPID, containers = [] } = podOf(workload)?.spec ?? {};
  const isPrivileged = containers.some(({ securityContext }: Json) => securityContext?.privileged);
  return !!hostNetwork || !!hostPID || isPrivileged || hostPathsOf(workload).length > 0;
}

const isClusterDns = ({ namespace, labels, body }: Item): boolean =>
  labels['k8s-app'] === 'kube-dns' ||
  (namespace === 'kube-system' &&
    body?.spec?.type !== 'LoadBalancer' &&
    !!body?.spec?.ports?.some(({ port }: Json) => port === DNS_PORT));

export class Controllers {
  readonly #graph: Graph;
  readonly operators: Operators;
  readonly #programs: Item[];
  readonly #programsByNamespace: Map<string, Item[]>;
  readonly #byProgramName = new Map<string, Item[]>();
  readonly #roles = new Map<Item, Role>();

  constructor(graph: Graph) {
    this.#graph = graph;
    this.operators = new Operators(graph);
    this.#programs = graph.ofKind(isWorkload).filter(isLongRunning);
    this.#programsByNamespace = Map.groupBy(this.#programs, ({ namespace }) => namespace);
    for (const program of this.#programs)
      for (const name of programNames(program)) append(this.#byProgramName, name, program);

    for (const service of graph.ofKind(isService).filter(isClusterDns))
      this.#assign(this.behind(service), 'cluster', "the cluster's DNS");
    for (const program of this.#programs) {
      const role = this.#ownRoleOf(program);
      if (role) this.#assign([program], role.rank, role.reason);
    }
    for (const item of graph.ofKind((kind) => isAdmission(kind) || isCrd(kind))) {
      const backends = backendsOf(graph, item).flatMap((service) => this.behind(service));
      this.#assign(backends, 'operator', `serves ${describe(item)}`);
    }
    for (const item of graph.items)
      for (const [finalizer, managers] of Object.entries(item.finalizerManagers ?? {})) {
        const writers = managers.flatMap((manager) => this.#writersAs(manager, item));
        this.#assign(writers, 'operator', `removes the finalizer ${finalizer}`);
      }
  }

  /** The first evidence counts. */
  #assign(programs: Item[], rank: Role['rank'], reason: string): void {
    for (const program of programs) if (!this.#roles.has(program)) this.#roles.set(program, { rank, reason });
  }

  #rulesOf(program: Item): Json[] {
    return this.operators.grantsOf(program).map(({ rule }) => rule);
  }

  #writeRulesOf(program: Item): Json[] {
    return this.#rulesOf(program).filter(({ verbs }) => verbs?.some((verb: string) => WRITE_VERBS.includes(verb)));
  }

  #customGroupsOf(program: Item): string[] {
    const groups: string[] = this.#writeRulesOf(program).flatMap(({ apiGroups }) => apiGroups ?? []);
    return groups.filter((group) => group.includes('.') && !isBuiltIn({ group }));
  }

  #ownRoleOf(program: Item): Role | undefined {
    const { operators } = this;
    const writes = this.#writeRulesOf(program);
    const writesAny = (...resources: string[]): boolean =>
      writes.some((rule) => resources.some((resource) => rule.resources?.includes(resource)));
    const [integration] = this.#graph.knowledge.operatedBy(program);
    const [group] = this.#customGroupsOf(program);
    const evidence: [unknown, Role['rank'], string][] = [
      [isNetworkPlugin(program), 'cluster', 'the network plugin'],
      [isDaemonSet(program) && usesHost(program), 'cluster', 'an agent of each node'],
      [writesAny('services/status', 'ingresses/status'), 'operator', 'manages load balancers or Ingresses'],
      [operators.writes(program, VOLUMES), 'provider', 'manages volumes'],
      [operators.writes(program, NODES), 'provider', 'manages nodes'],
      [integration, 'operator', `the operator of ${integration?.name}`],
      [group, 'operator', `manages custom resources of ${group}`],
      [podOf(program)?.spec?.priorityClassName?.startsWith('system-'), 'provider', 'has a system priority class'],
      [
        this.#rulesOf(program).some(({ verbs }) => verbs?.includes('impersonate')),
        'provider',
        "may pass users' requests to the API server",
      ],
      [writesAny('validatingwebhookconfigurations', 'mutatingwebhookconfigurations'), 'operator', 'maintains webhooks'],
      [writes.some(({ apiGroups }) => apiGroups?.includes('*')), 'operator', 'may manage any custom resource'],
    ];
    const found = evidence.filter(([holds]) => holds);
    const [first] = found;
    // The first evidence says best what it is, and the strongest says how much it matters.
    const rank = (['cluster', 'provider'] as const).find((each) => found.some(([, rank]) => rank === each));
    return first && { rank: rank ?? 'operator', reason: first[2] };
  }

  /** Many programs are called `manager`, so such a name counts only together with the right to write the object. */
  #writersAs(manager: string, item: Item): Item[] {
    if (isDeploymentTool(manager) || isControllerManager(manager)) return [];
    return (this.#byProgramName.get(manager) ?? []).filter((program) =>
      isCommonProgramName(manager)
        ? this.operators.writes(program, [item])
        : // A pipeline is often named after the application that it deploys.
          program.manager !== manager,
    );
  }

  roleOf(program: Item): Role | undefined {
    return this.#roles.get(program);
  }

  /** The workloads whose Pods a Service selects. */
  behind(service: Item): Item[] {
    return (this.#programsByNamespace.get(service.namespace) ?? []).filter((program) => selects(service, program));
  }

  /** Whether a fail-closed webhook or an APIService has no other backends than these. */
  failsWithout(item: Item, programs: ReadonlySet<Item>): boolean {
    return backendsOf(this.#graph, item, failClosedOf(item)).some((service) => {
      const backends = this.behind(service);
      return backends.length > 0 && backends.every((program) => programs.has(program));
    });
  }

  /** The controllers that may have created an object, by its first field manager. */
  makersOf(item: Item): Item[] {
    return this.#writersAs(item.manager ?? '', item).filter((program) => this.#roles.has(program));
  }

  /** The API groups of the network plugin's own custom resources, such as address pools. */
  get networkGroups(): Set<string> {
    const groups = this.#programs.filter(isNetworkPlugin).flatMap((program) => this.#customGroupsOf(program));
    return new Set(groups.filter((group) => !isSharedApi({ group })));
  }
}
