// The three ways in which users call winddown: the CLI, the library and the HTTP API.
import assert from 'node:assert/strict';
import pMap from 'p-map';
import { type Request, Winddown } from '../src/client.ts';
import { reservePort } from '../src/engine/ports.ts';
import { eventually } from '../test/support/cluster.ts';
import { type Env, Sandbox } from '../test/support/sandbox.ts';
import { type Lab, median, randomName, seconds, times } from './lab.ts';
import { SAMPLES } from './options.ts';

export const INTERFACES = ['CLI', 'library', 'API'] as const;

export interface Interfaces {
  /** Sends a GET, or a POST if there is a body, and returns the reply. */
  callApi(path: string, body?: object): Promise<string>;
  planByCli(request: Request): Promise<unknown>;
  /** Each resolves once the run has succeeded. */
  destroy: Record<(typeof INTERFACES)[number], (request: Request) => Promise<unknown>>;
}

/** Serves the API while `work` runs. All three interfaces get `more` on top of the lab's environment. */
export async function withInterfaces<Result>(
  lab: Lab,
  more: Env,
  work: (interfaces: Interfaces) => Promise<Result>,
): Promise<Result> {
  const user = new Sandbox({ ...lab.user.env, ...more });
  const client = new Winddown({ env: user.env });
  const port = await reservePort();
  const token = randomName();
  const { child, finished } = user.spawn(['serve', '--port', String(port)], { env: { WINDDOWN_API_TOKEN: token } });
  const callApi = async (path: string, body?: object) => {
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
  const byCli = (verb: string) => async (request: Request) => {
    const { code, stdout, stderr } = await user.run([verb, '--request', '-'], { input: JSON.stringify(request) });
    assert.equal(code, 0, stderr + stdout);
  };
  const destroy: Interfaces['destroy'] = {
    CLI: byCli('destroy'),
    library: async (request) => assert.equal((await (await client.destroy(request)).wait()).phase, 'succeeded'),
    async API(request) {
      const { run } = JSON.parse(await callApi('/v1/runs', request));
      assert.match(await callApi(`/v1/runs/${run}/events`), /"phase":"succeeded"/);
    },
  };
  try {
    await eventually(() => callApi('/healthz'), 30_000);
    return await work({ callApi, planByCli: byCli('plan'), destroy });
  } finally {
    child.kill();
    await finished;
  }
}

/** `prepare` is not timed; what it returns is. */
export async function medianOf(prepare: () => Promise<() => Promise<unknown>>): Promise<number> {
  return median(
    await pMap(times(Math.min(SAMPLES, 3), String), async () => seconds(await prepare()), { concurrency: 1 }),
  );
}
