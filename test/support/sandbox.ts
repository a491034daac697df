import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { homeOf } from '../../src/engine/home.ts';
import { liveProcesses, stopProcess } from '../../src/engine/processes.ts';
import { findProgram } from './programs.ts';

export const BIN = fileURLToPath(new URL('../../bin/winddown.js', import.meta.url));

/** Shared by all the users that tests make up, as it would be by one user's commands. */
export const NODE_COMPILE_CACHE = fileURLToPath(new URL('../../node_modules/.cache/compiled', import.meta.url));

export type Env = Record<string, string | undefined>;

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
  // biome-ignore lint/suspicious/noExplicitAny: whatever the command printed
  readonly json: any;
}

/** A user who has nothing but a kubeconfig: an empty home folder, and so an embedded engine of their own. */
export class Sandbox {
  readonly env: Env;
  readonly folder: string;
  readonly #bin: string;

  constructor(env: Env, bin = BIN) {
    this.env = env;
    this.#bin = bin;
    this.folder = env.HOME as string;
  }

  static async create(kubeconfig: string, more: Env = {}): Promise<Sandbox> {
    const folder = mkdtempSync(join(tmpdir(), 'winddown-user-'));
    const programs = [process.execPath, await findProgram('temporal', console.error)];
    return new Sandbox({
      PATH: [...programs.map(dirname), process.env.PATH].join(delimiter),
      HOME: folder,
      WINDDOWN_HOME: join(folder, 'state'),
      KUBECONFIG: kubeconfig,
      AWS_EC2_METADATA_DISABLED: 'true',
      NODE_COMPILE_CACHE,
      ...more,
    });
  }

  /** Starts the built command. */
  spawn(args: string[], { env = {}, input = '' }: { env?: Env; input?: string | Buffer } = {}) {
    const child: ChildProcess = spawn(process.execPath, [this.#bin, ...args], {
      cwd: this.folder,
      env: { ...this.env, ...env },
    });
    child.stdin?.on('error', () => {}).end(input);
    const finished = Promise.all([once(child, 'close'), text(child.stdout as never), text(child.stderr as never)]).then(
      ([[code], stdout, stderr]): Finished => ({
        code,
        stdout,
        stderr,
        get json() {
          return stdout.startsWith('{') ? JSON.parse(stdout) : undefined;
        },
      }),
    );
    return { child, finished };
  }

  run(args: string[], options?: { env?: Env; input?: string | Buffer }): Promise<Finished> {
    return this.spawn(args, options).finished;
  }

  /** SIGKILL, and returns once they are dead. */
  async kill(...which: ('worker' | 'server')[]): Promise<void> {
    const home = homeOf(this.env);
    const live = liveProcesses(home);
    await Promise.all(which.map((name) => stopProcess(live[name], home, 'SIGKILL')));
  }

  async remove(): Promise<void> {
    await this.kill('worker');
    await this.kill('server');
    rmSync(this.folder, { recursive: true, force: true });
  }
}
