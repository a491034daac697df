import type { Blocker, BlockerWith } from './blocker.ts';
import { redact } from './secrets.ts';

/** The request, or a file that it came from, is wrong. Nothing was changed. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
  /** The request's field that is at fault, where no schema has named it. */
  readonly field: string | undefined;

  constructor(message: string, options?: ErrorOptions & { field?: string }) {
    super(message, options);
    this.field = options?.field;
  }
}

export const badField = (field: string, problem: string): InputError =>
  new InputError(`${field}: ${problem}`, { field });

/** This process's own kubeconfig, or the cluster that it names, cannot be used. A server must not blame its caller. */
export class ClusterAccessError extends InputError {}

/** Only a person or an outside change can clear this. It refuses a plan, and blocks a run that has begun. */
export class BlockedError<Name extends string = Blocker['cause']> extends Error {
  override readonly name: string = 'BlockedError';
  readonly blockers: Blocker[];

  constructor(blockers: NoInfer<BlockerWith<Name> | BlockerWith<Name>[]>, options?: ErrorOptions) {
    const all = [blockers].flat() as Blocker[];
    super(all.map((blocker) => blocker.message).join('\n'), options);
    this.blockers = all;
  }
}

/** The same class as the library exports it, where users may choose causes of their own. */
export const LibraryBlockedError = BlockedError<string>;
export type LibraryBlockedError = BlockedError<string>;

/** Trying again may succeed: throttling, a 5xx, a reset connection. */
export class TransientError extends Error {
  override readonly name: string = 'TransientError';
  readonly retryAfterMs: number | undefined;

  constructor(message: string, options?: ErrorOptions & { retryAfterMs?: number }) {
    super(message, options);
    this.retryAfterMs = options?.retryAfterMs;
  }
}

/** The run's state does not allow this: another request holds the target, or the run has finished. */
export class ConflictError extends Error {
  override readonly name: string = 'ConflictError';
  /** The open run that holds the target, if that is the conflict. */
  readonly run: string | undefined;

  constructor(message: string, { run }: { run?: string } = {}) {
    super(message);
    this.run = run;
  }
}

export class UnknownRunError extends Error {
  override readonly name: string = 'UnknownRunError';
}

export function unlessUnknown(error: unknown): undefined {
  if (!(error instanceof UnknownRunError)) throw error;
}

/** Temporal, or every worker, is out of reach. */
export class UnavailableError extends Error {
  override readonly name: string = 'UnavailableError';
}

/** Temporal itself does not answer, as while it restarts. */
export class OutageError extends UnavailableError {}

/** No worker picked up the task in time. */
export class NoWorkerError extends UnavailableError {}

/** An error's message, without the secrets that this process knows. */
export function messageOf(error: unknown): string {
  return redact(error instanceof Error ? error.message : String(error));
}

/** The blocker for an error that has no cause of its own. */
export const unexpectedError = (message: string): Blocker => ({
  cause: 'error',
  message,
  fix: 'Fix the problem that the error describes. An open run keeps trying.',
});
