// A cluster as it would be on a cloud. Each stand-in works only while its Deployment, and the node that it runs on, exist.

import { setTimeout as sleep } from 'node:timers/promises';
import * as parts from '../../planning/cluster-contents/objects.ts';
import * as make from '../../support/builders.ts';
import { type Cluster, connect, eventually } from '../../support/cluster.ts';
import { startOperator } from '../../support/operator.ts';

const SYSTEM = 'kube-system';
const inShop = { namespace: 'shop' };
const BUCKET_FINALIZER = 'finalizers.s3.services.k8s.aws/Bucket';
const CONTENT_FINALIZER = 'snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection';
const VOLUME_FINALIZER = 'external-provisioner.volume.kubernetes.io/finalizer';

export const SERVICE_FINALIZER = 'service.k8s.aws/resources';

const bucket = make.kind('s3.services.k8s.aws/v1', 'Bucket');
const snapshot = make.kind('snapshot.storage.k8s.io/v1', 'VolumeSnapshot');
const content = make.kind('snapshot.storage.k8s.io/v1', 'VolumeSnapshotContent');
const kustomization = make.kind('kustomize.toolkit.fluxcd.io/v1', 'Kustomization');

export async function installCrds(access) {
  const cluster = connect(access);
  const install = (scope) => (build) => {
    const { apiVersion, kind } = build('any');
    const plural = kind.toLowerCase() + (kind.endsWith('s') ? 'es' : 's');
    return cluster.installCrd({ group: apiVersion.split('/')[0], kind, plural, scope });
  };
  await Promise.all([
    ...[bucket, snapshot, kustomization].map(install('Namespaced')),
    ...[content, parts.nodePool, parts.nodeClaim, parts.nodeClass].map(install('Cluster')),
  ]);
}

/** A stand-in stops at its gate, so that a test can act at a known point of the run. */
function gate() {
  const [reached, opened] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const pass = () => {
    reached.resolve();
    return opened.promise;
  };
  return { pass, reached: reached.promise, open: opened.resolve };
}

export async function buildCloudCluster(cluster: Cluster) {
  const one = async (object) => (await cluster.apply(object))[0];
  const isLive = async (object) =>
    ((await cluster.get(object)) ?? { metadata: { deletionTimestamp: 1 } }).metadata.deletionTimestamp === undefined;
  // There is no kubelet to end a Pod that has a node.
  const quick = { terminationGracePeriodSeconds: 0 };
  const controller = (name, rule, metadata = {}) => one(parts.controller(SYSTEM, name, rule, quick, metadata));
  await cluster.apply([make.namespace('shop'), parts.node('fixed')]);

  const nodeClass = await one(parts.nodeClass('spot', { finalizers: [parts.CLASS_FINALIZER] }));
  const pool = await one(parts.nodePool('spot'));
  const finalizers = [parts.NODE_FINALIZER];
  const nodeClaim = await one(parts.nodeClaim('spot', { finalizers, ...make.controlledBy(pool) }));
  const node = await one(parts.node('spot', make.controlledBy(nodeClaim)));

  const balancers = await controller('balancers', parts.may('', 'services/status'));
  const buckets = await controller('buckets', parts.may('s3.services.k8s.aws', 'buckets'));
  const disks = await controller('disks', parts.may('', 'persistentvolumes'));
  const nodes = await controller('nodes', parts.may('karpenter.sh', 'nodeclaims'));
  const flux = await controller('kustomize-controller', parts.may('kustomize.toolkit.fluxcd.io', '*'));
  const containers = [{ name: 'external-dns', image: 'none', args: ['--policy=sync', '--interval=2s'] }];
  const records = await one(parts.app(SYSTEM, 'records', { containers }));
  const network = await one(parts.workload('DaemonSet', SYSTEM, 'network', parts.onHost('/etc/cni/net.d')));

  const labels = { 'kustomize.toolkit.fluxcd.io/name': 'apps', 'kustomize.toolkit.fluxcd.io/namespace': SYSTEM };
  const synced = parts.loadBalancer('proxy', { namespace: SYSTEM, labels, finalizers: [SERVICE_FINALIZER] });
  const diskOf = async (name, policy, metadata = {}) => {
    const claim = await one(make.claim(name, { ...inShop, ...metadata, body: make.claimSpec({ volumeName: name }) }));
    const annotations = { 'pv.kubernetes.io/provisioned-by': 'stand-in.example.com' };
    const volume = await one(make.volumeFor(claim, name, policy, { annotations, finalizers: [VOLUME_FINALIZER] }));
    await eventually(async () => (await cluster.get(claim)).status.phase === 'Bound');
    return { claim, volume };
  };
  const [data, archive, ledger] = await Promise.all([
    diskOf('data', 'Delete'),
    diskOf('archive', 'Retain'),
    diskOf('ledger', 'Delete', { annotations: make.KEEP }),
  ]);
  const [web, ingress, daily, dailyContent, ...others] = await cluster.apply([
    parts.app('shop', 'web', parts.mounting('data')),
    parts.ingress('web', { ...inShop, finalizers: ['ingress.k8s.aws/resources'] }),
    snapshot('daily', inShop),
    content('daily', {
      finalizers: [CONTENT_FINALIZER],
      body: { spec: { deletionPolicy: 'Delete', volumeSnapshotRef: { ...inShop, name: 'daily' } } },
    }),
    synced,
    bucket('uploads', { ...inShop, finalizers: [BUCKET_FINALIZER] }),
    parts.autoscaler('web', inShop),
    parts.budget('web', inShop),
    parts.budget('disks', { namespace: SYSTEM }),
  ]);
  const bystanders = await cluster.apply([
    kustomization('apps', { namespace: SYSTEM, finalizers: ['finalizers.fluxcd.io'], body: { spec: { prune: true } } }),
    make.secret('password', inShop),
  ]);

  // The driver's Pod runs on the node, and its budget allows no eviction.
  const podsOf = async (name) =>
    (await cluster.list('v1', 'Pod', SYSTEM)).filter(({ metadata }) => metadata.labels.app === name);
  const driverPod = await eventually(async () => (await podsOf('disks'))[0]);
  const podPath = await cluster.pathOf(driverPod);
  const podName = { name: driverPod.metadata.name };
  await cluster.request('POST', `${podPath}/binding`, { metadata: podName, target: { kind: 'Node', name: 'spot' } });
  await cluster.patchStatus(driverPod, {
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
  });
  const evict = async () =>
    (
      await cluster.request('POST', `${podPath}/eviction`, {
        apiVersion: 'policy/v1',
        kind: 'Eviction',
        metadata: podName,
      })
    ).status;

  const gates = { ingress: gate(), bucket: gate(), volume: gate() };
  const serve = ({ apiVersion, kind }, finalizer, needs, cleanup?) =>
    startOperator(cluster, { apiVersion, kind, finalizer, needs, cleanup });
  const operators = await Promise.all([
    serve(ingress, 'ingress.k8s.aws/resources', [balancers, node], gates.ingress.pass),
    serve(synced, SERVICE_FINALIZER, [balancers, node]),
    serve(bucket('any'), BUCKET_FINALIZER, [buckets, node], gates.bucket.pass),
    serve(data.volume, VOLUME_FINALIZER, [disks, node], gates.volume.pass),
    serve(dailyContent, CONTENT_FINALIZER, [disks, node]),
    serve(nodeClaim, parts.NODE_FINALIZER, [nodes], async () => {
      if ((await evict()) === 429) throw new Error('A disruption budget holds the node');
      await cluster.remove(node);
    }),
    serve(nodeClass, parts.CLASS_FINALIZER, [nodes]),
  ]);

  const seen = { restored: 0, hasRecord: true };
  let sourceGoneAt: number | undefined;
  async function reconcile() {
    if ((await isLive(flux)) && !(await cluster.exists(synced)))
      await cluster.apply(synced).then(() => seen.restored++);
    if (!(await cluster.exists(daily))) await cluster.remove(dailyContent);
    if ((await cluster.get(data.volume))?.status.phase === 'Released') await cluster.remove(data.volume);
    // Its next synchronisation is a whole interval after the last of the other work.
    if (!(await cluster.exists(data.volume))) sourceGoneAt ??= Date.now();
    const isDue = sourceGoneAt !== undefined && Date.now() - sourceGoneAt > 1000;
    if (isDue && (await isLive(records)) && (await isLive(nodeClaim))) seen.hasRecord = false;
  }
  let isRunning = true;
  const loop = (async () => {
    for (; isRunning; await sleep(250)) await reconcile();
  })();

  return {
    gates,
    seen,
    evict,
    web,
    going: [
      flux,
      web,
      ingress,
      daily,
      dailyContent,
      ...others,
      data.claim,
      data.volume,
      archive.claim,
      pool,
      nodeClaim,
      node,
      nodeClass,
    ],
    staying: [
      balancers,
      buckets,
      disks,
      nodes,
      records,
      network,
      ...bystanders,
      archive.volume,
      ledger.claim,
      ledger.volume,
      parts.node('fixed'),
    ],
    /** What is left in the cloud. */
    external: () => operators.flatMap(({ external }) => [...external]).sort(),
    async stop() {
      isRunning = false;
      for (const { open } of Object.values(gates)) open();
      await Promise.all([loop, ...operators.map((operator) => operator.stop())]);
    },
  };
}
