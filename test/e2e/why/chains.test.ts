import { expect, it } from 'vitest';
import { client, cluster, eventually, unique } from '../../support/e2e.ts';
import { causes, configMap, deployment, flatten, namespaceOf, ownedBy, paste, stuck } from './support.ts';

it.concurrent('follows a volume to its claim, to the Pod that mounts it, to its lost node', async () => {
  const namespace = await cluster.namespace();
  const storage = { accessModes: ['ReadWriteOnce'], storageClassName: '' };
  const size = { storage: '1Gi' };
  const [node, volume, claim, pod] = await cluster.apply([
    { apiVersion: 'v1', kind: 'Node', metadata: { name: namespace } },
    {
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata: { name: namespace },
      spec: { ...storage, capacity: size, hostPath: { path: '/data' }, claimRef: { namespace, name: 'data' } },
    },
    {
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { namespace, name: 'data' },
      spec: { ...storage, volumeName: namespace, resources: { requests: size } },
    },
    {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { namespace, name: 'db' },
      spec: {
        nodeName: namespace,
        containers: [{ name: 'main', image: 'none' }],
        volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
      },
    },
  ]);
  await eventually(async () => (await cluster.get(volume)).status.phase === 'Bound');
  const why = () => client.why({ object: `pv/${namespace}` });

  await cluster.remove(volume);
  expect(causes(await why())).toEqual(['volume-bound']);
  await cluster.remove(claim);
  const mounted = await why();
  expect(causes(mounted)).toEqual(['volume-bound', 'claim-in-use']);
  expect(mounted.blockers[0].fix).toContain(`winddown destroy pods/db -n ${namespace}`);

  await cluster.patchStatus(node, { status: { conditions: [{ type: 'Ready', status: 'True' }] } });
  await cluster.remove(pod);
  expect(causes(await why())).toEqual(['volume-bound', 'claim-in-use', 'pod-stopping']);
  await cluster.patchStatus(node, { status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } });
  expect(flatten((await why()).blockers).at(-1).message).toContain(`Node ${namespace}, which is not ready`);
  await cluster.remove(node);
  const lost = await why();
  expect(causes(lost)).toEqual(['volume-bound', 'claim-in-use', 'lost-node']);

  await paste(lost.blockers[0].fix);
  await eventually(async () => !(await cluster.exists(volume)));
});

it.concurrent('names the provisioner of a released volume that nothing deletes', async () => {
  const name = unique('released');
  await cluster.create({
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name, annotations: { 'pv.kubernetes.io/provisioned-by': 'disk.example.com' } },
    spec: {
      accessModes: ['ReadWriteOnce'],
      capacity: { storage: '1Gi' },
      csi: { driver: 'disk.example.com', volumeHandle: name },
      persistentVolumeReclaimPolicy: 'Delete',
      claimRef: { namespace: 'default', name, uid: crypto.randomUUID() },
    },
  });
  await eventually(async () =>
    expect((await client.why({ object: `pv/${name}` })).blockers).toMatchObject([
      { cause: 'volume-unreclaimed', message: expect.stringContaining('disk.example.com has not deleted it') },
    ]),
  );
});

it.concurrent('follows a foreground deletion to the dependent that holds it', async () => {
  const namespace = await cluster.namespace();
  const owner = await cluster.create(configMap(namespace, 'owner'));
  await stuck({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name: 'child', ...ownedBy(owner) } });
  await cluster.request('DELETE', `/api/v1/namespaces/${namespace}/configmaps/owner`, {
    propagationPolicy: 'Foreground',
  });

  const why = await client.why({ object: 'cm/owner', namespace });
  expect(causes(why)).toEqual(['foreground', 'finalizer', 'controller-gone']);
  await paste(why.blockers[0].fix);
  await eventually(async () => !(await cluster.exists(owner)));
});

it.concurrent('says what is left in a namespace, and looks into only some of it', async () => {
  const namespace = await cluster.namespace();
  for (const name of ['a', 'b', 'c', 'd', 'e']) await stuck(configMap(namespace, name));
  await stuck({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name: 'z' } });
  await cluster.patch(namespaceOf(namespace), { metadata: { finalizers: ['example.com/tenant'] } });
  await cluster.remove(namespaceOf(namespace));
  await eventually(async () => !!(await cluster.get(namespaceOf(namespace))).status.conditions);

  const [{ cause, message, because }, finalizer] = (await client.why({ object: `ns/${namespace}` })).blockers;
  expect(finalizer.fix).toContain('Wait until the Namespace is empty');
  expect(cause).toBe('namespace-contents');
  expect(message).toContain('still holds 5 ConfigMap, 1 Secret');
  expect(because.map((each) => each.cause)).toEqual(['finalizer', 'finalizer', 'finalizer', 'more']);
  expect(because[1].message).toContain(`Secret ${namespace}/z`);
});

it.concurrent('says what is left of a CRD', async () => {
  const namespace = await cluster.namespace();
  const group = `${unique('why')}.example.com`;
  const crd = await cluster.installCrd({ group, kind: 'Widget' });
  await stuck({ apiVersion: `${group}/v1`, kind: 'Widget', metadata: { namespace, name: 'w' } });
  await cluster.remove(crd);

  const why = await client.why({ object: `crd/widgets.${group}` });
  expect(causes(why)).toEqual(['crd-instances', 'finalizer', 'controller-gone']);
  await paste(why.blockers[0].fix);
  await eventually(async () => !(await cluster.exists(crd)));
});

it.concurrent('names the Deployment that keeps putting a Pod back', async () => {
  const namespace = await cluster.namespace();
  await cluster.create(deployment(namespace, 'web', 1));
  await eventually(async () => (await cluster.list('v1', 'Pod', namespace)).length > 0);
  const [pod] = await cluster.list('v1', 'Pod', namespace);
  expect((await client.why({ object: `pod/${pod.metadata.name}`, namespace })).blockers).toMatchObject([
    { cause: 'recreated', fix: expect.stringContaining(`winddown destroy deployments.apps/web -n ${namespace}`) },
  ]);
});
