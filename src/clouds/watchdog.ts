import prettyMs from 'pretty-ms';
import { cloudKey } from '../model/cloud.ts';
import { BlockedError } from '../model/errors.ts';
import { someOf } from '../model/text.ts';
import type { Cleanup } from './cleanup.ts';

/** Even a very short grace period must still leave time for an ordinary call. */
const MIN_SILENCE_MS = 5000;
/** How long a pause, a cancellation or a stopping worker waits for a call to react to its abort signal. */
const ABORT_TIMEOUT_MS = 2000;

/** Gives up one session's calls once they are silent for too long, or ignore their signal. */
class Watchdog {
  /** The run's signal, which also fires when a call is given up. */
  readonly signal: AbortSignal;
  readonly #timedOut = new AbortController();
  readonly #name: string;
  readonly #silenceMs: number;

  constructor(name: string, silenceMs: number, signal: AbortSignal) {
    this.#name = name;
    this.#silenceMs = Math.max(silenceMs, MIN_SILENCE_MS);
    this.signal = AbortSignal.any([signal, this.#timedOut.signal]);
  }

  /** `call` may restart the clock with `progressed`. */
  async watch<Result>(doing: () => string, call: (progressed: () => void) => Promise<Result>): Promise<Result> {
    const { signal } = this;
    signal.throwIfAborted();
    const givenUp = Promise.withResolvers<never>();
    const expire = (): void => {
      const error = this.#timeout(doing());
      givenUp.reject(error);
      this.#timedOut.abort(error);
    };
    // Node would fire a timer at once if its delay exceeded this limit.
    const silence = setTimeout(expire, Math.min(this.#silenceMs, 2 ** 31 - 1));
    let abortTimeout: NodeJS.Timeout | undefined;
    const abandon = (): void => {
      abortTimeout = setTimeout(() => givenUp.reject(signal.reason), ABORT_TIMEOUT_MS);
    };
    signal.addEventListener('abort', abandon);
    try {
      return await Promise.race([givenUp.promise, call(() => silence.refresh())]);
    } finally {
      clearTimeout(silence);
      clearTimeout(abortTimeout);
      signal.removeEventListener('abort', abandon);
    }
  }

  #timeout(doing: string): BlockedError {
    return new BlockedError({
      cause: 'cleanup-timeout',
      message: `cleanup ${this.#name} has not answered for ${prettyMs(this.#silenceMs)}: ${doing}`,
      fix: "Check the worker's log to see what it is waiting for. If it is only slow, it needs a longer --grace-period.",
    });
  }
}

/** A user's cleanup may hang and ignore its signal. The built-in clouds put a timeout on each request instead. */
export function withWatchdog(name: string, cleanup: Cleanup, silenceMs: number): Cleanup {
  return {
    async open(scope, access, signal) {
      const watchdog = new Watchdog(name, silenceMs, signal);
      const watch = <Result>(doing: string, call: () => Promise<Result>) => watchdog.watch(() => doing, call);
      const session = await watch('opening', () => cleanup.open(scope, access, watchdog.signal));
      const { account, stages, action } = session;
      return {
        ...{ account, stages, action },
        begin: (stage) => watch(`beginning ${stage}`, async () => session.begin?.(stage)),
        discover: (stage, known) => watch(`listing ${stage}`, () => session.discover(stage, known)),
        survivors: (stage, resources, known) =>
          watch(`confirming ${stage}`, async () => session.survivors?.(stage, resources, known) ?? []),
        checkPermissions: (planned) => watch('checking permissions', async () => session.checkPermissions?.(planned)),
        leftovers: (known) =>
          watch('listing leftovers', async () => session.leftovers?.(known) ?? { resources: [], unchecked: [] }),
        isByproduct: (resource) => session.isByproduct?.(resource) ?? false,
        remove(stage, resources) {
          const unanswered = new Set(resources.map(cloudKey));
          const remove = (progressed: () => void): Promise<string[]> =>
            session.remove(stage, resources, (resource) => {
              if (unanswered.delete(cloudKey(resource))) progressed();
            });
          return watchdog.watch(() => `${action ? 'running' : 'removing'} ${someOf([...unanswered])}`, remove);
        },
        close: () => session.close?.(),
      };
    },
  };
}
