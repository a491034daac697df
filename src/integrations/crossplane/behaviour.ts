import type { Item } from '../../kube/item.ts';
import type { Reader } from '../../kube/reader.ts';
import type { Blocker } from '../../model/blocker.ts';
import { describe, groupOf, type ObjectName } from '../../model/ref.ts';
import { splitKind } from '../../model/selection.ts';
import { address } from '../../model/text.ts';
import { type Decisions, itemsToDelete, type PlanContext, type RuleRefusal } from '../../planning/context.ts';
import type { Behaviour, CommandBuilder } from '../../planning/knowledge/behaviour.ts';
import { referentsOf, refersTo } from '../../planning/knowledge/matching.ts';
import { kindTest } from '../../planning/observe/kinds.ts';
import { composite, IN_USE, PAUSED, USAGES } from './integration.ts';

const isUsage = kindTest(...USAGES);
const isInUse = ({ labels }: Item): boolean => labels[IN_USE] === 'true';
const isComposite = ({ finalizers }: Item): boolean => finalizers.includes(composite.finalizer);
const isClaimed = (item: Item): boolean => isComposite(item) && !!item.labels['crossplane.io/claim-name'];

function protects(usage: Item, item: Item): boolean {
  const { apiVersion, kind, resourceRef } = usage.body?.spec?.of ?? {};
  const { name, namespace = usage.namespace } = resourceRef ?? {};
  return !!name && refersTo({ group: groupOf(apiVersion ?? ''), kind, name, namespace }, item);
}

const claimsOf = (item: Item): ObjectName[] =>
  referentsOf(item, { field: 'spec.claimRef' }).map(({ group = '', kind = '', namespace, name }) => ({
    group,
    kind,
    namespace,
    name,
  }));

/** Reads the Usages that may protect a candidate, and the claims of the composites among the candidates. */
async function observe(reader: Reader, candidates: Item[]): Promise<Item[]> {
  const usageKinds = candidates.some(isInUse) ? USAGES.map(splitKind) : [];
  const [composites, ...usages] = await Promise.all([
    reader.listNear(candidates.filter(isClaimed), true),
    ...usageKinds.map((kind) => reader.optional(kind, { full: true })),
  ]);
  const wanted = new Set(candidates.map(({ uid }) => uid));
  const claimed = composites.filter((item) => wanted.has(item.uid) && isClaimed(item));
  return [...usages.flat(), ...claimed, ...(await reader.listNear(claimed.flatMap(claimsOf)))];
}

/** Crossplane's webhook denies the deletion of a resource for as long as a Usage of it exists. */
function order(_deleted: Item[], all: Item[]): [Item, Item][] {
  const used = all.filter(isInUse);
  return all
    .filter(isUsage)
    .flatMap((usage) => used.filter((item) => protects(usage, item)).map((item): [Item, Item] => [usage, item]));
}

const stays = ({ toDelete }: Decisions, item: Item): boolean => !toDelete.has(item.uid) && !item.deletionTimestamp;

function refuseUsed({ graph }: PlanContext, decisions: Decisions): RuleRefusal[] {
  const usages = graph.ofKind(isUsage).filter((usage) => stays(decisions, usage));
  const used = itemsToDelete(decisions).filter((item) => isInUse(item) && !item.deletionTimestamp);
  return used.flatMap((item) =>
    usages
      .filter((usage) => protects(usage, item))
      .map((usage) => ({
        cause: 'protected',
        about: [item, usage],
        message: `${describe(item)} is in use according to ${describe(usage)}, so Crossplane would deny its deletion`,
        fix: `Delete the resource that uses it, or the ${usage.kind} itself, first or in the same run.`,
      })),
  );
}

/** The claim of a composite, or the composite of a composed resource. */
function makersOf({ graph }: PlanContext, item: Item): Item[] {
  const claims = isClaimed(item) ? claimsOf(item).flatMap((name) => graph.named(name) ?? []) : [];
  const controllers = item.owners.flatMap(({ uid, controller }) => (controller && graph.get(uid)) || []);
  return [...claims, ...controllers.filter(isComposite)];
}

function refuseRemade(context: PlanContext, decisions: Decisions): RuleRefusal[] {
  if (context.request.allowManaged) return [];
  return itemsToDelete(decisions).flatMap((item) =>
    makersOf(context, item)
      .filter((maker) => stays(decisions, maker) && !item.deletionTimestamp)
      .map((maker) => ({
        cause: 'managed',
        about: [maker, item],
        message: `${describe(maker)} would create ${describe(item)} again`,
        fix: `Delete the ${maker.kind} instead, or pass --allow-managed.`,
      })),
  );
}

const refuse = (context: PlanContext, decisions: Decisions): RuleRefusal[] =>
  context.isReplan ? [] : [...refuseUsed(context, decisions), ...refuseRemade(context, decisions)];

function diagnose(item: Item, command: CommandBuilder): Blocker | undefined {
  if (item.annotations[PAUSED] !== 'true' || !item.finalizers.some((name) => name.endsWith('.crossplane.io')))
    return undefined;
  return {
    cause: 'protected',
    message: `${describe(item)} is paused by the annotation ${PAUSED}, so Crossplane does not act on its deletion`,
    fix: command('kubectl', `annotate ${address(item)} ${PAUSED}-`),
    risk: 'Crossplane then deletes the external resources behind it, unless their policy says to leave them.',
  };
}

export const crossplane: Behaviour = { observe, order, refuse, diagnose };
