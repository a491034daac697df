import { expect } from 'vitest';
import * as make from '../../../support/builders.ts';
import { schemalessCrd } from '../../../support/cluster.ts';
import { cluster, controlPlane, user } from '../../../support/e2e.ts';
import { helmFor } from '../../../support/helm.ts';
import { label, operate, remaining, standing, untilThereAre } from '../../safety/scene.ts';
import type { Guide } from '../support/guide.ts';

const GROUP = 'postgres.example.com';

export async function follow({ run }: Guide, context) {
  await cluster.apply(['postgres-system', 'billing'].map((name) => make.namespace(name)));
  const [name, namespace] = ['postgres-operator', 'postgres-system'];
  const account = make.serviceAccount(name, { namespace });
  const role = make.clusterRole(name, { body: { rules: [{ apiGroups: [GROUP], resources: ['*'], verbs: ['*'] }] } });
  const workload = make.deployment(name, { namespace, body: make.replicated(name, { serviceAccountName: name }) });
  const parts = [account, role, make.binding(role, account), workload];
  const crd = schemalessCrd({ group: GROUP, kind: 'Postgres', plural: 'postgreses' });
  await cluster.create(crd);
  await (await helmFor(controlPlane.kubeconfig, namespace, user.folder)).install(parts, { name, crds: [crd] });
  await untilThereAre(1, 'v1', 'Pod', namespace);

  const served = { apiVersion: `${GROUP}/v1`, kind: 'Postgres', finalizer: `${GROUP}/cleanup` };
  const fields = { namespace: 'billing', finalizers: [served.finalizer] };
  const database = await cluster.create(make.kind(served.apiVersion, served.kind)('invoices', fields));
  const operator = await operate(context, { ...served, needs: parts });

  await run('winddown plan helm', 3);
  expect(await standing([...parts, crd, database])).toEqual([...parts, crd, database].map(label));

  await run('--delete-crds');
  expect(operator.cleaned).toEqual(['billing/invoices']);
  expect(await remaining([...parts, crd, make.namespace('billing')])).toEqual(['Namespace/billing']);
  expect(await cluster.list('v1', 'Secret', namespace)).toEqual([]);
}
