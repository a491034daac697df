import { expect, it } from 'vitest';
import * as make from '../../support/builders.ts';
import { cluster, destroy, eventually, fieldOf, plan, unique } from '../../support/e2e.ts';
import { label, remaining, standing, untilThereAre, withManifests } from './scene.ts';

async function webChart() {
  const namespace = unique('web');
  const spec = {
    defaultBackend: { service: { name: 'web', port: { number: 443 } } },
    tls: [{ secretName: 'web-tls' }],
  };
  const objects = [
    make.namespace(namespace),
    make.deployment('web', { namespace }),
    make.service('web', { namespace }),
    make.kind('networking.k8s.io/v1', 'Ingress')('web', { namespace, body: { spec } }),
    make.job('migrate', { namespace }),
  ];
  await cluster.apply(objects);
  // As cert-manager and a leader election would leave them: neither is in the chart.
  await cluster.apply([make.secret('web-tls'), make.kind('coordination.k8s.io/v1', 'Lease')('leader')], namespace);
  await untilThereAre(2, 'v1', 'Pod', namespace);
  await untilThereAre(1, 'v1', 'Endpoints', namespace);
  return { namespace, objects };
}

it.concurrent('removes a web chart and its own Namespace with no flag', async () => {
  const { objects } = await webChart();

  const result = await withManifests('destroy', objects);

  expect(result.code, result.stderr).toBe(0);
  expect(fieldOf(result.json, 'reason')['Secret/web-tls']).toMatch(/^TLS Secret of Ingress/);
  expect(new Set(Object.values(fieldOf(result.json, 'outcome')))).toEqual(new Set(['deleted']));
  expect(await remaining(objects)).toEqual([]);
});

it.concurrent("keeps the chart's Namespace if it holds someone else's object", async () => {
  const { namespace, objects } = await webChart();
  const [theirs] = await cluster.apply(make.configMap('theirs'), namespace);

  const result = await withManifests('destroy', objects);

  expect(result.code, result.stderr).toBe(0);
  expect(await remaining([...objects, theirs])).toEqual([label(objects[0]), label(theirs)]);
  expect(await cluster.list('v1', 'Pod', namespace)).toEqual([]);
});

it.concurrent('removes a preview namespace with a StatefulSet and its claims with no flag', async () => {
  const namespace = await cluster.namespace('preview');
  await cluster.apply([make.statefulSet('db', {}, { replicas: 2 }), make.service('db')], namespace);
  await untilThereAre(2, 'v1', 'PersistentVolumeClaim', namespace);

  const result = await destroy('namespace', namespace);

  expect(result.code, result.stderr).toBe(0);
  expect(result.json.objects.filter(({ dataLoss }) => dataLoss).map(({ name }) => name)).toEqual([
    'data-db-0',
    'data-db-1',
  ]);
  expect(await cluster.exists(make.namespace(namespace))).toBe(false);
});

it.concurrent('has one digest through Pod churn, and --expect-plan refuses another', async () => {
  const namespace = await cluster.namespace();
  const labels = { app: 'web' };
  const objects = await cluster.apply([make.deployment('web', { labels }), make.service('web', { labels })], namespace);
  const [first] = await untilThereAre(1, 'v1', 'Pod', namespace);
  const target = ['-l', 'app=web', '-n', namespace];
  const { digest } = (await plan(...target)).json;

  await cluster.remove(first);
  await cluster.patch(objects[0], { spec: { replicas: 3 } });
  await eventually(async () => !(await cluster.exists(first)));
  await untilThereAre(3, 'v1', 'Pod', namespace);
  expect((await plan(...target)).json.digest).toBe(digest);

  const [added] = await cluster.apply(make.configMap('added', { labels }), namespace);
  const refused = await destroy(...target, '--expect-plan', digest);
  expect([refused.code, refused.json.blockers[0].cause]).toEqual([3, 'plan-changed']);
  expect(await standing([...objects, added])).toHaveLength(3);

  await cluster.remove(added);
  expect((await destroy(...target, '--expect-plan', digest)).code).toBe(0);
  expect(await remaining(objects)).toEqual([]);
  expect(await cluster.list('v1', 'Pod', namespace)).toEqual([]);
});

it.concurrent("leaves the cluster's own fixtures out of a negative selector", async () => {
  const namespace = await cluster.namespace();
  const objects = await cluster.apply(
    [make.secret('prod', { labels: { tier: 'prod' } }), make.secret('other')],
    namespace,
  );
  await untilThereAre(1, 'v1', 'ServiceAccount', namespace);

  const result = await destroy('-l', 'tier!=prod', '-n', namespace);

  expect([result.code, fieldOf(result.json, 'outcome')]).toEqual([0, { 'Secret/other': 'deleted' }]);
  expect(await remaining(objects)).toEqual(['Secret/prod']);
});

it.concurrent.for(['background', 'foreground', 'orphan'])('follows --cascade %s', async (mode) => {
  const namespace = await cluster.namespace();
  const [web] = await cluster.apply(make.deployment('web'), namespace);
  const pods = await untilThereAre(1, 'v1', 'Pod', namespace);
  const dependents = [...(await cluster.list('apps/v1', 'ReplicaSet', namespace)), ...pods];

  const result = await destroy('deploy/web', '-n', namespace, '--cascade', mode);

  expect(result.code, result.stderr).toBe(0);
  expect(result.json.objects).toHaveLength(mode === 'orphan' ? 1 : 3);
  expect(await remaining([web, ...dependents])).toEqual(mode === 'orphan' ? dependents.map(label) : []);
});
