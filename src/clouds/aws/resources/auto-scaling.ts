import { AutoScaling } from '@aws-sdk/client-auto-scaling';
import type { Service } from '../clients.ts';
import { clusterAccount, type ResourceKind } from '../kind.ts';
import { collect } from '../lists.ts';

const SERVICE: Service<AutoScaling> = { Client: AutoScaling, id: 'AUTO_SCALING', iamPrefix: 'autoscaling' };

/** A group is deleted with its instances. The search returns every group of the region. */
export const autoScalingGroups: ResourceKind = {
  type: 'autoscaling:group',
  accounts: clusterAccount,
  async find(account, { ownership }) {
    const pages = account.client(SERVICE).paginateDescribeAutoScalingGroups({ MaxRecords: 100 });
    return (await collect(pages, (page) => page.AutoScalingGroups)).map((source) => ({
      id: source.AutoScalingGroupName,
      evidence: ownership.byTag(source.Tags),
      // A group has a status only while it is being deleted.
      deleting: Boolean(source.Status),
      source,
    }));
  },
  remove: (account, { id }) =>
    account.client(SERVICE).deleteAutoScalingGroup({ AutoScalingGroupName: id, ForceDelete: true }),
};
