import { expect, it } from 'vitest';
import { homeOf } from '../../../src/engine/home.ts';
import { engineStatus } from '../../../src/engine/processes.ts';
import { fieldOf } from '../../support/e2e.ts';
import { ALL_DELETED, earlierBuild, gatedApp, ownEngine, receiptOf } from '../spine/fixtures.ts';

it('finishes a run that another build started', async (context) => {
  const own = await ownEngine(context);
  const worker = () => engineStatus(homeOf(own.env)).pids[0];
  const app = await gatedApp();
  const { run } = JSON.parse(await earlierBuild(own)('destroy', ...app.target, '--yes', '--detach', '-o', 'json'));
  await app.halfWay();
  const earlier = worker();

  expect((await own.run(['status', run, '-o', 'json'])).json.phase).toBe('running');
  expect(worker()).not.toBe(earlier);
  expect(await app.left()).toContain('settings');
  await app.open();

  const receipt = await receiptOf(own, run);
  expect(receipt.phase).toBe('succeeded');
  expect(fieldOf(receipt, 'outcome')).toEqual(ALL_DELETED);
  expect(await app.left()).toEqual([]);
});
