import type { EksFootprint } from '../../support/aws/eks-footprint.ts';
import { claim, claimSpec, deployment, kind, replicated, service, volumeFor } from '../../support/builders.ts';
import type { Cluster, KubeObject } from '../../support/cluster.ts';
import { startOperator } from '../../support/operator.ts';

const SNAPSHOTS = 'snapshot.storage.k8s.io';
const DRIVER = 'example.com/driver';
const BALANCER = 'service.k8s.aws/resources';
const PROVISIONED = { 'pv.kubernetes.io/provisioned-by': 'ebs.csi.aws.com' };
const namespace = 'shop';

const snapshot = kind(`${SNAPSHOTS}/v1`, 'VolumeSnapshot');
const content = kind(`${SNAPSHOTS}/v1`, 'VolumeSnapshotContent');

/** A PersistentVolume that the EBS or EFS driver has provisioned. It is named after the end of its handle. */
export function volumeWith(volumeHandle: string, policy: string, boundTo?: KubeObject): KubeObject {
  const name = volumeHandle.split(':').at(-1);
  const volume = volumeFor(boundTo ?? claim('none'), name, policy, { annotations: PROVISIONED });
  volume.spec.csi = { driver: 'ebs.csi.aws.com', volumeHandle };
  if (!boundTo) delete volume.spec.claimRef;
  return volume;
}

export async function addDisk(cluster: Cluster, handle: string, policy: string, fields = {}) {
  const name = handle.split(':').at(-1);
  const body = claimSpec({ volumeName: name });
  const user = await cluster.create(claim(name, { namespace, finalizers: [DRIVER], ...fields, body }));
  return { claim: user, volume: await cluster.create(volumeWith(handle, policy, user)) };
}

async function addSnapshot(cluster: Cluster, name: string, deletionPolicy: string) {
  const user = await cluster.create(snapshot(name, { namespace, finalizers: [DRIVER] }));
  const volumeSnapshotRef = { namespace, name, uid: user.metadata.uid };
  const spec = { deletionPolicy, volumeSnapshotRef, source: { snapshotHandle: name } };
  await cluster.create(content(name, { body: { spec } }));
  return cluster.patchStatus(user, { status: { boundVolumeSnapshotContentName: name } });
}

/** Stand-ins for the controllers. They remove their objects but fail in AWS, so that the sweep has all of it to do. */
export async function startControllers(cluster: Cluster) {
  await cluster.installCrd({ group: SNAPSHOTS, kind: 'VolumeSnapshot' });
  await cluster.installCrd({ group: SNAPSHOTS, kind: 'VolumeSnapshotContent', scope: 'Cluster' });
  await cluster.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  const reclaim = (make: (name: string) => KubeObject) => async (user: KubeObject) => {
    const bound = await cluster.get(make(user.metadata.name));
    if ((bound?.spec.persistentVolumeReclaimPolicy ?? bound?.spec.deletionPolicy) === 'Delete')
      await cluster.remove(bound);
  };
  const operators = await Promise.all(
    [
      { apiVersion: 'v1', kind: 'Service', finalizer: BALANCER },
      {
        apiVersion: 'v1',
        kind: 'PersistentVolumeClaim',
        finalizer: DRIVER,
        cleanup: reclaim(kind('v1', 'PersistentVolume')),
      },
      { apiVersion: `${SNAPSHOTS}/v1`, kind: 'VolumeSnapshot', finalizer: DRIVER, cleanup: reclaim(content) },
    ].map((options) => startOperator(cluster, options)),
  );
  return { stop: () => Promise.all(operators.map((operator) => operator.stop())) };
}

/** Creates the objects that stand for a footprint's resources, and returns those that a run must delete. */
export async function fillCluster(
  cluster: Cluster,
  { scope: { name, recorded } }: EksFootprint,
): Promise<KubeObject[]> {
  const policyOf = ({ staysBecause }) => (staysBecause ? 'Retain' : 'Delete');
  const going = [await cluster.create(deployment('web', { namespace }))];
  for (const each of recorded.volumes) going.push((await addDisk(cluster, each.id, policyOf(each))).claim);
  for (const { id } of recorded.accessPoints) going.push((await addDisk(cluster, `fs-01::${id}`, 'Delete')).claim);
  for (const each of recorded.snapshots) going.push(await addSnapshot(cluster, each.id, policyOf(each)));
  for (const [at, hostname] of recorded.loadBalancerHosts.entries()) {
    const body = { spec: { type: 'LoadBalancer', selector: { app: 'web' }, ports: [{ port: 443 }] } };
    const exposed = await cluster.create(service(`web-${at}`, { namespace, finalizers: [BALANCER], body }));
    going.push(await cluster.patchStatus(exposed, { status: { loadBalancer: { ingress: [{ hostname }] } } }));
  }
  for (const id of recorded.instanceIds)
    await cluster.create(kind('v1', 'Node')(id, { body: { spec: { providerID: `aws:///us-east-1a/${id}` } } }));
  const args = ['--provider=aws', '--interval=1s', `--txt-owner-id=${name}`];
  const containers = [{ name: 'main', image: 'example.invalid/external-dns:v0.19.0', args }];
  const body = replicated('external-dns', { containers });
  await cluster.create(deployment('external-dns', { namespace: 'kube-system', body }));
  return going;
}
