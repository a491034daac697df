import { dirname } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { messageOf } from '../model/errors.ts';
import { loadKey } from './codec.ts';
import { isBusy, isCorrupt, prepareDatabase } from './database.ts';
import { type Home, homeOf } from './home.ts';
import { liveProcesses } from './processes.ts';
import type { StartUp } from './protocol.ts';
import { EmbeddedServer } from './server.ts';

/** SQLite's file lock is the one that Node offers and that the kernel frees however this process ends. */
function takeLock(home: Home): boolean {
  const lock = new DatabaseSync(home.lock);
  try {
    lock.exec('PRAGMA journal_mode = OFF; BEGIN IMMEDIATE');
  } catch (error) {
    if (isBusy(error)) return false;
    throw isCorrupt(error) ? new Error(`${home.lock} is damaged. It contains no data, so remove it`) : error;
  }
  process.on('exit', () => lock.close());
  return true;
}

async function start(home: Home, program: string): Promise<StartUp> {
  let server: EmbeddedServer | undefined;
  try {
    if (!takeLock(home)) return { is: 'taken' };
    const key = loadKey(home);
    if (!liveProcesses(home).server) prepareDatabase(home);
    // The server starts while the worker's code loads.
    server = await EmbeddedServer.launch(home, program);
    await (await import('./daemon.ts')).startDaemon(home, key, server);
    return { is: 'ready' };
  } catch (error) {
    await server?.stop();
    return { is: 'failed', message: messageOf(error) };
  }
}

/** Resolves once the engine is up. If it cannot start, the process ends. */
export async function main(folder: string, program: string): Promise<void> {
  process.umask(0o077);
  // Failing to write a log line to a full disk must not end the engine.
  process.stderr.on('error', () => {});
  const startUp = await start(homeOf({ WINDDOWN_HOME: dirname(folder) }), program);
  // The command that launched this may be gone by now.
  await new Promise((sent) => (process.send ? process.send(startUp, sent) : sent(undefined)));
  if (startUp.is !== 'ready') process.exit(1);
}
