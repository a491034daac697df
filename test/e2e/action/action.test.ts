import { hash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { create } from 'tar';
import { expect, it, onTestFinished } from 'vitest';
import { client, cluster, untilBlocked, user } from '../../support/e2e.ts';
import { findProgram } from '../../support/programs.ts';
import { BIN } from '../../support/sandbox.ts';
import { configMap, FINALIZER, inRepository, release, yamlFile } from '../service/support.ts';
import { runAction } from './runner.ts';

/** It has the layout of a release archive, but starts this build, and lets a test run a command before or after. */
async function packArchive() {
  const cwd = mkdtempSync(join(user.folder, 'archive-'));
  mkdirSync(join(cwd, 'winddown/bin'), { recursive: true });
  const launcher = `#!/bin/sh -e
[ "$1" != destroy ] || $BEFORE_DESTROY
'${process.execPath}' '${BIN}' "$@"
[ "$1" != plan ] || $AFTER_PLAN`;
  writeFileSync(join(cwd, 'winddown/bin/winddown'), launcher, { mode: 0o755 });
  await create({ file: join(cwd, 'winddown.tar.gz'), cwd, gzip: true }, ['winddown']);
  return join(cwd, 'winddown.tar.gz');
}

const archive = await packArchive();
const labels = { app: 'shop' };

async function shop(metadata = {}) {
  const namespace = await cluster.namespace();
  const map = await configMap(namespace, { labels, ...metadata });
  return { namespace, map, args: `configmap \\\n  -l 'app in (shop, other)'\r\n  -n ${namespace}\r` };
}

it('plans by default, and destroys with that digest only while the plan is the same', async () => {
  const { namespace, map, args } = await shop();
  const planned = await runAction({ archive, args });
  const { digest, 'plan-file': file } = planned.outputs;
  expect(planned).toMatchObject({ code: 0, summary: readFileSync(file, 'utf8') });
  expect(planned.summary).toContain(`| \`ConfigMap\` | \`${namespace}/${map.metadata.name}\` |`);

  const approved = { archive, args, command: 'destroy', 'expect-plan': digest };
  const later = await configMap(namespace, { labels });
  const stale = await runAction(approved);
  expect(stale).toMatchObject({ code: 3, summary: expect.stringContaining('The plan has changed') });
  expect([await cluster.exists(map), await cluster.exists(later)]).toEqual([true, true]);

  await cluster.remove(later);

  // A plan that the summary has no room for is destroyed only by its digest. Real rows would need 10,000 objects.
  const rows = join(planned.folder, 'rows.md');
  writeFileSync(rows, '| a | row |\n'.repeat(100_000));
  const lengthened = { AFTER_PLAN: `cat ${rows}` };
  const unseen = await runAction({ archive, args, command: 'destroy' }, lengthened);
  expect([unseen.code, await cluster.exists(map)]).toEqual([3, true]);
  const { code, summary } = await runAction(approved, lengthened);
  expect([code, await cluster.exists(map)]).toEqual([0, false]);
  expect(summary.slice(0, planned.summary.length)).toBe(planned.summary);
  expect(summary.slice(-1000)).toMatch(/row \|\n\n\*\*This is only the start of the plan.*\n\n## Destroyed\n/);
  expect(Buffer.byteLength(summary)).toBeLessThan(2 ** 20);
});

it('deletes nothing if the target has grown since the summary was written', async () => {
  const { namespace, map, args } = await shop();
  const late = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'late-arrival', namespace, labels } };
  const BEFORE_DESTROY = `${await findProgram('kubectl')} create --validate=false -o name -f ${yamlFile(late)}`;
  const { code, summary } = await runAction({ archive, args, command: 'destroy' }, { BEFORE_DESTROY });
  expect([code, summary]).toEqual([3, expect.stringContaining('did not finish (exit code 3)')]);
  expect([await cluster.exists(map), await cluster.exists(late)]).toEqual([true, true]);
});

it('follows a blocked run until the timeout, and keeps the reason as text', async () => {
  const { map, args } = await shop({ finalizers: [FINALIZER] });
  const reason = `"; touch made; ' $(touch made) --yes\n::error::made\n- Digest: \`0123\``;
  const inputs = { archive, command: 'destroy', args: `${args} --grace-period 100ms`, reason, timeout: '3s' };
  const { code, summary, folder, log } = await runAction(inputs);
  expect([code, summary]).toEqual([4, expect.stringContaining('Timed out')]);
  expect(summary).not.toContain('## Destroyed');
  expect(readdirSync(folder)).not.toContain('made');
  const whileObeyed = log.replace(/^::stop-commands::(\w{32})\n[\s\S]*?\n::\1::\n/gm, '');
  expect(whileObeyed).toBe('');
  const run = client.run(/Run (\S+)/.exec(log)[1]);
  expect(await run.wait(untilBlocked)).toMatchObject({ phase: 'blocked', reason });

  await release(map);
});

it('changes nothing on bad input, and expands nothing in args', async () => {
  const { map, args } = await shop();
  const cases: [object, string][] = [
    [{ command: 'destroy; touch made' }, 'command must be plan or destroy'],
    [{ 'expect-plan': '' }, 'expect-plan is empty'],
    [{ args: ' \n' }, 'args must name a target'],
    [{ args: `${args} 'open` }, 'args cannot be split'],
    [{ args: `${args} --yes` }, "unknown option '--yes'"],
    [{ args: `${args} -o json` }, 'printed no plan in Markdown'],
    [{ args: "-f '$(touch made)`touch made`$HOME'*;" }, '$(touch made)`touch made`$HOME*;'],
    [{ archive: '' }, 'winddown is not on PATH'],
    [{ archive: '$(touch made)' }, 'there is no file $(touch made)'],
  ];
  for (const [inputs, message] of cases) {
    const { code, log, folder } = await runAction({ archive, args, command: 'destroy', ...inputs });
    expect([code, log]).toEqual([2, expect.stringContaining(message)]);
    expect(readdirSync(folder)).not.toContain('made');
  }
  expect(await cluster.exists(map)).toBe(true);
});

it("downloads its own repository's release, or a given URL, and checks the checksum", async () => {
  const { version } = JSON.parse(readFileSync(inRepository('package.json'), 'utf8'));
  const path = `/owner/name/releases/download/v${version}/winddown-${version}-linux-arm64.tar.gz`;
  const bytes = readFileSync(archive);
  const served = { [path]: bytes, [`${path}.sha256`]: `${hash('sha256', bytes)}  winddown.tar.gz\n` };
  const server = createServer(({ url }, response) => response.writeHead(served[url] ? 200 : 404).end(served[url]));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const GITHUB_SERVER_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = { GITHUB_SERVER_URL, RUNNER_OS: 'Linux', RUNNER_ARCH: 'ARM64' };
  const { args } = await shop();
  const url = GITHUB_SERVER_URL + path;
  const fails = (code: number, message: string) => ({ code, log: expect.stringContaining(message), summary: '' });

  expect(await runAction({ args }, env, 'owner/name')).toMatchObject({
    code: 0,
    summary: expect.stringMatching(/^## /),
  });
  expect(await runAction({ args }, env, 'owner/unreleased')).toMatchObject(fails(1, 'cannot download'));
  expect(await runAction({ args, archive: url })).toMatchObject(fails(2, 'needs the input archive-sha256'));
  const wrong = { args, archive: url, 'archive-sha256': '0'.repeat(64) };
  expect(await runAction(wrong)).toMatchObject(fails(1, "the archive's checksum is"));
});
