import pMap from 'p-map';
import { expect, it, onTestFinished } from 'vitest';
import { UnavailableError, Winddown } from '../../../src/client.ts';
import { startApiProxy } from '../../support/api-proxy.ts';
import { cluster, controlPlane, eventually } from '../../support/e2e.ts';
import { startTemporal } from '../../support/temporal.ts';
import { configMap, logLines, requestFor } from './support.ts';

it('finishes 100 runs on three workers while one is killed', { timeout: 300_000 }, async () => {
  const [temporal, namespace] = await Promise.all([startTemporal(), cluster.namespace()]);
  // The doomed worker's DELETEs go unanswered, so that it surely dies in the middle of steps.
  let unanswered = 0;
  const proxy = await startApiProxy(controlPlane, ({ method }) =>
    method === 'DELETE' ? new Promise(() => unanswered++) : undefined,
  );
  onTestFinished(async () => {
    await temporal.stop();
    await proxy.stop();
  });
  const [doomed, ...others] = await Promise.all(
    [proxy, controlPlane, controlPlane].map(({ kubeconfig }) => temporal.startWorker({ KUBECONFIG: kubeconfig })),
  );
  const [bystander, ...maps] = await pMap(Array(101), () => configMap(namespace), { concurrency: 10 });

  const client = new Winddown({ env: temporal.env, ignoreKubeconfig: true });
  // On an overloaded machine a start may time out, and is repeated as any caller would. The first may have done the work.
  const repeated = new Set();
  const start = (map) =>
    client.destroy(requestFor(map, { autoApprove: true })).catch((error) => {
      if (!(error instanceof UnavailableError) || repeated.has(map)) throw error;
      repeated.add(map);
      return start(map);
    });
  const [receipts] = await Promise.all([
    pMap(maps, async (map) => (await start(map)).wait(), { concurrency: 12 }),
    eventually(() => unanswered >= 3, 120_000).then(doomed.kill),
  ]);

  expect(receipts).toMatchObject(
    maps.map((map) => ({
      phase: 'succeeded',
      objects: [repeated.has(map) ? { name: map.metadata.name } : { uid: map.metadata.uid, outcome: 'deleted' }],
    })),
  );
  const left = (await cluster.list('v1', 'ConfigMap', namespace)).map(({ metadata }) => metadata.name);
  expect(left.filter((name) => name.startsWith('map-'))).toEqual([bystander.metadata.name]);
  const steps = others.map((worker) => logLines(worker.log()).filter(({ msg }) => msg === 'Step'));
  expect(steps.map(({ length }) => length > 0)).toEqual([true, true]);
  expect(steps.flat().filter(({ attempt }) => attempt > 1).length).toBeGreaterThanOrEqual(3);
});
