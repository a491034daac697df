import { isShared } from '../client/backend.ts';
import { Winddown } from '../client.ts';
import { type ClusterChoice, type Env, loadClusterConfig } from '../kube/kubeconfig.ts';
import { InputError } from '../model/errors.ts';
import { log } from '../ops/log.ts';
import { type Address, listen } from '../ops/probes.ts';
import { stopRequested } from '../ops/signals.ts';
import { createApi } from './app.ts';
import { loadTokens } from './tokens.ts';

interface ServeOptions extends Address, ClusterChoice {
  tokensFile?: string;
  bodyLimitMiB: number;
}

/** On the embedded engine, the cluster that is current at the start. A later `kubectl config use-context` is ignored. */
function ownCluster({ kubeconfig, context }: ClusterChoice, env: Env): ClusterChoice {
  if (isShared(env)) {
    if (!kubeconfig && !context) return {};
    throw new InputError(
      'on a shared Temporal the workers reach the clusters: pass --kubeconfig and --context to them',
    );
  }
  const config = loadClusterConfig({ kubeconfig, context }, env);
  return config.paths.length > 0 ? { kubeconfig, context: config.context } : {};
}

/** Serves the HTTP API until SIGTERM or SIGINT, then finishes the requests in flight. */
export async function serveApi(options: ServeOptions): Promise<void> {
  // The rest of the environment is handed to the engine and to credential plugins.
  const { WINDDOWN_API_TOKEN, ...env } = process.env;
  const authenticate = await loadTokens(WINDDOWN_API_TOKEN, options.tokensFile);
  const onNotice = (line: string): void => log.info(line);
  const client = new Winddown({ ...ownCluster(options, env), env, ignoreKubeconfig: true, onNotice });
  const app = await createApi(client, authenticate, options.bodyLimitMiB);
  const stopping = stopRequested();
  await listen(app, options);
  await stopping;
  await app.close();
}
