import { Client, Connection } from '@temporalio/client';
import { NativeConnection } from '@temporalio/worker';
import type { AccessSource } from './activities/environment.ts';
import type { Cleanup } from './clouds/cleanup.ts';
import { type CloudCredentials, isCloud } from './clouds/open.ts';
import { Kube } from './kube/kube.ts';
import { type ClusterChoice, type Env, loadClusterConfig } from './kube/kubeconfig.ts';
import { InputError, messageOf, UnavailableError } from './model/errors.ts';
import { IDENTITY } from './temporal/names.ts';
import { Parcels } from './temporal/parcels.ts';
import { loadTemporalSettings } from './temporal/settings.ts';
import { createTemporalWorker } from './temporal/worker.ts';

export type { Cleanup, CleanupSession, CleanupStage, CloudAccess } from './clouds/cleanup.ts';
export type { CloudResource } from './model/cloud.ts';
export { BlockedError, InputError, TransientError } from './model/errors.ts';

export interface WorkerOptions {
  /** The clusters that requests may name. Without one called `default`, that is the worker's own. */
  clusters?: Record<string, ClusterChoice>;
  /** The cloud credentials that requests may name. Without one called `default`, that is the worker's environment. */
  clouds?: Record<string, Partial<CloudCredentials>>;
  /** Your own cleanups, by the name that requests use. */
  cleanups?: Record<string, Cleanup>;
  /** Holds Temporal's client settings, and `WINDDOWN_TASK_QUEUE`. Default: `process.env`. */
  env?: Env;
}

export interface WinddownWorker {
  /** Works until `stop` is called. */
  run(): Promise<void>;
  /** Steps in flight stop sending and hand back what they have seen; any other worker carries on from there. */
  stop(): void;
}

function profileAccess({ clusters = {}, clouds = {}, env = process.env }: WorkerOptions): AccessSource {
  const pick = <Profile>(profiles: Record<string, Profile>, field: string, name: string): Profile => {
    const profile = Object.hasOwn(profiles, name) ? profiles[name] : undefined;
    if (!profile) throw new InputError(`${field}: the worker has no profile named "${name}"`);
    return profile;
  };
  const connections = new Map<string, Kube>();
  return async ({ profile = 'default', cloudProfile = 'default' }) => {
    const choice = pick<ClusterChoice>({ default: {}, ...clusters }, 'profile', profile);
    const kube = connections.get(profile) ?? Kube.connect(loadClusterConfig(choice, env), env);
    connections.set(profile, kube);
    const cloud = pick<Partial<CloudCredentials>>({ default: { env }, ...clouds }, 'cloudProfile', cloudProfile);
    return { kube, cloud: () => ({ env: {}, files: {}, ...cloud }) };
  };
}

/** A worker for a shared Temporal service. */
export async function createWorker(options: WorkerOptions = {}): Promise<WinddownWorker> {
  const { cleanups = {}, env = process.env } = options;
  const reserved = Object.keys(cleanups).find(isCloud);
  if (reserved) throw new InputError(`cleanups: "${reserved}" is the name of a built-in cloud`);
  const { connectionOptions, namespace, taskQueue } = loadTemporalSettings(env);
  const connection = await NativeConnection.connect(
    connectionOptions as Parameters<typeof NativeConnection.connect>[0],
  ).catch((error: unknown) => {
    throw new UnavailableError(
      `cannot reach Temporal at ${connectionOptions.address ?? 'localhost:7233'}: ${messageOf(error)}`,
    );
  });
  const clientConnection = Connection.lazy(connectionOptions as Parameters<typeof Connection.lazy>[0]);
  const parcels = new Parcels(new Client({ connection: clientConnection, namespace, identity: IDENTITY }));
  const worker = await createTemporalWorker(
    { access: profileAccess(options), cleanups, parcels },
    { connection, namespace, taskQueue },
  );
  return {
    run: () => worker.run().finally(() => connection.close()),
    stop: () => worker.getState() === 'RUNNING' && worker.shutdown(),
  };
}
