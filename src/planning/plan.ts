import type { OpenCleanup } from '../clouds/open.ts';
import { isCloud } from '../integrations/clouds.ts';
import { clusterNamesOf } from '../kube/cluster-names.ts';
import type { Catalog } from '../kube/discovery.ts';
import type { Item } from '../kube/item.ts';
import type { Kube } from '../kube/kube.ts';
import { Reader } from '../kube/reader.ts';
import { toMs } from '../model/duration.ts';
import { BlockedError, badField } from '../model/errors.ts';
import { addClusterToFixes } from '../model/fix.ts';
import type { UserIntegration } from '../model/integration.ts';
import { MARK } from '../model/outcomes.ts';
import type { ClusterInfo, Entry, ExecutionPlan } from '../model/plan.ts';
import type { PlanLimits } from '../model/policy.ts';
import { DEFAULT_GRACE_PERIOD, type Request } from '../model/request.ts';
import { TIER } from '../model/steps.ts';
import { describeTarget, kindAliasesIn } from '../targets/identity.ts';
import { checkUndoFor, overridesOfTarget, typesWhere } from '../targets/index.ts';
import { assemble, checkObjectLimit, draftEntries } from './assemble.ts';
import { planCleanups } from './cleanups.ts';
import type { Facts } from './context.ts';
import { absenceUnderMustExist, checkExistence } from './existence.ts';
import { knowledgeOf } from './knowledge/knowledge.ts';
import { enforceLimits } from './limits/enforce.ts';
import { checkRightToLock } from './limits/lock-rights.ts';
import type { Graph } from './observe/graph.ts';
import { isNamespace } from './observe/kinds.ts';
import { FIRST_PLAN, observe } from './observe/observe.ts';
import { deletableButUnread } from './observe/unlisted-deletes.ts';
import { readAdmissionConfig } from './preflight/admission-config.ts';
import { AccessReviews } from './preflight/permissions.ts';
import { preflight } from './preflight/preflight.ts';
import type { Observed, Planned } from './recording/facts.ts';
import { findLeftovers, formerOwnersOf, inheritedFrom, type Predecessor, stillGoing } from './replan/leftovers.ts';
import { resolveKeepFlags } from './rules/keep-flag.ts';
import { scopeOf } from './targets/index.ts';
import { checkPin } from './targets/pin.ts';
import type { ClusterInCloud } from './targets/scope.ts';
import { checkUnlistedStorage } from './undo/unlisted-storage.ts';
import { prefetchBindings } from './uninstall/read.ts';
import { checkUninstallFlags, withUninstalls } from './uninstall/widen.ts';

export interface Planning {
  kube: Kube;
  cluster: ClusterInfo;
  /** For a target that is itself the cluster. */
  inCloud?: ClusterInCloud;
  /** Set if discovery has only just been read. */
  catalog?: Catalog;
  openCleanup: OpenCleanup;
  /** Access reviews and dry runs are sent as writes, so a plan that is only shown leaves them out. */
  checkPermissions: boolean;
  predecessor?: Predecessor;
  /** For a step of a sequence. */
  otherSteps?: Pick<Facts, 'keptElsewhere' | 'deletedAlongside'>;
  /** Those that the worker was configured with. They apply in addition to the request's own. */
  integrations?: UserIntegration[];
  limits?: PlanLimits;
  /** Is given all that was read, before the rules are applied. A refusal leaves no other trace of it. */
  onObserved?(observed: Observed): void;
}

/** Reads the cluster and works out a request's plan. Throws InputError, or BlockedError to refuse. */
export async function makePlan(request: Request, planning: Planning): Promise<ExecutionPlan> {
  return (await makePlanWithFacts(request, planning)).plan;
}

/** Like `makePlan`, for a caller that records what the plan was made from. */
export async function makePlanWithFacts(request: Request, planning: Planning): Promise<Planned> {
  const { kube, catalog } = planning;
  try {
    return await Reader.run(kube, (reader) => planWith(reader, request, planning), { isFirstPlan: true, catalog });
  } catch (error) {
    if (error instanceof BlockedError) addClusterToFixes(error.blockers, clusterNamesOf(kube));
    throw error;
  }
}

async function planWith(reader: Reader, request: Request, planning: Planning): Promise<Planned> {
  const { cluster, inCloud, predecessor } = planning;
  const added = [...(planning.integrations ?? []), ...(request.integrations ?? [])];
  // The plan stores them, so that a re-plan on any worker works with the same knowledge.
  const integrations = added.length > 0 ? added : undefined;
  const knowledge = knowledgeOf({ integrations });
  checkUndoFor(request);
  checkUninstallFlags(request);
  const keepFlags = resolveKeepFlags(request.keep, reader.catalog, true);
  const [scope, admission] = await Promise.all([
    scopeOf({ reader, request, cluster, knowledge, inCloud, unfinished: predecessor?.playbook }),
    planning.checkPermissions ? readAdmissionConfig(reader) : undefined,
  ]);
  checkPin(request, scope);
  checkObjectLimit(scope.members.length);

  // Its target is what ties a cloud's resources to a cluster that may go.
  const cloud = request.cleanups.find(({ name }) => isCloud(name));
  if (cloud) {
    const types = typesWhere(({ usesCloud }) => usesCloud).join(' or ');
    throw badField('cleanups', `${cloud.name} is cleaned up only through the ${types} target`);
  }
  const requested = request.cleanups.map(({ name, scope }) => ({ provider: name, scope }));
  const seeds = scope.members.map(({ item }) => item);
  const reviews = new AccessReviews(reader.kube);
  if (planning.checkPermissions) reviews.prefetch(scope);
  const leftovers = predecessor ? await findLeftovers(reader, predecessor) : [];
  const emptiedFirst = new Set(
    scope.members.filter(({ item, action }) => isNamespace(item) && action !== 'await').map(({ item }) => item.uid),
  );
  const before = { ...FIRST_PLAN, inherited: predecessor && inheritedFrom(predecessor), emptiedFirst };
  const observeWith = (more: Item[]): Promise<Graph> =>
    observe(reader, [...seeds, ...leftovers, ...more], before, knowledge);
  const planCleanupsFor = (objects: Entry[]): ReturnType<typeof planCleanups> =>
    planCleanups([...(scope.cleanups ?? []), ...requested], planning.openCleanup, {
      checkPermissions: planning.checkPermissions,
      silenceMs: toMs(request.gracePeriod ?? DEFAULT_GRACE_PERIOD),
      tier: cluster.isTarget ? TIER.afterCluster : TIER.cleanup,
      objects,
    });
  const [graph, earlyCleanups] = await Promise.all([
    observeWith([]),
    // A cleanup with findings has to wait for the rules.
    scope.cleanups?.some(({ findings }) => findings) ? undefined : planCleanupsFor([]),
    prefetchBindings(reader, seeds),
  ]);

  const formerOwners = predecessor && formerOwnersOf(predecessor, graph, reader);
  const going = predecessor ? stillGoing(predecessor, leftovers, graph) : [];
  const searches = planning.checkPermissions && scope.exhaustiveIn !== undefined && !request.allowUnread;
  const observed: Facts = {
    request,
    scope: { ...scope, members: [...scope.members, ...going] },
    graph,
    keepFlags,
    ...planning.otherSteps,
    unread: reader.unread,
    deletableUnread: searches ? await deletableButUnread(reader, scope.exhaustiveIn || cluster.namespace) : [],
    ...FIRST_PLAN,
    formerOwners,
    leftovers,
  };
  const facts = await withUninstalls(reader, observed, observeWith);
  const { foundAny, ...cleanups } = earlyCleanups ?? (await planCleanupsFor(draftEntries(facts)));
  const { absent = [], notes = [], events = [], live = false, memory, stuckHint, steps = [] } = facts.scope;
  const target = describeTarget(request.target, cluster);
  const kinds = reader.catalog.resolveAll(kindAliasesIn(request.target));
  const base = {
    request,
    cluster,
    kinds,
    target,
    targetOverrides: overridesOfTarget(request.target, request),
    absent,
    events,
    live,
    memory,
    stuckHint,
    formerOwners,
    integrations,
    limits: planning.limits,
    uninstall: facts.uninstall?.memory,
    installations: facts.installations,
    ...cleanups,
  };
  base.steps = [...steps, ...cleanups.steps];
  base.notes = [...notes, ...cleanups.notes];
  if (scope.emptyNote && seeds.length === 0 && !foundAny) base.notes.push(scope.emptyNote);
  facts.absence = absenceUnderMustExist(base, scope, predecessor);
  planning.onObserved?.({ facts, base, catalog: reader.catalog });
  checkExistence(base, scope, predecessor);
  const executionPlan = assemble(facts, base);
  enforceLimits(executionPlan, facts);
  // Only on a shared worker do callers with different rights compete for one lock.
  if (planning.checkPermissions && planning.limits?.trustedNamespaces)
    await checkRightToLock(reader.kube, executionPlan);
  if (request.undoFor) await checkUnlistedStorage(reader.kube, facts.graph, executionPlan);

  const checked = admission && (await preflight(reader.kube, reviews, executionPlan, facts, base, admission));
  return { plan: executionPlan, facts, catalog: reader.catalog, skippedKinds: reader.hasSkippedKinds, ...checked };
}

export const initialOutcomes = ({ objects }: ExecutionPlan): string =>
  objects.map((entry) => (entry.action === 'keep' ? MARK.kept : MARK.pending)).join('');
