// Through a server, a command must not reach an object of that name in another cluster or namespace than kubectl would.

import { expectCallersCluster } from '../kube/cluster-proof.ts';
import type { ClusterConfig, Env } from '../kube/kubeconfig.ts';
import { identifyForWorker, withCluster } from '../kube/session.ts';
import type { CallerCluster } from '../model/caller-cluster.ts';
import { badField, ClusterAccessError, InputError } from '../model/errors.ts';
import { DEFAULT_PROFILE } from '../model/profiles.ts';
import type { ClientContext } from './context.ts';

/** The caller's side. `namespace` is one that both sides are likely to be allowed to read. */
export async function readCallerCluster(config: ClusterConfig, env: Env, namespace?: string): Promise<CallerCluster> {
  try {
    const { clusterIdentity, clusterProof: proof } = await identifyForWorker(config, env, [], namespace);
    return { id: clusterIdentity.cluster.id, name: config.context, namespace: config.namespace, proof };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new ClusterAccessError(
      `cannot tell whether context "${config.context}" is the server's cluster: ${error.message}. ` +
        `To ignore your kubeconfig, name a profile, such as --profile ${DEFAULT_PROFILE}`,
    );
  }
}

/** The server's side. Throws BlockedError unless the profile reaches the caller's cluster. */
export async function checkCallerCluster(
  client: ClientContext,
  caller: CallerCluster,
  profile?: string,
): Promise<void> {
  if (client.usesServer) throw badField('callerCluster', 'cannot be set through a server');
  if (client.shared) return (await client.temporal()).expectCluster(caller, profile);
  return withCluster(client.localConfig(), client.env, (kube) => expectCallersCluster(kube, caller));
}
