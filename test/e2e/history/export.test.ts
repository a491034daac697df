import { writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { offline } from '../../history/recorded.ts';
import { startApiProxy } from '../../support/api-proxy.ts';
import { cluster, controlPlane, unique, user } from '../../support/e2e.ts';

it.concurrent('exports a run with every error of its retries and no secret, and replays it offline', async () => {
  const password = unique('password');
  const metadata = { name: 'login', namespace: await cluster.namespace() };
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { password } };
  await cluster.apply(secret);
  const messages = ['etcd is busy', 'etcd has no leader', 'etcd has no leader', 'etcd is back soon'];
  const proxy = await startApiProxy(controlPlane, ({ method }) => {
    const message = method === 'DELETE' && messages.shift();
    return message ? { status: 500, body: { message } } : undefined;
  });
  try {
    const options = { env: { KUBECONFIG: proxy.kubeconfig }, input: JSON.stringify(secret) };
    const { json } = await user.run(['destroy', '-f', '-', '--yes', '-o', 'json'], options);
    expect([json.phase, await cluster.exists(secret)]).toEqual(['succeeded', false]);

    const { stdout: exported } = await user.run(['export', json.run]);
    expect(exported).toContain('etcd is back soon');
    const hidden = [password, btoa(password), controlPlane.token, user.folder, `@${hostname()}`, 'node_modules'];
    const sealed = ['Encoded failure', btoa('binary/winddown-aes-gcm')];
    expect([...hidden, ...sealed].filter((text) => exported.includes(text))).toEqual([]);

    const file = join(user.folder, `${json.run}.json`);
    writeFileSync(file, exported);
    const [fromRun, fromFile, replayed] = await Promise.all([
      user.run(['history', json.run, '-o', 'json']),
      offline.run(['history', file, '-o', 'json']),
      offline.run(['replay', file, '-o', 'json']),
    ]);
    expect(fromFile.json).toEqual(fromRun.json);
    expect(fromFile.json.receipt).toEqual(json);
    expect(fromFile.json.entries.filter(({ kind }) => kind === 'retry')).toMatchObject([
      { error: expect.stringContaining('etcd is busy'), count: 1 },
      { error: expect.stringContaining('etcd has no leader'), count: 2 },
      { error: expect.stringContaining('etcd is back soon'), count: 1 },
    ]);
    expect([replayed.code, replayed.json.phase]).toEqual([0, 'succeeded']);
  } finally {
    await proxy.stop();
  }
});

it.concurrent('shows and replays a run that waits for approval, by its name', async () => {
  const namespace = await cluster.namespace();
  await cluster.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', namespace } });
  const run = await new Winddown({ env: user.env }).destroy({ target: { type: 'objects', namespace, refs: ['cm/a'] } });
  try {
    await run.wait({ until: ({ phase }) => phase === 'awaiting-approval' });
    const { entries, receipt } = await run.history();
    expect(entries.at(-1)).toMatchObject({ kind: 'wait', title: 'Wait for approval', outcome: 'open' });
    expect(receipt.objects).toMatchObject([{ name: 'a', outcome: 'pending' }]);
    const { code, json } = await user.run(['replay', run.name, '-o', 'json']);
    expect([code, json.phase]).toEqual([0, 'awaiting-approval']);
  } finally {
    await run.cancel();
  }
});

it.concurrent('exits 2 for an unknown run', async () => {
  const { code, stdout, stderr } = await user.run(['export', '000000000000-000000']);
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringContaining('there is no run')]);
});
