import { expect, it } from 'vitest';
import { readReceipt } from '../../src/history/receipt.ts';
import { explainObject } from '../../src/planning/explain/explain.ts';
import { refusalsAbout } from '../../src/planning/explain/keep-rules.ts';
import { offlineCluster } from '../../src/planning/offline/objects.ts';
import { planOffline } from '../../src/planning/offline/plan.ts';
import { makePlanWithFacts } from '../../src/planning/plan.ts';
import { Request } from '../../src/targets/request.ts';
import { NAMES, recorded } from '../history/recorded.ts';

const object = (apiVersion, kind, name, metadata = {}, more = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'shop', ...metadata },
  ...more,
});
const ownedBy = (kind, name) => ({ ownerReferences: [{ apiVersion: 'apps/v1', kind, name, controller: true }] });
const template = { spec: { volumes: [{ name: 'settings', configMap: { name: 'settings' } }] } };
const objects = [
  object('apps/v1', 'Deployment', 'web', {}, { spec: { template } }),
  object('apps/v1', 'ReplicaSet', 'web-1', ownedBy('Deployment', 'web')),
  object('v1', 'Pod', 'web-1-a', ownedBy('ReplicaSet', 'web-1')),
  object('v1', 'ConfigMap', 'settings'),
  object('apps/v1', 'StatefulSet', 'db', {}, { spec: { volumeClaimTemplates: [{ metadata: { name: 'data' } }] } }),
  object('v1', 'PersistentVolumeClaim', 'data-db-0'),
];
const target = { type: 'objects', namespace: 'shop', refs: ['deploy/web', 'cm/settings', 'sts/db'] };
const explain = async (name, options = {}) =>
  explainObject(await planOffline(Request.parse({ target, ...options }), offlineCluster(objects)), name).objects[0];
const names = (links) => links.map(({ name }) => name);

it('follows the owners from the target to a Pod', async () => {
  const { chain, explanation } = await explain('pod/web-1-a');
  expect(names(chain)).toEqual(['web', 'web-1', 'web-1-a']);
  expect(explanation).toContain('Deployment shop/web is named by the request.');
});

it('names the StatefulSet of a kept claim, and the rule that keeps it', async () => {
  const { chain, keptBy } = await explain('pvc/shop/data-db-0');
  expect([names(chain), keptBy]).toEqual([['db', 'data-db-0'], 'volume']);
});

it('follows the survivors back to the flag that keeps them', async () => {
  const { keptFor, explanation } = await explain('configmaps/settings', { keep: ['deploy/web'] });
  expect(names(keptFor)).toEqual(['web']);
  expect(explanation.at(-1)).toMatch(/^Deployment shop\/web stays because a flag .* \(--keep deploy\/web\)\.$/);
});

it('says why an object is in its wave', async () => {
  expect((await explain('cm/settings')).explanation.join(' ')).toMatch(/wave 2\..*after the workloads that need them/);
});

async function rulesOf(name, world, options = {}) {
  const cluster = { id: 'id', server: 'server', name: 'test', namespace: 'shop' };
  const request = Request.parse({ target: { type: 'selector', selector: 'app' }, ...options });
  const labelled = world.map((each) => ({ ...each, metadata: { ...each.metadata, labels: { app: 'shop' } } }));
  const { plan, facts } = await makePlanWithFacts(request, { kube: offlineCluster(labelled), cluster });
  const [{ rules }] = explainObject(plan, name, undefined, () => [facts]).objects;
  return rules.map(({ effect, rule, evidence }) => `${effect} ${rule}: ${evidence}`);
}
const marked = object('v1', 'ConfigMap', 'settings', { annotations: { 'helm.sh/resource-policy': 'keep' } });

it('names every rule that keeps an object, and not only the first', async () => {
  const users = ['web', 'jobs'].map((name) => object('apps/v1', 'Deployment', name, {}, { spec: { template } }));
  expect(await rulesOf('cm/settings', [...users, marked], { keep: ['deploy', 'cm/settings'] })).toEqual([
    expect.stringMatching(/^reaches target: /),
    'keeps flag: --keep cm/settings',
    'keeps marker: marked helm.sh/resource-policy: keep',
    'keeps survivor: used by Deployment shop/web, which stays',
    'keeps survivor: used by Deployment shop/jobs, which stays',
  ]);
});

it('names every way to an object, and the rules that the request overrides', async () => {
  expect(await rulesOf('cm/settings', [marked], { ignoreKeep: ['helm'] })).toContain(
    'waived marker: marked helm.sh/resource-policy: keep (the request has --ignore-keep)',
  );
  expect(await rulesOf('pvc/data-db-0', objects, { deleteVolumes: true })).toEqual([
    expect.stringMatching(/^reaches target: /),
    'reaches claim template: claim of StatefulSet shop/db',
    expect.stringMatching(/^waived volume: .*the request has --delete-volumes/),
    'warns data: deleting it destroys stored data',
  ]);
});

it('names the annotation and the integration that order an object', async () => {
  const annotations = { 'config.kubernetes.io/depends-on': '/namespaces/shop/ConfigMap/settings' };
  const world = [object('v1', 'Secret', 'login', { annotations }), object('v1', 'ConfigMap', 'settings')];
  const integrations = [{ name: 'ours', order: [{ delete: { kind: 'Secret' }, before: { kind: 'ConfigMap' } }] }];
  expect((await rulesOf('cm/settings', world, { integrations })).slice(1)).toEqual([
    expect.stringMatching(/^orders depends-on: .*Secret shop\/login$/),
    'orders integration ours: it waits for Secret shop/login',
  ]);
});

it('rejects a name that is malformed or not in the plan', async () => {
  await expect(explain('web')).rejects.toThrow('--explain takes KIND/NAME');
  await expect(explain('secret/web')).rejects.toThrow(/no object secret\/web.*it has Deployment shop\/web/);
});

it.for(NAMES)('explains every object of the recorded history %s', (name) => {
  const { playbook, receipt } = readReceipt(recorded(name));
  for (const { kind, name, uid, outcome } of receipt.objects.filter((each) => 'uid' in each && !each.late)) {
    const explained = explainObject(playbook, `${kind}/${name}`, receipt).objects.find((each) => each.uid === uid);
    expect(explained.outcome).toBe(outcome);
    expect(explained.explanation.join()).not.toContain('undefined');
  }
});

it('attributes a refusal to the objects that it concerns, whichever its message names', () => {
  const [web, api] = ['web', 'api'].map((name) => ({ kind: 'Service', namespace: 'shop', name, uid: name }));
  const refusals = [{ cause: 'managed', message: 'Service shop/web would come back', fix: '', about: [api] }];
  expect(refusalsAbout(web, refusals)).toEqual([]);
  expect(refusalsAbout(api, refusals)).toMatchObject([{ rule: 'managed', effect: 'refuses' }]);
});
