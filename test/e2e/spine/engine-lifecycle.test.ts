import { readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection } from '@temporalio/client';
import { expect, it } from 'vitest';
import { homeOf } from '../../../src/engine/home.ts';
import { engineStatus, isOurs } from '../../../src/engine/processes.ts';
import { cluster, eventually } from '../../support/e2e.ts';
import { destroyAs, detach, earlierBuild, gatedApp, oneObject, ownEngine, receiptOf } from './fixtures.ts';

it.concurrent('commands that start at once share one engine, which stops and starts with its runs', async (context) => {
  const own = await ownEngine(context);
  const engine = async (command: string) => (await own.run(['engine', command, '-o', 'json'])).json;
  const [app, other] = await Promise.all([gatedApp(), oneObject()]);
  expect(await engine('status')).toMatchObject({ running: false, pids: [] });

  const [run, quick] = await Promise.all([detach(own, ...app.target), destroyAs(own, ...other.target)]);

  expect(quick.code).toBe(0);
  expect(await cluster.exists(other.object)).toBe(false);
  const { running, pids, log } = await engine('status');
  expect({ running, pids }).toEqual({ running: true, pids: [expect.any(Number), expect.any(Number)] });
  expect(readFileSync(log, 'utf8').match(/"state":"RUNNING"/g)).toHaveLength(1);

  await app.halfWay();
  expect(await engine('stop')).toMatchObject({ running: false, pids: [] });
  await app.open();
  expect(await app.left()).toContain('settings');
  expect((await receiptOf(own, run)).phase).toBe('succeeded');
  expect(await app.left()).toEqual([]);
  const { runs } = (await own.run(['list', '-o', 'json'])).json;
  expect(runs.map((each) => each.run).sort()).toEqual([run, quick.json.run].sort());
});

it.concurrent('the engine stops when idle, but not while a run is open', async (context) => {
  const own = await ownEngine(context, { WINDDOWN_IDLE_TIMEOUT: '1s' });
  const pids = () => engineStatus(homeOf(own.env)).pids;
  const app = await gatedApp();
  await detach(own, ...app.target);
  await app.halfWay();

  await sleep(3000);
  expect(pids()).toHaveLength(2);
  await app.open();

  await eventually(() => expect(pids()).toEqual([]));
  expect(await app.left()).toEqual([]);
});

it.concurrent('the engine stops when its state folder is removed', async (context) => {
  const own = await ownEngine(context);
  const home = homeOf(own.env);
  await own.run(['list']);
  const { pids } = engineStatus(home);
  expect(pids).toHaveLength(2);

  rmSync(home.root, { recursive: true });

  await eventually(() => expect(pids.filter((pid) => isOurs(pid, home))).toEqual([]));
});

it.concurrent('another build replaces the engine, which keeps histories for 30 days', async (context) => {
  const own = await ownEngine(context);
  await earlierBuild(own)('list');
  const earlier = engineStatus(homeOf(own.env));

  expect((await own.run(['list'])).code).toBe(0);

  const { pids, address } = engineStatus(homeOf(own.env));
  expect(new Set([...earlier.pids, ...pids]).size).toBe(4);
  const { config } = await Connection.lazy({ address }).workflowService.describeNamespace({ namespace: 'default' });
  expect(Number(config?.workflowExecutionRetentionTtl?.seconds)).toBe(30 * 24 * 3600);
});

it.concurrent('does not take an idle timeout without a unit for milliseconds', async (context) => {
  const own = await ownEngine(context, { WINDDOWN_IDLE_TIMEOUT: '600' });

  expect(await own.run(['list'])).toMatchObject({ code: 2, stderr: expect.stringContaining('WINDDOWN_IDLE_TIMEOUT') });
});
