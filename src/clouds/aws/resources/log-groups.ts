import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { tryEach } from '../../batch.ts';
import type { Service } from '../clients.ts';
import { unlessGone } from '../errors.ts';
import { clusterAccount, type ResourceKind } from '../kind.ts';
import { collect } from '../lists.ts';
import { tagList } from '../ownership.ts';

const SERVICE: Service<CloudWatchLogs> = { Client: CloudWatchLogs, id: 'CLOUDWATCH_LOGS', iamPrefix: 'logs' };

/** The log groups whose names start with this prefix. */
export const logGroups = (logGroupNamePrefix: string): ResourceKind => ({
  type: 'logs:log-group',
  data: true,
  accounts: clusterAccount,
  async find(account, { ownership }) {
    const logs = account.client(SERVICE);
    const groups = await collect(logs.paginateDescribeLogGroups({ logGroupNamePrefix }), (page) => page.logGroups);
    return tryEach(groups, async (group) => {
      // The tagging calls reject the `:*` with which this ARN ends.
      const tagging = await unlessGone(logs.listTagsForResource({ resourceArn: group.arn?.replace(/:\*$/, '') }));
      if (!tagging) return [];
      const source = { ...group, Tags: tagList(tagging.tags) };
      return { id: group.logGroupName, evidence: ownership.byTag(source.Tags), source };
    });
  },
  remove: (account, { id }) => account.client(SERVICE).deleteLogGroup({ logGroupName: id }),
});
