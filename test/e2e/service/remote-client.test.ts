import { request } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { BlockedError, ConflictError, InputError, UnknownRunError, Winddown } from '../../../src/client.ts';
import { parseExport } from '../../../src/history/format.ts';
import { causesIn } from '../../../src/model/blocker.ts';
import { quote } from '../../../src/model/text.ts';
import { deletePolicy, newGuard, serveHttps, untilDenied } from '../../support/admission.ts';
import * as make from '../../support/builders.ts';
import { servingCertificate } from '../../support/control-plane.ts';
import { cluster, controlPlane, eventually, unique, untilBlocked, user } from '../../support/e2e.ts';
import { BIN, Sandbox } from '../../support/sandbox.ts';
import { type SharedTemporal, startTemporal } from '../../support/temporal.ts';
import { inTerminal } from '../../support/terminal.ts';
import { widgets } from '../safety/scene.ts';
import {
  type Api,
  configMap,
  confinedKubeconfig,
  FINALIZER,
  killStarted,
  release,
  requestFor,
  sample,
  startApi,
  TOKEN,
  yamlFile,
} from './support.ts';

const EVERYTHING = { profiles: ['*'], overrides: ['*'] };
const TEAM_PREFIX = unique('team');
const POLICIES = {
  alice: EVERYTHING,
  bob: EVERYTHING,
  nightly: EVERYTHING,
  operator: { overrides: ['proceed'] },
  team: { namespaces: [`${TEAM_PREFIX}-*`] },
  viewer: { readOnly: true },
};
type Name = keyof typeof POLICIES;

const tokenOf = (name: Name) => `the-secret-token-of-${name}`;
const waitsForApproval = { until: ({ phase }) => phase === 'awaiting-approval' };

let temporal: SharedTemporal;
let api: Api;
let namespace: string;

/** These users have neither a kubeconfig nor the address of Temporal. */
const envOf = (name: Name) => ({
  ...user.env,
  KUBECONFIG: undefined,
  WINDDOWN_SERVER: api.url,
  WINDDOWN_TOKEN: tokenOf(name),
});
const libraryOf = (name: Name) => new Winddown({ env: envOf(name) });
const command = (name: Name, ...args: string[]) => new Sandbox(envOf(name)).run(args);

beforeAll(async () => {
  [temporal, namespace] = await Promise.all([startTemporal(), cluster.namespace()]);
  const tokens = Object.entries(POLICIES).map(([name, policy]) => ({ name, token: tokenOf(name as Name), ...policy }));
  const { kubeconfig } = controlPlane;
  const config = {
    clusters: { staging: { kubeconfig }, watched: { kubeconfig } },
    undo: { folder: join(user.folder, unique('undo')), key: 'k'.repeat(64) },
  };
  [api] = await Promise.all([
    // A server must not pass its calls on to the server that its environment names.
    startApi({ ...temporal.env, KUBECONFIG: undefined, WINDDOWN_SERVER: 'not-a-url' }, [
      '--tokens',
      yamlFile({ tokens }),
    ]),
    temporal.startWorker({ KUBECONFIG: kubeconfig }, ['--config', yamlFile(config)]),
  ]);
});
afterAll(() => {
  killStarted();
  return temporal.stop();
});

async function blockedRun(name: Name, more = {}) {
  const map = await configMap(namespace, { finalizers: [FINALIZER] });
  const run = await libraryOf(name).destroy(requestFor(map, { autoApprove: true, gracePeriod: '200ms', ...more }));
  await run.wait(untilBlocked);
  return { map, run };
}

describe.concurrent('the command and the library through the HTTP API', () => {
  it('shows an approver the overrides and the data loss first, and names the approver in the receipt', async () => {
    const claim = await cluster.create(make.claim(unique('data'), { namespace, annotations: make.HELM_KEEP }));
    const { name } = claim.metadata;
    const target = { type: 'objects' as const, namespace, refs: [`pvc/${name}`] };
    const run = await libraryOf('alice').destroy({ target, ignoreKeep: ['helm'] });
    const { digest } = await run.wait(waitsForApproval);

    const { body: plan } = await api.get(`/v1/runs/${run.name}/plan`, tokenOf('viewer'));
    expect(plan).toMatchObject({
      overrides: [
        {
          option: 'ignoreKeep',
          flag: '--ignore-keep helm',
          markers: [{ name, marker: 'helm.sh/resource-policy: keep' }],
        },
      ],
      dataLoss: [{ kind: 'PersistentVolumeClaim', namespace, name }],
    });
    expect(await run.plan()).toEqual(plan);
    const hazards = `--ignore-keep helm.*\n.*${name} +marked helm.sh/resource-policy: keep\n\nDATA LOSS\n.*${name}\n`;
    const [shown, status, misused] = await Promise.all([
      command('bob', 'plan', run.name),
      command('bob', 'status', run.name),
      command('bob', 'plan', run.name, '--keep', 'pvc'),
    ]);
    expect(shown.stdout).toMatch(new RegExp(`${hazards}\nWave 1[^]*Digest ${digest}`));
    expect(status.stdout).toMatch(new RegExp(hazards));
    expect([misused.code, misused.stderr]).toEqual([2, expect.stringContaining('--keep cannot be used with a run')]);
    expect(await cluster.exists(claim)).toBe(true);

    await libraryOf('bob').run(run.name).approve(digest);
    expect(await run.wait()).toMatchObject({ phase: 'succeeded', requestedBy: 'alice', approvedBy: ['bob'] });
    expect(await cluster.exists(claim)).toBe(false);
  });

  it('joins, conflicts and cancels as it does without a server, and names who cancelled', async () => {
    const map = await configMap(namespace);
    const [alice, bob] = [libraryOf('alice'), libraryOf('bob')];
    const run = await alice.destroy(requestFor(map));
    await run.wait(waitsForApproval);
    expect(await alice.destroy(requestFor(map))).toMatchObject({ name: run.name, joined: true });
    await expect(bob.destroy(requestFor(map, { cascade: 'orphan' }))).rejects.toThrow(ConflictError);
    await expect(run.approve('another-digest')).rejects.toThrow(ConflictError);
    await expect(libraryOf('viewer').run(run.name).cancel()).rejects.toThrow(BlockedError);
    await expect(libraryOf('team').run(run.name).status()).rejects.toThrow(UnknownRunError);

    expect(await bob.run(run.name).cancelUnlessBegun()).toBe(true);
    const receipt = await run.wait();
    expect([receipt.phase, receipt.cancelledBy, receipt.approvedBy]).toEqual(['cancelled', 'bob', undefined]);
    expect(await cluster.exists(map)).toBe(true);

    const again = await alice.destroy(requestFor(map));
    await again.wait(waitsForApproval);
    await bob.destroy(requestFor(map, { autoApprove: true }));
    expect(await again.wait()).toMatchObject({ phase: 'succeeded', approvedBy: ['bob'] });
  });

  it('exits and prints as a command that reaches Temporal does', async () => {
    const [plain, marked, held] = await Promise.all([
      configMap(namespace),
      configMap(namespace, { annotations: make.KEEP }),
      configMap(namespace, { finalizers: [FINALIZER] }),
    ]);
    const destroy = ({ metadata }, ...flags: string[]) =>
      command('alice', 'destroy', `cm/${metadata.name}`, '-n', namespace, '--yes', ...flags);
    const [done, refused, blocked, unknownKind, elsewhere] = await Promise.all([
      destroy(plain, '-o', 'json'),
      destroy(marked, '-o', 'json'),
      destroy(held, '--grace-period', '200ms'),
      command('alice', 'plan', 'nothing/x', '-n', namespace),
      destroy(marked, '--ignore-keep', 'winddown', '--context', 'other'),
    ]);
    expect([done, refused, blocked, unknownKind, elsewhere].map(({ code }) => code)).toEqual([0, 3, 4, 2, 2]);
    expect(refused.json).toMatchObject({ phase: 'refused', blockers: [{ cause: 'kept' }] });
    expect(elsewhere.stderr).toContain('context "other" is not in');
    expect([await cluster.exists(plain), await cluster.exists(marked)]).toEqual([false, true]);

    const direct = new Winddown({ env: temporal.env }).run(done.json.run);
    expect(done.json).toEqual(await direct.status());
    expect(await libraryOf('viewer').run(direct.name).history()).toEqual(await direct.history());
    await release(held);
  });

  it("takes the namespace of the user's context, if the token may use it", async () => {
    const own = await cluster.namespace(TEAM_PREFIX);
    const name = unique('namesake');
    const [meant, other] = await Promise.all([own, 'default'].map((at) => cluster.create(make.configMapIn(at, name))));
    const request = { target: { type: 'objects' as const, refs: [`configmap/${name}`] }, autoApprove: true };
    const inNamespace = (namespace: string) =>
      new Winddown({ env: { ...envOf('team'), KUBECONFIG: cluster.kubeconfigFor({ namespace }) } });

    const forbidden = `may not use namespace "${namespace}"`;
    await expect(inNamespace(namespace).destroy(request)).rejects.toThrow(forbidden);
    await expect(inNamespace(namespace).plan({ target: { type: 'each', kinds: ['cm'] } })).rejects.toThrow(forbidden);
    expect((await inNamespace(namespace).plan(requestFor(meant))).objects).toHaveLength(1);

    const team = inNamespace(own);
    expect((await team.plan(request)).objects).toMatchObject([{ uid: meant.metadata.uid }]);
    expect((await team.why({ object: `configmap/${name}` })).objects).toMatchObject([{ uid: meant.metadata.uid }]);
    expect((await (await team.destroy(request)).wait()).phase).toBe('succeeded');
    expect([await cluster.exists(meant), await cluster.exists(other)]).toEqual([false, true]);
    await cluster.remove(other);
  });

  it("refuses a user whose context cannot be shown to be the server's cluster, unless they name a profile", async () => {
    const [own, foreign] = await Promise.all([cluster.namespace(), cluster.namespace()]);
    const [inOwn, inForeign] = await Promise.all([configMap(own), configMap(foreign)]);
    // This user knows the cluster by another address, and can vouch for it only with the UID of their own namespace.
    const KUBECONFIG = await confinedKubeconfig(cluster, own, `${controlPlane.server}/`);
    const tenant = new Winddown({ env: { ...envOf('alice'), KUBECONFIG } });
    const wrongCluster = { blockers: [{ cause: 'wrong-cluster' }] };
    await expect(tenant.destroy(requestFor(inForeign, { autoApprove: true }))).rejects.toMatchObject(wrongCluster);
    await expect(tenant.plan(requestFor(inForeign))).rejects.toMatchObject(wrongCluster);
    await expect(tenant.why({ namespace: foreign })).rejects.toMatchObject(wrongCluster);
    expect((await tenant.plan(requestFor(inForeign, { profile: 'default' }))).objects).toHaveLength(1);

    // The lock is named by the server's own identity, so the run is the one that a user without a kubeconfig joins.
    const run = await tenant.destroy(requestFor(inOwn));
    const joined = await libraryOf('bob').destroy(requestFor(inOwn, { autoApprove: true }));
    expect(await joined.wait()).toMatchObject({ run: run.name, phase: 'succeeded' });
    expect([await cluster.exists(inOwn), await cluster.exists(inForeign)]).toEqual([false, true]);
  });

  it('sends the token over HTTPS only to a server whose certificate it trusts', async ({ onTestFinished }) => {
    let received = 0;
    const proxy = await serveHttps(controlPlane, ({ url, headers }, outgoing) => {
      received++;
      request(api.url + url, { headers }, (answer) => answer.pipe(outgoing.writeHead(answer.statusCode))).end();
    });
    onTestFinished(proxy.stop);
    const env = { ...envOf('viewer'), WINDDOWN_SERVER: `https://127.0.0.1:${proxy.port}` };
    await expect(new Winddown({ env }).ping()).rejects.toThrow('certificate');
    expect(received).toBe(0);
    const trusting = new Sandbox({ ...env, NODE_EXTRA_CA_CERTS: servingCertificate(controlPlane).cert });
    expect(await trusting.run(['list', '--requester', 'nobody', '-o', 'json'])).toMatchObject({ code: 0 });
    expect(received).toBe(1);
  });

  it('checks admission only for dryRun=server, and explains a plan', async ({ onTestFinished }) => {
    const guard = newGuard();
    const map = await configMap(namespace, { labels: guard });
    const policy = await cluster.apply(deletePolicy(guard));
    onTestFinished(async () => void (await Promise.all(policy.map((object) => cluster.remove(object)))));
    await untilDenied(cluster, map);

    const viewer = libraryOf('viewer');
    expect((await viewer.plan(requestFor(map))).objects).toMatchObject([{ uid: map.metadata.uid, action: 'delete' }]);
    const denied = { blockers: [{ cause: 'admission' }] };
    expect(await api.post('/v1/plans?dryRun=server', requestFor(map))).toMatchObject({ status: 422, body: denied });
    await expect(viewer.plan(requestFor(map), { rehearse: true })).rejects.toMatchObject(denied);
    const free = await configMap(namespace);
    expect((await api.post('/v1/plans?dryRun=server', requestFor(free))).status).toBe(200);
    const { objects } = await viewer.explain(requestFor(free), `configmap/${free.metadata.name}`);
    expect(objects).toMatchObject([{ uid: free.metadata.uid, action: 'delete' }]);
    expect([await cluster.exists(map), await cluster.exists(free)]).toEqual([true, true]);
  });

  it('lets a later wave proceed, and forces a finalizer', async () => {
    const { widget, served } = await widgets();
    const source = await cluster.create(widget('source', { namespace, finalizers: [] }));
    const secret = await cluster.create(make.secret('creds', { namespace, ...make.controlledBy(source) }));
    const remote = await cluster.create({ ...widget('remote', { namespace }), spec: { secretRef: { name: 'creds' } } });
    const objects = ['source', 'remote'].map((name) => ({
      apiVersion: served.apiVersion,
      kind: 'Widget',
      namespace,
      name,
    }));
    const run = await libraryOf('alice').destroy({
      target: { type: 'manifests', objects },
      autoApprove: true,
      gracePeriod: '1s',
    });
    await run.wait({ until: ({ blockers }) => causesIn(blockers).includes('later-wave') });
    expect(await run.cancelUnlessBegun()).toBe(false);
    expect(await cluster.exists(secret)).toBe(true);

    await libraryOf('operator').run(run.name).proceed();
    await eventually(async () => !(await cluster.exists(secret)), 60_000);
    await run.wait(untilBlocked);
    expect((await api.post(`/v1/runs/${run.name}/proceed`)).status).toBe(409);
    await run.force(served.finalizer);
    expect((await run.wait()).phase).toBe('succeeded');
    expect(await cluster.exists(remote)).toBe(false);
  });

  it("has a worker say why something is stuck, within a token's namespaces", async () => {
    const own = await cluster.namespace(TEAM_PREFIX);
    const map = await configMap(own, { finalizers: [FINALIZER] });
    const object = `configmap/${map.metadata.name}`;
    const team = libraryOf('team');
    const run = await team.destroy(requestFor(map, { autoApprove: true }));
    await eventually(async () => !!(await cluster.get(map))?.metadata.deletionTimestamp, 60_000);

    const explanations = await Promise.all([
      team.why({ object, namespace: own }),
      team.why({ run: run.name }),
      libraryOf('viewer').why({ namespace: own, olderThan: '0s' }),
    ]);
    for (const answer of explanations)
      expect(JSON.stringify(answer.blockers), JSON.stringify(answer)).toContain(FINALIZER);
    expect((await team.why({ object: `namespace/${own}` })).objects).toMatchObject([{ state: 'live' }]);
    await expect(team.why({ object: 'nothing/x', namespace: own })).rejects.toThrow(InputError);
    for (const question of [
      {},
      { object, namespace },
      { object: 'clusterrole/admin', namespace: own },
      { object: `namespaces.v1./${namespace}`, namespace: own },
      { object, namespace: own, profile: 'staging' },
    ]) {
      expect((await api.post('/v1/why', question, tokenOf('team'))).status, JSON.stringify(question)).toBe(403);
    }

    await release(map);
    await run.wait();
    const exportFor = async (token: string) =>
      JSON.stringify(parseExport(JSON.stringify((await api.get(`/v1/runs/${run.name}/export`, token)).body)));
    expect(await exportFor(TOKEN)).toContain('plannerInput');
    expect(await exportFor(tokenOf('team'))).not.toContain('plannerInput');
  });

  it('undoes a run', async () => {
    const map = await cluster.create(make.configMap(unique('map'), { namespace, body: { data: { colour: 'red' } } }));
    const run = await libraryOf('alice').destroy(
      requestFor(map, { autoApprove: true, undoFor: '1h', profile: 'staging' }),
    );
    await run.wait();
    expect(await cluster.exists(map)).toBe(false);
    const path = `/v1/runs/${run.name}/undo`;
    expect((await api.post(path, {}, tokenOf('team'))).status).toBe(404);
    expect((await api.post(path, {}, tokenOf('viewer'))).status).toBe(403);

    const { status, body } = await api.post(path, {}, tokenOf('bob'));
    expect([status, body.profile, body.requestedBy]).toEqual([202, 'staging', 'bob']);
    const joined = await libraryOf('bob').undo(run.name, { autoApprove: true });
    expect(await joined.wait()).toMatchObject({ run: body.run, phase: 'succeeded' });
    expect((await cluster.get(map))?.data).toEqual({ colour: 'red' });
  });

  it('lists, resumes and cancels by cause, requester and profile', async () => {
    const [inStaging, inDefault, ofBob] = await Promise.all([
      blockedRun('nightly', { profile: 'staging' }),
      blockedRun('nightly'),
      blockedRun('bob', { profile: 'staging' }),
    ]);
    const paused = await libraryOf('nightly').destroy(
      requestFor(await configMap(namespace), { hold: '1h', autoApprove: true }),
    );
    await paused.wait({ until: ({ phase }) => phase === 'holding' });
    await paused.pause();
    const [{ cause }] = (await inStaging.run.snapshot()).blockers;
    const listed = async (query: string) => (await api.get(`/v1/runs?${query}`)).body.runs.map(({ run }) => run).sort();
    await eventually(async () => {
      expect(await listed(`requester=nightly&cause=${cause}`)).toEqual([inStaging.run.name, inDefault.run.name].sort());
      expect(await listed('requester=nightly&phase=paused')).toEqual([paused.name]);
    }, 60_000);
    expect(await listed('requester=nightly&cause=tls')).toEqual([]);
    expect((await api.get('/v1/runs?profile=staging', tokenOf('viewer'))).body.runs).toEqual([]);

    const filter = ['--requester', 'nightly', '--cause', cause, '--profile', 'staging'];
    const [table, unconfirmed, unfiltered] = await Promise.all([
      command('alice', 'list', ...filter),
      command('alice', 'cancel', ...filter),
      command('alice', 'cancel', '--yes'),
    ]);
    expect(table.stdout).toMatch(
      new RegExp(`^RUN.*\n${inStaging.run.name} +blocked +${cause}.* nightly +staging .*\n$`),
    );
    expect([unconfirmed.code, unfiltered.code]).toEqual([2, 2]);
    expect((await inStaging.run.snapshot()).phase).toBe('blocked');

    const resumed = await command(
      'alice',
      'resume',
      '--requester',
      'nightly',
      '--phase',
      'paused',
      '--yes',
      '-o',
      'json',
    );
    expect(resumed.json.runs).toMatchObject([{ run: paused.name, result: 'resumed' }]);
    expect((await paused.snapshot()).phase).toBe('holding');

    const words = [process.execPath, BIN, 'cancel', '--requester', 'nightly', '--cause', cause];
    const terminal = inTerminal(words.map(quote).join(' '), envOf('alice'));
    await terminal.shows('Cancel 2 runs? [y/N]');
    await release(inDefault.map);
    await api.post(`/v1/runs/${inDefault.run.name}/resume`);
    await inDefault.run.wait();
    terminal.type('y\r');
    expect(await terminal.code).toBe(0);
    expect(terminal.screen()).toMatch(new RegExp(`${inDefault.run.name} +skipped`));
    expect(await inStaging.run.status()).toMatchObject({
      phase: 'cancelled',
      approvedBy: ['nightly'],
      cancelledBy: 'alice',
    });
    expect([(await ofBob.run.snapshot()).phase, (await paused.snapshot()).phase]).toEqual(['blocked', 'holding']);
    await Promise.all([release(inStaging.map), release(ofBob.map)]);
  });

  it('counts, for each profile, the targets that gave up or keep being refused', async () => {
    const alice = libraryOf('alice');
    const [held, marked] = await Promise.all([
      configMap(namespace, { finalizers: [FINALIZER] }),
      configMap(namespace, { annotations: make.KEEP }),
    ]);
    const attempt = async (map, more = {}) =>
      (await (await alice.destroy(requestFor(map, { autoApprove: true, profile: 'watched', ...more }))).wait()).phase;
    expect([await attempt(marked), await attempt(marked)]).toEqual(['refused', 'refused']);
    expect(await attempt(held, { gracePeriod: '200ms', giveUpAfter: '3s' })).toBe('failed');

    await eventually(async () => {
      const { body: metrics } = await api.get('/metrics');
      expect(sample(metrics, 'winddown_runs{phase="refused",profile="watched"}')).toBe(2);
      expect(sample(metrics, 'winddown_stuck_targets{phase="refused",cause="kept",profile="watched"}')).toBe(1);
      expect(sample(metrics, 'winddown_stuck_targets{phase="failed",cause="gave-up",profile="watched"}')).toBe(1);
    }, 60_000);
    await release(held);
  });
});
