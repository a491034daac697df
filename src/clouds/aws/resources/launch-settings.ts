import type { LaunchTemplate } from '@aws-sdk/client-ec2';
import type { Account } from '../clients.ts';
import { clusterAccount, type ResourceKind } from '../kind.ts';
import { collect, type Filtered } from '../lists.ts';

const listTemplates = ({ ec2 }: Account, input: Partial<Filtered>): Promise<LaunchTemplate[]> =>
  collect(ec2.paginateDescribeLaunchTemplates(input), (page) => page.LaunchTemplates);

export const launchTemplates: ResourceKind = {
  type: 'ec2:launch-template',
  accounts: clusterAccount,
  find: async (account, { ownership }) =>
    (await ownership.listTagged((input) => listTemplates(account, input))).map((source) => ({
      id: source.LaunchTemplateId,
      evidence: source.evidence,
      detail: { name: source.LaunchTemplateName ?? '' },
      source,
    })),
  // EC2 has no filter for a template's ID, and fails a request by ID if any one of the templates is gone.
  findExisting: async (account) => (await listTemplates(account, {})).map(({ LaunchTemplateId }) => LaunchTemplateId),
  remove: ({ ec2 }, { id }) => ec2.deleteLaunchTemplate({ LaunchTemplateId: id }),
};

/** The search returns every key pair of the region. */
export const keyPairs: ResourceKind = {
  type: 'ec2:key-pair',
  accounts: clusterAccount,
  find: async ({ ec2 }, { ownership }) =>
    ((await ec2.describeKeyPairs({})).KeyPairs ?? []).map((source) => ({
      id: source.KeyPairId,
      evidence: ownership.byTag(source.Tags),
      detail: { name: source.KeyName ?? '' },
      source,
    })),
  remove: ({ ec2 }, { id }) => ec2.deleteKeyPair({ KeyPairId: id }),
};
