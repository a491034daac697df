import type { Command } from 'commander';
import { InputError } from '../model/errors.ts';
import { flagName } from '../model/text.ts';
import { typesWhere } from '../targets/index.ts';
import { positiveNumber } from './options.ts';

export interface EachFlags {
  each?: boolean;
  olderThan?: string;
  parallel?: number;
}

/** What may stand before `--each`. */
export const EACH_OPERANDS = ['a KIND', ...typesWhere(({ loadFinder }) => !!loadFinder)].join(' or ');

export function withEachFlags(command: Command): Command {
  return command
    .option('--each', `with ${EACH_OPERANDS}, and -l or a pattern such as 'pr-*': treat every match as a named target`)
    .option(
      '--older-than <duration>',
      'with --each: only matches that were created, or last deployed, at least this long ago',
    )
    .option('--parallel <n>', 'with --each: how many matches to work on at once (default: 100)', positiveNumber);
}

/** Without `--each` these would be ignored, and an ignored `--older-than` would delete too much. */
export function checkEachFlags(
  flags: EachFlags & { filename?: string[]; kustomize?: string; request?: string; subcommand?: object },
): void {
  const stray = flags.each ? undefined : (['olderThan', 'parallel'] as const).find((name) => flags[name] !== undefined);
  if (stray) throw new InputError(`${flagName(stray)} needs --each`);
  if (flags.each && (flags.filename || flags.kustomize !== undefined || flags.request || flags.subcommand))
    throw new InputError(`--each takes ${EACH_OPERANDS}, with -l SELECTOR or a name pattern`);
}
