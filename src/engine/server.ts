import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Home, writePrivate } from './home.ts';
import { accepts, reservePort } from './ports.ts';
import { isOurs, liveProcesses, stopProcess } from './processes.ts';

/** The defaults cost 100 ms for each activity and a second for each short timer. */
const TUNING = {
  'history.transferProcessorMaxPollRPS': 1000,
  'history.timerProcessorMaxPollRPS': 1000,
  'history.visibilityProcessorMaxPollRPS': 200,
  'history.timerProcessorMaxTimeShift': '10ms',
  'system.enableActivityEagerExecution': true,
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
  'history.workflowIdReuseMinimalInterval': '0s',
  // Otherwise each row of a list is a further read of the database, and a long list meets the server's rate limit.
  'system.forceSearchAttributesCacheRefreshOnRead': false,
};

export const SERVER_START_MS = 60_000;

/** The arguments of `temporal` for a tuned server on loopback. */
export function serverArguments(port: number, database: string): string[] {
  return [
    ...['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', String(port)],
    ...['--db-filename', database, '--log-level', 'error'],
    ...['--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=NORMAL'],
    ...Object.entries(TUNING).flatMap(([key, value]) => ['--dynamic-config-value', `${key}=${JSON.stringify(value)}`]),
  ];
}

/** The real Temporal server, on loopback and a SQLite file. It outlives a worker that dies, and the next one adopts it. */
export class EmbeddedServer {
  port: number;
  readonly #home: Home;
  readonly #program: string;
  #pid: number | undefined;

  private constructor(home: Home, program: string, port: number, pid: number | undefined) {
    this.#home = home;
    this.#program = program;
    this.port = port;
    this.#pid = pid;
  }

  /** Returns as soon as it has been launched. */
  static async launch(home: Home, program: string): Promise<EmbeddedServer> {
    const { server: pid, port } = liveProcesses(home);
    const server = new EmbeddedServer(home, program, port ?? (await reservePort()), pid);
    await server.revive();
    server.#record();
    return server;
  }

  get address(): string {
    return `127.0.0.1:${this.port}`;
  }

  /** Starts it again, on the same port, if it has died. Returns whether it had. */
  async revive(): Promise<boolean> {
    if (isOurs(this.#pid, this.#home)) return false;
    const child = spawn(this.#program, serverArguments(this.port, this.#home.database), {
      detached: true,
      stdio: ['ignore', 'inherit', 'inherit'],
      env: { PATH: process.env.PATH, HOME: this.#home.folder, TEMPORAL_VERSION_CHECK_DISABLED: '1' },
    });
    await once(child, 'spawn');
    this.#pid = child.pid;
    try {
      this.#record();
    } catch (error) {
      // Nobody could find it again, and the next engine would start a second server on the same database.
      child.kill('SIGKILL');
      throw error;
    }
    return true;
  }

  /** Resolves false if it died instead. */
  async listening(): Promise<boolean> {
    for (const deadline = Date.now() + SERVER_START_MS; !(await accepts(this.port)); await sleep(15)) {
      if (!isOurs(this.#pid, this.#home) || Date.now() > deadline) return false;
    }
    return true;
  }

  /** For a server that has just been launched. If it dies while starting, it is tried once more on another port. */
  async started(): Promise<boolean> {
    if (await this.listening()) return true;
    if (isOurs(this.#pid, this.#home)) return false;
    this.port = await reservePort();
    await this.revive();
    return this.listening();
  }

  stop(): Promise<void> {
    return stopProcess(this.#pid, this.#home);
  }

  #record(): void {
    writePrivate(this.#home.processes, JSON.stringify({ worker: process.pid, server: this.#pid, port: this.port }));
  }
}
