import { expect, it } from 'vitest';
import { encodeRelease } from '../../src/integrations/helm/release.ts';
import { toPlan } from '../../src/model/views.ts';
import { offlineCluster } from '../../src/planning/offline/objects.ts';
import { planOffline } from '../../src/planning/offline/plan.ts';
import { initialOutcomes, makePlan } from '../../src/planning/plan.ts';
import { replan } from '../../src/planning/replan/replan.ts';
import { Request } from '../../src/targets/request.ts';
import * as make from '../support/builders.ts';
import { causesOf } from './operators.ts';

const PREVIEW = { labels: { env: 'preview' } };

/** The record of a release with these objects, and one hook for each of the two delete events. */
function record(name, namespace, objects, { revision = 1, labels = {} } = {}) {
  const hooks = ['pre-delete', 'post-delete'].map((event) => ({
    name: event,
    kind: 'ConfigMap',
    events: [event],
    manifest: JSON.stringify(make.configMap(`${name}-${event}`)),
  }));
  const manifest = objects.map((object) => JSON.stringify(object)).join('\n---\n');
  const { data } = encodeRelease(
    { kind: 'Secret' },
    { name, namespace, info: { status: 'deployed' }, manifest, hooks },
  );
  return make.secret(`sh.helm.release.v1.${name}.v${revision}`, {
    namespace,
    labels: { owner: 'helm', name, status: 'deployed', ...labels },
    body: { data },
  });
}

const role = make.clusterRole('shop');
const settings = make.configMap('settings', { namespace: 'a' });
const [a, b] = ['a', 'b'].map((name) => make.namespace(name, PREVIEW));
const shop = record('shop', 'a', [role, settings]);
const cluster = [a, b, role, settings, shop];

const TARGETS = {
  namespace: { type: 'namespace', name: 'a' },
  names: { type: 'objects', refs: ['namespace/a', 'namespace/b'] },
  manifests: { type: 'manifests', objects: [{ apiVersion: 'v1', kind: 'Namespace', name: 'a' }] },
  selector: { type: 'selector', selector: 'env=preview', kinds: ['namespace'] },
};

const plan = (target, objects = cluster, options: object = { allowCollateral: true }) =>
  planOffline(Request.parse({ target, ...options }), offlineCluster(objects));

const hooksIn = ({ steps }) => steps.flatMap(({ type, summary }) => (type === 'hook' ? summary.split(' ')[1] : []));
const actionOf = ({ objects }, { kind, metadata }) =>
  objects.find((entry) => entry.kind === kind && entry.name === metadata.name)?.action;
const tierOf = ({ objects }, { metadata }) => objects.find(({ name }) => name === metadata.name).tier;

it.for(Object.entries(TARGETS))('uninstalls the releases of a Namespace given by %s', async ([, target]) => {
  const planned = await plan(target);
  expect(hooksIn(planned)).toEqual(['pre-delete', 'post-delete']);
  expect(actionOf(planned, role)).toBe('delete');
  expect(tierOf(planned, shop)).toBeGreaterThan(planned.steps.findLast(({ type }) => type === 'hook').tier);

  const withoutHooks = await plan({ ...target, noHooks: true });
  expect([hooksIn(withoutHooks), actionOf(withoutHooks, role)]).toEqual([[], 'delete']);
  expect(withoutHooks.digest).not.toBe(planned.digest);
});

it.for([TARGETS.namespace, TARGETS.names])('asks about the objects outside a named Namespace', async (target) => {
  expect(await causesOf(plan(target, cluster, {}))).toEqual(['outside-namespace']);
  expect(actionOf(await plan(target, cluster, { keep: ['clusterrole/shop'] }), role)).toBe('keep');
});

it.for([
  [{}, [], []],
  [{ keepHistory: true }, [], ['Mark the release as uninstalled']],
  [{}, [`secret/${shop.metadata.name}`], ['Mark the release as uninstalled, if its record is kept']],
])('shows the last change of status only for a record that stays: %j, keeping %j', async ([options, keep, last]) => {
  const planned = await plan({ type: 'helm', name: 'shop', namespace: 'a', ...options }, cluster, { keep });
  const shown = toPlan(planned).steps.flatMap(({ type, summary }) => (type === 'release' ? summary : []));
  expect(shown).toEqual(['Mark the release as uninstalling', ...last]);
  expect(planned.steps.map(({ id }) => id)).toContain('helm:uninstalled');
});

it('does not ask about objects that were named too, or are in another Namespace that goes', async () => {
  const inB = make.configMap('shared', { namespace: 'b' });
  const target = { type: 'objects', refs: [...TARGETS.names.refs, 'clusterrole/shop'] };
  const planned = await plan(target, [a, b, role, inB, record('shop', 'a', [role, inB])], {});
  expect([actionOf(planned, role), actionOf(planned, inB)]).toEqual(['delete', 'delete']);
});

it('leaves a release alone if its Namespace stays', async () => {
  const planned = await plan(TARGETS.manifests, cluster, {});
  expect([hooksIn(planned), actionOf(planned, a), actionOf(planned, role)]).toEqual([[], 'keep', undefined]);
});

it('runs no hook if what the release has outside turns out to keep its Namespace', async () => {
  const annotations = { ...make.HELM_KEEP, 'config.kubernetes.io/depends-on': '/Namespace/a' };
  const [kept, other] = [make.clusterRole('shop', { annotations }), make.clusterRole('other')];
  const planned = await plan(TARGETS.manifests, [a, kept, other, record('shop', 'a', [kept, other])]);
  expect([hooksIn(planned), actionOf(planned, a), actionOf(planned, other)]).toEqual([[], 'keep', 'keep']);
});

it('deletes a record after the hooks even if the selector matches it', async () => {
  const labelled = record('shop', 'a', [role], PREVIEW);
  const planned = await plan({ type: 'selector', selector: 'env=preview', allNamespaces: true }, [a, role, labelled]);
  expect(tierOf(planned, labelled)).toBeGreaterThan(planned.steps.findLast(({ type }) => type === 'hook').tier);
});

it('follows a release into a further Namespace that it includes', async () => {
  const planned = await plan(TARGETS.namespace, [a, b, role, record('outer', 'a', [b]), record('inner', 'b', [role])]);
  expect([hooksIn(planned).length, actionOf(planned, role)]).toEqual([4, 'delete']);
});

it("uninstalls the other releases in a chart's own Namespace, and the target only once", async () => {
  const planned = await plan({ type: 'helm', name: 'base', namespace: 'a' }, [...cluster, record('base', 'a', [a])]);
  expect([hooksIn(planned).length, actionOf(planned, role)]).toEqual([4, 'delete']);
});

it('runs no post-delete hook in a Namespace that goes early with its owner, and says so', async () => {
  const tenant = make.kind('example.com/v1', 'Tenant')('acme');
  const owned = make.namespace('a', {
    ownerReferences: [{ apiVersion: 'example.com/v1', kind: 'Tenant', name: 'acme' }],
  });
  const planned = await plan({ type: 'objects', refs: ['tenant/acme'] }, [tenant, owned, role, settings, shop]);
  expect([hooksIn(planned), actionOf(planned, role)]).toEqual([['pre-delete'], 'delete']);
  expect(planned.notes.join()).toContain('post-delete hooks of release shop do not run');
});

it('leaves the hooks to Flux if the HelmRelease goes too', async () => {
  const manager = make.kind('helm.toolkit.fluxcd.io/v2', 'HelmRelease')('shop', {
    namespace: 'a',
    finalizers: ['finalizers.fluxcd.io'],
    body: { spec: {} },
  });
  expect(hooksIn(await plan(TARGETS.namespace, [...cluster, manager]))).toEqual([]);
  expect(await causesOf(plan(TARGETS.namespace, [...cluster, manager], {}))).toEqual(['outside-namespace']);
});

it('on a shared worker, trusts each record only as far as the Namespace that holds it', async () => {
  const ownedBy = (name, namespace) => ({
    annotations: { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace },
  });
  const causes = (claimed, trustedNamespaces) =>
    causesOf(
      makePlan(Request.parse({ target: TARGETS.namespace, allowCollateral: true }), {
        kube: offlineCluster([a, b, claimed, record('outer', 'a', [b]), record('inner', 'b', [role])]),
        cluster: { id: 'id', server: 'offline', name: 'offline', namespace: 'default' },
        checkPermissions: false,
        limits: { trustedNamespaces },
      }),
    );
  expect(await causes(role, ['a'])).toEqual(['foreign-claim']);
  expect(await causes(role, ['a', 'b'])).toEqual([]);
  expect(await causes(make.clusterRole('shop', ownedBy('inner', 'b')), ['a'])).toEqual([]);
});

async function again(target, objects) {
  const first = await plan(target);
  return replan(offlineCluster(objects), first, initialOutcomes(first), [], {});
}

it.for(Object.entries(TARGETS))(
  'plans %s again without a change, unless there is a new revision',
  async ([, target]) => {
    expect((await again(target, cluster)).changed).toBe(false);
    const upgraded = [...cluster, record('shop', 'a', [role], { revision: 2 })];
    expect(await causesOf(again(target, upgraded))).toEqual(['release-changed']);
  },
);

it.for([
  ['is marked', TARGETS.manifests, { annotations: { 'winddown.dev/keep': 'true' } }],
  ['stops matching', TARGETS.selector, {}],
])('spares the rest of a release whose Namespace %s in mid-run', async ([, target, metadata]) => {
  const { playbook } = await again(target, [make.namespace('a', metadata), ...cluster.slice(1)]);
  expect([hooksIn(playbook), actionOf(playbook, role), actionOf(playbook, shop)]).toEqual([[], 'keep', 'keep']);
});
