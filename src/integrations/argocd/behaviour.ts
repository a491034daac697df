import { type Item, type Json, ownerKind } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { type Fix, fixWithCommand } from '../../model/fix.ts';
import { describe, describeSome, kindKey, type ObjectName } from '../../model/ref.ts';
import { address } from '../../model/text.ts';
import { type Decisions, itemsToDelete, type PlanContext, type RuleRefusal } from '../../planning/context.ts';
import type { Behaviour, CommandBuilder, Restoration, TeardownAdvice } from '../../planning/knowledge/behaviour.ts';
import type { Graph } from '../../planning/observe/graph.ts';
import { isCrd, kindTest } from '../../planning/observe/kinds.ts';
import type { Prune } from '../../planning/observe/pruning.ts';
import { RESOURCE_POLICY } from '../helm/integration.ts';
import { APPLICATION, RESOURCES_FINALIZER, SYNC_OPTIONS } from './integration.ts';

const DELETION_APPROVED = 'argocd.argoproj.io/deletion-approved';
const FIELD_MANAGER = 'argocd-controller';
const OWN_CLUSTER = /^(in-cluster|https:\/\/kubernetes\.default\.svc(:443)?\/?)$/;

const isApplication = kindTest(APPLICATION);

const inventoryOf = ({ body }: Item): ObjectName[] | undefined =>
  body?.status?.resources?.map(({ group = '', kind = '', namespace = '', name = '' }: Json) => ({
    group,
    kind,
    namespace,
    name,
  }));

function deploysElsewhere({ body }: Item): boolean {
  const destination = body?.spec?.destination?.server || body?.spec?.destination?.name;
  return !!destination && !OWN_CLUSTER.test(destination);
}

/** The reference to the ApplicationSet that generated an Application. */
const applicationSetOf = (item: Item): Item['owners'][number] | undefined =>
  isApplication(item) ? item.owners.find(({ kind, controller }) => controller && kind === 'ApplicationSet') : undefined;

function howToDisarm(application: Item): Fix {
  const lead = 'To delete the Application without what it applied, run this again after you';
  const set = applicationSetOf(application);
  if (!set) return fixWithCommand(`${lead} remove its resources-finalizer`, 'kubectl', `edit ${address(application)}`);
  // An ApplicationSet writes back the finalizer of its Applications.
  return {
    fix: `${lead} set spec.syncPolicy.preserveResourcesOnDeletion on ApplicationSet ${set.name} and remove any resources-finalizer from its template.`,
  };
}

function isSpared(item: Item): boolean {
  const options = item.annotations[SYNC_OPTIONS]?.split(',').map((option) => option.trim());
  return isCrd(item) || !!options?.includes('Delete=false') || item.annotations[RESOURCE_POLICY] === 'keep';
}

/** Argo CD up to 3.3 ignores `Delete=false` among the Application's own options, and the object does not tell the version. */
function cascades(application: Item): Prune | undefined {
  const isArmed = (finalizer: string): boolean => finalizer.split('/')[0] === RESOURCES_FINALIZER;
  if (!isApplication(application) || !application.finalizers.some(isArmed)) return undefined;
  return {
    elsewhere: deploysElsewhere(application),
    applied: inventoryOf(application) ?? [],
    owns: () => true,
    spares: isSpared,
    howToDisarm: howToDisarm(application),
  };
}

function claimsOn({ labels, annotations }: Item): string[] {
  const names = [
    annotations['argocd.argoproj.io/tracking-id']?.split(':')[0],
    labels['argocd.argoproj.io/instance'],
    labels['app.kubernetes.io/instance'],
  ];
  // An Application outside Argo CD's own namespace is tracked as `namespace_name`.
  return names.flatMap((name) => (name ? `Application/${name.split('_').at(-1)}` : []));
}

function restores(application: Item): Restoration | undefined {
  if (!isApplication(application) || deploysElsewhere(application)) return undefined;
  const automated = application.body?.spec?.syncPolicy?.automated;
  if (automated?.selfHeal !== true || automated.enabled === false) return undefined;
  return { claim: `Application/${application.name}`, inventory: inventoryOf(application) };
}

function refuseRegenerated({ graph, unread, request, isReplan }: PlanContext, decisions: Decisions): RuleRefusal[] {
  if (request.allowManaged || isReplan) return [];
  return itemsToDelete(decisions).flatMap((item) => {
    const reference = applicationSetOf(item);
    if (!reference || decisions.toDelete.has(reference.uid)) return [];
    const set = graph.get(reference.uid);
    const isHidden = unread.some((each) => kindKey(each) === kindKey(ownerKind(reference)));
    if (set ? set.deletionTimestamp : !isHidden) return [];
    return {
      cause: 'managed',
      about: [reference, item],
      message: `${describe({ ...reference, namespace: item.namespace })} would create ${describe(item)} again`,
      fix: "Remove it from the ApplicationSet's generators, delete the ApplicationSet, or pass --allow-managed.",
    };
  });
}

function awaitsConfirmation(item: Item, command: CommandBuilder): Blocker | undefined {
  // An approval from before the deletion does not count.
  const isApproved = Date.parse(item.annotations[DELETION_APPROVED] ?? '') >= Date.parse(item.deletionTimestamp ?? '');
  if (!cascades(item) || isApproved) return undefined;
  const resources: { requiresDeletionConfirmation?: boolean }[] = item.body?.status?.resources ?? [];
  if (!resources.some((resource) => resource.requiresDeletionConfirmation)) return undefined;
  return {
    cause: 'protected',
    message: `Argo CD holds ${describe(item)} until its deletion is confirmed, because it applied objects marked Delete=confirm`,
    fix: command('kubectl', `annotate ${address(item)} ${DELETION_APPROVED}=${new Date().toISOString()} --overwrite`),
    risk: 'Argo CD then deletes all that the Application applied, the marked objects included.',
  };
}

/** An Argo CD on another cluster leaves no Application here, so all that shows is its field manager. */
function adviseTeardown(graph: Graph, going: Item[]): TeardownAdvice[] {
  const applied = going.filter(({ manager }) => manager === FIELD_MANAGER);
  if (applied.length === 0 || graph.ofKind(isApplication).length > 0) return [];
  return [
    {
      note: `Argo CD has applied ${describeSome(applied)} from another cluster, where this run cannot stop it. Remove this cluster from it first, or it may put them back.`,
    },
  ];
}

export const argocd: Behaviour = {
  adviseTeardown,
  cascades,
  claimsOn,
  restores,
  refuse: refuseRegenerated,
  diagnose: awaitsConfirmation,
};
