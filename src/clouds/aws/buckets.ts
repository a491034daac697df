import type { S3 } from '@aws-sdk/client-s3';
import { tryEach } from '../batch.ts';
import { entryError, unlessGone } from './errors.ts';
import { inCluster, type Kind } from './kind.ts';
import { chunks, collect } from './lists.ts';

const INFIX = '-image-registry-';

async function regionOf(s3: S3, Bucket: string): Promise<string | undefined> {
  const location = await unlessGone(s3.getBucketLocation({ Bucket }));
  return location && (location.LocationConstraint || 'us-east-1');
}

/** Takes the first page again and again: what was deleted leaves the listing, so no marker is needed. */
async function empty(s3: S3, Bucket: string): Promise<void> {
  for (let more = true; more; ) {
    const { Versions = [], DeleteMarkers = [], IsTruncated = false } = await s3.listObjectVersions({ Bucket });
    const objects = [...Versions, ...DeleteMarkers].map(({ Key, VersionId }) => ({ Key, VersionId }));
    for (const Objects of chunks(objects, 1000)) {
      const { Errors } = await s3.deleteObjects({ Bucket, Delete: { Objects, Quiet: true } });
      if (Errors?.[0]) throw entryError(Errors[0], 's3:DeleteObjectVersion');
    }
    more = IsTruncated && objects.length > 0;
  }
}

export const buckets: Kind = {
  type: 's3:bucket',
  data: true,
  accounts: inCluster,
  async find({ s3 }, { scope, owns }) {
    const prefix = scope.infraId + INFIX;
    const listed = await collect(s3.paginateListBuckets({ Prefix: prefix }), (page) => page.Buckets);
    return tryEach(listed, async ({ Name = '', BucketRegion }) => {
      if (!Name.startsWith(prefix) || (BucketRegion ?? (await regionOf(s3, Name))) !== scope.region) return [];
      const tagging = await unlessGone(s3.getBucketTagging({ Bucket: Name }));
      // A second infix means a cluster whose own infra ID begins with our prefix.
      const unambiguous = Name.lastIndexOf(INFIX) === scope.infraId.length;
      const byName = unambiguous ? `named ${prefix}*, in ${scope.region}` : undefined;
      return { id: Name, evidence: owns.byTagOr(tagging?.TagSet, byName) };
    });
  },
  async remove({ s3 }, { id }) {
    await empty(s3, id);
    await s3.deleteBucket({ Bucket: id });
  },
};
