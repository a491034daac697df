import * as z from 'zod';
import { Duration } from './duration.ts';

export const LeftoverQuery = z
  .strictObject({
    /** As on the command line, after `winddown leftovers`. */
    cloud: z.string(),
    /** Default: the region that the environment names. */
    region: z.string().optional(),
    allRegions: z.boolean().optional(),
    /** Leaves out a cluster if any of its resources was created more recently than this. */
    olderThan: Duration.optional(),
  })
  .refine(({ region, allRegions }) => region === undefined || !allRegions, 'give a region or all regions, not both');
export type LeftoverQuery = z.infer<typeof LeftoverQuery>;

export interface LeftoverResource {
  type: string;
  id: string;
  name?: string;
  /** What ties it to the cluster. */
  evidence: string;
  /** Absent if the cloud does not say. */
  createdAt?: string;
  sizeBytes?: number;
  /** The first of its cluster's commands that deletes it. Absent if neither does. */
  deletedBy?: 'command' | 'commandWithData';
  /** Why no command deletes it. Only the resources of a dead cluster have this. */
  staysBecause?: string;
}

export interface ClusterInRegion {
  name: string;
  region: string;
}

export interface ClusterLeftovers extends ClusterInRegion {
  resources: LeftoverResource[];
}

export interface DeadCluster extends ClusterLeftovers {
  /** A shell command that deletes what holds no data. Absent if it would delete nothing. */
  command?: string;
  /** The same command, with the flags that also delete data. Absent if they would add nothing. */
  commandWithData?: string;
}

export interface UncertainCluster extends ClusterLeftovers {
  /** Why it is not reported as dead. */
  reasons: string[];
}

export interface LeftoverReport {
  cloud: string;
  account: string;
  regions: string[];
  checkedAt: string;
  /** False if any read failed. Empty lists then prove nothing. */
  complete: boolean;
  failures: { region: string; message: string }[];
  dead: DeadCluster[];
  uncertain: UncertainCluster[];
  /** Unused resources that some cluster created, with nothing to say which. */
  unattributed: (LeftoverResource & { region: string })[];
  /** The clusters that the cloud's Kubernetes service has. */
  live: ClusterInRegion[];
  /** The clusters that `olderThan` left out. */
  recent: ClusterInRegion[];
}
