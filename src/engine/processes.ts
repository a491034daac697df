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
        : spawnSync('/bin/ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' }).stdout;
    return command.includes(folder);
  } catch {
    return false;
  }
}

/** Whether a signal such as SIGSTOP has suspended the process. */
function isSuspended(pid: number): boolean {
  try {
    const state =
      process.platform === 'linux'
        ? readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)
        : spawnSync('/bin/ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim();
    return !!state?.startsWith('T');
  } catch {
    return false;
  }
}

/** The engine's processes that are suspended. */
export function suspendedProcesses(home: Home): number[] {
  const { worker, server } = liveProcesses(home);
  return [worker, server].filter((pid): pid is number => pid !== undefined && isSuspended(pid));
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
  // A suspended process would not act on any other signal.
  send(pid && isSuspended(pid) ? 'SIGKILL' : signal);
  for (const deadline = Date.now() + STOP_MS; isOurs(pid, home); await sleep(20)) {
    if (Date.now() > deadline) send('SIGKILL');
  }
}

interface EngineStatus {
  running: boolean;
  /** The worker's, then the server's. */
  pids: number[];
  /** Those of them that a signal has suspended, if any. */
  suspended?: number[];
  address?: string;
  home: string;
  log: string;
}

export function engineStatus(home: Home): EngineStatus {
  const { worker, server, port } = liveProcesses(home);
  const pids = [worker, server].filter((pid) => pid !== undefined);
  const suspended = suspendedProcesses(home);
  return {
    running: pids.length === 2,
    pids,
    suspended: suspended.length > 0 ? suspended : undefined,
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
