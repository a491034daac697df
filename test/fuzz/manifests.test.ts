import * as fc from 'fast-check';
import { dump } from 'js-yaml';
import { expect, it } from 'vitest';
import { parseManifests } from '../../src/model/manifests.ts';
import { ManifestObject } from '../../src/model/targets.ts';
import { KEEP, kind, secret } from '../support/builders.ts';
import { damaged, mistyped, readsOrRefuses, SEEDED } from '../support/fuzz.ts';

const list = {
  apiVersion: 'v1',
  kind: 'List',
  items: [
    secret('a', { namespace: 'shop', annotations: KEEP, labels: KEEP, body: { stringData: { key: 'hunter2' } } }),
    kind('apiextensions.k8s.io/v1', 'CustomResourceDefinition')('b', {
      body: { spec: { group: 'example.com', names: { kind: 'Widget' } } },
    }),
    { apiVersion: 'v1', kind: 'PodList', items: [{ metadata: { name: 'c' } }] },
  ],
};
const NAMES_THE_FILE = /^app\.yaml(?!.*hunter2)/s;

function read(text: string) {
  const objects = parseManifests(text, 'app.yaml');
  for (const object of objects) ManifestObject.parse(object);
  expect(JSON.stringify(objects)).not.toContain('hunter2');
}

it('reads damaged YAML and JSON or names the file, and never repeats a secret', async () => {
  await readsOrRefuses(fc.oneof(damaged(dump(list)), damaged(JSON.stringify(list, null, 1))), read, NAMES_THE_FILE);
});

it('reads fields of any type, or names the file', async () => {
  await readsOrRefuses(mistyped(list), (document) => read(JSON.stringify(document)), NAMES_THE_FILE);
});

it('finds exactly the objects that were written, in any layout', async () => {
  const name = fc.oneof(fc.stringMatching(/^[a-z0-9][a-z0-9.:-]{0,8}$/), fc.constantFrom('007', 'true', 'null', '1e3'));
  const text = fc.oneof(fc.string(), fc.constantFrom('}\n{', '\n---\nkind: Pod\n', 'metadata:\n  name: x\n'));
  const object = fc.tuple(name, name, text).map(([own, namespace, note]) => secret(own, { namespace, body: { note } }));
  const layout = fc.constantFrom<(objects: object[]) => string>(
    (objects) => objects.map((each) => dump(each)).join('---\n'),
    (objects) => objects.map((each) => `---\n# note\n${dump(each)}...\n`.replaceAll('\n', '\r\n')).join(''),
    (objects) => objects.map((each) => JSON.stringify(each, null, 2)).join('\n'),
    (objects) => objects.map((each) => JSON.stringify(each)).join('\n'),
    (objects) => objects.map((each) => JSON.stringify(each)).join('\n---\n'),
    (items) => dump({ apiVersion: 'v1', kind: 'List', items }),
    (objects) => JSON.stringify(objects),
  );
  const property = fc.property(fc.array(object, { minLength: 1, maxLength: 4 }), layout, (objects, write) => {
    const found = parseManifests(write(objects), 'app.yaml').map(({ name, namespace }) => ({ name, namespace }));
    expect(found).toEqual(objects.map(({ metadata }) => metadata));
  });
  await fc.assert(property, SEEDED);
});
