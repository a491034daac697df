import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Connection } from '@temporalio/client';
import { accepts, reservePort } from '../../src/engine/ports.ts';
import { serverArguments } from '../../src/engine/server.ts';
import { findProgram } from './programs.ts';
import { BIN, type Env, NODE_COMPILE_CACHE } from './sandbox.ts';
import { ServerGroup } from './servers.ts';

export interface WorkerProcess {
  pid: number;
  /** All that it has printed so far. */
  log(): string;
  /** SIGKILL. */
  kill(): Promise<void>;
  /** SIGTERM. Resolves with its exit code. */
  stop(): Promise<number | null>;
}

export interface SharedTemporal {
  address: string;
  namespace: string;
  /** Add it to a command's or a client's environment to use this service. */
  env: Env;
  /** Starts `winddown worker`, and resolves once it polls. `env` gives its KUBECONFIG, and may override the rest. */
  startWorker(env: Env, args?: string[]): Promise<WorkerProcess>;
  /** SIGKILL, for the server alone. */
  kill(): Promise<void>;
  /** Kills the server if it runs, and resolves when it is back with the same address and data. */
  restart(): Promise<void>;
  /** Ends the server and its workers. */
  stop(): Promise<void>;
}

/** A real Temporal server on loopback, tuned like the embedded one, in the part of a shared service. */
export async function startTemporal({ namespace = 'default' } = {}): Promise<SharedTemporal> {
  const program = await findProgram('temporal', console.error);
  const servers = new ServerGroup('temporal');
  const port = await reservePort();
  const address = `127.0.0.1:${port}`;
  const env = { TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: namespace };
  const flags = [...serverArguments(port, join(servers.folder, 'temporal.db')), '--namespace', namespace];
  // The server opens its port before it serves.
  const serves = async () =>
    (await accepts(port)) && Connection.connect({ address }).then((open) => open.close().then(() => true));
  const launch = () =>
    servers.start(program, flags, serves, { HOME: servers.folder, TEMPORAL_VERSION_CHECK_DISABLED: '1' });
  let server = await launch();

  async function startWorker(more: Env, args: string[] = []): Promise<WorkerProcess> {
    const HOME = mkdtempSync(join(servers.folder, 'worker-'));
    const name = basename(HOME);
    const log = () => readFileSync(join(servers.folder, `${name}.log`), 'utf8');
    const child: ChildProcess = await servers.start(
      process.execPath,
      [BIN, 'worker', ...args],
      async () => log().includes('"state":"RUNNING"'),
      { PATH: process.env.PATH, HOME, NODE_COMPILE_CACHE, AWS_EC2_METADATA_DISABLED: 'true', ...env, ...more },
      name,
    );
    return {
      pid: child.pid as number,
      log,
      kill: () => servers.kill(child),
      async stop() {
        child.ref();
        if (child.kill('SIGTERM')) await once(child, 'exit');
        return child.exitCode;
      },
    };
  }

  return {
    address,
    namespace,
    env,
    startWorker,
    kill: () => servers.kill(server),
    async restart() {
      await servers.kill(server);
      server = await launch();
    },
    stop: () => servers.stop(),
  };
}
