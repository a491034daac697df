import { afterAll, beforeAll, expect, it } from 'vitest';
import { Winddown } from '../../../src/client.ts';
import { cluster, controlPlane, eventually, fieldOf, unique } from '../../support/e2e.ts';
import { type Env, Sandbox } from '../../support/sandbox.ts';
import {
  CLEANUP_ANNOTATION,
  createHostedCluster,
  createSecret,
  installCrds,
  OUR_FINALIZER,
  startHypershiftOperator,
  wordsFor,
} from './hosted-cluster.ts';
import { diskText, historyText } from './stored.ts';

/** One cluster's footprint in a cloud, beside that of a neighbour whose infra ID begins with its own. */
export interface Site {
  spec: object;
  env: Env;
  flags: string[];
  /** What stands in for the spec once the HostedCluster is gone. */
  specFlags: string[];
  left(): Promise<string[]> | string[];
  neighbour(): Promise<string[]> | string[];
  /** Lets the stage's first delete take effect, and withholds the answer. */
  pauseAt(stage: string): { reached: Promise<unknown>; release(): void };
  /** Takes the evidence from one resource that holds up no other, and gives its ID. */
  disown(): Promise<string> | string;
  expire(): void;
  /** What `resume` is given in place of the expired credentials. */
  renew(): { env?: Env; flags?: string[] };
}

export interface Cloud {
  platform: string;
  /** Every stage, in groups of those that can be under way at once. */
  stageGroups: string[][];
  /** Matches each secret that the sites use. */
  secrets: RegExp;
  /** The secret is in the environment, so a crash loses it. */
  secretVariable?: string;
  /** Also end runs in mid-teardown. What that tests is the same on every cloud, so one has it. */
  endsEarly?: boolean;
  build(infraId: string, namespace: string, stages?: string[]): Promise<Site>;
}

const LONG = 400_000;

/** What must hold on every cloud. The tests share one engine, in order: the last reads what the others left in it. */
export function cloudScenarios(cloud: Cloud) {
  let user: Sandbox;
  let namespace: string;
  beforeAll(async () => {
    [user, namespace] = await Promise.all([
      Sandbox.create(controlPlane.kubeconfig),
      cluster.namespace(),
      installCrds(),
    ]);
  });
  afterAll(() => user.remove());

  async function setUp(stages?: string[]) {
    const infraId = unique('c');
    const site = await cloud.build(infraId, namespace, stages);
    const root = await createHostedCluster(namespace, infraId, site.spec);
    const [secret, otherSecret] = [
      await createSecret(namespace, infraId),
      await createSecret(namespace, `${infraId}-2`),
    ];
    const neighbour = await site.neighbour();
    const words = [...wordsFor(cloud.platform, root), ...site.flags];
    const winddown = (command: string, ...more: string[]) =>
      user.run([command, ...words, ...more, '-o', 'json'], { env: site.env });
    const handle = (run: string) => new Winddown({ env: { ...user.env, ...site.env } }).run(run);
    async function expectFinished(receipt, kept: string[] = []) {
      expect(receipt).toMatchObject({ phase: 'succeeded', blockers: [] });
      expect(receipt.cloud.length).toBeGreaterThan(kept.length);
      expect(receipt.cloud.filter(({ outcome }) => outcome !== 'deleted')).toMatchObject(
        kept.map((id) => ({
          id,
          outcome: 'kept',
          reason: expect.stringContaining('the evidence that it belongs to the target no longer applies'),
        })),
      );
      expect(await site.left()).toEqual(kept.map((id) => expect.stringContaining(id)));
      expect(neighbour.length).toBeGreaterThan(10);
      expect(await site.neighbour()).toEqual(neighbour);
      expect(await Promise.all([root, secret, otherSecret].map(cluster.exists))).toEqual([false, false, true]);
    }
    return { infraId, site, root, secret, winddown, handle, expectFinished };
  }

  it('removes a full footprint once the operator is done, and a rerun finds nothing', { timeout: LONG }, async () => {
    const { infraId, site, root, winddown, expectFinished } = await setUp();
    const whole = await site.left();
    const seenByOperator = [];
    const cleanup = async ({ metadata }) => seenByOperator.push({ metadata, left: await site.left() });
    await startHypershiftOperator(namespace, { cleanup });

    const plan = await winddown('plan');
    expect(plan.code, plan.stderr).toBe(0);
    expect(plan.json.cloud.filter(({ evidence }) => !evidence)).toEqual([]);
    expect((await cluster.get(root)).metadata).toEqual(root.metadata);

    const { code, json, stderr } = await winddown('destroy', '--expect-plan', plan.json.digest);
    expect(code, stderr).toBe(0);
    await expectFinished(json);
    expect(json.cloud.map(({ id }) => id)).toEqual(plan.json.cloud.map(({ id }) => id));
    expect(fieldOf(json, 'outcome')).toEqual({
      [`HostedCluster/${infraId}`]: 'deleted',
      [`Secret/${infraId}-key`]: 'deleted',
    });
    expect(seenByOperator[0]).toMatchObject({
      metadata: { finalizers: expect.arrayContaining([OUR_FINALIZER]), annotations: { [CLEANUP_ANNOTATION]: 'true' } },
      left: whole,
    });

    const neighbour = await site.neighbour();
    const again = await winddown('destroy', '--yes', '--infra-id', infraId, ...site.specFlags);
    expect(again.code, again.stderr).toBe(0);
    expect(again.json).toMatchObject({ cloud: [], notes: [expect.stringContaining('Nothing was found')] });
    expect(await site.neighbour()).toEqual(neighbour);
  });

  it('blocks when the credentials expire, and resume hands over fresh ones', { timeout: LONG }, async () => {
    const stages = cloud.stageGroups[1];
    const { site, root, secret, winddown, handle, expectFinished } = await setUp(stages);
    await startHypershiftOperator(namespace);
    const pause = site.pauseAt(stages[0]);
    const running = winddown('destroy', '--yes');
    await Promise.race([pause.reached, running]);
    site.expire();
    pause.release();

    const { code, json, stderr } = await running;
    expect(code, stderr).toBe(4);
    expect(json.blockers[0].cause).toBe('credentials');
    expect(await site.left()).not.toEqual([]);
    expect((await cluster.get(root)).metadata.finalizers).toEqual([OUR_FINALIZER]);
    expect(await cluster.exists(secret)).toBe(true);

    const { env, flags = [] } = site.renew();
    const resumed = await user.run(['resume', json.run, ...flags], { env: { ...site.env, ...env } });
    expect(resumed.code, resumed.stderr).toBe(0);
    await expectFinished(await handle(json.run).wait());
  });

  for (const phase of cloud.endsEarly ? ['cancelled', 'failed'] : []) {
    it(`keeps its finalizer when ${phase} in mid-teardown, and a rerun finishes`, { timeout: LONG }, async () => {
      const stages = cloud.stageGroups[1];
      const { site, root, winddown, handle, expectFinished } = await setUp(stages);
      await startHypershiftOperator(namespace);
      const pause = site.pauseAt(stages[0]);
      const { json } = await winddown(
        'destroy',
        '--yes',
        '--detach',
        '--give-up-after',
        phase === 'failed' ? '1ms' : 'never',
      );
      await pause.reached;
      site.expire();
      pause.release();

      const run = handle(json.run);
      const receipt = await (phase === 'failed' ? run.wait() : run.cancel());
      expect(receipt).toMatchObject({
        phase,
        notes: expect.arrayContaining([expect.stringContaining('until the cleanup is done')]),
      });
      expect(await site.left()).not.toEqual([]);
      expect((await cluster.get(root)).metadata.finalizers).toEqual([OUR_FINALIZER]);

      await expectFinished((await winddown('destroy', '--yes', ...(site.renew().flags ?? []))).json);
    });
  }

  it('finishes after the worker is killed in every stage, and remembers what it kept', { timeout: LONG }, async () => {
    const runs = [];
    // The last run is killed in its last stage, after that of the resource which it has to keep.
    const cleanup = async ({ metadata }) => {
      const last = runs.at(-1);
      if (metadata.name === last.infraId) last.kept ??= [await last.site.disown()];
    };
    await startHypershiftOperator(namespace, { cleanup });
    for (const stages of cloud.stageGroups) {
      const test = await setUp(stages);
      runs.push({ ...test, pauses: stages.map((stage) => test.site.pauseAt(stage)) });
    }
    const started = await Promise.all(runs.map(({ winddown }) => winddown('destroy', '--yes', '--detach')));
    for (const { code, stderr } of started) expect(code, stderr).toBe(0);
    const names = started.map(({ json }) => json.run);
    const pauses = runs.flatMap((run) => run.pauses);
    await Promise.all(pauses.map(({ reached }) => reached));

    const plans = await Promise.all(runs.map(({ handle }, at) => handle(names[at]).plan()));
    const planned = plans.flatMap(({ cloud }) => cloud.map(({ stage }) => stage));
    expect(cloud.stageGroups.flat()).toEqual(expect.arrayContaining(planned));
    await user.kill('worker');
    for (const { release } of pauses) release();

    if (cloud.secretVariable) {
      const stranger = new Winddown({ env: user.env }).run(names[0]);
      const { blockers } = await stranger.wait({ until: ({ phase }) => phase === 'blocked' });
      expect(blockers).toMatchObject([
        { cause: 'credentials-lost', message: expect.stringContaining(cloud.secretVariable) },
      ]);
      await runs[0].handle(names[0]).resume();
    }
    const receipts = await Promise.all(runs.map(({ handle }, at) => handle(names[at]).wait()));
    for (const [at, run] of runs.entries()) await run.expectFinished(receipts[at], run.kept);
    const { stdout } = await user.run(['status', names.at(-1)]);
    expect(stdout).toContain(`${runs.at(-1).kept[0]}: the evidence that it belongs to the target no longer applies`);
  });

  it('has kept no secret on disk or in history', async () => {
    const history = await eventually(async () => {
      const text = await historyText(user);
      expect(text).toContain(`cleanup:${cloud.platform}:`);
      return text;
    });
    expect(history.match(cloud.secrets)).toBeNull();
    const disk = diskText(user);
    expect(disk).toContain('SQLite format');
    expect(disk.match(cloud.secrets)).toBeNull();
  });
}
