// The releases in a namespace that is being destroyed. Their objects inside it go with the rest of its contents, so
// this adds only what an uninstall does besides: hooks, the objects outside, and deleting the records last.

import type { Item } from '../../kube/item.ts';
import type { Reader } from '../../kube/reader.ts';
import { InputError } from '../../model/errors.ts';
import { nameKey, type ObjectName } from '../../model/ref.ts';
import { type Step, TIER } from '../../model/steps.ts';
import type { Uninstaller, UninstallOptions } from '../../planning/knowledge/behaviour.ts';
import type { Member, Scope } from '../../planning/targets/scope.ts';
import { crdsOf } from './chart-crds.ts';
import {
  findObjects,
  hookNamesOf,
  objectsIn,
  refuseNewRevision,
  uninstallSteps,
  withHooksAsBookkeeping,
} from './planner.ts';
import { byRevision, type Revision, readRevisions } from './records.ts';
import { namespaceOf, revisionOf } from './release.ts';

/** After all else that the releases have, and before the Namespace. */
const RECORDS_TIER = TIER.namespaces - 3;

/** The records of each release, oldest first. */
function groupByRelease(items: Item[]): Item[][] {
  const records = items.filter((item) => revisionOf(item) > 0 && item.labels.name).sort(byRevision);
  return [...Map.groupBy(records, ({ kind, labels }) => `${kind}/${labels.name}`).values()];
}

async function outsideObjects(reader: Reader, revisions: Revision[], latest: Revision): Promise<Scope> {
  const { record, release } = latest;
  const home = { group: '', kind: 'Namespace', namespace: '', name: record.namespace };
  const isOutside = (object: ObjectName): boolean =>
    object.namespace !== record.namespace && nameKey(object) !== nameKey(home);
  const namespace = namespaceOf(record, release);
  const wanted = objectsIn(reader, revisions, namespace);
  if (!wanted.some(({ name }) => isOutside(name))) return { members: [] };
  const { members, absent = [] } = await findObjects(reader, wanted, release.name, namespace);
  return {
    members: members
      .filter(({ item }) => isOutside(item))
      .map((member) => ({ ...member, collateralOf: `Helm release ${release.name}` })),
    absent: absent.filter(isOutside),
  };
}

/** Undefined if only the release's history is left. */
async function readRelease(
  reader: Reader,
  records: Item[],
  name: string,
): Promise<{ latest: Revision; outside: Scope } | undefined> {
  const revisions = await readRevisions(reader, records, name);
  const [latest] = revisions;
  if (!latest || latest.release.info.status === 'uninstalled') return undefined;
  return { latest, outside: await outsideObjects(reader, revisions, latest) };
}

type Steps = Awaited<ReturnType<typeof uninstallSteps>>;
type Found = Scope & { hooks?: string[] };

/** In a Namespace that goes early, they have no tier of their own and go with it. */
function recordMembers(records: Item[], name: string, namespaceTier: number): Member[] {
  return records.map((item) => {
    const tier = item === records.at(-1) ? RECORDS_TIER + 1 : RECORDS_TIER;
    return { item, via: 'named', reason: `record of release ${name}`, tier: tier < namespaceTier ? tier : undefined };
  });
}

/** A hook is read from the record, so none can run once the Namespace has begun to go. */
function withHooksBefore(namespaceTier: number, name: string, all: Steps): Steps {
  const isTooLate = ({ type, tier }: Step): boolean => type === 'hook' && tier >= namespaceTier;
  if (!all.steps.some(isTooLate)) return all;
  const note = `The post-delete hooks of release ${name} do not run, because its Namespace is deleted first. To run them, destroy the release before this.`;
  return {
    members: all.members.filter(({ tier = 0 }) => tier < namespaceTier),
    steps: all.steps.filter((step) => !isTooLate(step)),
    notes: [...all.notes, note],
  };
}

async function scopeOfRelease(reader: Reader, records: Item[], options: UninstallOptions): Promise<Found> {
  const { noHooks, namespaceTier, isUninstalledByOthers } = options;
  const name = records[0]?.labels.name ?? '';
  const members = recordMembers(records, name, namespaceTier);
  const read = await readRelease(reader, records, name).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    return error;
  });
  // A damaged record must not make its namespace impossible to delete.
  if (read instanceof InputError) {
    const note = `${read.message}. It is deleted without running hooks, and its objects outside the namespace stay.`;
    return { members, notes: [note] };
  }
  if (!read) return { members };

  const { latest, outside } = read;
  if (isUninstalledByOthers(latest.record)) return { members: outside.members };
  const all = await uninstallSteps(reader, records, latest, outside.members, { noHooks });
  const possible = withHooksBefore(namespaceTier, name, all);
  const hasHooks = possible.steps.some(({ type }) => type === 'hook');
  // A release that lies wholly inside the namespace and has no hooks needs no write but the deletions.
  const steps = hasHooks || outside.members.length > 0 ? possible.steps : [];
  return {
    members: [...members, ...outside.members, ...possible.members],
    absent: outside.absent,
    steps: steps.map((step) => ({
      ...step,
      id: `${step.id}:${latest.record.uid}`,
      summary: `${step.summary} (${name})`,
    })),
    notes: possible.notes,
    shippedCrds: () => crdsOf(latest.release),
    hooks: hookNamesOf(latest.release),
  };
}

export const uninstall: Uninstaller['uninstall'] = async (reader, records, options) => {
  const found = await Promise.all(groupByRelease(records).map((release) => scopeOfRelease(reader, release, options)));
  const scope: Scope = {
    members: found.flatMap(({ members }) => members),
    absent: found.flatMap(({ absent = [] }) => absent),
    steps: found.flatMap(({ steps = [] }) => steps),
    notes: found.flatMap(({ notes = [] }) => notes),
    shippedCrds: () => found.flatMap(({ shippedCrds }) => shippedCrds?.() ?? []),
  };
  return withHooksAsBookkeeping(
    scope,
    found.flatMap(({ hooks = [] }) => hooks),
  );
};

export const recheck: Uninstaller['recheck'] = (records, previous, memory) => {
  for (const release of groupByRelease(records)) refuseNewRevision(release, previous);
  return withHooksAsBookkeeping({ members: [] }, memory as string[]);
};
