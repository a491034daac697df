import type { Phase, Request } from '../../../src/client.ts';
import type { KubeObject } from '../../support/cluster.ts';

/** What is on the cluster for one run, and what the manual says should become of it. */
export interface Scene {
  request: Request;
  /** Must be gone. */
  doomed: KubeObject[];
  /** In reach of the run, and must stay. */
  survivors: KubeObject[];
  /** Outside the scope, and must not even change. */
  bystanders: KubeObject[];
  /** In scope, but a run that stops short may leave them. */
  undecided?: KubeObject[];
  /** A namespace whose whole contents are in scope. */
  emptied?: string;
  /** The run creates each once, and may delete it. */
  hooks?: KubeObject[];
  /** Each stage is gone before the next is deleted. */
  order: KubeObject[][];
  /** Outlives all of `order`. */
  root?: KubeObject;
  /** How the run may end. Default: it succeeds. */
  phases?: Phase[];

  /** What races aim at: a doomed object without finalizers. */
  victim: KubeObject;
  /** Deleted in an earlier step than the victim. */
  early: KubeObject;
  /** The scope is a list of names. Otherwise it is a rule, and a copy of the victim falls under it. */
  pinned?: boolean;
  /** By race: doomed objects that then cannot go, and how the run ends without them. */
  obstructed?: Record<string, { left: KubeObject[]; phase: Phase }>;
  /** Does a kubelet's part. It is called again and again while the run is open. */
  tend?(): Promise<unknown>;
}
