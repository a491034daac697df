import { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Env } from '../kube/kubeconfig.ts';
import { messageOf, UnavailableError } from '../model/errors.ts';

/** A Unix socket's path must be shorter than about this. */
const MOST_SOCKET_BYTES = 100;

/** Where the embedded engine keeps its state. */
export interface Home {
  root: string;
  /** Only its owner can enter it. All the rest lies inside, except a socket whose path would be too long. */
  folder: string;
  socketFolder: string;
  socket: string;
  database: string;
  /** Exists while the database is being made, and so holds no run. */
  unfinished: string;
  key: string;
  /** A hash of the key that the database's payloads are sealed with. */
  keyId: string;
  lock: string;
  processes: string;
  grants: string;
  /** The same for the contexts that the steps of sequences name. */
  contextGrants: string;
  /** Who is to be notified of each run. */
  receivers: string;
  /** What runs with `undoFor` have saved. */
  undo: string;
  log: string;
}

/** Loading `node:crypto` would take a twentieth of a short command's time, and few commands need it. */
const digestOf = (text: string): string => process.getBuiltinModule('node:crypto').hash('sha256', text);

export function homeOf(env: Env): Home {
  const state = env.XDG_STATE_HOME || join(env.HOME || homedir(), '.local', 'state');
  const root = resolve(env.WINDDOWN_HOME || join(state, 'winddown'));
  const folder = join(root, 'engine');
  const fits = Buffer.byteLength(join(folder, 'socket')) < MOST_SOCKET_BYTES;
  const socketFolder = fits ? folder : join(tmpdir(), `winddown-${digestOf(folder).slice(0, 16)}`);
  return {
    root,
    folder,
    socketFolder,
    socket: join(socketFolder, 'socket'),
    database: join(folder, 'temporal.db'),
    unfinished: join(folder, 'temporal.db.unfinished'),
    key: join(folder, 'key'),
    keyId: join(folder, 'key-id'),
    lock: join(folder, 'lock'),
    processes: join(folder, 'processes.json'),
    grants: join(folder, 'grants'),
    contextGrants: join(folder, 'context-grants'),
    receivers: join(folder, 'receivers'),
    undo: join(folder, 'undo'),
    log: join(folder, 'engine.log'),
  };
}

/** Credentials pass through the socket, so its folder must be ours and closed to others. */
export function prepareHome({ folder, socketFolder }: Home): void {
  for (const path of new Set([folder, socketFolder])) {
    try {
      mkdirSync(path, { recursive: true, mode: 0o700 });
    } catch (error) {
      throw new UnavailableError(`cannot use the state folder: ${messageOf(error)}. Set WINDDOWN_HOME to another.`);
    }
    const { uid, mode } = lstatSync(path);
    if (uid !== process.getuid?.() || (mode & 0o077) !== 0) {
      throw new UnavailableError(`${path} must be a folder that belongs to you, with mode 0700`);
    }
  }
}

/** It writes, because no figure for free space covers quotas, size limits and a disk that has turned read-only. */
export function requireSpace({ folder }: Home, bytes: number): void {
  const probe = join(folder, `probe-${process.pid}`);
  try {
    writeFileSync(probe, Buffer.alloc(bytes));
  } catch (error) {
    throw new UnavailableError(
      `cannot write to ${folder}: ${messageOf(error)}. Make room on its disk. Open runs continue once there is room`,
    );
  } finally {
    rmSync(probe, { force: true });
  }
}

export const damaged = ({ folder }: Home, what: string): Error =>
  new Error(`${what}. Restore it, or move ${folder} away to start without its runs`);

/** Replaces a file in one step, so that a crash or a full disk leaves the old one. */
export function writePrivate(path: string, data: string | Buffer): void {
  writeFileSync(`${path}.new`, data, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}

/** Changes with the code, so that a command never talks to the engine of another build. */
export const buildId = (): string => readFileSync(new URL('../../dist/build-id', import.meta.url), 'utf8');
