// Every target and command, through each interface that has it, at a usual size and at ten times that.
import assert from 'node:assert/strict';
import pMap from 'p-map';
import type { Request } from '../src/client.ts';
import { eventually } from '../test/support/cluster.ts';
import { freePorts } from '../test/support/servers.ts';
import { configMap, type Lab, median, printTable, randomName, seconds, shown, times } from './lab.ts';
import { isJobWanted, SAMPLES } from './options.ts';
import { CRDS, WORKLOADS } from './workloads.ts';

const SIZES = [100, 1000];

async function withApi(lab: Lab, work: (call: (path: string, body?: object) => Promise<string>) => Promise<void>) {
  const [port] = await freePorts(1);
  const token = randomName();
  const { child, finished } = lab.user.spawn(['serve', '--port', String(port)], { env: { WINDDOWN_API_TOKEN: token } });
  const call = async (path: string, body?: object) => {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      method: body ? 'POST' : 'GET',
      headers,
      body: JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, text);
    return text;
  };
  try {
    await eventually(() => call('/healthz'), 30_000);
    await work(call);
  } finally {
    child.kill();
    await finished;
  }
}

/** `prepare` is not timed; what it returns is. */
async function medianOf(prepare: () => Promise<() => Promise<unknown>>): Promise<number> {
  return median(
    await pMap(times(Math.min(SAMPLES, 3), String), async () => seconds(await prepare()), { concurrency: 1 }),
  );
}

export async function targets(lab: Lab): Promise<void> {
  await Promise.all(CRDS.map(lab.cluster.installCrd));
  await withApi(lab, async (call) => {
    const asFile = (request: Request) => lab.file('request.json', JSON.stringify(request));
    const ways: Record<string, (request: Request) => Promise<unknown>> = {
      CLI: (request) => lab.winddown('destroy', '--request', asFile(request)),
      library: async (request) => assert.equal((await (await lab.client.destroy(request)).wait()).phase, 'succeeded'),
      API: async (request) =>
        assert.match(
          await call(`/v1/runs/${JSON.parse(await call('/v1/runs', request)).run}/events`),
          /"phase":"succeeded"/,
        ),
    };
    const header = ['Target', '`plan`, CLI', ...Object.keys(ways).map((way) => `\`destroy\`, ${way}`)];
    const row = printTable(`Median seconds for ${SIZES.join(' / ')} objects`, header);

    for (const [name, install] of Object.entries(WORKLOADS).filter(([name]) => isJobWanted(name))) {
      const cells: string[][] = header.slice(1).map(() => []);
      for (const size of SIZES) {
        const plans: number[] = [];
        for (const [at, destroy] of Object.values(ways).entries()) {
          const checks: (() => Promise<void>)[] = [];
          const took = await medianOf(async () => {
            const { objects, ...request } = await install(lab, await lab.cluster.namespace('bench'), size);
            if (at === 0) plans.push(await seconds(() => lab.winddown('plan', '--request', asFile(request))));
            checks.push(() => lab.assertLeft(objects, request.target.type === 'undo' ? objects.length : 0));
            return () => destroy({ ...request, autoApprove: true });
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
  await withApi(lab, async (call) => {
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
