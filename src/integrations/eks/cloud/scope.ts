import * as z from 'zod';
import { Region } from '../../../clouds/aws/region.ts';
import { ClusterName } from './name.ts';

/** What tells this cluster from another with its name, and what cannot be read once it is deleted. */
export const EksIdentity = z.object({
  arn: z.string().min(1),
  /** An ARN is reused with the name, so only this tells a later cluster from the planned one. */
  createdAt: z.iso.datetime(),
  /** A cluster that is still being created, or whose creation failed, may lack any of the next four. */
  endpoint: z.string().optional(),
  oidcIssuer: z.string().optional(),
  vpcId: z.string().optional(),
  securityGroupId: z.string().optional(),
  roleArns: z.array(z.string()),
});
export type EksIdentity = z.infer<typeof EksIdentity>;

/** Storage that one of the cluster's objects refers to. */
export const RecordedHandle = z.object({
  /** The bare ID: `vol-…`, `snap-…` or `fsap-…`. */
  id: z.string().regex(/^[a-z]+-[0-9a-f]+$/, 'must be an AWS resource ID'),
  /** The object that refers to it, for the plan: `PersistentVolume pvc-1`. */
  object: z.string().min(1),
  /** Why it must stay, as in "its reclaim policy is Retain". Without this, it may be deleted. */
  staysBecause: z.string().min(1).optional(),
  /** It stays only because `--delete-volumes` was not passed, so it gets no keep tag. */
  awaitsFlag: z.boolean().optional(),
});
export type RecordedHandle = z.infer<typeof RecordedHandle>;

/** Whether it must stay in later runs too, whatever their flags. */
export const mustStay = ({ staysBecause, awaitsFlag }: RecordedHandle): boolean => !!staysBecause && !awaitsFlag;

/** Several objects may refer to the same storage. The strongest reason to stay wins. */
export const strongestOf = (same: RecordedHandle[]): RecordedHandle | undefined =>
  same.find(mustStay) ?? same.find(({ staysBecause }) => staysBecause) ?? same[0];

/** The settings of one external-dns in the cluster, with its defaults filled in. */
export const ExternalDns = z.object({
  ownerId: z.string().min(1),
  /** Only `sync` lets records be deleted. */
  policy: z.string().min(1),
  txtPrefix: z.string().optional(),
  txtSuffix: z.string().optional(),
});
export type ExternalDns = z.infer<typeof ExternalDns>;

/** The cloud IDs behind the cluster's objects. Tags alone miss some, and do not show a `Retain` policy. */
export const Recorded = z.object({
  volumes: z.array(RecordedHandle),
  snapshots: z.array(RecordedHandle),
  accessPoints: z.array(RecordedHandle),
  /** From the status of Services, Ingresses and Gateways. */
  loadBalancerHosts: z.array(z.string().min(1)),
  instanceIds: z.array(z.string().regex(/^i-[0-9a-f]+$/, 'must be an EC2 instance ID')),
  externalDns: z.array(ExternalDns),
});
export type Recorded = z.infer<typeof Recorded>;

/** Which EKS cluster to remove from AWS. It is stored in history, so it holds no secret. */
export const EksScope = z.object({
  name: ClusterName,
  region: Region,
  /** Absent if the cluster was already gone at planning, unless a run that stopped short knew it. */
  identity: EksIdentity.optional(),
  /** The cluster was gone at planning, so `identity`, if any, comes from an earlier run. */
  wasGone: z.boolean().optional(),
  /** The run deletes no object, so no driver deletes storage for it. */
  skipContents: z.boolean().optional(),
  /** Absent if the API server was not read. */
  recorded: Recorded.optional(),
  /** Also delete volumes and snapshots whose reclaim policy is unknown. */
  deleteVolumes: z.boolean().optional(),
  /** The DNS names and IDs of resources to delete although their evidence falls short of proof. */
  alsoDelete: z.array(z.string()).optional(),
  deleteLogs: z.boolean().optional(),
  /** Sweep a cluster that is already gone even though instances with its tag are running. */
  allowRunningInstances: z.boolean().optional(),
});
export type EksScope = z.infer<typeof EksScope>;
