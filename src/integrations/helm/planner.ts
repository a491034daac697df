import type { Item } from '../../kube/item.ts';
import type { Reader } from '../../kube/reader.ts';
import { BlockedError, InputError } from '../../model/errors.ts';
import { parseManifests } from '../../model/manifests.ts';
import type { ExecutionPlan } from '../../model/plan.ts';
import { describe, type ObjectName, toRef } from '../../model/ref.ts';
import { HOOK_RUN_ANNOTATION, type StepOf, TIER } from '../../model/steps.ts';
import { findMembers, locate } from '../../planning/targets/named.ts';
import { holdersLast } from '../../planning/targets/record-holders.ts';
import { searchKinds } from '../../planning/targets/record-search.ts';
import type { Member, Scope, TargetPlanner } from '../../planning/targets/scope.ts';
import { select } from '../../planning/targets/select.ts';
import { crdsOf } from './chart-crds.ts';
import { earlierHooks, findEarlier, HELM_HOOK, hookSteps, noteOnLeftHooks, scheduleOf } from './hooks.ts';
import { rememberRecord } from './recent-records.ts';
import { byRevision, type Revision, readDeployed, readRevisions } from './records.ts';
import { namespaceOf, type Release, revisionOf, STORAGE_KINDS, storageKindsOf } from './release.ts';
import { refuseRunningHooks } from './running-hooks.ts';
import type { HelmTarget } from './schema.ts';

/** Metadata of every revision, oldest first. */
async function findRecords(reader: Reader, { name, driver }: HelmTarget, namespace: string): Promise<Item[]> {
  const labels = { owner: 'helm', name };
  const searches = storageKindsOf(driver).map((kind) =>
    select(reader, { kinds: [{ group: '', kind }], namespace, labels, where: (item) => revisionOf(item) > 0 }),
  );
  const hasAny = (items: Item[]): boolean => items.length > 0;
  const [records, rival] = (await searchKinds(searches, hasAny)).filter(hasAny);
  if (rival)
    throw new InputError(
      `two releases are named ${namespace}/${name}: one in Secrets, one in ConfigMaps. Set HELM_DRIVER to choose`,
    );
  return (records ?? []).sort(byRevision);
}

function releaseOf({ annotations }: Item, namespace: string): string | undefined {
  const name = annotations['meta.helm.sh/release-name'];
  return name ? `${annotations['meta.helm.sh/release-namespace'] ?? namespace}/${name}` : undefined;
}

type Listed = Omit<Member, 'item'> & { name: ObjectName };

/** The objects that these revisions list. */
export function objectsIn(reader: Reader, revisions: Revision[], namespace: string): Listed[] {
  return revisions.flatMap(({ record, release }) =>
    parseManifests(release.manifest ?? '', `the manifest in ${describe(record)}`, { recorded: true }).map((object) => ({
      name: locate(reader, object, namespace),
      via: 'named' as const,
      reason: `in revision ${revisionOf(record)} of release ${release.name}`,
      declared: { labels: object.labels, annotations: object.annotations },
    })),
  );
}

/** Looks up a release's objects. Those that now belong to someone else are kept. */
export async function findObjects(reader: Reader, wanted: Listed[], name: string, namespace: string): Promise<Scope> {
  const own = `${namespace}/${name}`;
  const { members, absent } = await findMembers(reader, wanted);
  // Helm marks all that it creates, but only since 3.2.
  const marks = members.some(({ item }) => releaseOf(item, namespace) === own);
  const judge = (member: Member): Member => {
    const owner = releaseOf(member.item, namespace);
    if (owner ? owner === own : !marks || member.item.manager === 'helm') return member;
    const reason = owner ? `now belongs to release ${owner}` : "lacks the release's ownership annotations";
    return { ...member, action: 'keep', reason };
  };
  return { members: members.map(judge), absent };
}

function recordMembers(records: Item[], { name, keepHistory }: HelmTarget): Member[] {
  return records.map((item) => ({
    item,
    via: 'named',
    reason: keepHistory ? '--keep-history' : `record of release ${name}`,
    action: keepHistory ? 'keep' : 'delete',
    // Without the latest revision, Helm would take an older one for the release.
    tier: item === records.at(-1) ? TIER.records + 1 : TIER.records,
  }));
}

function statusStep(record: Item, status: string, tier: number, summary: string): StepOf<'release'> {
  const write = { format: 'helm', input: status };
  return { id: `helm:${status}`, type: 'release', tier, summary, object: toRef(record), record: write };
}

/** After a failed upgrade an earlier revision is still `deployed`, which is untrue once its objects are gone. */
function supersedeSteps(records: Item[], ifKept: string): StepOf<'release'>[] {
  const deployed = records.slice(0, -1).filter(({ labels }) => labels.status === 'deployed');
  return deployed.map((record) => ({
    ...statusStep(record, 'superseded', TIER.records - 2, `Mark revision ${revisionOf(record)} as superseded${ifKept}`),
    id: `helm:superseded:${revisionOf(record)}`,
  }));
}

const hookKey = ({ kind, name }: { kind?: string; name?: string }): string => `${kind}/${name}`;

export const hookNamesOf = ({ hooks }: Release): string[] => (hooks ?? []).map(hookKey);

/** `hooks` are those of every event: what an install hook left behind is the release's own too. */
export function withHooksAsBookkeeping(scope: Scope, hooks: string[]): Scope {
  const isBookkeeping = (item: Item): boolean =>
    HOOK_RUN_ANNOTATION in item.annotations || (HELM_HOOK in item.annotations && hooks.includes(hookKey(item)));
  return { ...scope, live: true, memory: hooks, isBookkeeping };
}

/** Every member was pinned in the first plan, so a re-plan only checks that the release is still the planned one. */
export function refuseNewRevision(records: Item[], previous: ExecutionPlan): void {
  const planned = new Set(previous.objects.filter(({ via }) => via === 'named').map(({ uid }) => uid));
  const newer = records.find(({ uid }) => !planned.has(uid));
  if (newer && records.some(({ uid }) => planned.has(uid))) {
    throw new BlockedError({
      cause: 'release-changed',
      message: `the release has gained revision ${revisionOf(newer)} since the plan`,
      fix: 'Cancel this run. If you still want to uninstall the release, run the same destroy again.',
    });
  }
}

/** The hooks and the changes of status of an uninstall. `members` are the earlier hook objects that make way. */
export async function uninstallSteps(
  reader: Reader,
  records: Item[],
  { record, release }: Revision,
  objects: Member[],
  { noHooks, keepHistory }: Pick<HelmTarget, 'noHooks' | 'keepHistory'>,
): Promise<Required<Pick<Scope, 'members' | 'steps' | 'notes'>>> {
  const schedule = noHooks ? [] : await findEarlier(reader, scheduleOf(record, release, reader.catalog));
  const hooks = schedule.flatMap((event) => event.hooks);
  await refuseRunningHooks(reader, hooks, objects);
  const ifKept = keepHistory ? '' : ', if its record is kept';
  const lastStatuses = [
    ...supersedeSteps(records, ifKept),
    statusStep(record, 'uninstalled', TIER.records - 1, `Mark the release as uninstalled${ifKept}`),
  ];
  const { status } = release.info;
  return {
    members: earlierHooks(schedule),
    steps: [
      ...hookSteps(record, schedule, reader.catalog),
      statusStep(record, 'uninstalling', TIER.preDeleteHooks + 1, 'Mark the release as uninstalling'),
      ...lastStatuses.map((step) => ({ ...step, onlyIfKept: true })),
    ],
    notes: status.startsWith('pending-') ? [`The release is ${status}: Helm may still be working on it.`] : [],
  };
}

export const helm: TargetPlanner<HelmTarget> = async (target, { reader, namespace, previous }) => {
  const { name, driver } = target;
  if (previous) {
    refuseNewRevision(await findRecords(reader, target, namespace), previous);
    return withHooksAsBookkeeping({ members: [] }, previous.memory as string[]);
  }

  const search = Promise.all([findRecords(reader, target, namespace), readDeployed(reader, target, namespace)]);
  // Most releases have all their objects beside their records.
  reader.readAheadIfCheap(namespace);
  const [records, deployed] = await search;
  const revisions = await readRevisions(reader, records, name, deployed);
  if (!revisions[0]) {
    const storage = driver ? ` that is stored in ${STORAGE_KINDS[driver]}s` : '';
    return { members: [], notes: [`There is no Helm release ${name} in namespace ${namespace}${storage}.`] };
  }
  const { record, release } = revisions[0];
  if (release.info.status === 'uninstalled') {
    return {
      members: recordMembers(records, target),
      notes: ['The release is uninstalled: only its history is left.'],
    };
  }

  await rememberRecord(reader.kube, record);
  const home = namespaceOf(record, release);
  const { members, absent } = await findObjects(reader, objectsIn(reader, revisions, home), name, home);
  const uninstall = await uninstallSteps(reader, records, revisions[0], members, target);
  const scope: Scope = {
    ...uninstall,
    members: [...recordMembers(records, target), ...holdersLast(members, record), ...uninstall.members],
    absent,
    notes: [...uninstall.notes, ...noteOnLeftHooks(release)],
    shippedCrds: () => crdsOf(release),
  };
  return withHooksAsBookkeeping(scope, hookNamesOf(release));
};
