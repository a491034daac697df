import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { authorizeReading, authorizeRequest } from '../../src/api/access.ts';
import { loadTokens } from '../../src/api/tokens.ts';
import { grantsNamespace } from '../../src/model/namespace-globs.ts';
import { refuseByPolicy } from '../../src/planning/limits/token-policy.ts';
import { Request } from '../../src/targets/request.ts';

const TOKEN = 'the-token-of-this-test';

async function callerWith(limits: object) {
  const folder = mkdtempSync(join(tmpdir(), 'winddown-tokens-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'tokens.json');
  writeFileSync(file, JSON.stringify({ tokens: [{ name: 'team', token: TOKEN, ...limits }] }));
  return (await loadTokens(undefined, file)).authenticate(`Bearer ${TOKEN}`);
}

const starting = (caller, request) => () => authorizeRequest(caller, 'destroy', Request.parse(request));
const target = { type: 'objects', namespace: 'shop', refs: ['configmap/a'] };
const named = (type: string, more: object) => ({ target: { type, namespace: 'shop', name: 'a', ...more } });

describe('overrides', () => {
  const switches = [
    ...['deleteVolumes', 'allowUnread', 'allowCollateral', 'allowManaged', 'allowDenied'],
    ...['deleteInstances', 'deleteCrds', 'keepInstances'],
  ];
  it.each([
    ...switches.map((name) => [name, { target, [name]: true }]),
    ['ignoreKeep', { target, ignoreKeep: ['helm'] }],
    ['integrations', { target, integrations: [{ name: 'acme' }] }],
    ['finalizer', { target: { ...target, finalizer: 'kubernetes.io/pvc-protection' } }],
    ['noHooks', named('helm', { noHooks: true })],
    ['noHooks', { target: { type: 'each', kinds: ['helm'], name: 'pr-*', options: { noHooks: true } } }],
    ['noHooks', named('kapp', { noHooks: true })],
    ['noHooks', named('inventory', { noHooks: true })],
    ['noHooks', { target: { type: 'objects', refs: ['namespace/shop'], noHooks: true } }],
    ['noHooks', { target: { type: 'selector', selector: 'app=shop', kinds: ['namespace'], noHooks: true } }],
    [
      'noHooks',
      {
        target: { type: 'manifests', objects: [{ apiVersion: 'v1', kind: 'Namespace', name: 'shop' }], noHooks: true },
      },
    ],
    ['takeOver', named('kubeblocks', { takeOver: true })],
    ['deleteMembers', named('appmesh', { deleteMembers: true })],
    ['policy', named('inventory', { policy: 'force-adopt' })],
    ['force', named('hypershift', { platform: 'none', force: true })],
    ['alsoDelete', named('hypershift', { platform: 'aws', alsoDelete: ['bucket'] })],
    ['allowManaged', { target: { type: 'sequence', steps: [{ parallel: [{ target, allowManaged: true }] }] } }],
  ])('%s needs its grant: %j', async (name, request) => {
    expect(starting(await callerWith({}), request)).toThrow(`may not use the override ${name}`);
    expect(starting(await callerWith({ overrides: [name] }), request)).not.toThrow();
  });
});

it.each([
  [['shop-*'], 'shop-eu', true],
  [['shop-*'], 'shop', false],
  [['shop'], 'workshop', false],
  [['pr-??'], 'pr-42', true],
  [['*'], 'kube-system', false],
  [['kube-*'], 'kube-system', false],
  [['*', 'kube-system'], 'kube-system', true],
  // A glob is granted only if all that it matches is.
  [['shop-*'], 'shop-eu-*', true],
  [['shop-?'], 'shop-*', false],
  [['shop-*'], '*', false],
])('the namespaces %j grant %s: %s', (globs, name, isGranted) => {
  expect(grantsNamespace(globs, name)).toBe(isGranted);
});

it('gives a token all its earlier rights with the grants that the changelog lists', async () => {
  const namespaces = ['*', 'default', 'kube-system', 'kube-public', 'kube-node-lease'];
  const caller = await callerWith({ overrides: ['*'], namespaces, profiles: ['*'], cloudProfiles: ['*'] });
  const options = { profile: 'production', cloudProfile: 'billing', cleanups: [{ name: 'dns' }], allowUnread: true };
  expect(starting(caller, { target: { ...target, namespace: 'kube-system' }, ...options })).not.toThrow();
  expect(caller.mayReadMetrics).toBe(true);
});

it("refuses a plan with a cloud's cleanup, which no request lists, unless the token has been granted it", async () => {
  const plan = {
    request: Request.parse({ target }),
    objects: [],
    absent: [],
    steps: [],
    cleanups: [{ provider: 'aws' }],
  };
  const refusalsFor = async (more: object) =>
    refuseByPolicy((await callerWith({ namespaces: ['shop'], ...more })).policy, plan as never);
  expect(await refusalsFor({})).toMatchObject([{ cause: 'policy', message: expect.stringContaining('cleanup "aws"') }]);
  expect(await refusalsFor({ cleanups: ['aws'] })).toEqual([]);
});

it('lets a token read only in its own namespaces and profiles, and plan a request that has autoApprove', async () => {
  const caller = await callerWith({ namespaces: ['shop'], requireApproval: true });
  expect(() => authorizeReading(caller, { namespace: 'shop' })).not.toThrow();
  for (const where of [{ namespace: 'other' }, {}, { namespace: 'shop', profile: 'production' }])
    expect(() => authorizeReading(caller, where)).toThrow('may not use');
  expect(() => authorizeRequest(caller, 'plan', Request.parse({ target, autoApprove: true }))).not.toThrow();
});

it('takes a token from a variable, which must be set and not empty', async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const token = { from: 'TEAM_TOKEN' };
  await expect(callerWith({ token })).rejects.toThrow('TEAM_TOKEN is not set');
  vi.stubEnv('TEAM_TOKEN', '\n');
  await expect(callerWith({ token })).rejects.toThrow('must be printable ASCII');
  vi.stubEnv('TEAM_TOKEN', `${TOKEN}\n`);
  expect(await callerWith({ token })).toMatchObject({ name: 'team' });
});

it.each([
  ['overrides', ['ignore-keep']],
  ['namespaces', ['shop.*']],
  ['namespaces', 'shop'],
])('does not load a token whose %s is %j', async (field, value) => {
  await expect(callerWith({ [field]: value })).rejects.toThrow(field);
});
