// Records the histories that test/history/ replays, on a real control plane and engine, with moto for AWS.
// Usage: npm run record-histories [-- NAME...]
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Request, type RunExport, type RunHandle, Winddown } from '../src/client.ts';
import { fillCluster, startControllers } from '../test/e2e/eks/contents.ts';
import { startEndpoint } from '../test/e2e/eks/endpoint.ts';
import { startApiProxy } from '../test/support/api-proxy.ts';
import { ACCOUNT, REGION, startAws } from '../test/support/aws/cloud.ts';
import { buildEksFootprint } from '../test/support/aws/eks-footprint.ts';
import { buildFootprint } from '../test/support/aws/footprint.ts';
import { createInstance } from '../test/support/aws/parts.ts';
import { connect, eventually, type KubeObject } from '../test/support/cluster.ts';
import { startControlPlane } from '../test/support/control-plane.ts';
import { startOperator } from '../test/support/operator.ts';
import { startReceiver } from '../test/support/receiver.ts';
import { type Env, Sandbox } from '../test/support/sandbox.ts';

const FINALIZER = 'example.com/backup';

const controlPlane = await startControlPlane({ onProgress: console.error });
const cluster = connect(controlPlane);
const sandbox = await Sandbox.create(controlPlane.kubeconfig);
const stops: (() => Promise<unknown>)[] = [];

const destroy = (request: Request, env: Env = {}) =>
  new Winddown({ env: { ...sandbox.env, ...env }, user: 'on-call' }).destroy(request);
const reach = (run: RunHandle, phase: string) => run.wait({ until: (snapshot) => snapshot.phase === phase });
const createNamespace = (name: string) => cluster.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

/** Three waves: a custom resource, a workload, and configuration. */
async function createApp(namespace: string, { finalizers = [] as string[], configMaps = 2 } = {}) {
  await createNamespace(namespace);
  const labels = { app: 'shop' };
  const object = (apiVersion: string, kind: string, name: string, more = {}): KubeObject => ({
    apiVersion,
    kind,
    metadata: { namespace, name, labels, ...more },
  });
  const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'example.invalid/web' }] } };
  await cluster.apply([
    object('example.com/v1', 'Database', 'orders', { finalizers }),
    { ...object('apps/v1', 'Deployment', 'web'), spec: { replicas: 0, selector: { matchLabels: labels }, template } },
    object('v1', 'Secret', 'licence', { annotations: { 'winddown.dev/keep': 'true' } }),
    ...Array.from({ length: configMaps }, (_, n) => object('v1', 'ConfigMap', `settings-${n}`)),
  ]);
  return { type: 'selector', selector: 'app=shop', namespace } as const;
}

const addMatch = (namespace: string, name: string) =>
  cluster.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name, labels: { app: 'shop' } } });

async function removeFinalizers(namespace: string): Promise<void> {
  const [held] = await cluster.list('example.com/v1', 'Database', namespace);
  await cluster.patch(held as KubeObject, { metadata: { finalizers: null } });
}

async function force(run: RunHandle): Promise<RunHandle> {
  await reach(run, 'blocked');
  await run.resume();
  await run.force(FINALIZER);
  return run;
}

const SCENARIOS: Record<string, [phase: string, record: () => Promise<RunHandle>]> = {
  succeeded: [
    'succeeded',
    async () => {
      const target = await createApp('succeeded');
      const statuses = [500, 503];
      const proxy = await startApiProxy(controlPlane, ({ method, url }) => {
        const status = method === 'DELETE' && url.includes('/deployments/') && statuses.shift();
        return status ? { status } : undefined;
      });
      stops.push(proxy.stop);
      const run = await destroy({ target, hold: '1s' }, { KUBECONFIG: proxy.kubeconfig });
      await reach(run, 'awaiting-approval');
      await run.approve();
      return run;
    },
  ],
  'blocked-then-forced': [
    'succeeded',
    async () => {
      const target = await createApp('forced', { finalizers: [FINALIZER] });
      return force(await destroy({ target, autoApprove: true, gracePeriod: '6s' }));
    },
  ],
  cancelled: [
    'cancelled',
    async () => {
      const target = await createApp('cancelled', { finalizers: [FINALIZER] });
      const run = await destroy({ target, autoApprove: true });
      await run.wait({ until: ({ progress }) => !!progress?.[0]?.waitingFor });
      await run.pause();
      await run.cancel();
      return run;
    },
  ],
  rechecked: [
    'succeeded',
    async () => {
      const target = await createApp('rechecked', { finalizers: [FINALIZER] });
      // Enough failures to outlast Temporal's retries twice.
      let failures = 12;
      const proxy = await startApiProxy(controlPlane, ({ method }) =>
        method === 'DELETE' && failures-- > 0 ? { status: 500 } : undefined,
      );
      stops.push(proxy.stop);
      const run = await destroy({ target, autoApprove: true, gracePeriod: '25s' }, { KUBECONFIG: proxy.kubeconfig });
      const rechecks = (count: number) =>
        eventually(async () => JSON.stringify(await run.export()).split('"recheck":{').length > count, 60_000);
      await reach(run, 'blocked');
      await rechecks(1);
      await run.resume();
      await rechecks(2);
      await removeFinalizers(target.namespace);
      return run;
    },
  ],
  'continued-as-new': [
    'succeeded',
    async () => {
      // Enough objects for the plan to travel in pages.
      const target = await createApp('continued', { finalizers: [FINALIZER], configMaps: 100 });
      return force(await destroy({ target, autoApprove: true, gracePeriod: '3s' }, { WINDDOWN_HISTORY_EVENTS: '25' }));
    },
  ],
  joined: [
    'succeeded',
    async () => {
      const target = await createApp('joined', { finalizers: [FINALIZER] });
      const run = await destroy({ target, hold: '5s' });
      await reach(run, 'awaiting-approval');
      await destroy({ target, giveUpAfter: '1h' });
      await addMatch(target.namespace, 'first');
      await destroy({ target, autoApprove: true });
      await addMatch(target.namespace, 'second');
      await destroy({ target, autoApprove: true });
      await run.wait({ until: ({ progress }) => !!progress?.[0]?.waitingFor });
      await destroy({ target, gracePeriod: '1s' });
      return force(run);
    },
  ],
  'revived-and-approved': [
    'succeeded',
    async () => {
      const target = await createApp('revived', { finalizers: [FINALIZER] });
      const run = await destroy({ target, autoApprove: true });
      await run.wait({ until: ({ progress }) => !!progress?.[0]?.waitingFor });
      await sandbox.kill('worker', 'server');
      await addMatch(target.namespace, 'deployed-later');
      await removeFinalizers(target.namespace);
      await reach(run, 'blocked');
      await run.approve();
      return run;
    },
  ],
  'revived-too-late': [
    'failed',
    async () => {
      const target = await createApp('too-late', { finalizers: [FINALIZER] });
      const run = await destroy({ target, autoApprove: true, gracePeriod: '1s', giveUpAfter: '8s' });
      await reach(run, 'blocked');
      await sleep(4000);
      await sandbox.kill('worker', 'server');
      await removeFinalizers(target.namespace);
      await sleep(5000);
      return run;
    },
  ],
  sequence: [
    'succeeded',
    async () => {
      const first = await createApp('step-one', { finalizers: [FINALIZER] });
      const parallel = [{ target: await createApp('step-three-a') }, { target: await createApp('step-three-b') }];
      const steps = [{ target: first, gracePeriod: '1s' }, { wait: '1s' }, { parallel }];
      const run = await destroy({ target: { type: 'sequence', steps }, autoApprove: true });
      await reach(run, 'blocked');
      await run.force(FINALIZER);
      return run;
    },
  ],
  'notice-and-notifications': [
    'succeeded',
    async () => {
      const namespace = 'notified';
      await createApp(namespace, { finalizers: [FINALIZER] });
      const root = await addMatch(namespace, 'shop');
      const receiver = await startReceiver();
      stops.push(async () => receiver.stop());
      const dependents = ['databases.example.com', 'configmaps'].map((kind) => ({ kind, match: { label: 'app' } }));
      const run = await destroy(
        {
          target: { type: 'objects', namespace, refs: ['configmap/shop'], dependents },
          pin: { uid: root.metadata.uid, notice: '3s' },
          autoApprove: true,
          gracePeriod: '2s',
        },
        { WINDDOWN_NOTIFY_URL: receiver.url, WINDDOWN_HISTORY_EVENTS: '25' },
      );
      await receiver.until(run.name, 'expiring');
      await addMatch(namespace, 'during-the-notice');
      await receiver.until(run.name, 'blocked');
      await run.force(FINALIZER);
      await receiver.until(run.name, 'ended');
      assert.equal(receiver.about(run.name).length, 3);
      return run;
    },
  ],
  'failed-cloud-teardown': [
    'failed',
    async () => {
      const aws = await startAws();
      stops.push(aws.stop);
      const { subnetIds } = await buildFootprint(aws, 'demo');
      // Someone else's machine holds a subnet.
      await createInstance(aws.admin, subnetIds[0] as string);

      const [group, kind, namespace] = ['hypershift.openshift.io', 'HostedCluster', 'clusters'];
      const [apiVersion, finalizer] = [`${group}/v1beta1`, `${group}/finalizer`];
      await cluster.installCrd({ group, kind, versions: ['v1beta1'] });
      await createNamespace(namespace);
      const rolesRef = { ingressARN: `arn:aws:iam::${ACCOUNT}:role/demo-openshift-ingress` };
      const platform = { type: 'AWS', aws: { region: REGION, rolesRef } };
      await cluster.create({
        apiVersion,
        kind,
        metadata: { namespace, name: 'demo', finalizers: [finalizer] },
        spec: { infraID: 'demo', dns: { baseDomain: 'example.test' }, platform },
      });
      stops.push((await startOperator(cluster, { apiVersion, kind, finalizer, delayMs: 1500 })).stop);
      const target = { type: 'hypershift', platform: 'aws', name: 'demo' } as const;
      return destroy({ target, autoApprove: true, gracePeriod: '10s', giveUpAfter: '8s' }, aws.env);
    },
  ],
  'eks-cluster': [
    'succeeded',
    async () => {
      // The run empties its cluster, so it gets one of its own.
      const [aws, own] = await Promise.all([startAws(), startControlPlane()]);
      const secrets = { [aws.env.AWS_ACCESS_KEY_ID]: aws.env.AWS_SECRET_ACCESS_KEY };
      const endpoint = await startEndpoint(own, { clusterId: 'demo', region: REGION, secrets });
      const controllers = await startControllers(connect(own));
      stops.push(controllers.stop, async () => endpoint.stop(), own.stop, aws.stop);
      const described = { endpoint: endpoint.url, certificateAuthority: { data: endpoint.certificateAuthority } };
      await fillCluster(connect(own), await buildEksFootprint(aws, 'demo', { cluster: described }));
      aws.proxy.intercept('eks:DeleteCluster', (call, next) => next(call).finally(endpoint.goDown));
      // It continues as new once it has finished with the API server.
      const env = { ...aws.env, WINDDOWN_HISTORY_EVENTS: '100' };
      return destroy({ target: { type: 'eks', name: 'demo', region: REGION }, autoApprove: true }, env);
    },
  ],
};

/** One event on each line, so that a history can be read and compared. */
const format = (history: RunExport): string =>
  `${JSON.stringify(history).replaceAll('{"eventId":', '\n{"eventId":')}\n`;

try {
  await cluster.installCrd({ group: 'example.com', kind: 'Database' });
  const asked = process.argv.slice(2);
  for (const name of asked.length > 0 ? asked : Object.keys(SCENARIOS)) {
    const [phase, record] = SCENARIOS[name] ?? assert.fail(`scenarios are ${Object.keys(SCENARIOS).join(', ')}`);
    const run = await record();
    const receipt = await run.wait();
    assert.equal(receipt.phase, phase, `${name}: ${JSON.stringify(receipt.blockers)}`);
    writeFileSync(
      new URL(`../test/histories/${name}.json`, import.meta.url),
      format(await run.export({ withSteps: false })),
    );
    console.log(`Recorded ${name}`);
  }
} finally {
  await sandbox.remove();
  for (const stop of stops) await stop();
  await controlPlane.stop();
}
