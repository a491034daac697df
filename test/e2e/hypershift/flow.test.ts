import { beforeAll, describe, it } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import * as make from '../../support/builders.ts';
import { cluster, destroy, eventually, fieldOf, unique, user } from '../../support/e2e.ts';
import {
  apiVersion,
  CLEANUP_ANNOTATION,
  createHostedCluster,
  createNodePool,
  createSecret,
  installCrds,
  OPERATOR_FINALIZER,
  OUR_FINALIZER,
  ownedBy,
  startHypershiftOperator,
  wordsFor,
} from './hosted-cluster.ts';
import { azureSite } from './sites.ts';

beforeAll(installCrds);

const ROLE = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: destroyer }
rules:
  - { apiGroups: [hypershift.openshift.io], resources: [hostedclusters], verbs: [get, list, patch, delete] }
  - { apiGroups: [hypershift.openshift.io, ""], resources: [nodepools, secrets], verbs: [get, list, delete] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: destroyer }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: destroyer }
subjects: [{ kind: ServiceAccount, name: destroyer }]
`;

const finalizersOf = async (object) => (await cluster.get(object)).metadata.finalizers;
const letGo = (object, finalizers = []) => cluster.patch(object, { metadata: { finalizers } });
const blocked = { until: ({ phase }) => phase === 'blocked' };

/** A cluster on Azure, whose operator does nothing until the test says so. */
async function onAzure(onFinished, metadata = {}) {
  const [namespace, name] = [await cluster.namespace(), unique('c')];
  const site = await azureSite(name, { onFinished });
  const root = await createHostedCluster(namespace, name, site.spec, metadata);
  const words = ['destroy', ...wordsFor('azure', root), ...site.flags, '--yes', '-o', 'json'];
  return {
    namespace,
    name,
    site,
    root,
    whole: site.left(),
    destroy: (...more) => user.run([...words, ...more], { env: site.env }),
    handle: (run) => new Winddown({ env: { ...user.env, ...site.env } }).run(run),
  };
}

describe.concurrent('a platform without a teardown', () => {
  it('gets no finalizer, and loses its own node pools and Secrets only', async ({ expect, onTestFinished }) => {
    const namespace = await cluster.namespace();
    const roots = [await createHostedCluster(namespace, 'demo'), await createHostedCluster(namespace, 'demo-2')];
    const pools = await Promise.all(roots.map((root) => createNodePool(root)));
    const secrets = [await createSecret(namespace, 'demo'), await createSecret(namespace, 'demo-2')];
    const seen = [];
    await startHypershiftOperator(namespace, { cleanup: ({ metadata }) => seen.push(metadata) }, onTestFinished);

    const first = await destroy(...wordsFor('none', roots[0]));
    expect(first.code, first.stderr).toBe(0);
    const standing = await Promise.all([...roots, ...pools, ...secrets].map(cluster.exists));
    expect(standing).toEqual([false, true, false, true, false, true]);
    expect(seen[0]).toMatchObject({ finalizers: [OPERATOR_FINALIZER], annotations: { [CLEANUP_ANNOTATION]: 'true' } });

    expect((await destroy(...wordsFor('none', roots[1]), '--destroy-cloud-resources=false')).code).toBe(0);
    expect(seen.at(-1)).toMatchObject({ name: 'demo-2' });
    expect(seen.at(-1).annotations).toBeUndefined();
  });

  it('with the grace annotation, is done once the destroyed condition is True', async ({ expect }) => {
    const namespace = await cluster.namespace();
    const annotations = { 'hypershift.openshift.io/destroy-grace-period': '1h' };
    const root = await createHostedCluster(namespace, 'demo', {}, { annotations });
    const secret = await createSecret(namespace, 'demo');
    await cluster.create({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { namespace, name: 'own', ...ownedBy(root) },
    });
    const condition = { type: 'HostedClusterDestroyed', reason: 'Test', message: '', lastTransitionTime: new Date() };
    const report = (status) => cluster.patchStatus(root, { status: { conditions: [{ ...condition, status }] } });
    await report('False');

    const { code, json, stderr } = await destroy(...wordsFor('none', root), '--cluster-grace-period', '0');
    expect(code, stderr).toBe(4);
    expect(await cluster.exists(secret)).toBe(true);
    await report('True');
    const receipt = await new Winddown({ env: user.env }).run(json.run).wait();
    expect(receipt.phase).toBe('succeeded');
    expect(fieldOf(receipt, 'outcome')).toMatchObject({
      'HostedCluster/demo': 'terminating',
      'Secret/demo-key': 'deleted',
    });
    expect(await finalizersOf(root)).toEqual([OPERATOR_FINALIZER]);
  });

  it('needs no more than the documented Role', async ({ expect, onTestFinished }) => {
    const namespace = await cluster.namespace();
    const root = await createHostedCluster(namespace, 'demo');
    const objects = [root, await createNodePool(root), await createSecret(namespace, 'demo')];
    await startHypershiftOperator(namespace, {}, onTestFinished);
    const token = await cluster.serviceAccountToken(namespace, 'destroyer');
    await cluster.apply(ROLE, namespace);
    const { code, stderr } = await destroy(...wordsFor('none', root), '--kubeconfig', cluster.kubeconfigFor({ token }));
    expect(code, stderr).toBe(0);
    expect(await Promise.all(objects.map(cluster.exists))).toEqual([false, false, false]);
  });

  it('loses the finalizer that an interrupted hypershift left', async ({ expect }) => {
    const root = await createHostedCluster(await cluster.namespace(), 'demo', {}, { finalizers: [OUR_FINALIZER] });
    await cluster.remove(root);
    expect((await destroy(...wordsFor('none', root))).code).toBe(0);
    expect(await cluster.exists(root)).toBe(false);
  });
});

describe.concurrent('a platform with a teardown', () => {
  it('cancelled after the DELETE, keeps its finalizer until a rerun finishes', async ({ expect, onTestFinished }) => {
    const { site, root, whole, destroy, handle } = await onAzure(onTestFinished);
    const { code, json, stderr } = await destroy('--cluster-grace-period=.5s');
    expect(code, stderr).toBe(4);
    expect(JSON.stringify(json.blockers)).toContain(OPERATOR_FINALIZER);

    const { notes } = await handle(json.run).cancel();
    expect(notes).toEqual([expect.stringContaining('run the same destroy again')]);
    expect(await finalizersOf(root)).toEqual([OPERATOR_FINALIZER, OUR_FINALIZER]);
    expect(site.left()).toEqual(whole);

    await letGo(root, [OUR_FINALIZER]);
    expect((await destroy()).code).toBe(0);
    expect([site.left(), await cluster.exists(root)]).toEqual([[], false]);
  });

  it('cancelled before the DELETE, is as it was', async ({ expect, onTestFinished }) => {
    const { namespace, site, root, whole, destroy, handle } = await onAzure(onTestFinished);
    const rule = { apiGroups: [apiVersion.split('/')[0]], apiVersions: ['*'], resources: ['hostedclusters'] };
    const webhook = await cluster.create({
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingWebhookConfiguration',
      metadata: { name: namespace },
      webhooks: [
        {
          name: 'no-delete.example.test',
          clientConfig: { service: { namespace, name: 'absent' } },
          namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
          rules: [{ ...rule, operations: ['DELETE'] }],
          sideEffects: 'None',
          admissionReviewVersions: ['v1'],
        },
      ],
    });
    onTestFinished(() => cluster.remove(webhook));
    const path = `/apis/${apiVersion}/namespaces/${namespace}/hostedclusters/${root.metadata.name}`;
    await eventually(async () => (await cluster.request('DELETE', path, { dryRun: ['All'] })).status === 500);

    const { json } = await destroy('--detach');
    await eventually(async () => (await finalizersOf(root)).includes(OUR_FINALIZER), 80_000);
    expect((await handle(json.run).cancel()).phase).toBe('cancelled');
    const { finalizers, annotations, deletionTimestamp } = (await cluster.get(root)).metadata;
    expect([finalizers, annotations, deletionTimestamp]).toEqual([[OPERATOR_FINALIZER], undefined, undefined]);
    expect(site.left()).toEqual(whole);
  });

  it('already terminating, may vanish, but a successor keeps the cloud', async ({ expect, onTestFinished }) => {
    const { namespace, name, site, root, whole, destroy, handle } = await onAzure(onTestFinished);
    await cluster.remove(root);
    const { json } = await destroy('--cluster-grace-period', '0');
    expect(json.notes).toEqual([expect.stringContaining(`--infra-id ${name}`)]);
    const run = handle(json.run);
    await run.pause();
    await letGo(root);
    const successor = await createHostedCluster(namespace, name, site.spec, { finalizers: [] });
    await run.resume();
    await eventually(async () => expect((await run.wait(blocked)).blockers).toMatchObject([{ cause: 'infra-id' }]));
    expect(site.left()).toEqual(whole);
    expect((await cluster.get(successor)).metadata).toEqual(successor.metadata);

    await cluster.remove(successor);
    await run.resume();
    expect((await run.wait()).phase).toBe('succeeded');
    expect(site.left()).toEqual([]);
  });

  it('--force strips only its own objects, says so, and hides no failed teardown', async ({
    expect,
    onTestFinished,
  }) => {
    const { namespace, name, site, root, destroy, handle } = await onAzure(onTestFinished);
    const held = { finalizers: [OPERATOR_FINALIZER] };
    const pool = await createNodePool(root, { ...held, ...ownedBy(root) });
    const otherPool = await createNodePool(await createHostedCluster(namespace, `${name}-2`), held);
    await cluster.remove(otherPool);
    const [controlPlane] = await cluster.apply({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: `${namespace}-${name}` },
    });
    const group = `${name}.cluster.x-k8s.io`;
    await cluster.installCrd({ group, kind: 'Machine' });
    const metadata = {
      namespace: controlPlane.metadata.name,
      name: 'worker',
      finalizers: ['cluster.x-k8s.io/machine'],
    };
    await cluster.create({ apiVersion: `${group}/v1`, kind: 'Machine', metadata });
    const pause = site.server.pauseAt(/^DELETE/, 'before');
    void pause.reached.then(() => {
      site.server.expireCredentials();
      pause.release();
    });

    const { code, json, stderr } = await destroy('--force', '--cluster-grace-period', '1s');
    expect([code, json?.blockers[0]?.cause], stderr).toEqual([4, 'credentials']);
    expect(await finalizersOf(root)).toEqual([OUR_FINALIZER]);
    expect(await Promise.all([pool, controlPlane].map(cluster.exists))).toEqual([false, false]);

    site.server.renewCredentials();
    await handle(json.run).resume();
    const receipt = await handle(json.run).wait();
    expect([receipt.phase, site.left()]).toEqual(['succeeded', []]);
    expect(fieldOf(receipt, 'outcome')).toMatchObject({
      [`HostedCluster/${name}`]: 'forced',
      [`NodePool/${name}-workers`]: 'forced',
      'Machine/worker': 'forced',
    });
    expect(receipt.notes.join('\n')).toMatch(/removes cluster\.x-k8s\.io\/machine from Machine .*leaked/);
    expect(await finalizersOf(otherPool)).toEqual([OPERATOR_FINALIZER]);
  });

  it('leaves the finalizer of a machine that no teardown would delete, and blocks on it', async ({
    expect,
    onTestFinished,
  }) => {
    const { namespace, name, destroy, handle } = await onAzure(onTestFinished);
    await cluster.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: `${namespace}-${name}` } });
    const group = `${name}.cluster.x-k8s.io`;
    await cluster.installCrd({ group, kind: 'OpenStackMachine' });
    const finalizers = ['openstackmachine.infrastructure.cluster.x-k8s.io/machine'];
    const metadata = { namespace: `${namespace}-${name}`, name: 'worker', finalizers };
    const machine = await cluster.create({ apiVersion: `${group}/v1`, kind: 'OpenStackMachine', metadata });

    const { code, json, stderr } = await destroy('--force', '--cluster-grace-period', '1s', '--grace-period', '2s');
    expect(code, stderr).toBe(4);
    expect(JSON.stringify(json.blockers)).toContain('OpenStackMachine');
    expect(await finalizersOf(machine)).toEqual(finalizers);
    await handle(json.run).cancel();
  });
});

it.concurrent('names the object that holds the control-plane namespace', async ({ expect }) => {
  const namespace = await cluster.namespace();
  const root = await createHostedCluster(namespace, 'demo', undefined, { finalizers: [OPERATOR_FINALIZER] });
  const controlPlane = await cluster.create(make.namespace(`${namespace}-demo`));
  await cluster.create(make.configMapIn(`${namespace}-demo`, 'machine', { finalizers: ['example.com/cloud'] }));
  await cluster.remove(controlPlane);

  const { code, json } = await destroy(...wordsFor('none', root), '--grace-period', '2s');
  await new Winddown({ env: user.env }).run(json.run).cancel();
  expect(code).toBe(4);
  expect(JSON.stringify(json.blockers)).toContain(`ConfigMap ${namespace}-demo/machine`);
});
