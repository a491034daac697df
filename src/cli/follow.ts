import { once } from 'node:events';
import type { RunHandle, Snapshot, Status } from '../client.ts';
import { errorOf } from '../model/refusal.ts';
import { EXIT, exitCodeOf } from './exit.ts';
import { renderBlockers } from './render/blockers.ts';
import { renderProgress, renderStatus } from './render/status.ts';
import { detachedFrom } from './stopping.ts';
import { format, type Line, print, printJson, tell } from './terminal.ts';

/** In a pipe, a line that differs only in its counts is written at most this often. */
const COUNTS_EVERY_MS = 5000;

interface Display {
  /** `withoutCounts`: the same lines, less whatever changes as each object goes. */
  show(lines: Line[], withoutCounts: Line[]): void;
  clear(): void;
}

async function openDisplay(): Promise<Display> {
  if (process.stderr.isTTY) {
    const update = (await import('log-update')).createLogUpdate(process.stderr, { showCursor: true });
    return { show: (lines) => update(format(lines, process.stderr)), clear: () => update.clear() };
  }
  let last = { shape: '', text: '', at: 0 };
  return {
    show(lines, withoutCounts) {
      const text = format(lines, process.stderr);
      const shape = format(withoutCounts, process.stderr);
      if (text === last.text || (shape === last.shape && Date.now() - last.at < COUNTS_EVERY_MS)) return;
      last = { shape, text, at: Date.now() };
      tell(...lines);
    },
    clear() {},
  };
}

/** Shows progress until the run ends or `until` holds. Ctrl-C leaves the run going, and `signal` makes it throw. */
export async function follow(
  run: RunHandle,
  until: (snapshot: Snapshot) => boolean,
  signal: AbortSignal,
): Promise<Status> {
  const display = await openDisplay();
  signal.throwIfAborted();
  const detach = (): void => {
    display.clear();
    tell([detachedFrom(run)]);
    process.exit(EXIT.interrupted);
  };
  process.once('SIGINT', detach);
  let progress: Snapshot['progress'];
  try {
    const followed = run.wait({
      until,
      signal,
      onProgress(snapshot) {
        if ('objects' in snapshot || until(snapshot) || signal.aborted) return;
        // Between two steps there is no heartbeat, and the last one is still the best account.
        if (snapshot.progress?.length) progress = snapshot.progress;
        const render = (steps: Snapshot['progress']): Line[] => [
          ...renderProgress({ ...snapshot, progress: steps }),
          ...renderBlockers(snapshot.blockers),
        ];
        const withoutCounts = progress?.map((step) => ({ ...step, gone: 0, total: 0, waitingFor: undefined }));
        display.show(render(progress), render(withoutCounts));
      },
    });
    // The wait notices the signal only between two polls, and a hold might end in that time.
    return await Promise.race([followed, once(signal, 'abort').then(() => Promise.reject(signal.reason))]);
  } finally {
    display.clear();
    process.off('SIGINT', detach);
  }
}

/** Prints a run's status as the command's result, and sets the exit code to match. */
export function conclude(status: Status, output: string): void {
  if (exitCodeOf(status) === EXIT.usage) throw errorOf(status.blockers);
  process.exitCode = exitCodeOf(status);
  if (output === 'json') printJson(status);
  if (status.phase === 'refused' || (output !== 'text' && status.blockers.length > 0))
    tell(...renderStatus(status, false));
  else if (output === 'text') print(renderStatus(status));
}
