import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { eventually } from './eventually.ts';

// Its input closes however the parent ends, SIGKILL included. The last line it read lists the pids still running.
const REAPER = 'while read -r line; do pids=$line; done; [ -z "$pids" ] || { kill -9 $pids; sleep 1; }; rm -rf "$1"';

/** Server processes and a temporary folder, none of which outlives this process or keeps it running. */
export class ServerGroup {
  readonly folder: string;
  readonly #reaper: ChildProcess;
  readonly #running = new Set<ChildProcess>();

  constructor(name: string) {
    this.folder = mkdtempSync(join(tmpdir(), `winddown-${name}-`));
    this.#reaper = spawn('/bin/sh', ['-c', REAPER, 'reaper', this.folder], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.#reaper.unref();
  }

  /** Resolves once `ready` holds. The server sees only `env` and Go's tuning, and logs to `name`.log in the folder. */
  async start(
    program: string,
    args: string[],
    ready: () => Promise<boolean>,
    env = {},
    name = basename(program),
  ): Promise<ChildProcess> {
    const log = join(this.folder, `${name}.log`);
    const output = openSync(log, 'a');
    const { GOGC, GOMAXPROCS } = process.env;
    const child = spawn(program, args, {
      cwd: this.folder,
      env: { GOGC, GOMAXPROCS, ...env },
      stdio: ['ignore', output, output],
    });
    closeSync(output);
    await once(child, 'spawn');
    child.unref();
    this.#running.add(child);
    this.#tellReaper();
    child.once('exit', () => {
      this.#running.delete(child);
      this.#tellReaper();
    });
    try {
      await eventually(() => !this.#running.has(child) || ready(), 100_000);
      if (!this.#running.has(child)) throw new Error(`It exited with ${child.exitCode ?? child.signalCode}`);
    } catch (cause) {
      throw new Error(`${program} did not start:\n${readFileSync(log, 'utf8').slice(-3000)}`, { cause });
    }
    return child;
  }

  async kill(child: ChildProcess): Promise<void> {
    if (!this.#running.has(child)) return;
    child.ref();
    child.kill('SIGKILL');
    await once(child, 'exit');
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#running].map((child) => this.kill(child)));
    if (!this.#reaper.stdin?.writable) return;
    this.#reaper.ref();
    this.#reaper.stdin.end();
    await once(this.#reaper, 'exit');
  }

  #tellReaper(): void {
    this.#reaper.stdin?.write(`${[...this.#running].map((child) => child.pid).join(' ')}\n`);
  }
}
