import { existsSync } from 'node:fs';
import { labelOf, readText, STDIN } from '../files/read.ts';
import { parseExport, type RunExport } from '../history/format.ts';
import { InputError, messageOf } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { lockOfRun } from '../model/run-name.ts';
import { openClient } from './options.ts';

/** A file or stdin is read without any engine. */
export async function loadHistory(source: string): Promise<RunExport> {
  if (source !== STDIN && !existsSync(source)) {
    if (lockOfRun(source)) return (await openClient()).run(source).export();
    throw new InputError(`there is no run or file "${source}": winddown list shows the names of runs`);
  }
  const text = await readText(source, LIMITS.historyBytes);
  try {
    return parseExport(text);
  } catch (error) {
    throw new InputError(`${labelOf(source)}: ${messageOf(error)}`);
  }
}
