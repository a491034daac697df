import { describe, expect, it } from 'vitest';
import { quote } from '../../../src/model/text.ts';
import { cluster, controlPlane, eventually, user } from '../../support/e2e.ts';
import { BIN } from '../../support/sandbox.ts';
import { inTerminal } from '../../support/terminal.ts';
import { configMap, fileOf, gatedApp, oneObject, receiptOf } from './fixtures.ts';

const CTRL_C = '\u0003';
const QUESTION = `on test (${controlPlane.server})? [y/N]`;
const destroyCommand = (...args: string[]) => [process.execPath, BIN, 'destroy', ...args].map(quote).join(' ');

describe.concurrent('on a terminal', () => {
  it('destroy shows the plan, asks, shows progress, and Ctrl-C leaves the run going', async () => {
    const app = await gatedApp();
    const terminal = inTerminal(`exec ${destroyCommand(...app.target)}`);
    await terminal.shows(`Delete 3 objects ${QUESTION}`);
    expect(terminal.screen()).toMatch(/Wave 2 +delete +ConfigMap/);
    expect(await app.left()).toEqual(['gate', 'web', 'settings']);

    terminal.type('y\r');
    await terminal.shows(`1/3 gone, waiting for Pod ${app.namespace}/gate`);
    expect(terminal.screen()).toContain('wave 1/2');
    terminal.type(CTRL_C);

    expect(await terminal.code).toBe(130);
    const [, run] = /The run continues: winddown status (\S+)/.exec(terminal.screen());
    await app.open();
    expect((await receiptOf(user, run)).phase).toBe('succeeded');
    expect(await app.left()).toEqual([]);
  });

  it('the answer u asks again for a run that can be undone', async () => {
    const { object, target } = await oneObject();
    const terminal = inTerminal(`exec ${destroyCommand(...target)}`);
    await terminal.shows('u to allow an undo');

    terminal.type('u\r');
    await terminal.shows('(d for details) ');
    terminal.type('y\r');

    expect([await terminal.code, await cluster.exists(object)]).toEqual([0, false]);
    const [, run] = /winddown undo (\S+)/.exec(terminal.screen());
    expect((await user.run(['undo', run, '--yes'])).code).toBe(0);
    expect(await cluster.exists(object)).toBe(true);
  });

  it.for(['\r', CTRL_C])('the answer %j changes nothing', async (keys) => {
    const { object, target } = await oneObject();
    const terminal = inTerminal(`exec ${destroyCommand(...target)}`);
    await terminal.shows(QUESTION);

    terminal.type(keys);

    expect(await terminal.code).toBe(1);
    expect(terminal.screen()).toContain('Cancelled. Nothing was changed.');
    expect(await cluster.exists(object)).toBe(true);
  });

  it('d shows every object, and asks again', async () => {
    const { namespace } = await oneObject();
    const maps = await cluster.apply([1, 2, 3, 4, 5, 6].map((at) => configMap(namespace, `map-${at}`)));
    const terminal = inTerminal(`exec ${destroyCommand('-f', fileOf(maps))}`);
    await terminal.shows(QUESTION);
    expect(terminal.screen()).not.toContain('map-6');

    terminal.type('d\r');
    await eventually(() => expect(terminal.screen()).toMatch(/map-6.*\[y\/N\]/s));
    expect(await cluster.exists(maps[5])).toBe(true);
    terminal.type('y\r');

    expect([await terminal.code, await cluster.exists(maps[5])]).toEqual([0, false]);
  });

  it('manifests that are piped in can still be confirmed', async () => {
    const { object } = await oneObject();
    const terminal = inTerminal(`cat ${quote(fileOf([object]))} | ${destroyCommand('-f', '-')}`);
    await terminal.shows(QUESTION);

    terminal.type('yes\r');

    expect(await terminal.code).toBe(0);
    expect(await cluster.exists(object)).toBe(false);
  });
});
