import { describe, expect, it } from 'vitest';
import { ApiError } from '../../src/kube/errors.ts';
import { reasonAfterRun, reasonWithFlag } from '../../src/model/receipt-hints.ts';
import { offlineCluster } from '../../src/planning/offline/objects.ts';
import { initialOutcomes } from '../../src/planning/plan.ts';
import { replan } from '../../src/planning/replan/replan.ts';
import * as make from '../support/builders.ts';
import {
  actions,
  app,
  causesOf,
  crd,
  definition,
  EVERYTHING,
  FINALIZER,
  heldBy,
  operator,
  plan,
  STATUS,
  WIDGETS,
  widget,
} from './operators.ts';

const CRD = 'CustomResourceDefinition/widgets.example.com';
const OPERATOR = 'Deployment/widget-operator';

describe('refuses to remove', () => {
  const known = {
    name: 'gizmo',
    kinds: ['Widget.example.com'],
    operator: { workloads: [{ kind: 'Deployment.apps', name: 'gizmo' }] },
  };
  const services = { apiGroups: [''], resources: ['services'], verbs: ['patch'] };
  it.for([
    ['an operator whose CRD is in scope', [crd, ...operator], [widget('w')]],
    [
      'an operator whose CRD is marked to stay',
      [definition('Widget', { annotations: make.HELM_KEEP }), ...operator],
      [widget('w')],
    ],
    [
      'only the Deployment of an operator',
      operator.slice(0, 1),
      [crd, ...operator.slice(1), widget('w', heldBy('java-client'))],
    ],
    ['a wildcard operator with its CRD', [crd, ...app('gizmo', [EVERYTHING])], [widget('w')]],
    ['a wildcard operator, by its field manager', app('gizmo', [EVERYTHING]), [crd, widget('w', heldBy('gizmo'))]],
    [
      'a wildcard operator, by its command',
      app('gizmo', [EVERYTHING], { command: ['/manager'] }),
      [crd, widget('w', heldBy('manager'))],
    ],
    [
      'a wildcard operator, by an integration',
      app('gizmo', [EVERYTHING]),
      [crd, widget('w', heldBy('x'))],
      { integrations: [known] },
    ],
    [
      'the controller of a built-in object',
      app('balancer', [services]),
      [make.service('web', { namespace: 'tenant', ...heldBy('balancer') })],
    ],
    [
      'an operator beside an app that only writes its kind',
      [crd, ...operator],
      [widget('w'), ...app('shop', [WIDGETS])],
    ],
    [
      'a wildcard operator beside an operator of other kinds that writes its kind',
      [crd, ...app('gizmo', [EVERYTHING])],
      [widget('w'), ...app('shop-operator', [WIDGETS])],
    ],
    [
      'an operator beside a copy that serves another namespace',
      [crd, ...operator],
      [widget('w'), ...app('widget-operator', [WIDGETS, STATUS], { namespace: 'b', only: 'b' })],
    ],
    [
      'an operator of a marked instance',
      [crd, ...operator],
      [widget('w', { annotations: make.HELM_KEEP })],
      { deleteInstances: true },
    ],
    [
      'an operator that made a user an instance',
      [crd, ...operator],
      [widget('w', { namespace: 'system', finalizers: [FINALIZER], managedFields: [{ manager: 'widget-operator' }] })],
    ],
  ])('%s', async ([, scope, others, options]) => {
    expect(await causesOf(plan(scope, others, options))).toEqual(['instances']);
  });
});

describe('removes without a flag', () => {
  const held = widget('w', heldBy('widget-operator'));
  it.for([
    ['an app that writes custom resources', app('shop', [WIDGETS]), [crd, held]],
    [
      'an app that created the instance',
      app('shop', [WIDGETS]),
      [crd, widget('w', { finalizers: [FINALIZER], managedFields: [{ manager: 'shop' }] })],
    ],
    ['an app with cluster-admin', app('shop', [EVERYTHING]), [crd, held, widget('x', heldBy('manager'))]],
    ['an app that bundles the CRD of an operator that stays', [crd, ...app('shop', [EVERYTHING])], [held, ...operator]],
    ['an operator of other kinds that writes this one', app('shop-operator', [WIDGETS]), [crd, held]],
  ])('%s', async ([, scope, others]) => {
    for (const options of [{}, { deleteCrds: true }]) {
      const found = await actions(scope, others, options);
      expect(Object.entries(found).filter(([name]) => name.startsWith('Deployment/shop'))).toEqual([
        [expect.any(String), 'delete'],
      ]);
      expect(found['Widget/w']).toBeUndefined();
    }
  });
});

describe('an app that bundles a CRD and writes its instances leaves them to an operator that', () => {
  it.for([
    ['may write their status', app('gizmo', [WIDGETS, STATUS]), []],
    ['has written the finalizer of one', app('gizmo', [EVERYTHING]), [widget('held', heldBy('gizmo'))]],
    [
      'has written one under a common name',
      app('gizmo', [EVERYTHING], { command: ['/manager'] }),
      [widget('held', heldBy('manager'))],
    ],
    ['is named after their kind', app('widget-controller', [WIDGETS]), []],
  ])('%s', async ([, staying, held]) => {
    for (const options of [{}, { deleteInstances: true }, { deleteCrds: true }]) {
      const found = await actions([crd, ...app('shop', [WIDGETS])], [widget('w'), ...held, ...staying], options);
      expect(found).toMatchObject({ 'Deployment/shop': 'delete', [CRD]: 'keep' });
      expect(Object.keys(found).filter((name) => name.startsWith('Widget/'))).toEqual([]);
    }
  });
});

it('is not held back by an instance that the operator may not write', async () => {
  const confined = app('widget-operator', [WIDGETS, STATUS], { only: 'system' });
  expect((await actions(confined, [crd, widget('w', heldBy('x'))]))[OPERATOR]).toBe('delete');
});

it('leaves the instances and all CRDs to a second copy, even under --delete-crds', async () => {
  const gadgets = { ...WIDGETS, resources: ['widgets', 'gadgets'] };
  const [ours, copy] = ['system', 'other'].map((namespace) => app('widget-operator', [gadgets], { namespace }));
  for (const options of [{}, { deleteCrds: true }]) {
    const found = await actions(
      [crd, definition('Gadget'), ...ours],
      [widget('w', heldBy('widget-operator')), ...copy],
      options,
    );
    expect(found).toMatchObject({
      [OPERATOR]: 'delete',
      [CRD]: 'keep',
      'CustomResourceDefinition/gadgets.example.com': 'keep',
    });
    expect(found['Widget/w']).toBeUndefined();
  }
});

it.each(['Deployment', 'ClusterRoleBinding'])(
  'deletes no instances while a second copy could hide in a forbidden list of %s',
  async (forbidden) => {
    const [ours, copy] = ['system', 'other'].map((namespace) =>
      app('widget-operator', [WIDGETS, STATUS], { namespace }),
    );
    const refusals = (options) => {
      const kube = offlineCluster([crd, ...ours, ...copy, widget('w')]);
      const { list } = kube;
      kube.list = (type, how) =>
        type.kind === forbidden && !how?.namespace && how?.full
          ? Promise.reject(new ApiError(403, { message: 'forbidden' }, 'list'))
          : list(type, how);
      return causesOf(plan([crd, ...ours], [], options, kube));
    };
    expect(await refusals({ deleteInstances: true })).toEqual(['unread']);
    expect(await refusals({ deleteCrds: true })).toEqual(['unread']);
    expect(await refusals({ deleteInstances: true, allowUnread: true })).toEqual([]);
    expect(await refusals({ keepInstances: true })).toEqual([]);
  },
);

it('leaves a CRD that two known operators share to the one that stays', async () => {
  const workloads = [{ kind: 'Deployment.apps', name: 'service-*' }];
  const integrations = [{ name: 'services', kinds: ['Widget.example.com'], operator: { workloads } }];
  const others = [widget('w'), ...app('service-b', [WIDGETS])];
  const found = await actions([crd, ...app('service-a', [WIDGETS])], others, { integrations, deleteCrds: true });
  expect(found).toMatchObject({ [CRD]: 'keep', 'Deployment/service-a': 'delete' });
});

it('lets an instance that the operator made for itself go with its CRD', async () => {
  const own = widget('settings', { namespace: 'system', managedFields: [{ manager: 'widget-operator' }] });
  expect(await actions([crd, ...operator], [own])).toMatchObject({ [CRD]: 'delete', 'Widget/settings': 'cascade' });
});

it('deletes instances itself with --delete-instances, and leaves them to the CRD with --allow-collateral', async () => {
  const planned = (options) => actions([crd, ...operator], [widget('w')], options);
  expect(await planned({ deleteInstances: true })).toMatchObject({ [CRD]: 'delete', 'Widget/w': 'delete' });
  expect(await planned({ allowCollateral: true })).toMatchObject({ [CRD]: 'delete', 'Widget/w': 'cascade' });
});

it("lets --delete-crds pass Helm's marker on a CRD, but not winddown's", async () => {
  const planned = (annotations) =>
    actions([definition('Widget', { annotations }), ...operator], [widget('w')], { deleteCrds: true });
  expect((await planned(make.HELM_KEEP))[CRD]).toBe('delete');
  expect(await planned({ 'winddown.dev/keep': 'true' })).toMatchObject({ [CRD]: 'keep', [OPERATOR]: 'delete' });
});

it("does not delete another's custom resource that only holds the operator's finalizer", async () => {
  const clusters = { apiGroups: ['other.io'], resources: ['clusters'], verbs: ['patch'] };
  const cluster = make.kind('other.io/v1', 'Cluster')('prod', { namespace: 'tenant', ...heldBy('addon') });
  expect(await causesOf(plan(app('addon', [clusters]), [cluster], { deleteInstances: true }))).toEqual(['instances']);
});

it('rejects flags that contradict each other', async () => {
  await expect(plan(operator, [], { keepInstances: true, deleteCrds: true })).rejects.toThrow('cannot be used with');
});

it("takes only the Leases and webhooks that are provably the operator's", async () => {
  const lease = (name, holderIdentity, namespace = 'system') =>
    make.kind('coordination.k8s.io/v1', 'Lease')(name, { namespace, body: { spec: { holderIdentity } } });
  const selector = operator[0].spec.template.metadata.labels;
  const [own, other] = [selector, { app: 'other' }].map((each, at) =>
    make.service(`backend-${at}`, { namespace: 'system', body: { spec: { selector: each } } }),
  );
  const others = [
    lease('ours', 'widget-operator-7d9f8b6c5d-x2x4z_1'),
    lease('longer-name', 'widget-operator-ui-7d9f8b6c5d-x2x4z_1'),
    lease('elsewhere', 'widget-operator-7d9f8b6c5d-x2x4z_1', 'other'),
    make.webhook('ours', own, {}),
    make.webhook('theirs', other, {}),
  ];
  const { objects } = await plan([crd, ...operator, own, other], others);
  expect(objects.filter(({ via }) => via === 'residue').map(({ name }) => name)).toEqual(['ours', 'ours']);
});

describe('an instance that appears in mid-run', () => {
  const again = (first) =>
    replan(
      offlineCluster([crd, ...operator, widget('late', heldBy('widget-operator'))]),
      first,
      initialOutcomes(first),
      [],
      {},
    );

  it('blocks the run', async () => {
    expect(await causesOf(again(await plan(operator, [crd])))).toEqual(['instances']);
  });

  it('goes first with --delete-instances', async () => {
    const { playbook } = await again(await plan(operator, [crd], { deleteInstances: true }));
    const tierOf = (name) => playbook.objects.find((entry) => entry.name === name)?.tier ?? Number.NaN;
    expect(tierOf('late')).toBeLessThan(tierOf('widget-operator'));
  });

  it('does not block a run that an earlier release planned', async () => {
    const { uninstall, ...earlier } = await plan(operator, [crd]);
    expect(await causesOf(again(earlier))).toEqual([]);
  });
});

it("names a kept object in a receipt's hint, since the scope is gone by then", async () => {
  const home = make.namespace('system');
  const { objects, cluster } = await plan([home], [make.secret('theirs', { namespace: 'system' })]);
  expect(objects.map((entry) => reasonAfterRun(entry, cluster))).toEqual([
    expect.stringMatching(
      /scope; to delete it: winddown destroy namespaces\/system --allow-collateral --context=offline$/,
    ),
  ]);
});

describe("a receipt's hint", () => {
  const COMMAND = 'winddown destroy namespaces/system --allow-collateral --context=offline';
  const hintFor = async (changes) => {
    const { objects, cluster } = await plan(
      [make.namespace('system')],
      [make.secret('theirs', { namespace: 'system' })],
    );
    expect(objects[0].flagHint.flag).toBe('--allow-collateral');
    return reasonAfterRun({ ...objects[0], ...changes }, cluster);
  };

  it('does not depend on the wording of the reason', async () => {
    const reworded = reasonWithFlag('is shared', '--allow-collateral', 'would remove it');
    expect(await hintFor(reworded)).toBe(`is shared; to delete it: ${COMMAND}`);
  });

  it('is given for a plan that the first release stored', async () => {
    const stored = { reason: 'holds a Secret; --allow-collateral deletes them too', flagHint: undefined };
    expect(await hintFor(stored)).toBe(`holds a Secret; to delete it: ${COMMAND}`);
  });
});
