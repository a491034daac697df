import type { Phase, Request, Status } from '../../../src/client.ts';
import type { Hook } from '../../support/api-proxy.ts';
import type { KubeObject } from '../../support/cluster.ts';
import type { Env } from '../../support/sandbox.ts';

/** Counts one call of this kind, and returns its fault if it gets one. */
export type Strike = (kind: string) => ReturnType<Hook>;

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
  /** Does the part of a kubelet or an operator. It is called again and again while the run is open. */
  tend?(): Promise<unknown>;
  /** The run's access to a cloud. Faults then hit only its calls to that cloud. */
  cloud?: { env: Env; intercept(strike: Strike): void };
  /** Checks what the audit log cannot show, after all the other evidence has been gathered. Returns the broken promises. */
  verify?(receipt: Status): Promise<string[]>;
}
