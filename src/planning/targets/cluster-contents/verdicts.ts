import { isBuiltIn } from '../../../kube/discovery.ts';
import type { Item } from '../../../kube/item.ts';
import type { TeardownStage } from '../../../model/integration.ts';
import { describe } from '../../../model/ref.ts';
import { hasControllerFinalizer } from '../../knowledge/finalizers.ts';
import { valuesAt } from '../../knowledge/matching.ts';
import type { Graph } from '../../observe/graph.ts';
import { isClaim, isContainer, isIngress, isWorkload } from '../../observe/kinds.ts';
import { mountsOf } from '../../observe/workloads.ts';
import { type Controllers, type Role, VOLUMES } from './controllers.ts';
import { isAutoscaler, isBudget, isNode } from './read.ts';
import { STAGE } from './stages.ts';
import type { TeardownRules } from './teardown-rules.ts';
import { isBilled, isLoadBalancer, type Tree } from './trees.ts';

/**
 * - `keep`: it stays, and so do the nodes that it runs on.
 * - `spare`: it stays, but its Pods may lose their nodes at the end.
 * - `ignore`: it is no part of the plan.
 */
export type Verdict =
  | { action: 'delete'; reason: string; tier?: number }
  | { action: 'keep' | 'spare'; reason: string; isDispensable?: boolean }
  | { action: 'ignore' };

export interface Observations {
  graph: Graph;
  rules: TeardownRules;
  controllers: Controllers;
  ownAccess: ReadonlyMap<Item, string>;
  /** By name: the namespaces whose contents stay, with the reason. */
  keptNamespaces: ReadonlyMap<string, string>;
  /** By a marker or by `--keep`. The safety rules see to the object itself. */
  isKeptByUser(item: Item): boolean;
}

export type Verdicts = Map<Tree, Verdict>;

export const itemsOf = (verdicts: Verdicts, test: (verdict: Verdict) => boolean): Item[] =>
  [...verdicts].flatMap(([{ items }, verdict]) => (test(verdict) ? items : []));

const IGNORE: Verdict = { action: 'ignore' };
const spare = (reason: string): Verdict => ({ action: 'spare', reason });
const remove = (reason: string, tier?: number): Verdict => ({ action: 'delete', reason, tier });

const REASONS: Record<TeardownStage, string> = {
  routes: 'may have a load balancer or a DNS record',
  claims: 'has stored data behind it',
  afterVolumes: 'its controller cleans up after it, once no volume needs it',
  nodes: 'has nodes, which go once no controller is needed',
  afterNodes: 'its controller cleans up after it, once its nodes are gone',
};

/** Its finalizer would remove what has been backed up. */
const isBackup = ({ root, items, programs }: Tree): boolean =>
  root.kind.includes('Backup') && hasControllerFinalizer(root) && programs.length === 0 && !items.some(isBilled);

/** Kubernetes' addon manager, which some providers run, puts these back within a minute. */
const isAddOn = ({ labels }: Item): boolean => !!labels['addonmanager.kubernetes.io/mode'];

function firstOf<Value>(items: Item[], find: (item: Item) => Value | undefined | false): Value | undefined {
  for (const item of items) {
    const found = find(item);
    if (found) return found;
  }
  return undefined;
}

/** Decides of each tree by itself whether it goes, and when. */
export class Judge {
  readonly #seen: Observations;
  readonly #networkGroups: Set<string>;
  readonly #providerIds: Set<string>;

  constructor(seen: Observations) {
    this.#seen = seen;
    this.#networkGroups = seen.controllers.networkGroups;
    this.#providerIds = new Set(seen.graph.ofKind(isNode).flatMap(({ body }) => body?.spec?.providerID || []));
  }

  verdictOn(tree: Tree): Verdict {
    const { rules, ownAccess, keptNamespaces } = this.#seen;
    const { root, items, programs } = tree;
    const stop = firstOf([root, ...programs], (item) => rules.find('stops', item));
    const declared = rules.find('deletes', root);
    if (!stop && !declared && (this.#isLeft(root) || !this.#hasEffect(tree))) return IGNORE;

    const kept = firstOf(items, (item) => ownAccess.get(item)) ?? keptNamespaces.get(root.namespace);
    if (kept) return { action: 'keep', reason: kept };
    const spared = firstOf([root, ...programs], (item) => rules.find('spares', item));
    if (spared) return spare(this.#roleIn(tree)?.reason ?? `named by the integration ${spared.integration.name}`);
    const provider = this.#whyProviders(root);
    if (provider) return programs.length > 0 || items.some(isBilled) ? spare(provider) : IGNORE;
    if (stop) return remove(`stopped first, so that ${stop.integration.name} makes nothing new`, STAGE.stop);
    const indispensable = this.#whyIndispensable(tree);
    if (indispensable) return spare(indispensable);
    if (declared?.stage) return remove(REASONS[declared.stage], STAGE[declared.stage]);
    if (isBackup(tree)) return { action: 'keep', reason: 'a backup, which is meant to outlive the cluster' };
    return this.#asController(tree) ?? this.#asOrdinary(tree);
  }

  #isLeft(root: Item): boolean {
    const { graph, rules } = this.#seen;
    // Such as the Pod of a static manifest, or what a network plugin records for a Node.
    const isPartOfOther = root.owners.some(({ uid }) => graph.get(uid)) && (!isBuiltIn(root) || root.kind === 'Pod');
    return (
      (isPartOfOther && root.owners.some(({ kind, controller }) => controller || kind === 'Node')) ||
      'kubernetes.io/config.mirror' in root.annotations ||
      graph.knowledge.isManager(root) ||
      graph.knowledge.isFixture(root) ||
      this.#networkGroups.has(root.group) ||
      !!rules.find('leaves', root)
    );
  }

  /** A custom resource acts outside the cluster through a finalizer, or through what it owns. */
  #hasEffect({ root, items }: Tree): boolean {
    const { graph } = this.#seen;
    const acts = (item: Item): boolean =>
      isWorkload(item) || isBilled(item) || (!isBuiltIn(item) && hasControllerFinalizer(item));
    const leads = graph.linksToFollowers(root.uid).some(({ follower }) => acts(follower));
    return isBuiltIn(root) || leads || items.some(acts);
  }

  #isOwnMachine({ body }: Item): boolean {
    const ids = ['spec.providerID', 'spec.providerIDList'].flatMap((path) => valuesAt(body, path));
    return ids.some((id) => this.#providerIds.has(id));
  }

  #whyProviders(root: Item): string | undefined {
    const platform = this.#seen.rules.platformOf(root.namespace);
    if (platform) return `part of ${platform.name}`;
    return isAddOn(root) ? "an add-on that the cluster's provider manages" : undefined;
  }

  #whyIndispensable({ items, programs }: Tree): string | undefined {
    const { controllers } = this.#seen;
    if (items.some((item) => !isBuiltIn(item) && this.#isOwnMachine(item))) return "holds this cluster's own machines";
    const container = items.find(isContainer);
    if (container) return `owns ${describe(container)}`;
    const role = programs.map((program) => controllers.roleOf(program)).find((each) => each?.rank === 'cluster');
    return role?.reason;
  }

  #roleIn({ programs }: Tree): Role | undefined {
    return firstOf(programs, (program) => this.#seen.controllers.roleOf(program));
  }

  #asController(tree: Tree): Verdict | undefined {
    const { root, items, programs } = tree;
    const { graph, controllers } = this.#seen;
    const role = this.#roleIn(tree);
    if (!role) return undefined;
    const claims = items.filter(isWorkload).flatMap((workload) => mountsOf(graph, workload).filter(isClaim));
    const hasTemplates = programs.some(({ body }) => body?.spec?.volumeClaimTemplates?.length);
    if (claims.length === 0 && !hasTemplates && !items.some(isBilled))
      return { action: 'spare', reason: role.reason, isDispensable: true };
    const reason = `${role.reason}, but has a disk or a load balancer, so it goes once its work is done`;
    // The usual order knows best when a custom resource that owns a controller may go.
    if (!isBuiltIn(root)) return remove(reason, graph.knowledge.storesData(root) ? undefined : STAGE.controllerOwners);
    return remove(reason, controllers.operators.writes(root, VOLUMES) ? STAGE.storageDrivers : STAGE.operators);
  }

  #asOrdinary({ root, items }: Tree): Verdict {
    if (isAutoscaler(root)) return remove('stopped first, so that it starts no Pods', STAGE.stop);
    if (isBudget(root)) return remove('would hold up the draining of nodes');
    if (isIngress(root)) return remove(REASONS.routes, STAGE.routes);
    if (isLoadBalancer(root)) return remove('has a load balancer', STAGE.loadBalancers);
    if (isClaim(root)) return remove('has a volume');
    if (isWorkload(root)) return remove('a workload that the teardown does not need');
    if (hasControllerFinalizer(root)) return remove('its controller cleans up after it');
    const owned = items.find((item) => isWorkload(item) || isBilled(item));
    return remove(owned ? `owns ${describe(owned)}` : 'its controller has made something for it');
  }
}
