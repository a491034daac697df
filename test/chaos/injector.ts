import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault, Forward, Hook, ProxiedRequest } from '../support/api-proxy.ts';
import type { Cluster, KubeObject } from '../support/cluster.ts';
import { RACES, race, undecide } from './races.ts';
import type { Scene } from './scenes/scene.ts';
import { OUTAGES, type Shot } from './schedule.ts';

const EXPIRED = `${JSON.stringify({ type: 'ERROR', object: { kind: 'Status', code: 410, reason: 'Expired' } })}\n`;
const REPLIES: Record<string, Fault> = {
  429: { status: 429, headers: { 'retry-after': '1' } },
  500: { status: 500 },
  reset: 'reset',
  hang: 'hang',
  'watch-reset': 'reset',
  'watch-closed': { status: 200, body: '' },
  'watch-expired': { status: 200, body: EXPIRED },
};
/** Longer than a stand-in operator's cleanup, so that the event which the run waits for is lost. */
const DEAF_MS = 600;
/** A read is tried four times before its activity fails. */
const READ_ATTEMPTS = 4;
/** A cancellation reaches an activity with the reply to a heartbeat. */
const CANCEL_MS = 1200;

const deletes = ({ method, body }: ProxiedRequest, { metadata }: KubeObject) =>
  method === 'DELETE' && body.includes(metadata.uid);

/** A round's outage. Once it has struck, held requests go on, and no more are held. */
export type Outage = PromiseWithResolvers<void> & { over?: boolean };

/** Sits in one run's path to the API server, counts its requests by kind, and fires its shot. */
export class Injector {
  readonly counts = new Map<string, number>();
  /** The fault has really happened to the run. */
  fired = false;
  /** Resolves once the run waits at its place for the round's outage. */
  readonly held = Promise.withResolvers<void>();
  /** Set once the run has a name. */
  readonly cancel = Promise.withResolvers<() => void>();
  readonly #cluster: Cluster;
  readonly #scene: Scene;
  readonly #shot: Shot | undefined;
  readonly #outage: Outage;
  #racing: Promise<void> | undefined;
  #brokenRead: { url: string; left: number } | undefined;

  constructor(cluster: Cluster, scene: Scene, shot: Shot | undefined, outage: Outage) {
    this.#cluster = cluster;
    this.#scene = scene;
    this.#shot = shot;
    this.#outage = outage;
  }

  readonly hook: Hook = (request) => {
    const kind = this.#scene.cloud ? undefined : this.#kindOf(request);
    return kind ? this.strike(kind, request) : undefined;
  };

  /** Only a request to the API server can be raced or broken into pages, so a call to a cloud gives none. */
  readonly strike = (kind: string, request?: ProxiedRequest): ReturnType<Hook> => {
    const nth = (this.counts.get(kind) ?? 0) + 1;
    this.counts.set(kind, nth);
    const shot = this.#shot;
    if (!shot || kind !== shot.at) return;
    if (request && shot.fault in RACES) return this.#race(shot, request, nth);
    if (nth < shot.nth) return;
    if (request && kind === 'read')
      return shot.fault === 'expired-page' ? this.#expirePage(request) : this.#break(shot, request);
    if (shot.moment === 'before') return this.#fire(shot);
    return { after: (status) => (status < 300 ? this.#fire(shot) : undefined) };
  };

  #kindOf({ method, url, body, watch }: ProxiedRequest): string | undefined {
    // The command reads the cluster's identity before there is a run, and access reviews store nothing.
    if (url.endsWith('/kube-system') || url.includes('/authorization.k8s.io/')) return undefined;
    if (method === 'GET') return watch ? 'watch' : 'read';
    if (method === 'DELETE') return 'delete';
    const isUndo = this.#scene.request.target.type === 'undo';
    if (method === 'POST') return url.endsWith('/events') ? 'event' : isUndo ? 'restore' : 'hook';
    if (isUndo) return 'mend';
    const { data, metadata } = JSON.parse(body);
    if (data) return 'record';
    if (metadata.ownerReferences || !metadata.finalizers) return 'detach';
    return this.counts.has('delete') ? 'release' : 'guard';
  }

  async #fire({ fault, at }: Shot): Promise<Fault | undefined> {
    if (this.fired || this.#outage.over) return undefined;
    this.fired = true;
    if (OUTAGES.includes(fault)) {
      this.held.resolve();
      await this.#outage.promise;
      return fault === 'kill-temporal' ? undefined : 'reset';
    }
    if (fault === 'cancel') {
      undecide(this.#scene, this.#scene.doomed);
      this.#scene.phases = ['cancelled', 'succeeded'];
      (await this.cancel.promise)();
      await sleep(CANCEL_MS);
    }
    if (at === 'watch') await sleep(DEAF_MS);
    return REPLIES[fault];
  }

  /** Fails one read until the worker gives it up. One hang is enough: the rest would only take time. */
  #break({ fault }: Shot, { url }: ProxiedRequest): Fault | undefined {
    this.fired = true;
    this.#brokenRead ??= { url, left: fault === 'hang' ? 1 : READ_ATTEMPTS };
    return url === this.#brokenRead.url && this.#brokenRead.left-- > 0 ? REPLIES[fault] : undefined;
  }

  /** Makes the server send pages of one object, until the worker asks for a second. */
  #expirePage({ url }: ProxiedRequest): Fault | Forward | undefined {
    if (this.fired) return undefined;
    this.fired = url.includes('continue=');
    return this.fired ? { status: 410 } : { url: url.replace(/limit=\d+/, 'limit=1') };
  }

  /**
   * Races the chosen DELETE, or at the latest the victim's. Kubernetes cannot make a DELETE depend on the absence of
   * dependents, so a late survivor has to come a step earlier.
   */
  #race(shot: Shot, request: ProxiedRequest, nth: number): Promise<void> | undefined {
    const scene = this.#scene;
    if (nth >= shot.nth || deletes(request, shot.fault === 'late-survivor' ? scene.early : scene.victim)) {
      this.fired = true;
      this.#racing ??= race(shot.fault, this.#cluster, scene);
    }
    return this.#racing;
  }
}
