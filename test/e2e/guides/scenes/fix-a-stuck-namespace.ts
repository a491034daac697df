import { expect } from 'vitest';
import * as make from '../../../support/builders.ts';
import { cluster, eventually } from '../../../support/e2e.ts';
import { operate, remaining } from '../../safety/scene.ts';
import { deployment, stuck } from '../../why/support.ts';
import type { Guide } from '../support/guide.ts';

/** Deletes a namespace as kubectl would, while a finalizer that this manager set holds a ConfigMap in it. */
async function stuckNamespace(name: string, finalizer: string, manager: string) {
  const namespace = await cluster.create(make.namespace(name));
  const held = await stuck(make.configMapIn(name, 'schedule', { finalizers: [finalizer] }), manager);
  await cluster.remove(namespace);
  await eventually(async () => !!(await cluster.get(namespace))?.status.conditions);
  return [namespace, held];
}

export async function follow({ run }: Guide, context) {
  await cluster.create(make.namespace('backups'));
  const workload = await cluster.create(deployment('backups', 'nightly-backup', 0));
  const finalizer = 'example.com/backup';
  const [reports, legacy] = await Promise.all([
    stuckNamespace('reports', finalizer, 'nightly-backup'),
    stuckNamespace('legacy', 'example.com/archive', 'archiver'),
  ]);

  await run('winddown why namespace reports');
  await run('kubectl scale');
  expect((await cluster.get(workload))?.spec.replicas).toBe(1);
  // There is no kubelet to start its Pod.
  const operator = await operate(context, { apiVersion: 'v1', kind: 'ConfigMap', finalizer, namespace: 'reports' });
  await run('winddown destroy namespace reports');
  expect(operator.cleaned).toEqual(['reports/schedule']);
  expect(await remaining(reports)).toEqual([]);

  await run('winddown destroy namespace legacy', 4);
  expect(await remaining(legacy)).toHaveLength(2);
  await run('winddown force');
  await run('winddown status');
  expect(await remaining(legacy)).toEqual([]);
}
