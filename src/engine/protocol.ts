import type { Env } from '../kube/kubeconfig.ts';
import type { Blocker } from '../model/blocker.ts';
import {
  BlockedError,
  ClusterAccessError,
  ConflictError,
  InputError,
  messageOf,
  NoWorkerError,
  OutageError,
  TransientError,
  UnavailableError,
  UnknownRunError,
} from '../model/errors.ts';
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

/** Each class comes before the one that it extends. */
const KINDS = {
  ClusterAccessError,
  InputError,
  OutageError,
  NoWorkerError,
  UnavailableError,
  ConflictError,
  UnknownRunError,
  TransientError,
};

interface WireError {
  /** Absent for an error that is none of ours. */
  kind?: keyof typeof KINDS;
  message: string;
  blockers?: Blocker[];
  run?: string;
  field?: string;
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
  const kind = (Object.keys(KINDS) as (keyof typeof KINDS)[]).find((each) => error instanceof KINDS[each]);
  const { blockers, run, field } = kind || error instanceof BlockedError ? (error as Partial<WireError>) : {};
  return { kind, message: messageOf(error), blockers, run, field };
}

export function fromWire({ kind, message, blockers, ...particulars }: WireError): Error {
  if (blockers) return new BlockedError(blockers);
  const Kind: new (message: string, options: object) => Error = kind ? KINDS[kind] : Error;
  return new Kind(message, particulars);
}
