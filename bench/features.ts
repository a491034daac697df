// Every target and command, through each interface that has it, at a usual size and at ten times that.
import assert from 'node:assert/strict';
import pMap from 'p-map';
import type { Request } from '../src/client.ts';
import { eventually } from '../test/support/cluster.ts';
import { INTERFACES, medianOf, withInterfaces } from './interfaces.ts';
import { configMap, type Lab, median, printTable, randomName, seconds, shown, times } from './lab.ts';
import { isJobWanted } from './options.ts';
import { CRDS, WORKLOADS } from './workloads.ts';

const SIZES = [100, 1000];

export async function targets(lab: Lab): Promise<void> {
  await Promise.all(CRDS.map(lab.cluster.installCrd));
  await withInterfaces(lab, {}, async ({ planByCli, destroy }) => {
    const header = ['Target', '`plan`, CLI', ...INTERFACES.map((way) => `\`destroy\`, ${way}`)];
    const row = printTable(`Median seconds for ${SIZES.join(' / ')} objects`, header);

    for (const [name, install] of Object.entries(WORKLOADS).filter(([name]) => isJobWanted(name))) {
      const cells: string[][] = header.slice(1).map(() => []);
      for (const size of SIZES) {
        const plans: number[] = [];
        for (const [at, way] of INTERFACES.entries()) {
          const checks: (() => Promise<void>)[] = [];
          const took = await medianOf(async () => {
            const { objects, ...request } = await install(lab, await lab.cluster.namespace('bench'), size);
            if (at === 0) plans.push(await seconds(() => planByCli(request)));
            checks.push(() => lab.assertLeft(objects, request.target.type === 'undo' ? objects.length : 0));
            return () => destroy[way]({ ...request, autoApprove: true });
          });
          await Promise.all(checks.map((check) => check()));
          cells[at + 1].push(shown(took));
        }
        cells[0].push(shown(median(plans)));
      }
      row(name, ...cells.map((sizes) => sizes.join(' / ')));
    }
  });
}

export async function commands(lab: Lab): Promise<void> {
  await withInterfaces(lab, {}, async ({ callApi: call }) => {
    const taken = new Map<string, string[][]>();
    const measure = async (name: string, ...ways: ((() => Promise<unknown>) | undefined)[]) => {
      const cells = taken.get(name) ?? times(3, (): string[] => []);
      taken.set(name, cells);
      for (const [at, way] of ways.entries()) if (way) cells[at].push(shown(await medianOf(async () => way)));
    };
    const cli =
      (...args: string[]) =>
      () =>
        lab.winddown(...args);

    await measure('`--help`', cli('--help'));
    for (const size of SIZES) {
      const namespace = await lab.cluster.namespace('bench');
      const held = times(size, () => ({
        ...configMap(namespace),
        metadata: { name: randomName(), namespace, finalizers: ['example.com/hold'] },
      }));
      const refs = (await lab.createAll(held)).map(({ metadata }) => `configmap/${metadata.name}`);
      const request: Request = { target: { type: 'objects', namespace, refs }, autoApprove: true, gracePeriod: '1s' };
      await measure(
        '`plan`',
        cli('plan', '-n', namespace, ...refs),
        () => lab.client.plan(request),
        () => call('/v1/plans', request),
      );

      const run = await lab.client.destroy(request);
      await run.wait({ until: ({ phase }) => phase === 'blocked' });
      const path = `/v1/runs/${run.name}`;
      await measure(
        '`status`, blocked',
        cli('status', run.name),
        () => run.status(),
        () => call(path),
      );
      const explained =
        (...args: string[]) =>
        async () =>
          assert.match((await lab.user.run(['why', ...args])).stdout, /example.com\/hold/);
      await measure('`why KIND/NAME`', explained(refs[0], '-n', namespace), () =>
        lab.client.why({ object: refs[0], namespace }),
      );
      await measure('`why RUN`', explained(run.name), () => lab.client.why({ run: run.name }));
      await measure('`why -A`', explained('-A', '--older-than', '1s'), () => lab.client.why({ olderThan: '1s' }));

      await run.force('example.com/hold');
      assert.equal((await run.wait()).phase, 'succeeded');
      await measure(
        '`history`',
        cli('history', run.name),
        () => run.history(),
        () => call(`${path}/history`),
      );
      await measure('`export`', cli('export', run.name), () => run.export());
      await measure(
        '`replay FILE`',
        cli('replay', lab.file('run.json', (await lab.winddown('export', run.name)).stdout)),
      );
    }

    for (const total of [500, 5000]) {
      const count = async () => (await lab.client.list()).runs.length;
      const absent = async () =>
        (await lab.client.destroy({ target: { type: 'objects', refs: [`configmap/${randomName()}`] } })).wait();
      await pMap(times(total - (await count()), String), absent, { concurrency: 16 });
      await eventually(async () => (await count()) === total, 60_000);
      const allPages = async () => {
        for (let cursor: string | undefined = ''; cursor !== undefined; ) {
          cursor = JSON.parse(await call(`/v1/runs?limit=1000${cursor && `&cursor=${cursor}`}`)).next;
        }
      };
      await measure('`list`, 500 / 5,000 runs', cli('list'), count, allPages);
    }

    const row = printTable(`Median seconds for ${SIZES.join(' / ')} objects`, ['Command', 'CLI', 'Library', 'API']);
    for (const [name, cells] of taken) row(name, ...cells.map((sizes) => sizes.join(' / ')));
  });
}
