// A limit on the size of files stands in for a full disk, which only root could mount.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { homeOf } from '../../../src/engine/home.ts';
import { BIN } from '../../support/sandbox.ts';
import { detach, gatedApp, ownEngine, receiptOf } from '../spine/fixtures.ts';

it('says that the disk is full, and loses nothing', async (context) => {
  const own = await ownEngine(context);
  const home = homeOf(own.env);
  const app = await gatedApp();
  const failsWithin = (blocks: number, ...args: string[]) => {
    const command = ['-c', `ulimit -f ${blocks} && exec "$@"`, 'sh', process.execPath, BIN, ...args];
    return expect(promisify(execFile)('/bin/sh', command, { env: own.env })).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringMatching(new RegExp(`cannot write to ${home.folder}: .*Make room`)),
    });
  };

  await failsWithin(0, 'destroy', ...app.target, '--yes');
  await failsWithin(200, 'destroy', ...app.target, '--yes');
  expect(existsSync(home.database), 'a half-made database').toBe(true);
  expect(await app.left()).toEqual(['gate', 'web', 'settings']);

  const run = await detach(own, ...app.target);
  const key = readFileSync(home.key);
  await app.halfWay();
  await failsWithin(0, 'status', run);
  await own.run(['engine', 'stop']);
  await failsWithin(200, 'status', run);

  await app.open();
  expect((await receiptOf(own, run)).phase).toBe('succeeded');
  expect(await app.left()).toEqual([]);
  expect(readFileSync(home.key)).toEqual(key);
});
