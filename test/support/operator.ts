import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster, KubeObject } from './cluster.ts';

export interface OperatorOptions {
  apiVersion: string;
  kind: string;
  finalizer: string;
  /** Default: all of them. */
  namespace?: string;
  /** How long one cleanup takes. Cleanups run side by side. */
  delayMs?: number;
  /** Its Deployment, Secret or RBAC. It cleans up only while each exists and is not terminating. */
  needs?: KubeObject[];
  /** Further cleanup, before the finalizer comes off. If it throws, it is tried again. */
  cleanup?: (object: KubeObject) => unknown;
}

export interface Operator {
  /** `namespace/name` (or `name`) of each object whose external resource exists. What is left at the end has leaked. */
  readonly external: Set<string>;
  /** The same names, in the order in which they were cleaned up. */
  readonly cleaned: string[];
  stop(): Promise<void>;
}

const RETRY_MS = 200;

const nameOf = ({ metadata }: KubeObject) => [metadata.namespace, metadata.name].filter(Boolean).join('/');

/**
 * A stand-in for an operator. Each object that carries the finalizer has an external resource; when the object is
 * deleted, the operator removes that resource and then the finalizer. It never adds the finalizer: create objects with it.
 */
export async function startOperator(cluster: Cluster, options: OperatorOptions): Promise<Operator> {
  const { apiVersion, kind, finalizer, namespace, delayMs = 0, needs = [], cleanup } = options;
  const stopping = new AbortController();
  const { signal } = stopping;
  const external = new Set<string>();
  const cleaned: string[] = [];
  const cleanups = new Map<string, Promise<void>>();

  const pause = (ms: number) => sleep(ms, undefined, { signal: AbortSignal.any([signal]) }).catch(() => {});
  const isHeld = (object: KubeObject) => object.metadata.finalizers?.includes(finalizer) === true;

  async function canWork(): Promise<boolean> {
    const live = await Promise.all(needs.map((need) => cluster.get(need)));
    return live.every((need) => need && !need.metadata.deletionTimestamp);
  }

  async function release(object: KubeObject): Promise<void> {
    await cleanup?.(object);
    if (external.delete(nameOf(object))) cleaned.push(nameOf(object));
    const { resourceVersion, finalizers } = object.metadata;
    await cluster.patch(object, {
      metadata: { resourceVersion, finalizers: finalizers.filter((name: string) => name !== finalizer) },
    });
  }

  async function finalize(seen: KubeObject): Promise<void> {
    if (delayMs > 0) await pause(delayMs);
    for (let attempt = 0; !signal.aborted; attempt++) {
      try {
        const object = attempt === 0 ? seen : await cluster.get(seen);
        if (!object || object.metadata.uid !== seen.metadata.uid || !isHeld(object)) return;
        if (await canWork()) return await release(object);
      } catch {
        // As an operator does after a conflict or an outage, it tries again.
      }
      if (attempt > 0) await pause(RETRY_MS);
    }
  }

  function observe(object: KubeObject): void {
    const { uid, deletionTimestamp } = object.metadata;
    if (!isHeld(object) || cleanups.has(uid)) return;
    external.add(nameOf(object));
    if (deletionTimestamp) cleanups.set(uid, finalize(object));
  }

  async function follow(): Promise<void> {
    while (!signal.aborted) {
      try {
        for await (const { object } of cluster.watch(apiVersion, kind, { namespace, signal })) observe(object);
      } catch {
        // The API server is restarting, or the CRD is gone.
      }
      await pause(RETRY_MS);
    }
  }

  (await cluster.list(apiVersion, kind, namespace)).forEach(observe);
  const following = follow();
  return {
    external,
    cleaned,
    async stop() {
      stopping.abort();
      await Promise.all([following, ...cleanups.values()]);
    },
  };
}
