import { describe, expect, it } from 'vitest';
import { KEEP, kind, secret, service, webhook } from '../../support/builders.ts';
import * as make from './objects.ts';
import { app, controller, disk, loadBalancer, may, mounting } from './objects.ts';
import { karpenterNode, planOf, runningOn, under, writtenBy } from './support.ts';

const inShop = { namespace: 'shop' };
const held = { ...inShop, finalizers: ['example.com/cleanup'] };
const widget = kind('example.com/v1', 'Widget');
const widgetOperator = (pod = {}) => controller('widgets', 'widget-operator', may('example.com', 'widgets'), pod);

it('goes from what recreates, through load balancers, cloud resources, workloads and disks, to the nodes', async () => {
  const driver = controller('kube-system', 'disk-driver', may('', 'persistentvolumes'));
  const { expectOrder, going, kept, entry } = await planOf([
    app('flux-system', 'kustomize-controller'),
    make.autoscaler('web', inShop),
    make.ingress('web', inShop),
    kind('gateway.networking.k8s.io/v1', 'Gateway')('edge', inShop),
    loadBalancer('proxy', { namespace: 'kube-system' }),
    widget('queue', held),
    app('shop', 'web', mounting('data')),
    disk('shop', 'data'),
    kind('iam.services.k8s.aws/v1', 'Role')('driver', {
      ...inShop,
      finalizers: ['finalizers.iam.services.k8s.aws/Role'],
    }),
    make.budget('disk-driver', { namespace: 'kube-system' }),
    karpenterNode('spot'),
    kind('vpcresources.k8s.aws/v1alpha1', 'CNINode')('spot', {
      finalizers: ['networking.k8s.aws/resource-cleanup'],
      ...under(make.node('spot')),
    }),
    driver,
    runningOn('spot', driver[0]),
    secret('password', inShop),
    service('web', inShop),
    widget('settings', inShop),
  ]);
  expectOrder(
    'Deployment flux-system/kustomize-controller',
    'Ingress shop/web',
    'Service kube-system/proxy',
    'Widget shop/queue',
    'Deployment shop/web',
    'PersistentVolumeClaim shop/data',
    'Role shop/driver',
    'PodDisruptionBudget kube-system/disk-driver',
    'NodePool spot',
    'EC2NodeClass spot',
  );
  expectOrder('HorizontalPodAutoscaler shop/web', 'Gateway shop/edge', 'Service kube-system/proxy');
  expect(entry('PersistentVolume pv-data')).toMatchObject({ action: 'await', dataLoss: true });
  for (const name of ['NodeClaim spot', 'Node spot', 'CNINode spot'])
    expect(entry(name)).toMatchObject({ action: 'cascade', tier: entry('NodePool spot').tier });
  expect(kept).toEqual(['Deployment kube-system/disk-driver']);
  expect(going).toEqual(expect.arrayContaining(['Node spot', 'Pod kube-system/disk-driver']));
  for (const name of ['Secret shop/password', 'Service shop/web', 'Widget shop/settings'])
    expect(entry(name)).toBeUndefined();
});

describe('an operator', () => {
  it('is not fought: the custom resource that owns a workload goes in its place', async () => {
    const owner = widget('cache', inShop);
    const { entry, kept } = await planOf([widgetOperator(), owner, app('shop', 'cache', {}, under(owner))]);
    expect([entry('Widget shop/cache').action, entry('Deployment shop/cache').action]).toEqual(['delete', 'cascade']);
    expect(kept).toEqual(['Deployment widgets/widget-operator']);
  });

  it('that has a disk goes after its custom resources and its webhook, and before that disk', async () => {
    const backend = service('widget-operator', { namespace: 'widgets' });
    const { expectOrder, kept } = await planOf([
      widgetOperator(mounting('state')),
      disk('widgets', 'state'),
      backend,
      webhook('widgets', backend, { operations: ['DELETE'], apiGroups: [''], resources: ['*'] }),
      widget('queue', held),
      app('shop', 'web'),
    ]);
    expectOrder(
      'Widget shop/queue',
      'Deployment shop/web',
      'ValidatingWebhookConfiguration widgets',
      'Deployment widgets/widget-operator',
      'PersistentVolumeClaim widgets/state',
    );
    expect(kept).toEqual([]);
  });

  it('that provisions volumes from a disk of its own outlasts those volumes', async () => {
    const { expectOrder } = await planOf([
      controller('storage', 'nfs', may('', 'persistentvolumes'), mounting('export')),
      disk('storage', 'export'),
      widgetOperator(mounting('state')),
      disk('widgets', 'state'),
    ]);
    expectOrder(
      'PersistentVolumeClaim widgets/state',
      'Deployment storage/nfs',
      'PersistentVolumeClaim storage/export',
    );
  });

  const products = [
    loadBalancer('db', { ...inShop, ...writtenBy('widget-operator') }),
    app('shop', 'db', {}, writtenBy('widget-operator')),
  ];

  it('that would put back what it made goes between its custom resources and those objects', async () => {
    const { expectOrder, entry } = await planOf([widgetOperator(), widget('queue', held), products]);
    expectOrder('Widget shop/queue', 'Deployment widgets/widget-operator', 'Service shop/db', 'Deployment shop/db');
    expect(entry('Deployment widgets/widget-operator').reason).toMatch(/^would put back/);
  });

  it('still goes, and a re-plan changes nothing, once it has removed those objects itself', async () => {
    const first = await planOf([widgetOperator(), products]);
    const next = await first.again([widgetOperator()]);
    expect([next.changed, next.kept]).toEqual([false, []]);
  });

  it('that also manages volumes is never deleted for what it made', async () => {
    const { kept } = await planOf([controller('widgets', 'widget-operator', may('', 'persistentvolumes')), products]);
    expect(kept).toEqual(['Deployment widgets/widget-operator']);
  });

  it('may start a Pod for its cleanup, while a late load balancer or workload is deleted', async () => {
    const first = await planOf([widgetOperator(), widget('queue', held)]);
    const { going } = await first.again([
      widgetOperator(),
      kind('v1', 'Pod')('wipe', {
        ...inShop,
        ...writtenBy('widget-operator'),
        body: { spec: { restartPolicy: 'Never' } },
      }),
      loadBalancer('late', inShop),
      app('shop', 'late'),
    ]);
    expect(going).toEqual(['Deployment shop/late', 'Service shop/late', 'Widget shop/queue']);
  });
});

it('keeps the node, its class and the disruption budget of a kept workload, and deletes the others', async () => {
  const kept = app('shop', 'ledger', {}, { annotations: KEEP });
  const plan = await planOf([
    karpenterNode('a'),
    karpenterNode('b'),
    kept,
    runningOn('a', kept),
    make.budget('ledger', inShop),
  ]);
  expect(plan.going).toEqual(['EC2NodeClass b', 'Node b', 'NodeClaim b', 'NodePool a', 'NodePool b']);
});

it('keeps the last nodes if the controller that removes them has nowhere else to run', async () => {
  const karpenter = app('kube-system', 'karpenter', {}, { labels: make.KARPENTER });
  const cluster = [karpenterNode('a'), karpenter, runningOn('a', karpenter)];
  expect((await planOf(cluster)).going).toEqual(['NodePool a']);
  expect((await planOf([...cluster, make.node('fixed')])).going).toContain('Node a');
});

it('warns of a webhook whose backend runs only on nodes that go', async () => {
  const backend = service('policy', inShop);
  const policy = app('shop', 'policy');
  const cluster = [karpenterNode('a'), make.node('fixed'), backend, policy, webhook('policy', backend, {})];
  expect((await planOf([...cluster, runningOn('a', policy)])).notes).toContain('run only on nodes that go');
  expect((await planOf([...cluster, runningOn('fixed', policy)])).notes).not.toContain('run only on nodes that go');
});

describe('DNS records', () => {
  const dns = (...args) => app('dns', 'records', { containers: [{ name: 'external-dns', args }] });
  const waitsOf = ({ plan }) => plan.steps.filter(({ until }) => until?.is === 'elapsed');
  const web = make.ingress('web', inShop);

  it('get one more interval, after their sources and before the nodes', async () => {
    const headless = service('db', { ...inShop, annotations: { 'external-dns.alpha.kubernetes.io/hostname': 'db' } });
    const plan = await planOf([dns('--policy=sync', '--interval', '2m'), headless, karpenterNode('a')]);
    const [wait] = waitsOf(plan);
    expect(wait.until.ms).toBe(150_000);
    expect(wait.tier).toBeGreaterThan(plan.entry('Service shop/db').tier);
    expect(wait.tier).toBeLessThan(plan.entry('NodePool a').tier);
    expect(plan.kept).toEqual(['Deployment dns/records']);
  });

  it('are waited for when their source is gone, and again for one that comes late', async () => {
    const first = await planOf([dns(), web]);
    expect(waitsOf(await first.again([dns()]))).toEqual(waitsOf(first));
    const [again] = waitsOf(await first.again([dns(), loadBalancer('late', inShop)]));
    expect(again.id).not.toBe(waitsOf(first)[0].id);
  });

  it.for([
    [[dns('--policy=upsert-only'), web], 'its DNS records will stay'],
    [[dns('--interval=1h'), web], 'does not wait'],
    [[dns(), app('shop', 'web')], ''],
  ])('are not waited for in vain (%#)', async ([objects, note]) => {
    const plan = await planOf(objects);
    expect(waitsOf(plan)).toEqual([]);
    expect(plan.notes).toContain(note);
  });
});
