// A target may be a whole cluster that a cloud runs. The cloud then says where it is, and no kubeconfig is read.

import type { CloudCredentials } from '../clouds/open.ts';
import { BlockedError, badField, ClusterAccessError, InputError, messageOf } from '../model/errors.ts';
import type { ClusterInfo } from '../model/plan.ts';
import { DEFAULT_PROFILE } from '../model/profiles.ts';
import type { Request } from '../model/request.ts';
import type { ClusterIdentity } from '../model/run.ts';
import type { Target } from '../model/targets.ts';
import type { LocatedCluster } from './descriptor.ts';
import { checkUndoFor, descriptorOf } from './index.ts';

export type CloudCluster = LocatedCluster & { info: ClusterInfo };

export const isCloudCluster = (target: Target): boolean => !!descriptorOf(target).loadClusterLocator;

export async function locateCluster(
  target: Target,
  credentials: CloudCredentials,
  signal: AbortSignal,
): Promise<CloudCluster> {
  const locate = await descriptorOf(target).loadClusterLocator?.();
  if (!locate) throw badField('target', `a ${target.type} target is not a cluster`);
  const located = await locate(target, credentials, signal);
  return { ...located, info: { ...located.info, namespace: 'default', isTarget: true } };
}

/** As `locateCluster`, at a command's first contact: a cloud that cannot be reached at all is bad input. */
export function firstLocateCluster(target: Target, credentials: CloudCredentials): Promise<CloudCluster> {
  return locateCluster(target, credentials, new AbortController().signal).catch((error: unknown) => {
    if (error instanceof BlockedError || error instanceof InputError) throw error;
    throw new ClusterAccessError(`cannot look up ${descriptorOf(target).describe(target, '')}: ${messageOf(error)}`);
  });
}

export const identityOf = ({ info }: CloudCluster): ClusterIdentity => ({ cluster: info, kinds: {} });

/** Throws InputError for an option that would seem to choose or to save such a cluster, and cannot. */
export function checkCloudClusterOptions(request: Request): void {
  const { target, profile = DEFAULT_PROFILE } = request;
  if (!isCloudCluster(target)) return;
  if (profile !== DEFAULT_PROFILE)
    throw badField('profile', `does not go with ${target.type}, whose cluster is found through a cloud profile`);
  checkUndoFor(request);
}
