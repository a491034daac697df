import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { cluster, fieldOf, user } from '../../support/e2e.ts';

const path = (file) => fileURLToPath(new URL(`../../../examples/own-kind/${file}`, import.meta.url));

it('runs the example', async () => {
  const namespace = await cluster.namespace();
  await cluster.apply(readFileSync(path('crd.yaml'), 'utf8'));
  const objects = await cluster.apply(readFileSync(path('objects.yaml'), 'utf8'), namespace);

  const env = { KUBECONFIG: cluster.kubeconfigFor({ namespace }) };
  const result = await user.run(['destroy', '--request', path('request.yaml'), '--yes', '-o', 'json'], { env });

  expect(result.code, result.stderr).toBe(0);
  expect(fieldOf(result.json, 'wave')).toEqual({
    'Shop/books': 1,
    'Service/books-web': 2,
    'ConfigMap/books-prices': 3,
    'Secret/books-ledger-key': 0,
  });
  const left = await Promise.all(objects.map((object) => cluster.get(object)));
  expect(left.flatMap((object) => object?.metadata.name ?? [])).toEqual(['toys', 'toys-prices', 'books-ledger-key']);
});
