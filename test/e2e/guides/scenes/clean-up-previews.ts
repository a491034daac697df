import { expect } from 'vitest';
import { startApiProxy } from '../../../support/api-proxy.ts';
import * as make from '../../../support/builders.ts';
import { cluster, controlPlane } from '../../../support/e2e.ts';
import { remaining, standing } from '../../safety/scene.ts';
import type { Guide } from '../support/guide.ts';
import { untilPopulated } from '../support/populated.ts';

const OLD = ['pr-87', 'pr-90', 'pr-93', 'pr-metrics'];

/** The API server sets creation times itself, so a proxy makes the old namespaces look ten days old in lists. */
async function backdate({ method, url, watch }) {
  if (method !== 'GET' || watch || !/^\/api\/v1\/namespaces\?.*labelSelector/.test(url)) return;
  const reply = await cluster.request('GET', url);
  for (const { metadata } of reply.body.items)
    if (OLD.includes(metadata.name)) metadata.creationTimestamp = new Date(Date.now() - 10 * 86_400_000).toISOString();
  return reply;
}

export async function follow({ run, useKubeconfig }: Guide, { onTestFinished }) {
  const previews = ['pr-87', 'pr-90', 'pr-93', 'pr-101', 'pr-102'];
  const namespaces = [
    ...previews.map((name) => make.namespace(name, { labels: { env: 'preview' } })),
    make.namespace('pr-metrics', { labels: { env: 'production' } }),
  ];
  const services = namespaces.map(({ metadata }) => make.service('web', { namespace: metadata.name }));
  await cluster.apply([...namespaces, ...services]);
  await Promise.all(previews.map((name) => untilPopulated(name)));
  const proxy = await startApiProxy(controlPlane, backdate);
  onTestFinished(proxy.stop);
  useKubeconfig(proxy.kubeconfig);

  await run('winddown destroy namespace pr-101');
  expect(await remaining([make.namespace('pr-101')])).toEqual([]);

  await run('kubectl label');
  await run('winddown plan');
  expect(await standing(namespaces)).toHaveLength(5);

  await run('--each --yes');
  expect(await remaining(namespaces)).toEqual(['Namespace/pr-93', 'Namespace/pr-102', 'Namespace/pr-metrics']);
  expect(await standing(services)).toHaveLength(3);
}
