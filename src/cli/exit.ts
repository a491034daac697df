import type { Blocker } from '../model/blocker.ts';
import { BlockedError, ConflictError, InputError, messageOf, UnknownRunError } from '../model/errors.ts';
import type { RunSummary, Status } from '../model/receipt.ts';
import { BAD_INPUT } from '../model/run.ts';
import { renderBlockers } from './render/blockers.ts';
import { hasPrintedJson, printEvent, printJson, tell } from './terminal.ts';

export const EXIT = {
  done: 0,
  failed: 1,
  usage: 2,
  refused: 3,
  blocked: 4,
  leftovers: 5,
  interrupted: 130,
  terminated: 143,
} as const;

export function exitCodeOf({
  phase,
  blockers,
  sequence = [],
  each,
}: RunSummary & Pick<Status, 'sequence' | 'each'>): number {
  if (each && (phase === 'failed' || phase === 'blocked')) {
    // The worst of its matches: one that has failed, then one that is blocked, then one that was refused.
    const has = (...phases: string[]): boolean => sequence.some((step) => phases.includes(step.phase));
    if (has('failed', 'cancelled')) return EXIT.failed;
    if (phase === 'failed' && has('refused') && !has('pending')) return EXIT.refused;
  }
  if (phase === 'refused') return blockers[0]?.cause === BAD_INPUT ? EXIT.usage : EXIT.refused;
  if (phase === 'failed' || phase === 'cancelled') return EXIT.failed;
  return phase === 'blocked' ? EXIT.blocked : EXIT.done;
}

/** The command has received SIGTERM. */
export class TerminatedError extends Error {}

let wanted: string | undefined;

/** With `-o json`, stdout is one document even when the command ends in an error. */
export function expectJson(output: string | undefined): void {
  wanted = output;
}

export function reportError(error: unknown): number {
  const message = messageOf(error);
  const refusals: Blocker[] | undefined =
    error instanceof BlockedError
      ? error.blockers
      : error instanceof ConflictError
        ? [{ cause: 'conflict', message, fix: '' }]
        : undefined;
  if (wanted === 'events') printEvent('error', { error: message });
  if (wanted === 'json' && !hasPrintedJson())
    printJson(refusals ? { phase: 'refused', blockers: refusals, objects: [] } : { error: message });
  if (refusals) {
    tell([[['bold', 'red'], 'Refused.'], ' Nothing was changed.'], ...renderBlockers(refusals));
    return EXIT.refused;
  }
  tell([[['bold', 'red'], 'error: '], message]);
  if (error instanceof TerminatedError) return EXIT.terminated;
  return error instanceof InputError || error instanceof UnknownRunError ? EXIT.usage : EXIT.failed;
}
