import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { afterAll, expect, it } from 'vitest';
import { Connection } from '../../src/kube/connection.ts';
import { loadClusterConfig } from '../../src/kube/kubeconfig.ts';
import { damaged, mistyped, readsOrRefuses } from '../support/fuzz.ts';

const folder = mkdtempSync(join(tmpdir(), 'winddown-kubeconfig-'));
afterAll(() => rmSync(folder, { recursive: true }));

const exec = { command: './login', args: ['now'], env: [{ name: 'A', value: 'b' }] };
const config = {
  'current-context': 'work',
  contexts: ['home', 'work'].map((name) => ({ name, context: { cluster: name, user: 'me', namespace: 'shop' } })),
  clusters: ['home', 'work'].map((name) => ({
    name,
    cluster: { server: `https://${name}.invalid`, 'certificate-authority': 'ca.crt' },
  })),
  users: [{ name: 'me', user: { token: 'hunter2', 'client-key': 'key.pem', as: 'me', 'as-groups': ['a'], exec } }],
};
const NAMES_THE_FILE = /^(?!.*hunter2).*fuzzed/s;

/** Nothing is sent: a connection opens at its first request. */
function read(text: string) {
  const kubeconfig = join(folder, 'fuzzed');
  writeFileSync(kubeconfig, text);
  const { cluster, user, namespace } = new Connection(loadClusterConfig({ kubeconfig }, {}), {}).config;
  expect(cluster.server).not.toContain('home');
  for (const field of [cluster.server, namespace, user.token ?? '', user.as ?? '']) expect(field).toBeTypeOf('string');
}

it('reads a damaged kubeconfig or names it, and never falls back to another cluster or repeats a token', async () => {
  await readsOrRefuses(damaged(dump(config)), read, NAMES_THE_FILE);
});

it('reads fields of any type, or names the kubeconfig', async () => {
  await readsOrRefuses(mistyped(config), (document) => read(JSON.stringify(document)), NAMES_THE_FILE);
});
