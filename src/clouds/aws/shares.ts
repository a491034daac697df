import type { Kind } from './kind.ts';
import { collect } from './lists.ts';

export const resourceShares: Kind = {
  type: 'ram:resource-share',
  // Only a shared VPC has one, and other clusters' credentials need no RAM permission.
  accounts: ({ network, cluster }) => (network === cluster ? [] : [network]),
  async find({ ram }, { owns }) {
    const pages = ram.paginateGetResourceShares({ resourceOwner: 'SELF' });
    return (await collect(pages, (page) => page.resourceShares))
      .filter(({ status }) => status !== 'DELETED')
      .map(({ resourceShareArn, tags, status }) => ({
        id: resourceShareArn,
        evidence: owns.byTag(tags?.map(({ key, value }) => ({ Key: key, Value: value }))),
        deleting: status === 'DELETING',
      }));
  },
  remove: ({ ram }, { id }) => ram.deleteResourceShare({ resourceShareArn: id }),
};
