import type { CloudResource } from '../../model/cloud.ts';
import type { Account } from './clients.ts';
import type { Ownership } from './ownership.ts';
import type { AwsScope } from './scope.ts';

export interface Context {
  scope: AwsScope;
  owns: Ownership;
  cluster: Account;
  /** The account that owns the VPC. Unless the VPC is shared, this is `cluster` itself. */
  network: Account;
  /** The account that holds the hosted zones. */
  dns: Account;
  /** `cluster`, and `network` if it has credentials of its own. */
  accounts: Account[];
}

export interface Found {
  id: string | undefined;
  /** Undefined means that it is not this cluster's: it is dropped. */
  evidence: string | undefined;
  detail?: Record<string, string>;
  /** Its deletion is under way, so it is only waited for. */
  deleting?: boolean;
}

/** One type of AWS resource. `account` is always the one in which the resource was found. */
export interface Kind {
  type: string;
  data?: true;
  /** The HyperShift operator may remove all of these with credentials of its own, before the teardown starts. */
  operatorRemoves?: true;
  /** Where to look. */
  accounts(context: Context): Account[];
  find(account: Account, context: Context, known: CloudResource[]): Promise<Found[]>;
  /** Lists at least those of `ids` that exist, whoever's they are. Not needed if `find` lists them without evidence. */
  lookUp?(account: Account, ids: string[]): Promise<(string | undefined)[]>;
  /** Runs once before any of `resources` is removed. */
  prepare?(account: Account, resources: CloudResource[], context: Context): Promise<void>;
  remove(account: Account, resource: CloudResource): Promise<unknown>;
  /** Names what keeps a resource from going. */
  holders?(account: Account, resource: CloudResource): Promise<string[]>;
}

export const inCluster = ({ cluster }: Context): Account[] => [cluster];
export const inNetwork = ({ network }: Context): Account[] => [network];
export const inBoth = ({ accounts }: Context): Account[] => accounts;
