import { type Cluster, EKS } from '@aws-sdk/client-eks';
import type { Account, Service } from '../clients.ts';
import { unlessGone } from '../errors.ts';

const SERVICE: Service<EKS> = { Client: EKS, id: 'EKS', iamPrefix: 'eks' };

export const readCluster = async (account: Account, name: string): Promise<Cluster | undefined> =>
  (await unlessGone(account.client(SERVICE).describeCluster({ name })))?.cluster;
