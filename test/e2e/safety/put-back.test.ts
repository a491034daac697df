import { expect, it } from 'vitest';
import { startApiProxy } from '../../support/api-proxy.ts';
import * as make from '../../support/builders.ts';
import { cluster, controlPlane, unique, user } from '../../support/e2e.ts';

it('blocks on an object that keeps being put back, names its manager, and ends once that stops', async (context) => {
  const namespace = await cluster.namespace();
  const settings = make.configMap('settings', { namespace, labels: { app: 'shop' } });
  const putBack = () =>
    cluster.request('POST', `/api/v1/namespaces/${namespace}/configmaps?fieldManager=restorer`, settings);
  await putBack();
  // Through the proxy the manager always wins the race with the run's last look.
  const proxy = await startApiProxy(controlPlane, ({ method }) =>
    method === 'DELETE' ? { after: async () => void (await putBack()) } : undefined,
  );
  context.onTestFinished(proxy.stop);
  const args = ['destroy', '-l', 'app=shop', '-n', namespace, '--yes', '-o', 'json', '--kubeconfig', proxy.kubeconfig];

  const blocked = await user.run(args);
  expect(blocked.code, blocked.stderr).toBe(4);
  expect(blocked.json.blockers).toMatchObject([
    { cause: 'recreated', message: expect.stringContaining('by restorer') },
  ]);

  proxy.hook = undefined;
  expect((await user.run([...args, '--wait'])).code).toBe(0);
  expect(await cluster.exists(settings)).toBe(false);
});

it.for([
  ['clusterrole-aggregation-controller', [], false],
  ['clusterrole-aggregation-controller', [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }], false],
  ['someone-else', [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }], true],
] as const)(
  'tells whether a ClusterRole that %s applies again with %j stays',
  async ([manager, rules, stays], context) => {
    const role = await cluster.create(make.clusterRole(unique('aggregated')));
    const { name } = role.metadata;
    const path = `/apis/rbac.authorization.k8s.io/v1/clusterroles/${name}?fieldManager=${manager}&force=true`;
    const applied = make.clusterRole(name, rules.length > 0 ? { body: { rules } } : {});
    const proxy = await startApiProxy(controlPlane, ({ method }) => {
      if (method !== 'DELETE') return undefined;
      proxy.hook = undefined;
      return {
        after: async () => void (await cluster.request('PATCH', path, applied, 'application/apply-patch+yaml')),
      };
    });
    context.onTestFinished(proxy.stop);

    const { code, json } = await user.run([
      'destroy',
      `clusterrole/${name}`,
      '--yes',
      '-o',
      'json',
      '--kubeconfig',
      proxy.kubeconfig,
    ]);

    expect([code, json.objects.some(({ reason }) => reason.startsWith('recreated by'))]).toEqual([0, !stays]);
    expect(await cluster.exists(role)).toBe(stays);
  },
);
