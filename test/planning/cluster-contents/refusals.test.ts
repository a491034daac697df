import { describe, expect, it } from 'vitest';
import { ApiError } from '../../../src/kube/errors.ts';
import { planOffline } from '../../../src/planning/offline/plan.ts';
import { initialOutcomes, makePlan, makePlanWithFacts } from '../../../src/planning/plan.ts';
import { planFromRecording, recordFacts } from '../../../src/planning/recording/facts.ts';
import { replan } from '../../../src/planning/replan/replan.ts';
import { identify } from '../../../src/targets/identity.ts';
import { Request } from '../../../src/targets/request.ts';
import { findViolation } from '../../../src/targets/request-policy.ts';
import { KEEP, kind, namespace, serviceAccount } from '../../support/builders.ts';
import { schemalessCrd } from '../../support/cluster.ts';
import { planSteps } from '../past.ts';
import * as make from './objects.ts';
import { app, controller, loadBalancer, may } from './objects.ts';
import { clusterOf, karpenterNode, planOf, refusalsOf, runningOn, target } from './support.ts';

const inShop = { namespace: 'shop' };
const web = app('shop', 'web');
const cluster = { id: 'id', server: 'https://cluster', name: 'offline', namespace: 'default' };
const widget = kind('example.com/v1', 'Widget');

describe('the argument', () => {
  const planAs = (name, more = {}) =>
    makePlan(Request.parse({ target: { ...target, name } }), {
      kube: clusterOf([web]),
      cluster: { ...cluster, ...more },
    });

  it('must be the context in use, or the profile if there is one', async () => {
    await expect(planAs('prod')).rejects.toThrow('"prod" is not the context in use, which is "offline"');
    await expect(planAs('offline', { profile: 'prod' })).rejects.toThrow('is not the profile in use');
    expect((await planAs('prod', { profile: 'prod' })).objects).toHaveLength(1);
  });

  it('gives all names of one cluster the same lock, but lets no other name join a run', () => {
    const [one, other] = ['a', 'b'].map((name) => identify(Request.parse({ target: { ...target, name } }), cluster));
    expect(one.lock).toBe(other.lock);
    expect(one.scope).not.toBe(other.scope);
  });

  it('keeps its lock and scope, which runs store', () => {
    expect(identify(Request.parse({ target }), cluster)).toEqual({ lock: 'eda80a396ca3', scope: '6815001078c4ed28' });
  });
});

it.for([
  { undoFor: '1h' },
  { cascade: 'orphan' },
  { deleteCrds: true },
  { deleteInstances: true },
  { keepInstances: true },
])('rejects %j', async (option) => {
  await expect(planOf([web], option)).rejects.toMatchObject({ field: Object.keys(option)[0] });
});

it('is refused for the marker on kube-system, whatever the flags, and also in mid-run', async () => {
  const marked = [namespace('kube-system', { labels: KEEP }), web];
  const first = await planOf([web]);
  for (const planning of [
    () => planOf(marked),
    () => planOf(marked, { ignoreKeep: ['winddown'] }),
    () => first.again(marked),
  ])
    expect(await refusalsOf(planning())).toMatchObject([
      { cause: 'protected', fix: expect.stringContaining('kubectl label') },
    ]);
});

describe('deletion protection of a load balancer', () => {
  const attributes = (key, value) => ({
    [key]: `idle_timeout.timeout_seconds=60, deletion_protection.enabled=${value}`,
  });
  const protectedBy = (value) => [
    make.ingress('web', {
      ...inShop,
      finalizers: ['group.ingress.k8s.aws/shop'],
      annotations: attributes('alb.ingress.kubernetes.io/load-balancer-attributes', value),
    }),
    loadBalancer('web', {
      ...inShop,
      finalizers: ['service.k8s.aws/resources'],
      annotations: attributes('service.beta.kubernetes.io/aws-load-balancer-attributes', value),
    }),
    kind('gateway.networking.k8s.io/v1', 'Gateway')('web', { ...inShop, finalizers: ['gateway.k8s.aws/alb'] }),
    kind('gateway.k8s.aws/v1beta1', 'LoadBalancerConfiguration')('web', {
      ...inShop,
      finalizers: ['gateway.k8s.aws/loadbalancerconfigurations'],
      body: {
        spec: {
          loadBalancerAttributes: [
            { key: 'deletion_protection.enabled', value },
            { key: 'other', value: 'true' },
          ],
        },
      },
    }),
  ];

  it('refuses the run beforehand', async () => {
    const refusals = await refusalsOf(planOf(protectedBy('True')));
    expect(refusals.map(({ message }) => message.split(' ')[0]).sort()).toEqual([
      'Ingress',
      'LoadBalancerConfiguration',
      'Service',
    ]);
  });

  it('does not once it is off', async () => {
    expect((await planOf(protectedBy('false'))).going).toHaveLength(4);
  });
});

describe('GitOps', () => {
  const inFlux = { namespace: 'flux-system' };
  const labels = { 'kustomize.toolkit.fluxcd.io/name': 'apps', 'kustomize.toolkit.fluxcd.io/namespace': 'flux-system' };
  const applied = [
    kind('kustomize.toolkit.fluxcd.io/v1', 'Kustomization')('apps', {
      ...inFlux,
      finalizers: ['finalizers.fluxcd.io'],
      body: { spec: { prune: true } },
    }),
    kind('source.toolkit.fluxcd.io/v1', 'GitRepository')('apps', { ...inFlux, finalizers: ['finalizers.fluxcd.io'] }),
    app('shop', 'web', {}, { labels }),
    app('kube-system', 'coredns', {}, { labels }),
  ];
  const flux = controller('flux-system', 'kustomize-controller', may('kustomize.toolkit.fluxcd.io', '*'));

  it('is stopped, so that it neither prunes nor restores, with no flag', async () => {
    const { going, notes } = await planOf([applied, flux]);
    expect(going).toEqual(['Deployment flux-system/kustomize-controller', 'Deployment shop/web']);
    expect(notes).toContain('nothing removes their finalizers: Kustomization flux-system/apps');
  });

  it('is stopped in spite of the marker that its own installer sets, but not of any other', async () => {
    const installed = (more) =>
      app(
        'flux-system',
        'kustomize-controller',
        {},
        {
          labels: { 'app.kubernetes.io/managed-by': 'flux-operator' },
          annotations: { 'kustomize.toolkit.fluxcd.io/ssa': 'Ignore', ...more },
        },
      );
    expect((await planOf([applied, installed({})])).going).toContain('Deployment flux-system/kustomize-controller');
    expect(await refusalsOf(planOf([applied, installed(KEEP)]))).toMatchObject([{ cause: 'managed' }]);
  });

  it('needs no flag either when an earlier run has stopped it', async () => {
    expect((await planOf([applied, serviceAccount('kustomize-controller', inFlux)])).going).toEqual([
      'Deployment shop/web',
    ]);
  });

  it.for([
    ['is kept', [applied, flux], { keep: ['deployment/kustomize-controller'] }],
    ['runs elsewhere', [applied], {}],
  ])('refuses the run if its controller %s', async ([, objects, options]) => {
    expect(await refusalsOf(planOf(objects, options))).toMatchObject([{ cause: 'managed' }]);
  });

  it('leaves the Applications of Argo CD, so that nothing goes on the clusters that they manage', async () => {
    const partOf = { labels: { 'app.kubernetes.io/part-of': 'argocd' } };
    const { going } = await planOf([
      make.workload('StatefulSet', 'argocd', 'argocd-application-controller', {}, partOf),
      kind('argoproj.io/v1alpha1', 'Application')('remote', {
        namespace: 'argocd',
        finalizers: ['resources-finalizer.argocd.argoproj.io'],
        body: { spec: { destination: { name: 'another' } } },
      }),
    ]);
    expect(going).toEqual(['StatefulSet argocd/argocd-application-controller']);
  });

  it('is named if it applies from another cluster', async () => {
    const { notes } = await planOf([app('shop', 'web', {}, { managedFields: [{ manager: 'argocd-controller' }] })]);
    expect(notes).toContain('Argo CD has applied Deployment shop/web from another cluster');
  });
});

describe('a kind that cannot be listed', () => {
  function forbidding(name, objects) {
    const kube = clusterOf(objects);
    const { list } = kube;
    return Object.assign(kube, {
      list: async (type, options) => {
        if (type.kind === name) throw new ApiError(403, { message: 'forbidden' }, 'list');
        return list(type, options);
      },
    });
  }
  const planWithout = (name, fields = {}) =>
    planOffline(
      Request.parse({ target, ...fields }),
      forbidding(name, [web, widget('w', inShop), controller('a', 'b', may('*', '*'))]),
    );

  it('refuses the run, unless the user accepts that', async () => {
    expect(await refusalsOf(planWithout('Widget'))).toMatchObject([{ cause: 'unread' }]);
    expect((await planWithout('Widget', { allowUnread: true })).unread[0]).toMatchObject({
      kind: 'Widget',
      namespace: '',
    });
  });

  it('always does if it tells controllers from applications', async () => {
    await expect(planWithout('ClusterRoleBinding', { allowUnread: true })).rejects.toThrow('forbidden');
  });

  it('blocks a run, but not once the nodes that may have served it have begun to go', async () => {
    const [pool, ...rest] = karpenterNode('a');
    const { plan } = await planOf([pool, rest, widget('w', inShop)]);
    const again = (objects) =>
      replan(forbidding('Widget', [...objects, widget('w', inShop)]), plan, initialOutcomes(plan), [], {});
    expect(await refusalsOf(again([pool, rest]))).toMatchObject([{ cause: 'unread' }]);
    expect((await again([rest])).blockers).toEqual([]);
  });
});

it('lists each of 300 unused custom kinds once, and reads none of their definitions', async () => {
  const crds = Array.from({ length: 300 }, (_, at) =>
    schemalessCrd({ group: 'unused.example.com', kind: `Kind${at}` }),
  );
  const kube = clusterOf([
    crds,
    web,
    app('other', 'api'),
    make.disk('shop', 'data'),
    controller('a', 'b', may('example.com', '*')),
  ]);
  const { list, get } = kube;
  const asked = [];
  kube.list = (type, options) => asked.push({ ...type, ...options }) && list(type, options);
  kube.get = (object) => asked.push({ ...object, full: true }) && get(object);
  await planOffline(Request.parse({ target }), kube);
  expect(asked.filter(({ group }) => group === 'unused.example.com')).toHaveLength(300);
  expect(asked.filter(({ kind, full }) => kind === 'CustomResourceDefinition' && full)).toEqual([]);
});

it.for([
  [['shop'], false],
  [['kube-system', 'shop-*'], false],
  [['*'], false],
  [['*', 'default', 'kube-system', 'kube-public', 'kube-node-lease'], true],
])('may be used by a token for %j: %s', ([namespaces, isAllowed]) => {
  const policy = { token: 'team', namespaces, overrides: [], requireApproval: false };
  for (const each of [target, { type: 'sequence', steps: [{ target }] }])
    expect(findViolation(policy, Request.parse({ target: each }), false) === undefined).toBe(isAllowed);
});

it('in a sequence, takes what earlier steps leave, and keeps what they keep', async () => {
  const labels = { team: 'shop' };
  const steps = [
    { target: { type: 'selector', ...inShop, selector: 'team=shop' }, keep: ['deployment/ledger'] },
    { target: { ...target, name: 'test' } },
  ];
  const objects = [app('shop', 'web', {}, { labels }), app('shop', 'ledger', {}, { labels }), app('other', 'api')];
  const { parts } = await planSteps({ target: { type: 'sequence', steps } }, clusterOf(objects));
  expect(parts[1].plan.objects.map(({ action, name }) => `${action} ${name}`)).toEqual(['delete api', 'keep ledger']);
});

it('in a sequence, lets a later step delete a controller that it has spared, but not one that runs beside it', async () => {
  const steps = [
    { target: { ...target, name: 'test' } },
    { target: { type: 'objects', ...inShop, refs: ['deployment/x'] } },
  ];
  const objects = [controller('shop', 'x', may('', 'nodes')), web];
  const { parts } = await planSteps({ target: { type: 'sequence', steps } }, clusterOf(objects));
  expect(parts[1].plan.objects).toMatchObject([{ name: 'x', action: 'delete' }]);
  const together = planSteps({ target: { type: 'sequence', steps: [{ parallel: steps }] } }, clusterOf(objects));
  expect(await refusalsOf(together)).toMatchObject([{ cause: 'kept' }]);
});

it('plans the same from its recording', async () => {
  const dns = app('kube-system', 'coredns');
  const kube = clusterOf([karpenterNode('a'), dns, runningOn('a', dns), web]);
  const planned = await makePlanWithFacts(Request.parse({ target }), { kube, cluster });
  const recorded = JSON.parse(JSON.stringify(recordFacts(planned, 1000)));
  expect(planned.plan.objects).toContainEqual(expect.objectContaining({ kind: 'Node', action: 'cascade' }));
  expect(planFromRecording(recorded, planned.plan).digest).toBe(planned.plan.digest);
});
