import { EFS } from '@aws-sdk/client-efs';
import { tryEach } from '../../batch.ts';
import type { Service } from '../clients.ts';
import { unlessGone } from '../errors.ts';
import { clusterAccount, type ResourceKind } from '../kind.ts';

const SERVICE: Service<EFS> = { Client: EFS, id: 'EFS', iamPrefix: 'elasticfilesystem' };

/** The EFS access points with these IDs. Deleting one leaves its files in the file system. */
export const accessPoints = (ids: string[]): ResourceKind => ({
  type: 'efs:access-point',
  accounts: clusterAccount,
  find: (account, { ownership }) =>
    tryEach([...new Set(ids)], async (AccessPointId) => {
      const found = await unlessGone(account.client(SERVICE).describeAccessPoints({ AccessPointId }));
      return (found?.AccessPoints ?? [])
        .filter(({ LifeCycleState }) => LifeCycleState !== 'deleted')
        .map((source) => ({
          id: source.AccessPointId,
          evidence: ownership.byTag(source.Tags),
          deleting: source.LifeCycleState === 'deleting',
          source,
        }));
    }),
  remove: (account, { id }) => account.client(SERVICE).deleteAccessPoint({ AccessPointId: id }),
});
