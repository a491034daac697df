import type { Env } from '../kube/kubeconfig.ts';
import type { Blocker } from '../model/blocker.ts';
import * as errors from '../model/errors.ts';
import type { Runs } from '../temporal/runs.ts';
import type { Caller } from './caller.ts';

/** The body of a POST to the engine's socket. */
export interface EngineCall {
  build: string;
  method: keyof Runs;
  args: unknown[];
  env: Env;
  /** With `start` and `resume`. */
  caller?: Omit<Caller, 'env'>;
}

interface WireError {
  name: string;
  message: string;
  blockers?: Blocker[];
  run?: string;
}

export interface EngineReply {
  result?: unknown;
  error?: WireError;
  /** It is of another build, and has not acted on the call. */
  outdated?: boolean;
}

/** What a starting engine tells the command that launched it. */
export type StartUp = { is: 'ready' } | { is: 'taken' } | { is: 'failed'; message: string };

export function toWire(error: unknown): WireError {
  const blockers = error instanceof errors.BlockedError ? error.blockers : undefined;
  const name = error instanceof errors.InputError ? 'InputError' : error instanceof Error ? error.name : 'Error';
  const run = error instanceof errors.ConflictError ? error.run : undefined;
  return { name, message: errors.messageOf(error), blockers, run };
}

export function fromWire({ name, message, blockers, run }: WireError): Error {
  if (blockers) return new errors.BlockedError(blockers);
  if (run) return new errors.ConflictError(message, { run });
  const { InputError, ConflictError, UnknownRunError, UnavailableError, TransientError } = errors;
  const kinds: Record<string, new (message: string) => Error> = {
    InputError,
    ConflictError,
    UnknownRunError,
    UnavailableError,
    TransientError,
  };
  return new (kinds[name] ?? Error)(message);
}
