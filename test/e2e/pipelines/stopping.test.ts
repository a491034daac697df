import { describe, expect, it } from 'vitest';
import { client, cluster, destroy, eventually, user, winddown } from '../../support/e2e.ts';
import { detach, gatedApp, oneObject, receiptOf } from '../spine/fixtures.ts';

/** Starts `destroy`, and sends SIGTERM once its progress has shown `text`. */
async function terminateAt(text: string, ...args: string[]) {
  const { child, finished } = user.spawn(['destroy', ...args, '--yes', '-o', 'json']);
  let shown = '';
  const push = child.stderr.push.bind(child.stderr);
  // The sandbox reads this stream to its end, so a listener would get nothing before that.
  child.stderr.push = (chunk) => {
    shown += chunk;
    return push(chunk);
  };
  await eventually(() => expect(shown).toContain(text), 60_000);
  child.kill('SIGTERM');
  return finished;
}

describe.concurrent('SIGTERM', () => {
  it('cancels the run that the command started, during its hold', async () => {
    const { object, target } = await oneObject();
    const { code, json, stderr } = await terminateAt('holding', ...target, '--hold', '1h');
    expect([code, json.phase, await cluster.exists(object)]).toEqual([143, 'cancelled', true]);
    expect(stderr).toContain('Nothing was changed.');
  });

  it('leaves a run that the command has joined', async () => {
    const { target } = await oneObject();
    const run = await detach(user, ...target, '--hold', '1h');
    const { code, stderr } = await terminateAt('holding', ...target);
    expect([code, (await client.run(run).snapshot()).phase]).toEqual([143, 'holding']);
    expect(stderr).toContain('Detached.');
    await client.run(run).cancel();
  });

  it('detaches from a run that has begun', async () => {
    const app = await gatedApp();
    const { code, json, stderr } = await terminateAt('waiting for Pod', ...app.target);
    expect([code, json.phase]).toEqual([143, 'running']);
    expect(stderr).toContain(`Detached. The run continues: winddown status ${json.run}`);
    await app.open();
    expect([(await receiptOf(user, json.run)).phase, await app.left()]).toEqual(['succeeded', []]);
  });

  it.for([0, 100, 300])('either cancels all or lets all go, %i ms after the start', async (delayMs) => {
    const { object, namespace } = await oneObject();
    const target = { type: 'objects', namespace, refs: ['cm/settings'] };
    const run = await client.destroy({ target, autoApprove: true, hold: '100ms' });
    await new Promise((resolve) => setTimeout(resolve, delayMs));
    const cancelled = await run.cancelUnlessBegun();
    expect([(await run.wait()).phase, await cluster.exists(object)]).toEqual(
      cancelled ? ['cancelled', true] : ['succeeded', false],
    );
  });
});

describe.concurrent('--timeout', () => {
  it('stops following with exit 4, and the run goes on', async () => {
    const app = await gatedApp();
    const { code, json, stderr } = await destroy(...app.target, '--timeout=1.5s');
    expect([code, stderr]).toEqual([4, expect.stringContaining('Timed out.')]);
    expect((await winddown('status', json.run, '--timeout', '500ms')).code).toBe(4);
    await app.open();
    expect((await winddown('status', json.run, '--timeout', '0')).code).toBe(0);
    expect(await app.left()).toEqual([]);
  });

  it('needs a unit', async () => {
    const { object, target } = await oneObject();
    expect([(await destroy(...target, '--timeout', '30')).code, await cluster.exists(object)]).toEqual([2, true]);
  });
});
