import { resolve } from 'node:path';
import { CLOUD_VARIABLE } from '../clouds/variables.ts';
import type { ClusterConfig, Env } from '../kube/kubeconfig.ts';

/** The credentials of one command. They cross the engine's socket and then stay in its memory. */
export interface Caller {
  /** Absent for a run whose target is itself the cluster, and which needs only cloud credentials. */
  config?: ClusterConfig;
  /** The contexts that the steps of a sequence name. */
  contexts?: ClusterConfig[];
  env: Env;
  /** Cloud credential files, by flag name. */
  files: Record<string, string>;
}

export type ClusterCaller = Caller & { config: ClusterConfig };

const PATH_NAME = /(_FILE|_DIR|_CREDENTIALS|_CA_BUNDLE|_CA_CERTS)$/;
const CONNECTION = /^((HTTPS?|NO)_PROXY|WINDDOWN_(CONCURRENCY|WATCH_CACHE|REQUEST_TIMEOUT|SERVICE_ACCOUNT_DIR))$/i;
const GENERAL =
  /^(PATH|HOME|USER|LOGNAME|LANG|TMPDIR|PWD|XDG_\w+|KUBERNETES_SERVICE_\w+|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+)$/;
const PROVIDER_SETTING =
  /(PROFILE|REGION|_CONFIG|_ENDPOINT|_ENDPOINT_URL\w*|_HOST|_DISABLED|_ROLE_ARN|_TENANT_ID|_CLIENT_ID|_ENVIRONMENT)$/;
const LOOKS_LIKE_IDENTITY = /SECRET|TOKEN|KEY|PASSW|CREDENTIAL|PROFILE|ACCOUNT|ROLE/i;

const only = (env: Env, wanted: (name: string, value: string) => boolean): Env =>
  Object.fromEntries(Object.entries(env).filter(([name, value]) => value !== undefined && wanted(name, value)));

/** The engine has another working directory, so paths must be absolute. */
export function withAbsolutePaths(env: Env): Env {
  const isPath = (name: string): boolean => PATH_NAME.test(name) && (CLOUD_VARIABLE.test(name) || GENERAL.test(name));
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, value && isPath(name) ? resolve(value) : value]),
  );
}

/** What of the environment bears on the connection to the cluster. A plugin may read any of it. */
export const clusterEnv = ({ config, env }: Pick<ClusterCaller, 'config' | 'env'>): Env =>
  config.user.exec ? env : only(env, (name) => CONNECTION.test(name));

/** The variables that are known to hold no secret, and so may be written to disk. */
export const storableEnv = (env: Env): Env =>
  only(env, (name, value) => {
    const setting = CLOUD_VARIABLE.test(name) && (PROVIDER_SETTING.test(name) || PATH_NAME.test(name));
    return (setting || CONNECTION.test(name) || GENERAL.test(name)) && !/\/\/[^/]*@/.test(value);
  });

/** The names of variables that may decide who the caller is, but are not stored. Without them it could be someone else. */
export function withheldNames({ config, env }: Caller): { cluster: string[]; cloud: string[] } {
  const stored = storableEnv(env);
  const withheld = Object.keys(env).filter((name) => env[name] && !(name in stored));
  const cloud = withheld.filter((name) => CLOUD_VARIABLE.test(name) || CONNECTION.test(name));
  const forPlugin = withheld.filter((name) => cloud.includes(name) || LOOKS_LIKE_IDENTITY.test(name));
  return { cluster: config?.user.exec ? forPlugin : cloud.filter((name) => CONNECTION.test(name)), cloud };
}
