import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Home } from './home.ts';

export interface Processes {
  worker?: number;
  server?: number;
  /** The Temporal server's loopback port. */
  port?: number;
}

const STOP_MS = 10_000;

/** A recorded ID may have passed to another process since. Ours have the state folder in their command line. */
export function isOurs(pid: number | undefined, { folder }: Home): pid is number {
  if (!pid) return false;
  try {
    const command =
      process.platform === 'linux'
        ? readFileSync(`/proc/${pid}/cmdline`, 'utf8')
        : spawnSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' }).stdout;
    return command.includes(folder);
  } catch {
    return false;
  }
}

/** Those of the recorded processes that are alive. */
export function liveProcesses(home: Home): Processes {
  try {
    const { worker, server, port }: Processes = JSON.parse(readFileSync(home.processes, 'utf8'));
    return { worker: isOurs(worker, home) ? worker : undefined, ...(isOurs(server, home) && { server, port }) };
  } catch {
    return {};
  }
}

export async function stopProcess(
  pid: number | undefined,
  home: Home,
  signal: NodeJS.Signals = 'SIGTERM',
): Promise<void> {
  const send = (name: NodeJS.Signals): void => {
    try {
      if (isOurs(pid, home)) process.kill(pid, name);
    } catch {
      // It has just ended.
    }
  };
  send(signal);
  for (const deadline = Date.now() + STOP_MS; isOurs(pid, home); await sleep(20)) {
    if (Date.now() > deadline) send('SIGKILL');
  }
}

interface EngineStatus {
  running: boolean;
  /** The worker's, then the server's. */
  pids: number[];
  address?: string;
  home: string;
  log: string;
}

export function engineStatus(home: Home): EngineStatus {
  const { worker, server, port } = liveProcesses(home);
  const pids = [worker, server].filter((pid) => pid !== undefined);
  return {
    running: pids.length === 2,
    pids,
    address: port ? `127.0.0.1:${port}` : undefined,
    home: home.root,
    log: home.log,
  };
}

/** Open runs stay open, and go on when the engine is next started. */
export async function stopEngine(home: Home): Promise<void> {
  const { worker, server } = liveProcesses(home);
  await stopProcess(worker, home);
  await stopProcess(server, home);
}
