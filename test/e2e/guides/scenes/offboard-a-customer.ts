import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import * as make from '../../../support/builders.ts';
import { cluster, controlPlane, fieldOf, user } from '../../../support/e2e.ts';
import { helmFor } from '../../../support/helm.ts';
import { label, remaining, standing } from '../../safety/scene.ts';
import type { Guide } from '../support/guide.ts';
import { untilPopulated } from '../support/populated.ts';

export async function follow({ run, folder }: Guide) {
  const namespace = 'customer-42';
  const certificateOf = (customer) =>
    make.secret(`customer-${customer}-tls`, { namespace: 'gateway', labels: { customer } });
  const inRelease = [make.service('storefront', { namespace }), make.configMapIn(namespace, 'storefront')];
  const theirs = [make.namespace(namespace), make.claim('uploads', { namespace }), certificateOf('42')];
  await cluster.apply([make.namespace('gateway'), ...theirs, certificateOf('43')]);
  await (await helmFor(controlPlane.kubeconfig, namespace, user.folder)).install(inRelease, { name: 'storefront' });
  await untilPopulated(namespace);
  const all = [...theirs, ...inRelease, certificateOf('43')];

  await run('--detach');
  await run('winddown plan');
  expect(await standing(all)).toEqual(all.map(label));

  await run('winddown approve');
  await run('winddown status');
  expect(await remaining(all)).toEqual([label(certificateOf('43'))]);

  await run('receipt.json');
  const receipt = JSON.parse(readFileSync(join(folder, 'receipt.json'), 'utf8'));
  expect(receipt).toMatchObject({ phase: 'succeeded', reason: 'Offboard customer 42, ticket 4711' });
  expect(fieldOf(receipt, 'outcome')).toMatchObject(
    Object.fromEntries([...theirs, ...inRelease].map((object) => [label(object), 'deleted'])),
  );
}
