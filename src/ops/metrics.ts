import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { apiErrors } from '../kube/connection.ts';
import { PHASES } from '../model/phase.ts';
import type { RunSummary } from '../model/receipt.ts';

const ENDED_WINDOW_MS = 3600_000;

interface RunSource {
  list(options: { since: string }): Promise<{ runs: RunSummary[] }>;
}

/** What every long-running process reports. A process adds its own metrics to `registry`. */
export class Metrics {
  readonly registry = new Registry();
  readonly #runs: RunSource;
  readonly #byPhase = this.#gauge('winddown_runs', 'Open runs, and those that ended in the last hour', 'phase');
  readonly #byCause = this.#gauge('winddown_blocked_runs', 'Blocked runs, once for each distinct cause', 'cause');
  readonly #up = this.#gauge('winddown_temporal_up', 'Whether Temporal answered this scrape');
  #counting: Promise<void> | undefined;

  constructor(runs: RunSource) {
    this.#runs = runs;
    collectDefaultMetrics({ register: this.registry });
    const errors = new Counter({
      name: 'winddown_kubernetes_api_errors_total',
      help: 'Failed requests to Kubernetes API servers, but for 404s. Code 0 means no reply',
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
    const since = new Date(Date.now() - ENDED_WINDOW_MS).toISOString();
    const listed = await this.#runs.list({ since }).catch(() => undefined);
    this.#byPhase.reset();
    this.#byCause.reset();
    this.#up.set(listed ? 1 : 0);
    if (!listed) return;
    const inPhase = (phase: string): RunSummary[] => listed.runs.filter((run) => run.phase === phase);
    for (const phase of PHASES) this.#byPhase.set({ phase }, inPhase(phase).length);
    for (const { blockers } of inPhase('blocked')) {
      for (const cause of new Set(blockers.map((blocker) => blocker.cause))) this.#byCause.inc({ cause });
    }
  }

  #gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge({ name, help, labelNames, registers: [this.registry] });
  }
}
