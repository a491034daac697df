import type { CloudResource } from '../../model/cloud.ts';
import type { CleanupStage } from '../cleanup.ts';
import type { Account } from './clients.ts';
import type { DeniedReads } from './denied-reads.ts';
import type { Ownership, Tagged } from './ownership.ts';

/** What every resource kind works with during one session. */
export interface Context {
  region: string;
  ownership: Ownership;
  deniedReads: DeniedReads;
  /** The buckets and DNS names that the user has named for deletion. */
  namedByUser: string[];
  /** The account that the cluster runs in. */
  cluster: Account;
  /** The account that owns the VPC. Unless the VPC is shared, this is `cluster` itself. */
  network: Account;
  /** The account that holds the private hosted zones. It is one of the other two. */
  dns: Account;
}

/** A resource that a listing returned. It may or may not belong to the cluster. */
export interface Candidate {
  id: string | undefined;
  /** Why it belongs to the cluster. A candidate without evidence is left alone. */
  evidence: string | undefined;
  /** It has evidence, but must not be deleted. The plan and the receipt list it with this reason. */
  staysBecause?: string;
  detail?: Record<string, string>;
  /** AWS is already deleting it, so the sweep only waits for it. */
  deleting?: boolean;
  /** The instance whose termination deletes it. */
  deletedWith?: string;
  /** The resource as AWS listed it, with its tags, for callers that weigh the evidence themselves. It is not stored. */
  source?: Tagged;
}

export type Verdict = Pick<Candidate, 'evidence' | 'staysBecause'>;

/** How to find and delete one type of AWS resource. `account` is always the one in which the resource was found. */
export interface ResourceKind {
  /** Plans and receipts store it, so it must not change. */
  type: string;
  /** Deleting one destroys stored data. */
  data?: true;
  /** Another cluster in the same VPC would depend on these, so none is deleted while there is such a cluster. */
  servesWholeVpc?: true;
  /** Deleting other resources makes these appear, so a new one is no sign of a new cluster. */
  byproduct?: true;
  /** AWS refuses to delete one of these while it is deleting another. */
  oneAtATime?: true;
  /** The accounts to search. */
  accounts(context: Context): Account[];
  /** `known` is everything that the run has found so far, in any stage. */
  find(account: Account, context: Context, known: CloudResource[]): Promise<Candidate[]>;
  /**
   * Returns the IDs of those of `resources` that still exist, whoever owns them now, and may return others too.
   * A kind needs it unless `find` also returns the resources that have no evidence.
   */
  findExisting?(account: Account, resources: CloudResource[]): Promise<(string | undefined)[]>;
  /** Runs once before any of `resources` is removed. */
  prepare?(account: Account, resources: CloudResource[], context: Context): Promise<void>;
  remove(account: Account, resource: CloudResource): Promise<unknown>;
  /** Names whatever prevents the deletion of a resource. */
  holders?(account: Account, resource: CloudResource): Promise<string[]>;
}

export interface Stage extends CleanupStage {
  /** They are removed in this order, unless `inAnyOrder` is set. */
  kinds: ResourceKind[];
  inAnyOrder?: true;
  /** Makes changes other than deletions, and is safe to repeat. It sends them with `ec2`, which may only rehearse them. */
  begin?(context: Context, ec2: Account['ec2']): Promise<void>;
}

export const stage = (name: string, kinds: ResourceKind[], after: string[] = []): Stage => ({ name, kinds, after });

export const clusterAccount = ({ cluster }: Context): Account[] => [cluster];
export const networkAccount = ({ network }: Context): Account[] => [network];
export const bothAccounts = ({ cluster, network }: Context): Account[] => [...new Set([cluster, network])];

/** Those of `resources` that are of this kind and were found in this account. */
export const resourcesOf = (kind: ResourceKind, account: Account, resources: CloudResource[]): CloudResource[] =>
  resources.filter(({ type, detail }) => type === kind.type && detail?.account === account.id);

export const idsOf = (resources: CloudResource[]): string[] => resources.map(({ id }) => id);

/** Whether a candidate is to be deleted. */
export const isToDelete = ({ evidence, staysBecause }: Verdict): boolean => Boolean(evidence) && !staysBecause;

export const isBeingDeleted = ({ detail }: CloudResource): boolean => detail?.state === 'deleting';
