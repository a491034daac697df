import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Catalog } from '../../src/kube/discovery.ts';
import { toItem } from '../../src/kube/item.ts';
import { InputError } from '../../src/model/errors.ts';
import { LIMITS } from '../../src/model/limits.ts';
import { parseManifests } from '../../src/model/manifests.ts';
import { applySetId } from '../../src/planning/records/applyset.ts';
import { hookSteps } from '../../src/planning/records/helm-hooks.ts';
import { decodeRelease, encodeRelease } from '../../src/planning/records/helm-release.ts';
import { formatKey, parseKey } from '../../src/planning/records/inventory-keys.ts';
import { listedIn } from '../../src/planning/records/inventory-list.ts';

const SEEDED = { seed: 4, numRuns: 1000 };

const record = (kind, body, metadata = {}) =>
  toItem(
    { group: '', version: 'v1', kind, resource: '' },
    { ...body, metadata: { name: 'demo', namespace: 'default', uid: '1', resourceVersion: '1', ...metadata } },
    true,
  );
const storing = (bytes) => record('ConfigMap', { data: { release: Buffer.from(bytes).toString('base64') } });

/** Every input is read, or refused with an InputError that names the record. The inputs must lead to both. */
function readsOrNames<Input>(inputs: fc.Arbitrary<Input>, read: (input: Input) => unknown) {
  const seen = new Set();
  const property = fc.property(inputs, (input) => {
    try {
      read(input);
      seen.add('read');
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
      expect((error as Error).message).toContain('default/demo');
      seen.add('refused');
    }
  });
  fc.assert(property, SEEDED);
  expect(seen.size).toBe(2);
}

describe('inventories', () => {
  it.each([
    ['shop_web_apps_Deployment', ['apps', 'Deployment', 'shop', 'web']],
    ['shop_web__Service', ['', 'Service', 'shop', 'web']],
    ['_shop__Namespace', ['', 'Namespace', '', 'shop']],
    [
      '_system__reader_rbac.authorization.k8s.io_ClusterRole',
      ['rbac.authorization.k8s.io', 'ClusterRole', '', 'system:reader'],
    ],
  ])('reads %s', (key, [group, kind, namespace, name]) => {
    expect(parseKey(key, '')).toEqual({ group, kind, namespace, name });
  });

  it.each(['', 'web', 'shop_web_Service', 'shop___Service', 'shop_web__', 'shop_a_b__Service', 'shop_..__Service'])(
    'refuses the key "%s"',
    (key) => expect(() => parseKey(key, 'here')).toThrow(`here has a malformed key "${key}"`),
  );

  it('gets back any name from its key', () => {
    const names = fc.record({
      namespace: fc.stringMatching(/^[a-z0-9-]{0,8}$/),
      name: fc.stringMatching(/^[a-z:][a-z0-9.:-]{0,12}$/),
      group: fc.stringMatching(/^[a-z.]{0,8}$/),
      kind: fc.stringMatching(/^[A-Z][a-z]{0,8}$/),
    });
    fc.assert(
      fc.property(names, (name) => void expect(parseKey(formatKey(name), '')).toEqual(name)),
      SEEDED,
    );
  });

  it('reads any key to an entry that has that key, or names it', () => {
    const keys = fc.string({ unit: fc.constantFrom('_', '_', '_', 'a', 'b', '.', '-'), maxLength: 14, size: 'max' });
    readsOrNames(keys, (key) =>
      expect(listedIn(record('ConfigMap', { data: { [key]: '' } })).map(formatKey)).toEqual([key]),
    );
  });

  it('reads any ResourceGroup, or names it', () => {
    const field = fc.oneof(fc.constantFrom('', 'a', '..'), fc.jsonValue({ maxDepth: 1 }));
    const entries = fc.array(fc.record({ group: field, kind: field, namespace: field, name: field }), { maxLength: 2 });
    readsOrNames(fc.oneof(entries, fc.jsonValue()), (resources) =>
      listedIn(record('ResourceGroup', { spec: { resources } })),
    );
  });

  it("derives an ApplySet's ID as kubectl does", () => {
    const id = 'applyset-g-9vO3Gntkd6KKnGIOcQY9dRSq6Du4sz_7-8UzQNrWQ-v1';
    const annotations = {
      'applyset.kubernetes.io/tooling': 'kubectl/v1',
      'applyset.kubernetes.io/contains-group-kinds': '',
    };
    expect(applySetId(record('Secret', {}, { labels: { 'applyset.kubernetes.io/id': id }, annotations }))).toBe(id);
  });
});

describe('Helm releases', () => {
  const manifest = 'apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: backup\n  annotations: {a: b}\n';
  const release = {
    name: 'demo',
    info: { status: 'deployed' },
    manifest,
    hooks: [{ manifest, events: ['pre-delete'] }],
  };

  const readWhole = (bytes) => {
    const stored = storing(bytes);
    const decoded = decodeRelease(stored);
    parseManifests(decoded.manifest ?? '', 'default/demo');
    hookSteps(stored, decoded, new Catalog([]));
  };
  /** `text` with a few characters overwritten. */
  const damaged = (text: string, unit: fc.Arbitrary<string>) =>
    fc
      .array(fc.tuple(fc.nat(text.length - 1), unit), { maxLength: 3 })
      .map((edits) => edits.reduce((all, [at, put]) => all.slice(0, at) + put + all.slice(at + 1), text));

  it('reads damaged bytes, or names the record', () => {
    const json = JSON.stringify(release);
    const byte = fc.nat(255).map((code) => String.fromCharCode(code));
    const texts = fc.oneof(damaged(json, byte), damaged(gzipSync(json).toString('latin1'), byte));
    readsOrNames(texts, (text) => readWhole(Buffer.from(text, 'latin1')));
  });

  it('reads damaged manifests and fields of any type, or names the record', () => {
    const yaml = damaged(manifest, fc.constantFrom(...':-[]{}&*!|>"\'#%\n\t 0', '\n---\n', '<<: ', '~'));
    const any = fc.jsonValue({ maxDepth: 2 });
    const hook = fc.record({
      manifest: yaml,
      events: fc.constant(['pre-delete']),
      weight: fc.oneof(fc.integer(), any),
    });
    const changes = fc.record(
      { manifest: fc.oneof(yaml, any), hooks: fc.oneof(fc.array(hook, { maxLength: 2 }), any), info: any },
      { requiredKeys: [] },
    );
    readsOrNames(changes, (change) => readWhole(JSON.stringify({ ...release, ...change })));
  });

  it('writes back all that it read, in either storage', () => {
    const property = fc.property(fc.constantFrom('Secret', 'ConfigMap'), fc.json(), (kind, values) => {
      const whole = JSON.parse(
        JSON.stringify({ ...release, config: JSON.parse(values), info: { status: 'x', notes: values } }),
      );
      expect(decodeRelease(record(kind, encodeRelease({ kind }, whole)))).toEqual(whole);
    });
    fc.assert(property, { ...SEEDED, numRuns: 200 });
  });

  it('refuses a gzip bomb', () => {
    const mebibyte = gzipSync(Buffer.alloc(2 ** 20, ' '));
    const bomb = Buffer.concat(Array(8 * (LIMITS.manifestBytes / 2 ** 20)).fill(mebibyte));
    expect(() => decodeRelease(storing(bomb))).toThrow('unpacks to more than 64 MiB');
  });

  it('does not quote what it cannot parse', () => {
    expect(() => decodeRelease(storing('{"password": hunter2}'))).toThrow(/^(?!.*hunter2).*does not hold JSON/);
  });
});
