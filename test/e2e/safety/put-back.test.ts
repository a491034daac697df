import { expect, it } from 'vitest';
import { startApiProxy } from '../../support/api-proxy.ts';
import * as make from '../../support/builders.ts';
import { cluster, controlPlane, user } from '../../support/e2e.ts';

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
