import type { CloudResource } from '../../model/cloud.ts';
import { BlockedError } from '../../model/errors.ts';
import { tryEach } from '../batch.ts';
import type { Account } from './clients.ts';
import type { Context, Kind } from './kind.ts';
import { REGIONAL_STAGES } from './stages.ts';

/** The other services have no dry run, and the verdict of IAM's simulator may differ from that on the real call. */
const EC2_KINDS = REGIONAL_STAGES.flatMap(({ kinds }) => kinds).filter(({ type }) => type.startsWith('ec2:'));

/** Only a denial refuses. Any other error says nothing about permission. */
async function rehearse(kind: Kind, { id, dryEc2 }: Account, resource: CloudResource): Promise<void> {
  try {
    // The other clients are withheld, so that nothing can be sent for real.
    await kind.remove({ id, ec2: dryEc2 } as Account, resource);
  } catch (error) {
    if (error instanceof BlockedError && error.blockers[0]?.cause === 'permission') throw error;
  }
}

/** Rehearses one removal for each type, account and evidence: a policy may tell tagged resources from others. */
export async function checkPermissions(context: Context, planned: CloudResource[]): Promise<void> {
  const ownWork = EC2_KINDS.filter(({ operatorRemoves }) => !(operatorRemoves && context.scope.operatorGoesFirst));
  await tryEach(ownWork, (kind) =>
    tryEach(kind.accounts(context), (account) => {
      const standing = planned.filter(
        ({ type, detail }) => type === kind.type && detail?.account === account.id && detail.state !== 'deleting',
      );
      const samples = new Map(standing.map((resource) => [resource.evidence, resource]));
      return tryEach([...samples.values()], (resource) => rehearse(kind, account, resource));
    }),
  );
}
