import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { configMapIn } from '../../support/builders.ts';
import { cluster, eventually, unique, user } from '../../support/e2e.ts';
import { findProgram } from '../../support/programs.ts';
import { startReceiver } from '../../support/receiver.ts';
import { BIN } from '../../support/sandbox.ts';
import { startTemporal } from '../../support/temporal.ts';
import { installChart, secretKey } from './chart.ts';
import {
  configMap,
  confinedKubeconfig,
  inRepository,
  killStarted,
  requestFor,
  startApi,
  startNode,
  TOKEN,
  urlIn,
} from './support.ts';

const run = promisify(execFile);

const TEAM_TOKEN = 'the-token-of-the-team';
const RBAC = 'rbac.authorization.k8s.io';

describe.concurrent('deployment', () => {
  it('installs the chart, works as its values say, and destroys the release', async ({ onTestFinished }) => {
    const [temporal, receiver, team] = await Promise.all([startTemporal(), startReceiver(), cluster.namespace()]);
    onTestFinished(() => {
      killStarted();
      receiver.stop();
      return temporal.stop();
    });
    const release = await installChart(
      {
        temporal: { address: temporal.address, taskQueue: 'from-the-chart' },
        profiles: {
          clusters: { staging: { kubeconfig: secretKey('kubeconfig') } },
          clouds: {
            sandbox: { env: { AWS_REGION: 'eu-west-1', KEY: secretKey('key') }, files: { a: secretKey('key') } },
          },
        },
        integrations: [{ name: 'acme', description: 'The Acme database operator' }],
        notifications: {
          baseUrl: 'https://winddown.example.com',
          receivers: [{ url: secretKey('url'), secret: secretKey('key') }],
        },
        undo: { key: secretKey('key'), claimName: 'undo' },
        api: {
          adminToken: secretKey('admin'),
          tokens: [{ name: 'team', token: secretKey('team'), profiles: ['staging'], namespaces: [team] }],
        },
      },
      {
        admin: TOKEN,
        team: TEAM_TOKEN,
        key: 'k'.repeat(64),
        url: receiver.url,
        kubeconfig: readFileSync(await confinedKubeconfig(cluster, team), 'utf8'),
      },
    );
    const [workerPod, apiPod] = await Promise.all([release.container('worker'), release.container('api')]);
    expect(apiPod.env.KUBERNETES_SERVICE_HOST).toBeUndefined();
    const worker = startNode([BIN, ...workerPod.args], workerPod.env);
    const api = await startApi({ WINDDOWN_API_TOKEN: undefined, ...apiPod.env }, apiPod.args.slice(1));
    await worker.logs('"state":"RUNNING"');
    for (const [{ spec }, url] of [
      [workerPod, urlIn(worker.output.stderr)],
      [apiPod, api.url],
    ]) {
      for (const { httpGet } of [spec.livenessProbe, spec.readinessProbe])
        expect((await fetch(url + httpGet.path)).status).toBe(200);
    }

    // It takes lists, a patch to detach the survivor, and deletes inside and outside a namespace.
    const owner = await configMap(await cluster.namespace());
    const { name, namespace, uid } = owner.metadata;
    const survivor = await configMap(namespace, {
      annotations: { 'winddown.dev/keep': 'true' },
      ownerReferences: [{ apiVersion: 'v1', kind: 'ConfigMap', name, uid }],
    });
    const role = await cluster.create({
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRole',
      metadata: { name: unique('role') },
      rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['update'] }],
    });
    const keep = [`configmap/${survivor.metadata.name}`];
    const request = requestFor(owner, { autoApprove: true, keep, undoFor: '1h' });
    request.target.refs.push(`clusterrole/${role.metadata.name}`);
    const receipt = await api.reaches((await api.post('/v1/runs', request)).body.run, 'succeeded');
    expect(receipt).toMatchObject({ cluster: { name: 'in-cluster' }, unread: [] });
    expect([await cluster.exists(owner), await cluster.exists(role)]).toEqual([false, false]);
    expect((await cluster.get(survivor)).metadata.ownerReferences ?? []).toEqual([]);

    const { json, headers } = await receiver.until(receipt.run, 'ended');
    expect(json.data.link).toBe(`https://winddown.example.com/ui/runs/${receipt.run}`);
    expect(headers['webhook-signature']).toMatch(/^v1,/);

    // The role grants `update`, which the worker itself lacks.
    expect(readdirSync(workerPod.volumes.undo)).toEqual([receipt.run]);
    const undo = await api.post(`/v1/runs/${receipt.run}/undo`, { autoApprove: true });
    await api.reaches(undo.body.run, 'succeeded');
    expect([await cluster.exists(owner), (await cluster.get(role)).rules]).toEqual([true, role.rules]);

    const onStaging = { autoApprove: true, profile: 'staging' };
    expect((await api.post('/v1/runs', requestFor(owner, onStaging), TEAM_TOKEN)).status).toBe(403);
    const ofTeam = await configMap(team);
    const allowed = await api.post('/v1/runs', requestFor(ofTeam, onStaging), TEAM_TOKEN);
    expect(await api.reaches(allowed.body.run, 'succeeded')).toMatchObject({ requestedBy: 'team' });
    expect([await cluster.exists(owner), await cluster.exists(ofTeam)]).toEqual([true, false]);

    expect(await Promise.all([worker.stop(), api.stop()])).toEqual([0, 0]);
    await release.expectDestroyed();
  });

  it('confines the workers to the namespaces in the values', async () => {
    const [served, other] = await Promise.all([cluster.namespace(), cluster.namespace()]);
    const release = await installChart({ worker: { rbac: { namespaces: [served] } } });
    const worker = await release.clientOf('worker');
    const statusOf = async (method: string, path: string) => (await worker.request(method, `/api/v1/${path}`)).status;
    await eventually(async () => (await statusOf('DELETE', `namespaces/${served}/configmaps/absent`)) === 404);
    expect(await statusOf('GET', 'namespaces/kube-system')).toBe(200);
    expect(await statusOf('DELETE', `namespaces/${other}/configmaps/absent`)).toBe(403);
    await expect(worker.create(configMapIn(served, 'only-with-undo'))).rejects.toThrow('403');
    await release.expectDestroyed();
  });

  it('has a compose file with ports on loopback and no default token', async () => {
    const program = await findProgram('docker-compose', console.error);
    const args = ['-f', inRepository('docker-compose.yml'), '--env-file', '/dev/null', 'config', '--format', 'json'];
    const config = (env) => run(program, args, { env: { HOME: user.folder, ...env } });
    await expect(config({})).rejects.toThrow('WINDDOWN_API_TOKEN');

    const { services } = JSON.parse((await config({ WINDDOWN_API_TOKEN: 'given' })).stdout);
    expect(services.api.environment.WINDDOWN_API_TOKEN).toBe('given');
    const published = Object.entries(services).flatMap(([name, { ports = [] }]) =>
      ports.map(({ host_ip }) => `${name} ${host_ip}`),
    );
    expect(published.sort()).toEqual(['api', 'temporal', 'temporal-ui', 'worker'].map((name) => `${name} 127.0.0.1`));
  });
});
