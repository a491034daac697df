import { ACM, KeyAlgorithm, RootHierarchyType } from '@aws-sdk/client-acm';
import { tryEach } from '../../batch.ts';
import type { Account, Service } from '../clients.ts';
import { unlessGone } from '../errors.ts';
import { clusterAccount, type ResourceKind } from '../kind.ts';
import { collect } from '../lists.ts';

const SERVICE: Service<ACM> = { Client: ACM, id: 'ACM', iamPrefix: 'acm' };

/**
 * ACM lists only some RSA certificates unless it is asked for the other key types, and those under its N2 roots only in
 * a search of their own. ACME certificates are left out, because they cannot be deleted.
 */
const listCertificates = (account: Account) =>
  tryEach([{}, { RootHierarchyTypes: Object.values(RootHierarchyType) }], (roots) =>
    collect(
      account
        .client(SERVICE)
        .paginateListCertificates({ ...roots, Includes: { keyTypes: Object.values(KeyAlgorithm) } }),
      (page) => page.CertificateSummaryList,
    ),
  );

const readTags = (account: Account, CertificateArn: string | undefined) =>
  unlessGone(account.client(SERVICE).listTagsForCertificate({ CertificateArn }));

/** ACM cannot filter by tag and lists no tags, so this reads the tags of every certificate in the region. */
export const certificates: ResourceKind = {
  type: 'acm:certificate',
  accounts: clusterAccount,
  find: async (account, { ownership }) =>
    tryEach(await listCertificates(account), async (summary) => {
      const { CertificateArn, DomainName: name = '' } = summary;
      const tagging = await readTags(account, CertificateArn);
      if (!tagging) return [];
      const source = { ...summary, Tags: tagging.Tags };
      return { id: CertificateArn, evidence: ownership.byTag(source.Tags), detail: { name }, source };
    }),
  // The list may show a certificate for a while after its deletion.
  findExisting: (account, resources) => tryEach(resources, async ({ id }) => ((await readTags(account, id)) ? id : [])),
  remove: (account, { id }) => account.client(SERVICE).deleteCertificate({ CertificateArn: id }),
};
