import type { CloudResource } from '../../model/cloud.ts';
import { cloudKey } from '../../model/cloud.ts';
import { BlockedError, messageOf } from '../../model/errors.ts';
import { someOf } from '../../model/text.ts';
import { tryEach } from '../batch.ts';
import type { Account } from './clients.ts';
import { refuseTenants } from './compute.ts';
import { codeOf, unlessGone } from './errors.ts';
import type { Context, Kind } from './kind.ts';
import { chunks } from './lists.ts';
import type { Stage } from './stages.ts';

const MAX_HOLDERS_NAMED = 5;
const MAX_FILTER_VALUES = 200;

export async function discover(stage: Stage, context: Context, known: CloudResource[]): Promise<CloudResource[]> {
  const found = await tryEach(stage.kinds, (kind) =>
    tryEach(kind.accounts(context), async (account) =>
      (await kind.find(account, context, known)).flatMap(({ id, evidence, detail, deleting }) => {
        if (!id || !evidence) return [];
        const details = { ...detail, account: account.id, ...(deleting && { state: 'deleting' }) };
        return { type: kind.type, id, evidence, stage: stage.name, ...(kind.data && { data: true }), detail: details };
      }),
    ),
  );
  // A resource may be found by its tag and by its VPC, or through both sets of credentials.
  return [...new Map(found.map((resource) => [cloudKey(resource), resource])).values()];
}

const inAccount = (resources: CloudResource[], kind: Kind, account: Account): CloudResource[] =>
  resources.filter(({ type, detail }) => type === kind.type && detail?.account === account.id);

export async function survivors(stage: Stage, context: Context, resources: CloudResource[]): Promise<CloudResource[]> {
  const standing = await tryEach(stage.kinds, (kind) =>
    tryEach(kind.accounts(context), async (account) => {
      const { lookUp } = kind;
      const batch = inAccount(resources, kind, account);
      if (batch.length === 0) return [];
      const ids = batch.map(({ id }) => id);
      const existing = lookUp
        ? await tryEach(chunks(ids, MAX_FILTER_VALUES), (some) => lookUp(account, some))
        : (await kind.find(account, context, [])).map(({ id }) => id);
      return batch.filter(({ id }) => existing.includes(id));
    }),
  );
  // Both sets of credentials may reach one account.
  return [...new Set(standing)];
}

export async function remove(stage: Stage, context: Context, resources: CloudResource[]): Promise<string[]> {
  if (stage.servesVpc) await refuseTenants(context);
  const held: string[] = [];
  for (const kind of stage.kinds) {
    const sentences = await tryEach(kind.accounts(context), async (account) => {
      const batch = inAccount(resources, kind, account);
      if (batch.length === 0) return [];
      const unprepared = await kind.prepare?.(account, batch, context).catch(trouble);
      const stuck = await tryEach(batch, (resource) => removeOne(kind, account, resource));
      return unprepared && stuck.length > 0 ? [...stuck, `${kind.type} could not be prepared: ${unprepared}`] : stuck;
    });
    held.push(...sentences);
  }
  return held;
}

/** Words for an error that the next round may not meet. One that needs a person is thrown on. */
function trouble(error: unknown): string {
  if (error instanceof BlockedError) throw error;
  return `${codeOf(error)}: ${messageOf(error)}`;
}

async function removeOne(kind: Kind, account: Account, resource: CloudResource): Promise<string[]> {
  const name = cloudKey(resource);
  if (resource.detail?.state === 'deleting') return [`${name} is still being deleted`];
  try {
    await unlessGone(kind.remove(account, resource));
    return [];
  } catch (error) {
    const reason = trouble(error);
    // The look-up only improves the sentence; without it, AWS's own reason is given.
    const holders = [...new Set(await kind.holders?.(account, resource).catch(() => []))];
    if (holders.length === 0) return [`${name} could not be deleted: ${reason}`];

    return [`${name} is held by ${someOf(holders, MAX_HOLDERS_NAMED)} (${codeOf(error)})`];
  }
}
