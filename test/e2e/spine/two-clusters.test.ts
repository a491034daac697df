import { copyFileSync, readFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { startApiProxy } from '../../support/api-proxy.ts';
import { cluster, controlPlane, eventually, fieldOf, ownCluster, unique, user } from '../../support/e2e.ts';
import { startTemporal } from '../../support/temporal.ts';
import { confinedKubeconfig } from '../service/support.ts';
import { configMap, destroyAs, detach, fileOf, gatedApp, HOLD, ownEngine, receiptOf, userWith } from './fixtures.ts';

const second = await ownCluster({ controllers: false });
afterAll(() => second.stop());

async function twinNamespace(): Promise<string> {
  const name = await cluster.namespace();
  await second.cluster.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  return name;
}

/** One name on both clusters. */
async function twins() {
  const namespace = await twinNamespace();
  const twin = configMap(namespace, 'twin');
  await Promise.all([cluster.create(twin), second.cluster.create(twin)]);
  const alive = async () => ({ first: await cluster.exists(twin), second: await second.cluster.exists(twin) });
  return { target: ['cm/twin', '-n', namespace], alive };
}

const renamed = (kubeconfig: string, name: string) =>
  fileOf(readFileSync(kubeconfig, 'utf8').replaceAll('"test"', `"${name}"`));

describe.concurrent('a run reaches only the cluster of its own command', () => {
  it('a warm engine obeys a second kubeconfig', async () => {
    const { target, alive } = await twins();
    expect((await destroyAs(user, 'cm/warm-up', ...target.slice(1))).code).toBe(0);

    expect((await destroyAs(user, ...target, '--kubeconfig', second.controlPlane.kubeconfig)).code).toBe(0);

    expect(await alive()).toEqual({ first: true, second: false });
  });

  it("KUBECONFIG=a:b takes a's current context, and --context finds b's", async () => {
    const { target, alive } = await twins();
    const files = [renamed(controlPlane.kubeconfig, 'a'), renamed(second.controlPlane.kubeconfig, 'b')];
    const both = userWith({ KUBECONFIG: files.join(delimiter) });

    await destroyAs(both, ...target);
    expect(await alive()).toEqual({ first: false, second: true });
    await destroyAs(both, ...target, '--context', 'b');
    expect(await alive()).toEqual({ first: false, second: false });
  });

  it('after a crash, a kubeconfig that now leads elsewhere is not used', async (context) => {
    const kubeconfig = fileOf(readFileSync(controlPlane.kubeconfig, 'utf8'));
    const own = await ownEngine(context, { KUBECONFIG: kubeconfig });
    const app = await gatedApp(cluster, await twinNamespace());
    const twin = await gatedApp(second.cluster, app.namespace);
    const run = await detach(own, ...app.target);
    await app.halfWay();

    await own.kill('worker');
    copyFileSync(second.controlPlane.kubeconfig, kubeconfig);
    await app.open();

    const blocked = await own.run(['status', run, '--follow', '-o', 'json']);
    expect(blocked).toMatchObject({ code: 4, json: { blockers: [{ cause: 'credentials-lost' }] } });
    expect(await own.run(['resume', run])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('cannot give these credentials'),
    });
    await own.run(['resume', run, '--kubeconfig', controlPlane.kubeconfig]);
    expect((await receiptOf(own, run)).phase).toBe('succeeded');
    expect(await app.left()).toEqual([]);
    expect(await twin.left()).toEqual(['gate', 'web', 'settings']);
  });

  it("a shared Temporal's worker refuses a request for another cluster", async ({ onTestFinished }) => {
    const temporal = await startTemporal();
    onTestFinished(() => temporal.stop());
    const { target, alive } = await twins();
    const confined = { kubeconfig: await confinedKubeconfig(second.cluster, target[2]) };
    const config = fileOf(JSON.stringify({ clusters: { confined } }));
    await temporal.startWorker({ KUBECONFIG: second.controlPlane.kubeconfig }, ['--config', config]);

    for (const flags of [[], ['--profile', 'confined', '--kubeconfig', controlPlane.kubeconfig]]) {
      const refused = await destroyAs(userWith(temporal.env), ...target, ...flags);
      expect(refused).toMatchObject({ code: 3, json: { phase: 'refused', blockers: [{ cause: 'wrong-cluster' }] } });
    }
    expect(await alive()).toEqual({ first: true, second: true });
  });
});

describe.concurrent('a 404 for a kind is not taken for "gone"', () => {
  async function terminatingWidget(...flags: string[]) {
    const group = `${unique('spine')}.example.com`;
    const crd = await second.cluster.installCrd({ group, kind: 'Widget', versions: ['v1', 'v1beta1'] });
    const metadata = { name: 'w', namespace: 'default', finalizers: [HOLD] };
    const widget = await second.cluster.create({ apiVersion: `${group}/v1`, kind: 'Widget', metadata });
    const run = await detach(second.user, `widgets.${group}/w`, ...flags);
    await eventually(async () => !!(await second.cluster.get(widget))?.metadata.deletionTimestamp);
    const serve = (...names: string[]) =>
      second.cluster.patch(crd, {
        spec: { versions: crd.spec.versions.map((each) => ({ ...each, served: names.includes(each.name) })) },
      });
    const release = (version: string) =>
      eventually(() =>
        second.cluster.patch({ ...widget, apiVersion: `${group}/${version}` }, { metadata: { finalizers: null } }),
      );
    const gone = (version: string) =>
      eventually(async () => (await second.cluster.request('GET', `/apis/${group}/${version}/widgets`)).status === 404);
    const look = async () => (await second.user.run(['resume', run, '-o', 'json'])).json;
    return { run, serve, release, gone, look };
  }

  it('while its group is not served', async () => {
    const { run, serve, release, gone, look } = await terminatingWidget('--grace-period', '1s');

    await serve();
    await gone('v1');

    await eventually(async () => {
      const { phase, blockers } = await look();
      expect({ phase, blockers }).toMatchObject({ phase: 'blocked', blockers: [{ cause: 'unread' }] });
    });
    await serve('v1');
    await release('v1');
    expect(fieldOf(await receiptOf(second.user, run), 'outcome')).toEqual({ 'Widget/w': 'deleted' });
  });

  it('and does not refuse the deletion of something else, if it comes in mid-plan', async (context) => {
    const group = `${unique('spine')}.example.com`;
    const crd = await second.cluster.installCrd({ group, kind: 'Widget' });
    const { target, alive } = await twins();
    const proxy = await startApiProxy(second.controlPlane, async ({ url }) => {
      if (!url.startsWith(`/apis/${group}/v1/`)) return undefined;
      await second.cluster.patch(crd, { spec: { versions: [{ ...crd.spec.versions[0], served: false }] } });
      return { status: 404, body: '404 page not found' };
    });
    context.onTestFinished(proxy.stop);

    const { code, stderr } = await destroyAs(user, ...target, '--kubeconfig', proxy.kubeconfig);

    expect(code, stderr).toBe(0);
    expect(await alive()).toEqual({ first: true, second: false });
  });

  it('when it has moved to another version', async () => {
    const { run, serve, release, gone, look } = await terminatingWidget('--grace-period', '1s');

    await serve('v1beta1');
    await gone('v1');

    await eventually(async () => expect((await look()).blockers[0].message).toContain(HOLD));
    await release('v1beta1');
    expect(fieldOf(await receiptOf(second.user, run), 'outcome')).toEqual({ 'Widget/w': 'deleted' });
  });
});
