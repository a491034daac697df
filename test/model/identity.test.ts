import { expect, it } from 'vitest';
import { Catalog } from '../../src/kube/discovery.ts';
import { identify } from '../../src/model/identity.ts';
import { Request } from '../../src/model/request.ts';
import { spellingsIn } from '../../src/model/spellings.ts';

const cluster = { id: 'id', server: 'https://cluster', name: 'test', namespace: 'default' };
const served = (name: string, resource: string, kind: string, ...shortNames: string[]) => ({
  metadata: { name },
  versions: [{ version: 'v1', resources: [{ resource, responseKind: { kind }, scope: 'Namespaced', shortNames }] }],
});
const catalog = new Catalog([
  {
    items: [
      served('', 'configmaps', 'ConfigMap', 'cm'),
      served('', 'services', 'Service'),
      served('apps', 'deployments', 'Deployment', 'deploy'),
      served('networking.k8s.io', 'ingresses', 'Ingress', 'ing'),
      served('networking.k8s.io', 'networkpolicies', 'NetworkPolicy', 'netpol'),
      served('serving.knative.dev', 'services', 'Service', 'ksvc'),
    ],
  },
]);
function identityOf(target: object) {
  const request = Request.parse({ target });
  return identify(request, cluster, catalog.resolveAll(spellingsIn(request.target)));
}
const ofRef = (ref: string) => identityOf({ type: 'objects', refs: [ref] });

it.for([
  ['cm/x', 'ConfigMap/x'],
  ['configmaps/x', 'configmap/x'],
  ['deploy/x', 'deployments.apps/x'],
  ['ing/x', 'ingresses.v1.networking.k8s.io/x'],
  ['netpol/x', 'networkpolicies/x'],
  ['ksvc/x', 'services.serving/x'],
  ['Widget/x', 'widget/x'],
])('takes %s and %s for one request', ([one, other]) => {
  expect(ofRef(one)).toEqual(ofRef(other));
});

it.for([
  ['cm/x', 'secret/x'],
  ['cm/x', 'cm/X'],
  ['constructor/x', 'toString/x'],
  ['service/x', 'services.serving.knative.dev/x'],
])('lets %s and %s run side by side', ([one, other]) => {
  expect(ofRef(one).lock).not.toBe(ofRef(other).lock);
});

it.for([
  ['inventory', 'configmap/x'],
  ['kyma-module', 'moduletemplate/x'],
])('gives %s x and %s one lock, but not one run, as they may be different objects', ([type, name]) => {
  const [bare, spelled] = [identityOf({ type, name: 'x' }), identityOf({ type, name })];
  expect(bare.lock).toBe(spelled.lock);
  expect(bare.scope).not.toBe(spelled.scope);
});

it('takes a Mesh for the same from any namespace', () => {
  const mesh = identityOf({ type: 'appmesh', name: 'x', namespace: 'a' });
  expect(identityOf({ type: 'appmesh', name: 'mesh/x', namespace: 'b' })).toEqual(mesh);
  expect(identityOf({ type: 'appmesh', name: 'virtualgateway/x', namespace: 'a' }).lock).not.toBe(mesh.lock);
});

it('takes two spellings of an inventory, or of the kinds of a selector, for one request', () => {
  expect(identityOf({ type: 'inventory', name: 'cm/x' })).toEqual(
    identityOf({ type: 'inventory', name: 'configmaps/x' }),
  );
  const selecting = (...kinds: string[]) => identityOf({ type: 'selector', selector: 'a=b', kinds });
  expect(selecting('cm', 'deploy')).toEqual(selecting('Deployment', 'configmaps'));
  expect(selecting('cm').lock).not.toBe(selecting('deploy').lock);
});

it('does not let a request join one that looks for dependents elsewhere', () => {
  const dependents = [{ kind: 'cm', match: { label: 'shop' } }];
  const kinds = { shop: { resource: 'shops.example.com', namespaced: false } };
  const within = (namespace?: string) =>
    identify(Request.parse({ target: { type: 'objects', refs: ['shop/x'], dependents, namespace } }), cluster, kinds);
  expect(within('default').lock).toBe(within().lock);
  expect(within('default').scope).not.toBe(within().scope);
});

it('takes a selector of kinds outside namespaces for the same from any namespace', () => {
  const kinds = { shop: { resource: 'shops.example.com', namespaced: false } };
  const from = (namespace: string, ...only: string[]) =>
    identify(Request.parse({ target: { type: 'selector', selector: 'a=b', kinds: only, namespace } }), cluster, kinds);
  expect(from('a', 'shop')).toEqual(from('b', 'shop'));
  expect(from('a', 'shop', 'cm').lock).not.toBe(from('b', 'shop', 'cm').lock);
});

it('keeps the locks and scopes that open runs have', () => {
  const targets = [
    { type: 'namespace', name: 'x' },
    { type: 'objects', refs: ['cm/x'] },
    { type: 'selector', selector: 'a=b' },
    { type: 'manifests', objects: [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'x' }] },
    { type: 'helm', name: 'x', noHooks: true },
  ];
  expect(targets.map(identityOf).map(({ lock, scope }) => `${lock} ${scope}`)).toMatchInlineSnapshot(`
    [
      "8383656fbfba 5445ee44f54cc67c",
      "48af7530fb23 4c6a4a308fd00b79",
      "a099c0e49c93 e097c83f1de88a54",
      "c2eec36c2320 59c99f8393977d11",
      "833c191ac303 bb0d587a55cff113",
    ]
  `);
});
