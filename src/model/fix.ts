// A command that we suggest names its cluster, so that pasting it cannot reach whichever cluster is the current one.

import type { Blocker } from './blocker.ts';
import { profileFlags } from './profiles.ts';
import { quote } from './text.ts';

export type Program = 'kubectl' | 'winddown';

export interface ClusterNames {
  /** Absent where there is no kubeconfig. */
  context?: string;
  profile?: string;
  /** The file that the caller named, if any. */
  kubeconfig?: string;
}

/** A symbol is copied when a blocker is spread, but never reaches JSON or a history. */
const NEEDS_CLUSTER = Symbol('the program whose command ends this fix');

/** The part of a blocker that says what to do. Spread it into the blocker. */
export interface Fix {
  fix: string;
  [NEEDS_CLUSTER]?: Program;
}

/** `lead: program args`, for code that does not know the cluster. `addClusterToFixes` completes the command. */
export const fixWithCommand = (lead: string, program: Program, args: string): Fix => ({
  fix: `${lead && `${lead}: `}${program} ${args}`,
  [NEEDS_CLUSTER]: program,
});

export function clusterFlags(program: Program, { context, profile, kubeconfig }: ClusterNames): string[] {
  // The reader has none of a shared worker's contexts.
  if (profile) return program === 'winddown' ? profileFlags(profile) : [];
  return [
    ...(kubeconfig ? [`--kubeconfig=${quote(kubeconfig)}`] : []),
    ...(context ? [`--context=${quote(context)}`] : []),
  ];
}

/** The text of a fix, with the cluster added if its command needs it. */
export const fixFor = ({ fix, [NEEDS_CLUSTER]: program }: Fix, cluster: ClusterNames): string =>
  program ? [fix, ...clusterFlags(program, cluster)].join(' ') : fix;

/** Completes the fixes of these blockers in place, and of those that explain them. A second call adds nothing. */
export function addClusterToFixes(blockers: (Blocker & Fix)[], cluster: ClusterNames): void {
  for (const blocker of blockers) {
    blocker.fix = fixFor(blocker, cluster);
    delete blocker[NEEDS_CLUSTER];
    addClusterToFixes(blocker.because ?? [], cluster);
  }
}
