import { createHash } from 'node:crypto';
import type { Call, Item, Reply, Route, State } from './state.ts';

const toXml = (text: string) => text.replace(/[&<>"\r]/g, (character) => `&#${character.charCodeAt(0)};`);
const entities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", '#13': '\r' };
const fromXml = (text: string) => text.replaceAll('\r', '\n').replace(/&([#\w]+);/g, (_, name) => entities[name] ?? '');
const xml = (root: string, content: string, status = 200): Reply => ({
  status,
  body: `<?xml version="1.0" encoding="UTF-8"?><${root} xmlns="http://s3.amazonaws.com/doc/2006-03-01/">${content}</${root}>`,
});
const error = (status: number, code: string) => xml('Error', `<Code>${code}</Code>`, status);

export function cosRoutes(state: State): Route[] {
  const listing = (root: string, items: Item[], entry: (item: Item) => string) => {
    const size = Math.min(state.pageSize, 1000);
    return xml(root, `<IsTruncated>${items.length > size}</IsTruncated>${items.slice(0, size).map(entry).join('')}`);
  };
  const inBucket =
    (handle: (call: Call, bucket: Item, key?: string) => Reply): Route[1] =>
    (call, name, key) => {
      const bucket = state.all('bucket').find((item) => item.name === name && call.host.includes(`.${item.region}.`));
      return bucket ? handle(call, bucket, key) : error(404, 'NoSuchBucket');
    };
  return [
    [
      'GET ',
      ({ headers }) => {
        const instance = state.all('instance').find(({ crn }) => crn === headers['ibm-service-instance-id']);
        if (instance?.state !== 'active') return error(403, 'AccessDenied');
        const buckets = state.all('bucket', instance.id).map(({ name }) => `<Bucket><Name>${name}</Name></Bucket>`);
        return xml('ListAllMyBucketsResult', `<Buckets>${buckets.join('')}</Buckets>`);
      },
    ],
    [
      'GET /:bucket',
      inBucket(({ query }, { id }) => {
        if (query.has('uploads')) {
          const entry = (upload: Item) =>
            `<Upload><Key>${toXml(upload.key)}</Key><UploadId>${upload.id}</UploadId></Upload>`;
          return listing('ListMultipartUploadsResult', state.all('upload', id), entry);
        }
        if (!query.has('versions')) return error(501, 'NotImplemented');
        return listing('ListVersionsResult', state.all('object', id), ({ key, id: version, marker }) => {
          const tag = marker ? 'DeleteMarker' : 'Version';
          return `<${tag}><Key>${toXml(key)}</Key><VersionId>${version}</VersionId><ETag>&quot;0&quot;</ETag></${tag}>`;
        });
      }),
    ],
    [
      'POST /:bucket',
      inBucket(({ query, headers, body }, { id }) => {
        const digest = createHash('md5').update(body).digest('base64');
        if (!query.has('delete') || headers['content-md5'] !== digest) return error(400, 'BadDigest');
        const entries = [...body.matchAll(/<Key>(.*?)<\/Key><VersionId>(.*?)</gs)];
        if (entries.length === 0 || entries.length > 1000) return error(400, 'MalformedXML');
        const keyOf = new Map(entries.map(([, key = '', version]) => [version, fromXml(key)]));
        const named = state.all('object', id).filter((object) => keyOf.get(object.id) === object.key);
        const deleted = new Set(named.filter(({ refusal }) => !refusal));
        state.items = state.items.filter((item) => !deleted.has(item));
        const errors = named.flatMap(({ refusal }) => (refusal ? `<Error><Code>${refusal}</Code></Error>` : []));
        return xml('DeleteResult', errors.join(''));
      }),
    ],
    [
      'DELETE /:bucket/:key',
      inBucket(({ query }, _, key) => {
        const upload = state.get('upload', query.get('uploadId') ?? '');
        if (!upload || upload.key !== key) return error(404, 'NoSuchUpload');
        state.drop(upload);
        return { status: 204 };
      }),
    ],
    [
      'DELETE /:bucket',
      inBucket((_, bucket) => {
        if (state.items.some(({ parent }) => parent === bucket.id)) return error(409, 'BucketNotEmpty');
        state.drop(bucket);
        return { status: 204 };
      }),
    ],
  ];
}
