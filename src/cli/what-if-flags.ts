import { Command, CommanderError } from 'commander';
import { InputError } from '../model/errors.ts';
import { flagName, oneOf } from '../model/text.ts';
import { WHAT_IF_OPTIONS, type WhatIfFlags } from '../planning/recording/what-if.ts';
import { withRequestFlags } from './request-flags.ts';

const WITHOUT_EFFECT = ['reason', 'key', 'gracePeriod', 'giveUpAfter', 'parallel'];
const READING_MORE = ['deleteInstances', 'deleteCrds'];

function whyUnanswerable(field: string): string {
  if (WITHOUT_EFFECT.includes(field)) return 'has no effect on the plan';
  if (READING_MORE.includes(field)) return 'makes the planner read objects that the run did not read';
  return 'changes the target or the cluster, and a history holds only what its own run read';
}

function reject(flag: string, why: string): never {
  throw new InputError(
    `--with: ${flag} ${why}. A history can answer for ${oneOf([...WHAT_IF_OPTIONS, 'integration'].map(flagName))}`,
  );
}

/** Reads the values of `--with` as flags of `plan`. */
export function parseWhatIfFlags(given: string[]): WhatIfFlags & { integration?: string[] } {
  const command = withRequestFlags(new Command())
    .helpOption(false)
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  try {
    command.parse(given.flatMap((text) => text.split(/\s+/)).filter(Boolean), { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    throw new InputError(`--with: ${error.message.replace(/^error: /, '')}`);
  }
  const options = command.options.filter((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
  const answerable: string[] = [...WHAT_IF_OPTIONS, 'integration'];
  const other = options.find((option) => !answerable.includes(option.attributeName()));
  if (other) reject(other.long ?? other.flags, whyUnanswerable(other.attributeName()));
  if (command.args[0]) reject(`"${command.args[0]}"`, 'is not a flag');
  return Object.fromEntries(
    options.map((option) => [option.attributeName(), command.getOptionValue(option.attributeName())]),
  );
}
