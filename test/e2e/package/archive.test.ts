import { spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { globSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { startAws } from '../../support/aws/cloud.ts';
import { cluster, controlPlane } from '../../support/e2e.ts';
import { findProgram } from '../../support/programs.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { configMap, inRepository, TOKEN, urlIn } from '../service/support.ts';
import { expectEachCloudToWork, recordModules, run } from './support.ts';

const { version } = JSON.parse(readFileSync(inRepository('package.json'), 'utf8'));
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'winddown-archive-')));
const release = join(folder, 'release');
const root = join(folder, 'my programs', 'winddown');
const links = join(folder, 'links');

/** Any download would come through this proxy. */
const outbound: string[] = [];
const proxy = createServer().on('connect', ({ url }, socket) => {
  outbound.push(url);
  socket.destroy();
});

/** Has kubectl and nothing else. */
const user = new Sandbox({
  PATH: links,
  HOME: join(folder, 'home'),
  KUBECONFIG: controlPlane.kubeconfig,
  AWS_EC2_METADATA_DISABLED: 'true',
  NO_PROXY: '127.0.0.1,localhost',
});
const plugin = (args, env = {}) => run('kubectl', ['winddown', ...args], user.folder, { ...user.env, ...env });

let archive: string;
beforeAll(async () => {
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  user.env.HTTPS_PROXY = `http://127.0.0.1:${proxy.address().port}`;
  await run(process.execPath, ['scripts/archive/main.ts', release], inRepository(''), process.env);
  [archive] = globSync(join(release, '*.tar.gz'));
  for (const each of [join(root, '..'), links, user.folder]) mkdirSync(each);
  await run('tar', ['-xzf', archive], join(root, '..'), process.env);
  symlinkSync(await findProgram('kubectl'), join(links, 'kubectl'));
  symlinkSync('../my programs/winddown/bin/winddown', join(links, 'winddown'));
  // Homebrew links to a link.
  symlinkSync(join(root, 'bin/kubectl-winddown'), join(folder, 'between'));
  symlinkSync('../between', join(links, 'kubectl-winddown'));
}, 400_000);
afterAll(async () => {
  proxy.close();
  await user.remove();
  await rm(folder, { recursive: true, force: true });
});

it('is at most 130 MB, and has its checksum beside it', () => {
  const content = readFileSync(archive);
  expect(basename(archive)).toMatch(new RegExp(`^winddown-${version}-(linux|darwin)-(amd64|arm64)\\.tar\\.gz$`));
  expect(content.length).toBeLessThanOrEqual(130e6);
  expect(readFileSync(`${archive}.sha256`, 'utf8')).toBe(`${hash('sha256', content)}  ${basename(archive)}\n`);
});

it('holds the licences of winddown, Node, Temporal and the packages, and nothing that krew refuses', () => {
  const textOf = (pattern) => globSync(pattern, { cwd: root }).map((file) => readFileSync(join(root, file), 'utf8'));
  expect(textOf('LICENSE')).toEqual([expect.stringContaining('Apache License')]);
  expect(textOf('licenses/node/LICENSE')).toEqual([expect.stringContaining('Node.js is licensed')]);
  expect(textOf('licenses/temporal/{,src/}LICENSE')).toEqual([expect.stringContaining('Temporal Technologies')]);
  expect(textOf('lib/**/node_modules/@aws-sdk/client-ec2/LICENSE')).toEqual([expect.stringContaining('Amazon')]);
  const entries = globSync('**', { cwd: root, withFileTypes: true });
  expect(entries.filter((entry) => !entry.isFile() && !entry.isDirectory())).toEqual([]);
  expect(entries.filter(({ name }) => name.includes('..'))).toEqual([]);
});

it('destroys a namespace as a kubectl plugin, and loads no cloud SDK until a run needs one', async () => {
  const [namespace, bystander] = [await cluster.namespace(), await configMap(await cluster.namespace())];
  const inside = await configMap(namespace);
  const modules = recordModules(folder);

  const receipt = JSON.parse(await plugin(['destroy', 'namespace', namespace, '--yes', '-o', 'json'], modules.env));

  expect(receipt.phase).toBe('succeeded');
  const gone = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } };
  expect(await Promise.all([gone, inside, bystander].map(cluster.exists))).toEqual([false, false, true]);
  expect(await run('winddown', ['status', receipt.run], user.folder, user.env)).toContain('succeeded');
  expect(await plugin(['replay', receipt.run])).toContain(`Run ${receipt.run} replays`);
  expect(modules.loaded()).toContainEqual(expect.stringContaining('/lib/node_modules/@temporalio/worker/'));
  expect(modules.ofClouds()).toEqual([]);

  const aws = await startAws();
  onTestFinished(aws.stop);
  await expectEachCloudToWork(plugin, aws);
  expect(modules.ofClouds()).not.toEqual([]);
  expect(outbound).toEqual([]);
});

it('serves the HTTP API', async () => {
  const server = spawn('winddown', ['serve', '--port', '0'], { env: { ...user.env, WINDDOWN_API_TOKEN: TOKEN } });
  onTestFinished(() => server.kill('SIGKILL'));
  let log = '';
  for await (const line of createInterface(server.stderr)) {
    log += `${line}\n`;
    if (line.includes('"Listening"')) break;
  }
  expect(log).toContain('"Listening"');
  const response = await fetch(`${urlIn(log)}/openapi.json`, { headers: { authorization: `Bearer ${TOKEN}` } });
  expect(await response.json()).toMatchObject({ info: { title: 'winddown', version } });
});
