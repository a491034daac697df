import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { apiErrors } from '../kube/connection.ts';
import { PHASES } from '../model/phase.ts';
import { DEFAULT_PROFILE } from '../model/profiles.ts';
import type { ListedRun } from '../model/receipt.ts';
import { stuckTargets } from './stuck-targets.ts';

const HOUR_MS = 3600_000;
/** The controller waits up to an hour between attempts, so this always holds its last two. */
const STUCK_WINDOW_MS = 3 * HOUR_MS;

interface RunSource {
  list(options: { since: string }): Promise<{ runs: ListedRun[] }>;
}

/** What every long-running process reports. A process adds its own metrics to `registry`. */
export class Metrics {
  readonly registry = new Registry();
  readonly #runs: RunSource;
  readonly #byPhase = this.#gauge(
    'winddown_runs',
    'Open runs, and those that ended in the last hour',
    'phase',
    'profile',
  );
  readonly #byCause = this.#gauge(
    'winddown_blocked_runs',
    'Blocked runs, once for each distinct cause',
    'cause',
    'profile',
  );
  readonly #stuck = this.#gauge(
    'winddown_stuck_targets',
    'Targets whose latest run is blocked, has failed or given up, or was refused like the run before it',
    'phase',
    'cause',
    'profile',
  );
  readonly #up = this.#gauge('winddown_temporal_up', 'Whether Temporal answered this scrape');
  #counting: Promise<void> | undefined;

  constructor(runs: RunSource) {
    this.#runs = runs;
    collectDefaultMetrics({ register: this.registry });
    const errors = new Counter({
      name: 'winddown_kubernetes_api_errors_total',
      help: 'Failed requests to Kubernetes API servers, except 404s. Code 0 means no reply',
      labelNames: ['method', 'code'],
      registers: [this.registry],
    });
    apiErrors.subscribe((labels) => errors.inc(labels as { method: string; code: number }));
  }

  /** In Prometheus' text format. */
  async scrape(): Promise<string> {
    this.#counting ??= this.#countRuns().finally(() => {
      this.#counting = undefined;
    });
    await this.#counting;
    return this.registry.metrics();
  }

  /** Runs move between workers, so only Temporal can count them. While it is down there is no count, not a zero. */
  async #countRuns(): Promise<void> {
    const since = new Date(Date.now() - STUCK_WINDOW_MS).toISOString();
    const listed = await this.#runs.list({ since }).catch(() => undefined);
    for (const gauge of [this.#byPhase, this.#byCause, this.#stuck]) gauge.reset();
    this.#up.set(listed ? 1 : 0);
    if (!listed) return;
    const anHourAgo = Date.now() - HOUR_MS;
    const recent = listed.runs.filter(({ finishedAt }) => !finishedAt || Date.parse(finishedAt) >= anHourAgo);
    for (const profile of new Set([DEFAULT_PROFILE, ...recent.map((run) => run.profile)])) {
      for (const phase of PHASES) this.#byPhase.set({ phase, profile }, 0);
    }
    for (const { phase, profile, blockers } of recent) {
      this.#byPhase.inc({ phase, profile });
      if (phase !== 'blocked') continue;
      for (const cause of new Set(blockers.map((blocker) => blocker.cause))) this.#byCause.inc({ cause, profile });
    }
    for (const { phase, cause = 'unknown', profile } of stuckTargets(listed.runs))
      this.#stuck.inc({ phase, cause, profile });
  }

  #gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge({ name, help, labelNames, registers: [this.registry] });
  }
}
