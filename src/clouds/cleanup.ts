import type { CloudResource, LeftResource } from '../model/cloud.ts';
import type { Target } from '../model/targets.ts';

/** One run's credentials. A provider reads nothing from `process.env` and keeps nothing process-wide. */
export interface CloudAccess {
  /** The environment of the command that started the run, or of the worker's cloud profile. */
  env: Readonly<Record<string, string | undefined>>;
  /** Absolute paths of credential files, keyed by flag name without dashes in front: `aws-creds`. */
  files: Readonly<Record<string, string | undefined>>;
  /** The decoded data of a Secret on the run's cluster, or undefined if there is none. */
  readSecret(namespace: string, name: string): Promise<Record<string, string> | undefined>;
}

/** The run that a cleanup works for, so that the cleanup can check that its scope belongs to that run's target. */
export interface CleanupOrigin {
  /** The run's name. A plan that is only shown has a name of its own. */
  run: string;
  /** The name of the HTTP API's token, or the user that a client gave. Absent in a run that an earlier release began. */
  requestedBy?: string;
  /** The cluster profile, which is `default` unless the request names one. */
  profile: string;
  /** As the request gave it. A namespace that it left out is filled in. */
  target: Target;
}

/** A resource, before it is given its stage. */
export type Found = Omit<CloudResource, 'stage'>;

export interface Leftovers {
  resources: LeftResource[];
  /** A sentence for each thing that could not be looked at, saying what follows from that. */
  unchecked: string[];
}

export interface CleanupStage {
  name: string;
  /** Stages whose resources must be gone first. Each is listed before this one. Other stages run side by side. */
  after: string[];
}

/**
 * A cloud, or any other system that holds things to remove.
 *
 * Every method may be repeated after a crash, on another worker. Errors decide what happens next:
 * - `BlockedError` (denied access, expired credentials) refuses the plan or blocks the run at once.
 * - `InputError` rejects the request.
 * - Anything else is retried with backoff, and blocks the run once the grace period passes without progress.
 *
 * A registered cleanup's call that stays silent for the grace period is given up like a `BlockedError`: `signal` fires,
 * and the call may be repeated while it still runs.
 */
export interface Cleanup {
  /**
   * Validates `scope`, which is stored in history and so holds no secret, and checks the credentials.
   * A worker always adds the origin to `access`.
   */
  open(scope: unknown, access: CloudAccess & Partial<CleanupOrigin>, signal: AbortSignal): Promise<CleanupSession>;
}

export interface CleanupSession {
  /** Whose resources these credentials reach. A run stops if this differs from what its plan recorded. */
  account: string;
  stages: CleanupStage[];
  /** Its resources represent actions. They run last, once everything else is gone, and are not listed again. */
  action?: boolean;
  /** Makes a stage's changes other than deletions. It is called each time that a run enters the stage. */
  begin?(stage: string): Promise<void>;
  /**
   * Lists afresh what the target owns in one stage, including what is still being deleted; changes nothing.
   * An empty answer ends the stage. `known` is all that the run has seen so far, in any stage, for resources
   * whose evidence is deleted before they are.
   */
  discover(stage: string, known: CloudResource[]): Promise<CloudResource[]>;
  /**
   * Which of one stage's `resources` still exist, whoever owns them now; changes nothing. It is asked once `discover`
   * finds nothing, and the receipt calls these `kept`. Omit it only if a resource cannot leave the scope except by being deleted.
   */
  survivors?(stage: string, resources: CloudResource[], known: CloudResource[]): Promise<CloudResource[]>;
  /**
   * Throws a `BlockedError` if the provider says that it would deny these planned deletions; changes nothing.
   * A run asks before its first change. A plan that is only shown does not, so that it needs only read permissions.
   */
  checkPermissions?(planned: CloudResource[]): Promise<void>;
  /**
   * Asks for the deletion of resources that `discover` has just returned, without waiting for slow ones.
   * Not-found is success, and one resource's failure does not stop the others. It is called again, with backoff,
   * for as long as `discover` finds something.
   *
   * @param answered Call it as each resource's request ends, so that a long batch is not taken for a hung one.
   * @returns A sentence for each resource that something holds, naming the holder where that can be looked up.
   */
  remove(stage: string, resources: CloudResource[], answered?: (resource: CloudResource) => void): Promise<string[]>;
  /**
   * What the teardown leaves behind, for the plan and the receipt; changes nothing. It is asked after `discover` has
   * been called for every stage of this session.
   */
  leftovers?(known: CloudResource[]): Promise<Leftovers>;
  /** Whether the teardown itself makes such resources appear, as when deleting a machine frees a network interface. */
  isByproduct?(resource: CloudResource): boolean;
  /** Frees connections. */
  close?(): void;
}
