import { describe, expect, it } from 'vitest';
import { parseManifests } from '../../src/files/manifests.ts';
import { parseDocuments } from '../../src/model/yaml.ts';

const yaml = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const object = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
const read = (text: string) => parseManifests(text, 'app.yaml');

describe('reads like a clean manifest', () => {
  it.each(
    Object.entries({
      CRLF: `${yaml('a')}---\n${yaml('b')}`.replaceAll('\n', '\r\n'),
      'a BOM': `\uFEFF${yaml('a')}---\n${yaml('b')}`,
      'comments and empty documents': `---\n# one\n---\n${yaml('a # first')}--- # two\n\n---\n${yaml('b')}...\n`,
      anchors: `kind: List\nitems:\n- &a { apiVersion: v1, kind: ConfigMap, metadata: { name: a } }\n- <<: *a\n  metadata: { name: b }`,
      'a repeated key': `${yaml('x')}  name: a\n---\n${yaml('b')}`,
      'a typed List': JSON.stringify({
        apiVersion: 'v1',
        kind: 'ConfigMapList',
        items: [{ metadata: { name: 'a' } }, object('b')],
      }),
      'a JSON array': JSON.stringify([object('a'), object('b')]),
      'JSON lines': ['a', 'b'].map((name) => JSON.stringify(object(name))).join('\n'),
      "jq's output": ['a', 'b'].map((name) => JSON.stringify(object(name), null, 2)).join('\r\n'),
    }),
  )('%s', (_, text) => {
    expect(read(text)).toMatchObject(['a', 'b'].map((name) => ({ apiVersion: 'v1', kind: 'ConfigMap', name })));
  });
});

it.each(['2024-01-01', '2024-01-01T10:00:00Z', '1.2.3', '10:30'])('the name %s stays as written', (name) => {
  expect(read(yaml(name))).toMatchObject([{ name }]);
});

it.each([
  [yaml('007'), 'app.yaml:1: metadata.name must be text: quote it'],
  [`${yaml('a')}  namespace: 1e3`, 'app.yaml:1: metadata.namespace must be text: quote it'],
  [`${yaml('a')}---\n\n${yaml('')}`, 'app.yaml:7: metadata.name is missing'],
  [yaml('a') + yaml('b'), 'app.yaml:7: a second metadata in one document: separate objects with ---'],
  [yaml('../secrets/a'), 'app.yaml:1: "../secrets/a" is not a Kubernetes name'],
  [`${yaml('a')}---\nError: chart not found\n`, 'app.yaml:6: apiVersion is missing'],
  [yaml('$APP-web'), 'app.yaml:1: "$APP-web" is a placeholder'],
  [yaml('"{{ .Release.Name }}"'), 'is a placeholder'],
  [yaml('<name>'), 'is a placeholder'],
  [`${yaml('a')}  labels:\n    winddown.dev/keep:true`, 'app.yaml:1: metadata.labels must be a mapping'],
  [yaml('a').replace('kind: ', 'kind:\u00a0'), 'a no-break space'],
  [`\`\`\`yaml\n${yaml('a')}\`\`\``, 'code fence'],
  [yaml('a') + yaml('a').replace('ConfigMap', 'Secret'), 'app.yaml:7: a second metadata'],
  [`${yaml('a')}metadata:\n  name: b`, 'app.yaml:5: a second metadata'],
  [`kind: List\nitems:\n- ${(yaml('a') + yaml('b')).replaceAll('\n', '\n  ')}`, 'app.yaml:9: a second metadata'],
  [`kind: List\nitems: [${JSON.stringify(object('a'))}]\n`.repeat(2), 'app.yaml:4: a second items'],
  [`${yaml('a').replace(/^/gm, ' ')}\nmetadata: {}`, 'app.yaml:6: not valid YAML'],
  [`${yaml('a')}----\n${yaml('b')}`, 'not valid YAML'],
  [`${yaml('a')}  finalizers: ["a"\n"b"]`, 'app.yaml:6: not valid YAML: missed comma'],
  [`${yaml('a')}  labels:\n  {{- include "labels" . | nindent 4 }}\ndata: {}`, 'render it first'],
  [`Pulled: example.com/shop:1.0\nDigest: sha256:0a\n---\n${yaml('a')}`, 'app.yaml:1: Helm printed "Pulled:"'],
  [
    'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nmetadata: { name: a }',
    'Give its folder with -k',
  ],
  [yaml('a-').replace('name', 'generateName'), 'generateName does not say which object'],
  [`// exported\n${JSON.stringify(object('a'))}`, 'app.yaml:1: JSON has no comments'],
  ['target: { type: namespace, name: a }', 'app.yaml:1: this is a request, not a manifest. Give it with --request'],
  [`// exported\n${JSON.stringify(object('a'), null, 2)}`, 'JSON has no comments'],
  ['just words', 'app.yaml:1: not a Kubernetes object'],
])('rejects %j', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

it('reads the record of a release that failed on a placeholder', () => {
  expect(parseManifests(yaml('$APP'), 'record', { recorded: true })).toMatchObject([{ name: '$APP' }]);
});

it('reads the record of a release that failed on a missing apiVersion', () => {
  const record = yaml('a').replace('apiVersion: v1', '');

  expect(parseManifests(record, 'record', { recorded: true })).toMatchObject([{ apiVersion: 'v1', name: 'a' }]);
});

it('takes from a record only what Helm took from it', () => {
  const record = [yaml('lost') + yaml('a'), `${yaml('b')}...\n${yaml('ignored')}`, `${yaml('c')}...\nnotes: [`];

  expect(parseManifests(record.join('---\n'), 'record', { recorded: true })).toMatchObject(
    ['a', 'b', 'c'].map((name) => ({ name })),
  );
});

it.each([
  ['a second annotations', '  annotations: { winddown.dev/keep: "true" }\n  annotations: { team: a }', 'true'],
  ['a second metadata', '  annotations: { winddown.dev/keep: "true" }\nmetadata: { name: a }', 'true'],
  ['a merge', '  annotations: { winddown.dev/keep: "true" }\n  <<: { annotations: {} }', 'true'],
  ['a missing value', '  annotations:\n    winddown.dev/keep:', ''],
  ['a word that YAML 1.1 reads as false', '  annotations: { winddown.dev/keep: no }', 'no'],
])('does not lose a marker to %s', (_, rest, value) => {
  expect(read(yaml('a') + rest)).toMatchObject([{ name: 'a', annotations: { 'winddown.dev/keep': value } }]);
});

it('does not take an object for a list because it has a field named items', () => {
  expect(read(`${yaml('a')}items: [one, two]`)).toMatchObject([{ name: 'a' }]);
});

it('refuses an unknown tag in a request, where it would turn a selector into an empty one', () => {
  expect(() => parseDocuments('selector: !legacy', 'request.yaml', { uniqueKeys: true })).toThrow('unknown tag');
});

it('takes any name of an RBAC object, as the cluster does', () => {
  const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata: { name: '$team <a>' } };
  expect(read(JSON.stringify(role))).toMatchObject([{ name: '$team <a>' }]);
});

it('takes nothing of a body, not even into an error', () => {
  const secret = `${yaml('a')}  annotations: { note: hunter2, winddown.dev/keep: true }\ndata:\n  password: hunter2\n`;

  expect(JSON.stringify(read(secret))).not.toContain('hunter2');
  expect(read(secret)[0].annotations).toEqual({ 'winddown.dev/keep': 'true' });
  expect(() => read(`${secret} x: y`)).toThrow(/^app\.yaml:8: not valid YAML: (?!.*hunter2)/s);
});

it('visits a list once, however often aliases repeat it', () => {
  const levels = Array.from({ length: 10 }, (_, at) => `- &l${at + 1} [*l${at}, *l${at}]`);

  expect(read([`- &l0 [${JSON.stringify(object('a'))}]`, ...levels].join('\n'))).toHaveLength(1);
});

it('can refuse a repeated key, which in a request would drop something to keep', () => {
  expect(() => parseDocuments('keep: [pvc]\nkeep: [secret]', 'request.yaml', { uniqueKeys: true })).toThrow(
    'request.yaml:2',
  );
});
