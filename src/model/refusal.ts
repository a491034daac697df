import type { Blocker } from './blocker.ts';
import { BlockedError, InputError, UnavailableError } from './errors.ts';
import { BAD_INPUT } from './run.ts';

/** The error that a worker's refusal stands for. */
export function errorOf(refusals: Blocker[]): Error {
  const [first] = refusals;
  if (first?.cause === BAD_INPUT) return new InputError(first.message, { field: first.field });
  return first?.cause === 'error' ? new UnavailableError(first.message) : new BlockedError(refusals);
}
