import { describe, expect, it } from 'vitest';
import { makePlan } from '../../../src/planning/plan.ts';
import { Request } from '../../../src/targets/request.ts';
import {
  binding,
  clusterRole,
  job,
  KEEP,
  kind,
  namespace,
  secret,
  service,
  serviceAccount,
  statefulSet,
  webhook,
} from '../../support/builders.ts';
import { schemalessCrd } from '../../support/cluster.ts';
import * as make from './objects.ts';
import { app, controller, disk, loadBalancer, may, mounting, onHost, workload } from './objects.ts';
import { clusterOf, karpenterNode, planOf, runningOn, target, under, writtenBy } from './support.ts';

const inShop = { namespace: 'shop' };
const inSystem = { namespace: 'kube-system' };
const held = { ...inShop, finalizers: ['example.com/cleanup'] };
const widget = kind('example.com/v1', 'Widget');
const x = (pod = {}, metadata = {}) => app('shop', 'x', pod, metadata);
const withRights = (rule) => controller('shop', 'x', rule);
const agent = (pod) => workload('DaemonSet', 'shop', 'x', pod);
const backend = service('x', inShop);

describe('a workload with no known name', () => {
  const converted = schemalessCrd({ group: 'example.com', kind: 'Widget' });
  converted.spec.conversion = { webhook: { clientConfig: { service: { ...inShop, name: 'x' } } } };
  const finalizedByX = {
    manager: 'x',
    fieldsV1: { 'f:metadata': { 'f:finalizers': { 'v:"example.com/cleanup"': {} } } },
  };

  it.for([
    ['the network plugin', [agent(onHost('/etc/cni/net.d'))]],
    ['an agent of each node', [agent({ hostNetwork: true })]],
    ['an agent of each node', [agent(onHost('/var/lib/kubelet/plugins'))]],
    ["the cluster's DNS", [x(), service('x', { ...inShop, labels: { 'k8s-app': 'kube-dns' } })]],
    ['manages load balancers', withRights(may('', 'services/status'))],
    ['manages volumes', withRights({ ...may('', 'persistentvolumes'), verbs: ['create', 'delete'] })],
    ['manages nodes', withRights(may('', 'nodes'))],
    ['manages custom resources of example.com', withRights(may('example.com', 'widgets'))],
    ['may manage any custom resource', withRights(may('*', '*'))],
    ['maintains webhooks', withRights(may('admissionregistration.k8s.io', 'validatingwebhookconfigurations'))],
    ["may pass users' requests", withRights({ apiGroups: [''], resources: ['users'], verbs: ['impersonate'] })],
    ['has a system priority class', [x({ priorityClassName: 'system-cluster-critical' })]],
    ['an add-on', [x({}, { labels: { 'addonmanager.kubernetes.io/mode': 'Reconcile' } })]],
    ['serves ValidatingWebhookConfiguration', [x(), backend, webhook('check', backend, {})]],
    ['serves CustomResourceDefinition', [x(), backend, converted, widget('settings', inShop)]],
    [
      'removes the finalizer',
      [x(), widget('queue', { ...held, managedFields: [{ manager: 'kubectl' }, finalizedByX] })],
    ],
  ])('is spared for this reason: %s (%#)', async ([reason, objects]) => {
    const { plan } = await planOf(objects);
    expect(plan.objects.find(({ name }) => name === 'x')).toMatchObject({
      action: 'keep',
      reason: expect.stringContaining(reason),
    });
  });

  it.for([
    ['is in kube-system', [app('kube-system', 'x')]],
    ['is a DaemonSet that leaves the host alone', [agent({})]],
    ['only reads custom resources', withRights({ ...may('example.com', 'widgets'), verbs: ['list'] })],
    ['writes Pods and ConfigMaps', withRights(may('', 'pods', 'configmaps'))],
    [
      'serves DNS outside kube-system',
      [x(), service('x', { ...inShop, body: { spec: { selector: { app: 'x' }, ports: [{ port: 53 }] } } })],
    ],
    [
      'is a Job, whatever it may do',
      [
        job('x', { ...inShop, body: { spec: { template: { spec: { serviceAccountName: 'x' } } } } }),
        withRights(may('*', '*')).slice(1),
      ],
    ],
  ])('goes if it %s', async ([, objects]) => {
    const { plan } = await planOf(objects);
    expect(plan.objects).toMatchObject([{ name: 'x', action: 'delete' }]);
  });
});

it.for([
  ['DaemonSet', 'aws-node', 'keep'],
  ['DaemonSet', 'kube-proxy', 'keep'],
  ['Deployment', 'coredns', 'keep'],
  ['Deployment', 'ebs-csi-controller', 'keep'],
  ['Deployment', 'snapshot-controller', 'keep'],
  ['Deployment', 'aws-load-balancer-controller', 'keep'],
  ['Deployment', 'karpenter', 'keep'],
  ['Deployment', 'ops-external-dns', 'keep'],
  ['Deployment', 'ops-aws-cluster-autoscaler', 'delete'],
  ['Deployment', 'kapp-controller', 'delete'],
])('knows the %s %s by its name: %s', async ([type, name, action]) => {
  const pod = action === 'delete' ? { priorityClassName: 'system-cluster-critical' } : {};
  const { plan } = await planOf([workload(type, 'kube-system', name, pod)]);
  expect(plan.objects).toMatchObject([{ action, wave: action === 'delete' ? 1 : 0 }]);
});

it('leaves out static Pods, and what belongs to the network plugin or to a Node', async () => {
  const [, ...rights] = controller('kube-system', 'net', may('net.example.com', '*'));
  const fixed = make.node('fixed');
  const { plan } = await planOf([
    workload('DaemonSet', 'kube-system', 'net', { serviceAccountName: 'net', ...onHost('/opt/cni/bin') }),
    rights,
    kind('net.example.com/v1', 'Subnet')('default', { finalizers: ['net.example.com/ipam'] }),
    fixed,
    make.podOn('fixed', 'kube-system', 'etcd', { annotations: { 'kubernetes.io/config.mirror': 'hash' } }),
    widget('fixed', { finalizers: held.finalizers, ...under(fixed) }),
  ]);
  expect(plan.objects).toMatchObject([{ name: 'net', action: 'keep' }]);
});

it('deletes cloud resources, but not the definitions, packages and credentials that they need', async () => {
  const managed = { finalizers: ['finalizer.managedresource.crossplane.io'] };
  const composite = widget('db-1', { finalizers: ['composite.apiextensions.crossplane.io'] });
  const fn = kind('pkg.crossplane.io/v1', 'Function')('patch');
  const fetched = kind('external-secrets.io/v1', 'ExternalSecret')('aws', held);
  const { plan, expectOrder } = await planOf([
    kind('example.com/v1', 'Database')('db', {
      ...inShop,
      finalizers: ['finalizer.apiextensions.crossplane.io'],
      body: { spec: { resourceRef: { apiVersion: 'example.com/v1', kind: 'Widget', name: 'db-1' } } },
    }),
    composite,
    kind('rds.aws.upbound.io/v1', 'Instance')('db-1', { ...managed, ...under(composite) }),
    kind('iam.aws.upbound.io/v1', 'Role')('driver', managed),
    kind('aws.upbound.io/v1', 'ProviderConfig')('default', { finalizers: ['in-use.crossplane.io'] }),
    kind('apiextensions.crossplane.io/v1', 'CompositeResourceDefinition')('widgets', {
      finalizers: ['defined.apiextensions.crossplane.io'],
    }),
    fn,
    app('crossplane', 'patch', {}, under(fn)),
    fetched,
    secret('aws', { ...inShop, ...under(fetched) }),
  ]);
  expect(plan.objects.map(({ action, kind }) => `${action} ${kind}`)).toEqual([
    'delete Database',
    'await Widget',
    'cascade Instance',
    'delete Role',
  ]);
  expectOrder('Instance db-1', 'Role driver');
});

it('deletes the clusters that this one manages, but not the one that is itself', async () => {
  const managed = (name) => {
    const cluster = kind('cluster.x-k8s.io/v1', 'Cluster')(name, {
      ...inShop,
      finalizers: ['cluster.cluster.x-k8s.io'],
    });
    const body = { spec: { providerID: `cloud:///${name}` } };
    return [cluster, kind('cluster.x-k8s.io/v1', 'Machine')(name, { ...held, ...under(cluster), body })];
  };
  const { going, kept } = await planOf([
    managed('self'),
    managed('other'),
    make.node('self', { body: { spec: { providerID: 'cloud:///self' } } }),
    kind('infrastructure.cluster.x-k8s.io/v1', 'Identity')('default', held),
  ]);
  expect([going, kept]).toEqual([['Cluster shop/other', 'Machine shop/other'], ['Cluster shop/self']]);
});

it('empties a Namespace in order instead of deleting its owner, and keeps backups', async () => {
  const tenant = widget('team', { finalizers: held.finalizers });
  const backup = kind('example.com/v1', 'Backup')('nightly', held);
  const { going, kept } = await planOf([tenant, namespace('shop', under(tenant)), x(), backup]);
  expect([going, kept]).toEqual([['Deployment shop/x'], ['Backup shop/nightly', 'Widget team']]);
});

describe('storage', () => {
  const snapshotOf = (name, deletionPolicy) => [
    kind('snapshot.storage.k8s.io/v1', 'VolumeSnapshot')(name, inShop),
    kind('snapshot.storage.k8s.io/v1', 'VolumeSnapshotContent')(name, {
      finalizers: ['snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection'],
      body: { spec: { deletionPolicy, volumeSnapshotRef: { ...inShop, name } } },
    }),
  ];

  it('is awaited under Delete, even if its claim went earlier, and is named and left under Retain', async () => {
    const { plan, notes } = await planOf([
      statefulSet('db', inShop),
      disk('shop', 'data-db-0'),
      disk('shop', 'archive', 'Retain'),
      disk('shop', 'released').slice(1),
      snapshotOf('daily', 'Delete'),
      snapshotOf('yearly', 'Retain'),
    ]);
    const outside = plan.objects.filter(({ namespace }) => !namespace);
    expect(outside.map(({ action, name }) => `${action} ${name}`).sort()).toEqual([
      'await daily',
      'await pv-data-db-0',
      'await pv-released',
    ]);
    expect(plan.objects.filter(({ action }) => action === 'keep')).toEqual([]);
    expect(notes).toContain('pv-archive (vol-archive)');
    expect(notes).toContain('VolumeSnapshotContent yearly');
  });

  it('stays with a workload that is never deleted, and the plan says so', async () => {
    const { going, notes } = await planOf([
      app('kube-system', 'coredns', mounting('zones')),
      disk('kube-system', 'zones'),
    ]);
    expect(going).toEqual([]);
    expect(notes).toContain('will outlive the cluster: PersistentVolumeClaim kube-system/zones');
  });
});

describe('what the user keeps', () => {
  const shop = [x(mounting('data')), disk('shop', 'data'), loadBalancer('x', inShop), app('other', 'y')];

  it.for([
    [{ annotations: KEEP }, {}],
    [{}, { keep: ['namespace/shop'] }],
  ])('may be a whole Namespace (%#)', async ([metadata, options]) => {
    const { going, notes } = await planOf([namespace('shop', metadata), ...shop], options);
    expect(going).toEqual(['Deployment other/y']);
    expect(notes).toMatch(/will outlive the cluster: .*Service shop\/x/);
  });

  it('must exist, if it is a Namespace', async () => {
    await expect(planOf([namespace('shop'), ...shop], { keep: ['namespace/shpo'] })).rejects.toThrow('names no object');
  });

  it('is not a Namespace that a GitOps tool merely may not prune', async () => {
    const annotations = { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' };
    const { kept } = await planOf([
      namespace('shop', { annotations }),
      namespace('kube-system', { annotations }),
      ...shop,
    ]);
    expect(kept).toEqual([]);
  });

  it('may be a Namespace that is marked in mid-run', async () => {
    const first = await planOf([namespace('shop'), ...shop]);
    expect((await first.again([namespace('shop', { labels: KEEP }), ...shop])).going).toEqual(['Deployment other/y']);
  });

  it('keeps its operator, and what that has made beside it', async () => {
    const made = writtenBy('widget-operator');
    const { going } = await planOf([
      controller('widgets', 'widget-operator', may('example.com', 'widgets'), mounting('state')),
      disk('widgets', 'state'),
      widget('db', { ...inShop, annotations: KEEP }),
      x(mounting('data'), made),
      disk('shop', 'data'),
      app('other', 'y', {}, made),
    ]);
    expect(going).toEqual(['Deployment other/y']);
  });

  it('keeps the webhook that it serves', async () => {
    const objects = [
      x(mounting('data'), { labels: KEEP }),
      disk('shop', 'data'),
      backend,
      webhook('check', backend, {}),
    ];
    expect((await planOf(objects)).going).toEqual([]);
  });
});

describe("the run's own access", () => {
  it('is its workload with its node, its Temporal, and the owner of its binding', async () => {
    const worker = app('ops', 'worker', { serviceAccountName: 'worker' });
    const grant = widget('admins', { finalizers: held.finalizers });
    const bound = binding(clusterRole('reader'), serviceAccount('worker', { namespace: 'ops' }));
    const objects = [
      worker,
      karpenterNode('a'),
      runningOn('a', worker),
      grant,
      { ...bound, metadata: { ...bound.metadata, ...under(grant) } },
      service('frontend', { namespace: 'engine', body: { spec: { ports: [{ port: 7233 }] } } }),
      app('engine', 'history'),
      x(),
    ];
    const { going } = await planOf(objects, { user: { username: 'system:serviceaccount:ops:worker' } });
    expect(going).toEqual(['Deployment shop/x', 'NodePool a']);
    expect((await planOf(objects, { user: { username: 'admin' } })).kept).toEqual([]);
  });

  it('is the Ingress, the load balancer and the proxy through which it reaches the API server', async () => {
    const status = { loadBalancer: { ingress: [{ hostname: 'edge.example.com' }] } };
    const spec = { rules: [{ host: 'api.example.com' }], defaultBackend: { service: { name: 'x' } } };
    const kube = clusterOf([
      make.ingress('api', { ...inShop, body: { spec, status } }),
      make.ingress('web', { ...inShop, body: { status } }),
      loadBalancer('edge', { ...inSystem, body: { status } }),
      backend,
      x(),
    ]);
    const cluster = { id: 'id', server: 'https://api.example.com', name: target.name, namespace: 'default' };
    const { objects } = await makePlan(Request.parse({ target }), { kube, cluster, checkPermissions: false });
    expect(objects.filter(({ action }) => action !== 'keep')).toMatchObject([{ name: 'web' }]);
  });
});

it("follows a user's integration", async () => {
  const teardown = {
    spares: [{ kind: 'Deployment.apps', name: 'x' }],
    stops: [{ kind: 'Deployment.apps', name: 'sync' }],
  };
  const { kept, expectOrder } = await planOf(
    [x(), controller('ops', 'sync', may('*', '*')), make.ingress('web', inShop)],
    {
      integrations: [{ name: 'ours', teardown }],
    },
  );
  expect(kept).toEqual(['Deployment shop/x']);
  expectOrder('Deployment ops/sync', 'Ingress shop/web');
});
