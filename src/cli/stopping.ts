// The two ways in which a command stops following a run that is still open: SIGTERM and `--timeout`.

import { InvalidArgumentError, Option } from 'commander';
import parseDuration from 'parse-duration';
import type { RunHandle, Status } from '../client.ts';
import { UnavailableError } from '../model/errors.ts';
import { isFinal } from '../model/phase.ts';
import { EXIT, TerminatedError } from './exit.ts';
import { tell } from './terminal.ts';

/** Node would fire a timer at once if its delay were longer. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** Go's durations, which kubectl takes, and days. */
const GO_DURATION = /^(0|((\d+(\.\d+)?|\.\d+)(ns|us|µs|μs|ms|s|m|h|d))+)$/;

function milliseconds(value: string): number {
  if (!GO_DURATION.test(value))
    throw new InvalidArgumentError('It must be a duration with a unit, such as 90s or 1h30m.');
  return Math.ceil(parseDuration(value) ?? 0);
}

export const timeoutOption = (): Option =>
  new Option(
    '--timeout <duration>',
    'stop following after this long, and exit 4; the run continues (default: no limit)',
  ).argParser(milliseconds);

/** Fires when the command must stop following. */
export class Stopper {
  readonly #terminated = new AbortController();
  readonly #timeoutMs: number;
  #timedOut: AbortSignal[] = [];

  /** As in kubectl, a timeout of 0 sets no limit. */
  constructor(timeoutMs = 0) {
    this.#timeoutMs = timeoutMs;
    this.restartClock();
    // A second SIGTERM ends the process at once.
    process.once('SIGTERM', () =>
      this.#terminated.abort(new TerminatedError('stopped by SIGTERM before the request was accepted')),
    );
  }

  /** Fires at SIGTERM. */
  get terminated(): AbortSignal {
    return this.#terminated.signal;
  }

  /** Fires at SIGTERM or at the timeout. */
  get signal(): AbortSignal {
    return AbortSignal.any([this.terminated, ...this.#timedOut]);
  }

  restartClock(): void {
    if (this.#timeoutMs > 0) this.#timedOut = [AbortSignal.timeout(Math.min(this.#timeoutMs, LONGEST_TIMER_MS))];
  }

  /**
   * Takes the error that has ended the following, and rethrows it unless it came from stopping. At SIGTERM, a run that
   * the command `owns` is cancelled if it has not begun. `report` prints the status, and sets the run's own exit code.
   */
  async leave(error: unknown, run: RunHandle, owns: boolean, report: (status: Status) => void): Promise<void> {
    if (![this.terminated, ...this.#timedOut].some(({ aborted, reason }) => aborted && reason === error)) throw error;
    const { aborted: isTerminated } = this.terminated;
    const [why, code] = isTerminated ? ['Received SIGTERM.', EXIT.terminated] : ['Timed out.', EXIT.blocked];
    try {
      const cancelled = isTerminated && owns && (await run.cancelUnlessBegun());
      const status = await (cancelled ? run.wait() : run.status());
      report(status);
      // A run that has ended by itself in the meantime keeps its own exit code.
      if (!cancelled && isFinal(status.phase)) return;
      tell([`${why} ${cancelled ? 'The run is cancelled. Nothing was changed.' : detachedFrom(run)}`]);
    } catch (failure) {
      if (!(failure instanceof UnavailableError)) throw failure;
      tell([`${why} The run could not be reached: ${failure.message}`], [detachedFrom(run)]);
    }
    process.exitCode = code;
  }
}

export const detachedFrom = ({ name }: RunHandle): string =>
  `Detached. The run continues: winddown status ${name} --follow`;
