import { describe, expect, it } from 'vitest';
import { readSources, record } from '../../../src/integrations/eks/record.ts';
import { Reader } from '../../../src/kube/reader.ts';
import { BUILT_IN_KNOWLEDGE } from '../../../src/planning/knowledge/knowledge.ts';
import { offlineCluster } from '../../../src/planning/offline/objects.ts';
import { Request } from '../../../src/targets/request.ts';
import { claim, deployment, KEEP, kind, namespace, replicated, service } from '../../support/builders.ts';

const PROVISIONED = { 'pv.kubernetes.io/provisioned-by': 'ebs.csi.aws.com' };
const data = claim('data', { namespace: 'shop', uid: 'data' });
const GOES = [{ uid: 'data', action: 'delete' }];

function volume(name, spec = {}, { status = {}, ...metadata } = {}) {
  const defaults = {
    persistentVolumeReclaimPolicy: 'Delete',
    csi: { volumeHandle: 'vol-0a' },
    claimRef: { namespace: 'shop', name: 'data', uid: 'data' },
  };
  const body = { spec: { ...defaults, ...spec }, status };
  return kind('v1', 'PersistentVolume')(name, { annotations: PROVISIONED, ...metadata, body });
}

async function recordOf(objects, entries = [], { earlier = undefined, ...options } = {}) {
  const request = Request.parse({ target: { type: 'eks', name: 'demo', region: 'us-east-1' }, ...options });
  const context = { reader: await Reader.open(offlineCluster(objects)), request, knowledge: BUILT_IN_KNOWLEDGE };
  return record(await readSources(context), entries, context, earlier);
}

describe('a volume', () => {
  const marked = { ...data, metadata: { ...data.metadata, labels: KEEP } };
  const forced = { deleteVolumes: true };
  it.for([
    ['goes with its claim', [volume('a'), data], GOES, {}, undefined],
    ['goes once it is released', [volume('a', {}, { status: { phase: 'Released' } })], [], {}, undefined],
    ['stays under Retain', [volume('a', { persistentVolumeReclaimPolicy: 'Retain' })], GOES, forced, 'is Retain'],
    ['stays if it was provisioned by hand', [volume('a', {}, { annotations: {} })], GOES, forced, 'did not provision'],
    ['stays with a kept claim', [volume('a')], [{ uid: 'data', action: 'keep', reason: 'in use' }], forced, 'in use'],
    ['stays if the plan lacks its claim', [volume('a'), data], [], {}, 'pass --delete-volumes'],
    ['then goes with --delete-volumes', [volume('a'), data], [], forced, undefined],
    ['but not if its claim is marked', [volume('a'), marked], [], forced, 'marked winddown.dev/keep'],
    ['nor its namespace', [volume('a'), data, namespace('shop', { labels: KEEP })], [], forced, 'marked'],
    [
      'nor if --keep names its claim',
      [volume('a'), data],
      [],
      { ...forced, keep: ['persistentvolumeclaim/data'] },
      '--keep',
    ],
    ['or its namespace', [volume('a'), data, namespace('shop')], [], { ...forced, keep: ['namespace/shop'] }, '--keep'],
    ['nor itself', [volume('a', {}, { labels: KEEP }), data], GOES, forced, 'marked'],
    ['unless the marker is ignored', [volume('a'), marked], [], { ...forced, ignoreKeep: ['winddown'] }, undefined],
    [
      'stays if one of two objects keeps it',
      [volume('a'), volume('b', { persistentVolumeReclaimPolicy: 'Retain' })],
      GOES,
      {},
      'is Retain',
    ],
  ])('%s', async ([, objects, entries, options, reason]) => {
    const { volumes } = await recordOf(objects, entries, options);
    expect(volumes.map(({ id, staysBecause }) => [id, staysBecause])).toEqual([
      ['vol-0a', reason && expect.stringContaining(reason)],
    ]);
  });

  it('needs no keep tag if only --delete-volumes is missing, unless another object keeps it', async () => {
    expect((await recordOf([volume('a'), data])).volumes).toMatchObject([{ awaitsFlag: true }]);
    const [both] = (await recordOf([volume('a'), volume('b', { persistentVolumeReclaimPolicy: 'Retain' })])).volumes;
    expect(both).toEqual({ id: 'vol-0a', object: 'PersistentVolume b', staysBecause: 'its reclaim policy is Retain' });
  });

  it('is remembered after its object has gone, with the policy that it had last', async () => {
    const first = await recordOf([volume('a')], GOES);
    const retained = await recordOf([volume('a', { persistentVolumeReclaimPolicy: 'Retain' })], GOES, {
      earlier: first,
    });
    const reused = await recordOf([volume('b')], GOES, { earlier: retained });
    expect(reused.volumes).toEqual([{ id: 'vol-0a', object: 'PersistentVolume a', staysBecause: expect.any(String) }]);
    expect(await recordOf([], [], { earlier: reused })).toEqual(reused);
  });
});

const exposed = service('web', {
  namespace: 'shop',
  uid: 'web',
  body: { status: { loadBalancer: { ingress: [{ hostname: 'web.elb.test' }, { ip: '127.0.0.1' }] } } },
});

it('reads each form of ID, and passes over those of other providers', async () => {
  const content = (name, deletionPolicy, more) =>
    kind('snapshot.storage.k8s.io/v1', 'VolumeSnapshotContent')(name, {
      body: { ...more, spec: { deletionPolicy, volumeSnapshotRef: { name, uid: 'data' }, ...more.spec } },
    });
  const node = (name, providerID) => kind('v1', 'Node')(name, { body: { spec: { providerID } } });
  const addresses = [
    { type: 'Hostname', value: 'gate.elb.test' },
    { type: 'IPAddress', value: '127.0.0.1' },
  ];
  const recorded = await recordOf(
    [
      volume('in-tree', { csi: undefined, awsElasticBlockStore: { volumeID: 'aws://us-east-1a/vol-0b' } }),
      volume('shared', { csi: { volumeHandle: 'fs-01::fsap-0c' } }),
      volume('whole-file-system', { csi: { volumeHandle: 'fs-01' } }),
      volume('foreign', { csi: { volumeHandle: 'my-vol-01' } }),
      content('taken', 'Delete', { status: { snapshotHandle: 'snap-0d' } }),
      content('imported', 'Retain', { spec: { source: { snapshotHandle: 'snap-0e' } } }),
      node('ec2', 'aws:///us-east-1a/i-0f'),
      node('fargate', 'aws:///us-east-1a/1a-2b/fargate-ip-127-0-0-1'),
      node('joining', undefined),
      exposed,
      kind('gateway.networking.k8s.io/v1', 'Gateway')('gate', { namespace: 'shop', body: { status: { addresses } } }),
    ],
    GOES,
  );
  expect(recorded).toEqual({
    volumes: [{ id: 'vol-0b', object: 'PersistentVolume in-tree' }],
    accessPoints: [{ id: 'fsap-0c', object: 'PersistentVolume shared' }],
    snapshots: [
      { id: 'snap-0d', object: 'VolumeSnapshotContent taken' },
      { id: 'snap-0e', object: 'VolumeSnapshotContent imported', staysBecause: 'its deletion policy is Retain' },
    ],
    loadBalancerHosts: ['gate.elb.test', 'web.elb.test'],
    instanceIds: ['i-0f'],
    externalDns: [],
  });
});

it('refuses to keep a Service whose load balancer would go all the same', async () => {
  const kept = (keptBy) => recordOf([exposed], [{ uid: 'web', action: 'keep', keptBy, reason: 'asked' }]);
  await expect(kept('marker')).rejects.toMatchObject({ blockers: [{ cause: 'cannot-keep' }] });
  expect((await kept('target')).loadBalancerHosts).toEqual(['web.elb.test']);
});

it.for([
  ['is in a marked namespace', [exposed, namespace('shop', { labels: KEEP })], 'target', {}],
  ['is in a namespace that --keep names', [exposed, namespace('shop')], 'target', { keep: ['namespace/shop'] }],
  [
    'is marked, under --skip-contents',
    [{ ...exposed, metadata: { ...exposed.metadata, labels: KEEP } }],
    undefined,
    {},
  ],
  ['--keep names, under --skip-contents', [exposed], undefined, { keep: ['service/web'] }],
])('also refuses for a Service that %s', async ([, objects, keptBy, options]) => {
  const entries = keptBy ? [{ uid: 'web', action: 'keep', keptBy, reason: 'asked' }] : [];
  await expect(recordOf(objects, entries, options)).rejects.toMatchObject({ blockers: [{ cause: 'cannot-keep' }] });
});

it('rejects a mistyped --keep under --skip-contents, since the volume that it was to save would go', async () => {
  const options = { deleteVolumes: true, keep: ['persistentvolumeclaim/dta'] };
  const target = { type: 'eks', name: 'demo', region: 'us-east-1', skipContents: true };
  await expect(recordOf([volume('a'), data], [], { target, ...options })).rejects.toThrow('names no object');
});

it.for([
  [{ args: ['--provider=aws'] }, [{ ownerId: 'default', policy: 'sync' }]],
  [
    { args: ['--provider', 'aws', '--txt-owner-id', 'demo', '--policy=upsert-only', '--txt-prefix=x-'] },
    [{ ownerId: 'demo', policy: 'upsert-only', txtPrefix: 'x-' }],
  ],
  [
    { args: ['--provider=aws'], env: [{ name: 'EXTERNAL_DNS_TXT_OWNER_ID', value: 'demo' }] },
    [{ ownerId: 'demo', policy: 'sync' }],
  ],
  [{ args: ['--provider=aws'], env: [{ name: 'EXTERNAL_DNS_POLICY', valueFrom: {} }] }, []],
  [{ args: ['--provider=aws'], envFrom: [{}] }, []],
  [{ args: ['--provider=aws', '--txt-owner-id=$(OWNER)'] }, []],
  [{ args: ['--provider=aws', '--dry-run'] }, []],
  [{ args: ['--provider=aws', '--registry=dynamodb'] }, []],
  [{ args: ['--provider=cloudflare'] }, []],
  [{ args: ['--provider=aws'], image: 'example.invalid/not-external-dns' }, []],
])("reads external-dns's settings from %j", async ([container, settings]) => {
  const containers = [{ image: 'example.invalid/external-dns/external-dns:v0.19.0', ...container }];
  const dns = deployment('dns', { namespace: 'kube-system', body: replicated('dns', { containers }) });
  expect((await recordOf([dns])).externalDns).toEqual(settings);
});
