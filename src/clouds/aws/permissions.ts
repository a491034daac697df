import type { CloudResource } from '../../model/cloud.ts';
import { tryEach } from '../batch.ts';
import { isPermissionDenied } from '../errors.ts';
import type { Account } from './clients.ts';
import { type Context, isBeingDeleted, type ResourceKind, resourcesOf, type Stage } from './kind.ts';

/** Only EC2 has dry runs. IAM's policy simulator is no substitute, because its verdict can differ from the real one. */
const hasDryRun = ({ type }: ResourceKind): boolean => type.startsWith('ec2:');

/** Throws only if AWS denies the call. Any other error says nothing about permissions. */
async function throwIfDenied(dryRun: () => Promise<unknown> | undefined): Promise<void> {
  try {
    await dryRun();
  } catch (error) {
    if (isPermissionDenied(error)) throw error;
  }
}

/** The other clients are left out, so that no real call can be sent. */
const dryRunRemoval = (kind: ResourceKind, { id, dryEc2 }: Account, resource: CloudResource): Promise<void> =>
  throwIfDenied(() => kind.remove({ id, ec2: dryEc2 } as Account, resource));

export async function rehearseBeginnings(stages: Stage[], context: Context): Promise<void> {
  await tryEach(stages, (stage) => throwIfDenied(() => stage.begin?.(context, context.cluster.dryEc2)));
}

/**
 * Tries one removal for each type, account and evidence, since a policy may allow only tagged resources.
 * A resource with an `operator` is left out, because only that AWS service may delete it.
 */
export async function checkPermissions(
  kinds: ResourceKind[],
  context: Context,
  planned: CloudResource[],
): Promise<void> {
  await tryEach(kinds.filter(hasDryRun), (kind) =>
    tryEach(kind.accounts(context), (account) => {
      const toDelete = resourcesOf(kind, account, planned).filter(
        (resource) => !isBeingDeleted(resource) && !resource.detail?.operator,
      );
      const samples = new Map(toDelete.map((resource) => [resource.evidence, resource]));
      return tryEach([...samples.values()], (resource) => dryRunRemoval(kind, account, resource));
    }),
  );
}
