import { log } from './log.ts';

/** Less than the 30 s that Kubernetes allows a Pod. */
const STOP_MS = 25_000;
const SIGNALS = ['SIGTERM', 'SIGINT'];

/**
 * Resolves at SIGTERM or SIGINT, after which the caller should let the process end. A second signal ends it at once,
 * and so does taking too long.
 */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (signal: string): void => {
      for (const each of SIGNALS) process.off(each, stop);
      log.info({ signal }, 'Stopping');
      setTimeout(() => {
        log.error('Work in flight did not stop in time');
        process.exit(1);
      }, STOP_MS).unref();
      resolve();
    };
    for (const signal of SIGNALS) process.on(signal, stop);
  });
}
