import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Env } from '../kube/kubeconfig.ts';
import { UnavailableError } from '../model/errors.ts';
import type { Runs } from '../temporal/runs.ts';
import { withAbsolutePaths } from './caller.ts';
import { buildId, homeOf, prepareHome } from './home.ts';
import { liveProcesses, stopEngine } from './processes.ts';
import { type EngineCall, type EngineReply, fromWire } from './protocol.ts';

const START_MS = 90_000;
const NOT_THERE = ['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EPIPE'];

/**
 * Runs on the embedded engine, which is started whenever it is found missing. The command needs neither Temporal's
 * client nor Kubernetes', and so starts in a fraction of the time.
 */
export function embeddedRuns(env: Env, caller: EngineCall['caller'], onNotice?: (line: string) => void): Runs {
  const home = homeOf(env);

  const post = async (call: EngineCall): Promise<EngineReply | undefined> => {
    try {
      const sent = request({ socketPath: home.socket, method: 'POST', agent: false }).end(JSON.stringify(call));
      const [response] = (await once(sent, 'response')) as [IncomingMessage];
      return (await json(response)) as EngineReply;
    } catch (error) {
      if (NOT_THERE.includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
      throw error;
    }
  };

  const invoke = async (method: keyof Runs, args: unknown[]): Promise<unknown> => {
    prepareHome(home);
    const call: EngineCall = { build: buildId(), method, args, env: withAbsolutePaths(env), caller };
    for (let deadline: number | undefined; !deadline || Date.now() < deadline; deadline ??= Date.now() + START_MS) {
      const reply = await post(call);
      if (reply?.error) throw fromWire(reply.error);
      if (reply && !reply.outdated) return reply.result;
      if (reply) await stopEngine(home);
      if (liveProcesses(home).worker) await sleep(25);
      else await (await import('./launch.ts')).launchEngine(home, env, onNotice);
    }
    throw new UnavailableError(`the engine does not answer. See ${home.log}`);
  };

  return new Proxy({} as Runs, {
    get: (_, method: keyof Runs | 'then') =>
      method === 'then' ? undefined : (...args: unknown[]) => invoke(method, args),
  });
}
