import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import * as make from '../../../support/builders.ts';
import { cluster } from '../../../support/e2e.ts';
import { BIN } from '../../../support/sandbox.ts';
import { startTemporal } from '../../../support/temporal.ts';
import { remaining, standing } from '../../safety/scene.ts';
import { containerIn } from '../../service/chart.ts';
import { inRepository, startApi, startNode } from '../../service/support.ts';
import type { Guide } from '../support/guide.ts';
import { untilPopulated } from '../support/populated.ts';

export async function follow({ run, folder, servers }: Guide, { onTestFinished }) {
  const temporal = await startTemporal();
  onTestFinished(temporal.stop);
  symlinkSync(inRepository('charts'), join(folder, 'charts'));
  const [demo, payments] = await cluster.apply(['shop-demo', 'payments'].map((name) => make.namespace(name)));
  await untilPopulated('shop-demo');

  await run('kubectl create namespace');
  await run('kubectl annotate');
  await run('kubectl create secret');
  await run('helm install');

  // There is no kubelet and no cluster DNS, so the Pods run as local processes that are given Temporal's address.
  const [workerPod, apiPod] = await Promise.all(['worker', 'api'].map((name) => containerIn('winddown-system', name)));
  const worker = startNode([BIN, ...workerPod.args], { ...workerPod.env, ...temporal.env });
  onTestFinished(() => worker.stop('SIGKILL'));
  const api = await startApi({ WINDDOWN_API_TOKEN: undefined, ...apiPod.env, ...temporal.env }, apiPod.args.slice(1));
  onTestFinished(() => api.stop('SIGKILL'));
  await worker.logs('"state":"RUNNING"');
  servers['https://winddown.example.com'] = api.url;

  await run('export WINDDOWN_SERVER');
  await run('.data.ci');
  await run('winddown destroy namespace payments', 3);
  await run('winddown destroy namespace shop-demo');

  await run('.data.lead');
  await run('winddown list');
  await run('winddown plan');
  expect(await standing([demo, payments])).toHaveLength(2);
  await run('winddown approve');
  await run('winddown status');
  expect(await remaining([demo, payments])).toEqual(['Namespace/payments']);
}
