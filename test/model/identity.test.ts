import { expect, it } from 'vitest';
import { identify } from '../../src/model/identity.ts';
import { Request } from '../../src/model/request.ts';

const cluster = { id: 'id', server: 'https://cluster', name: 'test', namespace: 'default' };
const identityOf = (target: object) => identify(Request.parse({ target }), cluster);
const ofRef = (ref: string) => identityOf({ type: 'objects', refs: [ref] });

it.for([
  ['cm/x', 'ConfigMap/x'],
  ['configmaps/x', 'configmap/x'],
  ['deploy/x', 'deployments.apps/x'],
  ['ing/x', 'ingresses.v1.networking.k8s.io/x'],
  ['netpol/x', 'networkpolicies/x'],
  ['Widget/x', 'widget/x'],
])('takes %s and %s for one request', ([one, other]) => {
  expect(ofRef(one)).toEqual(ofRef(other));
});

it.for([
  ['cm/x', 'secret/x'],
  ['cm/x', 'cm/X'],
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
