import { expect } from 'vitest';
import * as make from '../../../support/builders.ts';
import { cluster, eventually } from '../../../support/e2e.ts';
import { remaining } from '../../safety/scene.ts';
import { boundClaim, comparable, policyOf } from '../../undo/support.ts';
import type { Guide } from '../support/guide.ts';
import { untilPopulated } from '../support/populated.ts';

export async function follow({ run }: Guide) {
  const namespace = 'wiki';
  const objects = await cluster.apply([
    make.namespace(namespace),
    make.secret('login', { namespace, body: { stringData: { password: 'unguessable' } } }),
    make.configMapIn(namespace, 'settings', { body: { data: { theme: 'dark' } } }),
  ]);
  const { claim, volume } = await boundClaim(namespace, 'Delete', 'pages');
  await untilPopulated(namespace);
  const before = await comparable(objects);

  await run('--undo-for');
  expect(await remaining([...objects, claim])).toEqual([]);
  expect(await policyOf(volume)).toBe('Retain');

  await run('--only');
  expect(await remaining([...objects, claim])).toEqual(['Namespace/wiki', 'Secret/login']);

  await run('winddown undo');
  expect(await comparable(objects)).toEqual(before);
  expect((await cluster.get(volume))?.spec.claimRef.uid).toBe((await cluster.get(claim))?.metadata.uid);
  expect(await policyOf(volume)).toBe('Delete');

  await run('--discard');
  await eventually(async () => (await cluster.get(claim))?.status.phase === 'Bound');
  expect(await comparable(objects)).toEqual(before);
}
