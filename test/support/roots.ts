import { expect } from 'vitest';
import { type Request, type Status, Winddown } from '../../src/client.ts';
import { type Cluster, eventually, type KubeObject } from './cluster.ts';
import type { Env } from './sandbox.ts';

export function ownerReference({ apiVersion, kind, metadata: { name, uid } }: KubeObject) {
  return { apiVersion, kind, name, uid, controller: true };
}

/** What the tests of targets with a root and its dependents have in common. */
export function rootTests(cluster: Cluster, env: Env) {
  const winddown = new Winddown({ env });
  const start = (request: Request) => winddown.destroy({ autoApprove: true, ...request });
  const namesWhere = async (objects: KubeObject[], test: (now: KubeObject | undefined) => boolean) => {
    const live = await Promise.all(objects.map((object) => cluster.get(object)));
    return objects.filter((_, at) => test(live[at])).map(({ kind, metadata }) => `${kind}/${metadata.name}`);
  };
  const isUntouched = (now: KubeObject | undefined) => !!now && !now.metadata.deletionTimestamp;

  return {
    plan: (request: Request) => winddown.plan(request),
    start,

    /** Runs until it ends or blocks, and expects that phase. A blocked run is then cancelled. */
    async run(request: Request, phase: Status['phase'] = 'succeeded'): Promise<Status> {
      const run = await start({ gracePeriod: phase === 'blocked' ? '1s' : '1m', ...request });
      const status = await run.wait({ until: (snapshot) => snapshot.phase === 'blocked' });
      if (status.phase === 'blocked') await run.cancel();
      expect(status.phase, JSON.stringify(status.blockers)).toBe(phase);
      return status;
    },

    expectGone: async (...objects: KubeObject[]) => expect(await namesWhere(objects, Boolean)).toEqual([]),
    expectAlive: async (...objects: KubeObject[]) =>
      expect(await namesWhere(objects, (now) => !isUntouched(now))).toEqual([]),
    untilTerminating: (object: KubeObject) =>
      eventually(async () => !!(await cluster.get(object))?.metadata.deletionTimestamp, 60_000),
    finalizersOf: async (object: KubeObject) => (await cluster.get(object))?.metadata.finalizers ?? [],
    setFinalizers: (object: KubeObject, finalizers: string[]) => cluster.patch(object, { metadata: { finalizers } }),

    /** Each as `Type Reason: message`. */
    async eventsOf({ metadata }: KubeObject): Promise<string[]> {
      return (await cluster.list('v1', 'Event', metadata.namespace ?? 'default'))
        .filter(({ involvedObject }) => involvedObject.uid === metadata.uid)
        .map(({ type, reason, message }) => `${type} ${reason}: ${message}`);
    },
  };
}

export type RootTests = ReturnType<typeof rootTests>;
