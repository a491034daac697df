import type { CloudResource } from '../../model/cloud.ts';
import { cloudKey } from '../../model/cloud.ts';
import { BlockedError, messageOf } from '../../model/errors.ts';
import { someOf } from '../../model/text.ts';
import { tryEach } from '../batch.ts';
import { isPermissionDenied } from '../errors.ts';
import type { Sighted } from '../spared.ts';
import type { Account } from './clients.ts';
import { codeOf, unlessGone } from './errors.ts';
import { type Context, isBeingDeleted, type ResourceKind, resourcesOf, type Stage } from './kind.ts';
import { chunks, MAX_FILTER_VALUES } from './lists.ts';
import { refuseIfVpcHasOtherClusters } from './resources/compute.ts';

const MAX_HOLDERS_NAMED = 5;

/** Lists the cluster's resources of one stage, including those that stay. */
export async function discover(stage: Stage, context: Context, known: CloudResource[]): Promise<Sighted[]> {
  const found = await tryEach(stage.kinds, (kind) =>
    tryEach(kind.accounts(context), async (account) =>
      (await kind.find(account, context, known)).flatMap((candidate) => {
        const { id, staysBecause, detail, deleting, deletedWith } = candidate;
        if (!id || !candidate.evidence) return [];
        const evidence = candidate.evidence + (deletedWith ? `, and AWS deletes it with instance ${deletedWith}` : '');
        const details = { ...detail, account: account.id, ...(deleting && { state: 'deleting' }) };
        return { type: kind.type, id, evidence, staysBecause, ...(kind.data && { data: true }), detail: details };
      }),
    ),
  );
  // A resource may be found by its tag and by its VPC, or through both sets of credentials.
  return [...new Map(found.map((resource) => [cloudKey(resource), resource])).values()];
}

/** Those of `resources` that still exist, whoever owns them now. */
export async function survivors(stage: Stage, context: Context, resources: CloudResource[]): Promise<CloudResource[]> {
  const remaining = await tryEach(stage.kinds, (kind) =>
    tryEach(kind.accounts(context), async (account) => {
      const { findExisting } = kind;
      const batch = resourcesOf(kind, account, resources);
      if (batch.length === 0) return [];
      const existing = findExisting
        ? await tryEach(chunks(batch, MAX_FILTER_VALUES), (some) => findExisting(account, some))
        : (await kind.find(account, context, [])).map(({ id }) => id);
      return batch.filter(({ id }) => existing.includes(id));
    }),
  );
  // Both sets of credentials may reach one account.
  return [...new Set(remaining)];
}

/** Requests the deletions, and returns a sentence for each resource that could not be deleted yet. */
export async function remove(stage: Stage, context: Context, resources: CloudResource[]): Promise<string[]> {
  if (stage.kinds.some((kind) => kind.servesWholeVpc)) await refuseIfVpcHasOtherClusters(context);
  const removeKind = (kind: ResourceKind): Promise<string[]> =>
    tryEach(kind.accounts(context), async (account) => {
      const batch = resourcesOf(kind, account, resources);
      if (batch.length === 0) return [];
      const prepareError = await kind.prepare?.(account, batch, context).catch(describeRetryableError);
      const due = kind.oneAtATime ? [batch.find(isBeingDeleted) ?? batch[0] ?? []].flat() : batch;
      const stuck = await tryEach(due, (resource) => removeOne(kind, account, resource));
      return prepareError && stuck.length > 0
        ? [...stuck, `${kind.type} could not be prepared: ${prepareError}`]
        : stuck;
    });
  if (stage.inAnyOrder) return tryEach(stage.kinds, removeKind);
  const held: string[] = [];
  for (const kind of stage.kinds) held.push(...(await removeKind(kind)));
  return held;
}

/** Describes an error that a later attempt may get past. An error that needs a person to act is rethrown. */
function describeRetryableError(error: unknown): string {
  if (error instanceof BlockedError) throw error;
  return `${codeOf(error)}: ${messageOf(error)}`;
}

async function removeOne(kind: ResourceKind, account: Account, resource: CloudResource): Promise<string[]> {
  const name = cloudKey(resource);
  if (isBeingDeleted(resource)) return [`${name} is still being deleted`];
  try {
    await unlessGone(kind.remove(account, resource));
    return [];
  } catch (thrown) {
    const { operator } = resource.detail ?? {};
    if (operator && isPermissionDenied(thrown)) return [`${name} can be deleted only by ${operator}, which manages it`];
    // EC2 also answers AuthFailure for an address or an interface that another service has not released yet.
    // Credentials that really are bad will fail the next listing.
    const error = thrown instanceof BlockedError && codeOf(thrown.cause) === 'AuthFailure' ? thrown.cause : thrown;
    const reason = describeRetryableError(error);
    // The holders only improve the message. If they cannot be read, AWS's own reason is given.
    const holders = [...new Set(await kind.holders?.(account, resource).catch(() => []))];
    if (holders.length === 0) return [`${name} could not be deleted: ${reason}`];

    return [`${name} is held by ${someOf(holders, MAX_HOLDERS_NAMED)} (${codeOf(error)})`];
  }
}
