import { clusterFlags } from './fix.ts';
import type { ClusterInfo, Entry } from './plan.ts';
import { address } from './text.ts';

/** How a kept object's reason ends when a flag would have deleted it. */
const FLAG_HINT = /; (--[a-z-]+)(?: [a-z-]+)? deletes (?:it|them)(?: too| anyway)?$/;

/** Every target takes these. */
const COMMON_FLAGS = ['--delete-volumes', '--allow-collateral'];

/** The name of the cluster where there is no kubeconfig, and so no context. */
export const IN_CLUSTER = 'in-cluster';

/** A command that names its context or profile, so that pasting it cannot delete from whichever cluster is current. */
export function destroyCommand(words: string[], { name, profile }: ClusterInfo): string {
  const context = name === IN_CLUSTER ? undefined : name;
  return ['winddown destroy', ...words, ...clusterFlags('winddown', { context, profile })].join(' ');
}

/**
 * A plan says which flag would delete a kept object. Once the run is over, the record or the owner that led to the
 * object is gone, so repeating the command with that flag finds nothing. A receipt names the object instead.
 */
export function reasonAfterRun(entry: Entry, cluster: ClusterInfo): string {
  if (entry.action !== 'keep') return entry.reason;
  return entry.reason.replace(FLAG_HINT, (_, flag: string) => {
    const words = [address(entry), ...COMMON_FLAGS.filter((common) => common === flag)];
    return `; to delete it: ${destroyCommand(words, cluster)}`;
  });
}
