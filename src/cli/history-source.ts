import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { parseExport, type RunExport } from '../history/format.ts';
import { InputError, messageOf } from '../model/errors.ts';
import { lockOfRun } from '../model/run-name.ts';
import { openClient } from './options.ts';

/** A file or stdin is read without any engine. */
export async function loadHistory(source: string): Promise<RunExport> {
  if (source !== '-' && !existsSync(source)) {
    if (lockOfRun(source)) return (await openClient()).run(source).export();
    throw new InputError(`there is no run or file "${source}": winddown list shows the names of runs`);
  }
  try {
    return parseExport(await (source === '-' ? text(process.stdin) : readFile(source, 'utf8')));
  } catch (error) {
    throw new InputError(`${source === '-' ? 'stdin' : source}: ${messageOf(error)}`);
  }
}
