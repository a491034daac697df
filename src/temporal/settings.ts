import { loadClientConnectConfig } from '@temporalio/envconfig';
import type { Env } from '../kube/kubeconfig.ts';
import { InputError, messageOf } from '../model/errors.ts';
import { DEFAULT_TASK_QUEUE } from '../model/run.ts';

type Loaded = ReturnType<typeof loadClientConnectConfig>;

export interface TemporalSettings {
  connectionOptions: Loaded['connectionOptions'];
  namespace: string;
  taskQueue: string;
}

/** Temporal's standard client settings: address, namespace, TLS and API key, from the environment or its TOML file. */
export function loadTemporalSettings(env: Env): TemporalSettings {
  try {
    const { connectionOptions, namespace } = loadClientConnectConfig({
      overrideEnvVars: env as Record<string, string>,
    });
    return {
      connectionOptions,
      namespace: namespace ?? 'default',
      taskQueue: env.WINDDOWN_TASK_QUEUE || DEFAULT_TASK_QUEUE,
    };
  } catch (error) {
    throw new InputError(`bad Temporal settings: ${messageOf(error)}`);
  }
}
