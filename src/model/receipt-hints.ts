import { clusterFlags } from './fix.ts';
import type { ClusterInfo, Entry, FlagHint } from './plan.ts';
import { address } from './text.ts';

/** The first release stored no `flagHint`, only reasons that end in these words. They must not follow today's wording. */
const HINTS_OF_FIRST_RELEASE: FlagHint[] = [
  { flag: '--allow-collateral', words: '--allow-collateral deletes them too' },
  { flag: '--delete-volumes', words: '--delete-volumes deletes it' },
  { flag: '--delete-members', words: '--delete-members deletes it' },
  { flag: '--inventory-policy', words: '--inventory-policy adopt deletes it' },
  { flag: '--inventory-policy', words: '--inventory-policy force-adopt deletes it' },
];

/** Every target takes these. */
const COMMON_FLAGS = ['--delete-volumes', '--allow-collateral'];

/** The name of the cluster where there is no kubeconfig, and so no context. */
export const IN_CLUSTER = 'in-cluster';

/** A command that names its context or profile, so that pasting it cannot delete from whichever cluster is current. */
export function destroyCommand(words: string[], { name, profile }: ClusterInfo): string {
  const context = name === IN_CLUSTER ? undefined : name;
  return ['winddown destroy', ...words, ...clusterFlags('winddown', { context, profile })].join(' ');
}

/** The reason for keeping an object that `flag` would delete. `effect` follows the flag, and begins with any value. */
export function reasonWithFlag(fact: string, flag: string, effect: string): { reason: string; flagHint: FlagHint } {
  const words = `${flag} ${effect}`;
  return { reason: `${fact}; ${words}`, flagHint: { flag, words } };
}

/**
 * A plan says which flag would delete a kept object. Once the run is over, the record or the owner that led to the
 * object is gone, so repeating the command with that flag finds nothing. A receipt names the object instead.
 */
export function reasonAfterRun(entry: Entry, cluster: ClusterInfo): string {
  if (entry.action !== 'keep') return entry.reason;
  const hint = entry.flagHint ?? HINTS_OF_FIRST_RELEASE.find(({ words }) => entry.reason.endsWith(`; ${words}`));
  if (!hint) return entry.reason;
  const command = destroyCommand([address(entry), ...COMMON_FLAGS.filter((flag) => flag === hint.flag)], cluster);
  return entry.reason.replace(hint.words, () => `to delete it: ${command}`);
}
