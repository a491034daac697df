import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, it } from 'vitest';
import { homeOf } from '../../../src/engine/home.ts';
import { liveProcesses } from '../../../src/engine/processes.ts';
import { eventually } from '../../support/e2e.ts';
import { destroyAs, gatedApp, ownEngine } from '../spine/fixtures.ts';

it("a command sees its run through when the dead server's port has been taken", async (context) => {
  const own = await ownEngine(context);
  const app = await gatedApp();
  const following = destroyAs(own, ...app.target);
  await app.halfWay();
  const { worker, port } = liveProcesses(homeOf(own.env));
  const other = createServer((socket) => socket.destroy()).unref();
  context.onTestFinished(() => void other.close());

  process.kill(worker as number, 'SIGSTOP');
  await own.kill('server');
  await eventually(() => once(other.listen(port, '127.0.0.1'), 'listening'));
  process.kill(worker as number, 'SIGCONT');
  await app.open();

  const { code, stderr } = await following;
  expect(code, stderr).toBe(0);
  expect(await app.left()).toEqual([]);
});
