import { cloudKey } from '../../model/cloud.ts';
import { stageNamed, stageOrder } from '../arguments.ts';
import type { CleanupSession, CloudAccess } from '../cleanup.ts';
import { Spared } from '../spared.ts';
import { Clients } from './clients.ts';
import { type CredentialSettings, Credentials } from './credentials.ts';
import { DeniedReads } from './denied-reads.ts';
import type { Context, Stage } from './kind.ts';
import { Ownership, type OwnershipRule } from './ownership.ts';
import { checkPermissions, rehearseBeginnings } from './permissions.ts';
import { discover, remove, survivors } from './sweep.ts';
import { findUnhandled, type UnhandledRule } from './unhandled.ts';

/** What to delete from one region of AWS, and in which order. */
export interface AwsSweep extends CredentialSettings {
  ownership: OwnershipRule;
  stages: Stage[];
  /** With a shared VPC, the private hosted zones are in the VPC owner's account unless this is set. */
  zonesInClusterAccount?: boolean;
  /** Buckets and DNS names to delete even if only their names tie them to the cluster. */
  namedByUser?: string[];
  /** Types that something else may delete first, so that these credentials might not need permission to. */
  skipPermissionCheck?: string[];
  /** Runs once after signing in. It throws a `BlockedError` to refuse the account or the region. */
  verify?(context: Context): Promise<void>;
  /**
   * Throws a `BlockedError` if the evidence can no longer be trusted. It runs beside each search of a run, and once
   * more after a search that finds something new.
   */
  confirm?(context: Context): Promise<void>;
  /** The only reads whose denial the teardown tolerates. By default it does without all that it can. */
  optionalReads?: string[];
  unhandled?: UnhandledRule;
}

export interface AwsOptions {
  /** How many calls one session may have in flight. The default is 16. */
  concurrency?: number;
  /** Send dry runs to a configured endpoint too. Off by default, since an emulator may ignore the flag and delete. */
  dryRunAnywhere?: boolean;
}

export async function openAws(
  sweep: AwsSweep,
  access: CloudAccess,
  signal: AbortSignal,
  { concurrency = 16, dryRunAnywhere = false }: AwsOptions = {},
): Promise<CleanupSession> {
  const clients = new Clients(sweep.region, access.env, signal, concurrency);
  let context: Context;
  try {
    context = await signIn(sweep, clients, new Credentials(sweep, access, clients, signal));
    await sweep.verify?.(context);
  } catch (error) {
    clients.close();
    throw error;
  }
  const { cluster, network } = context;
  const { stages, skipPermissionCheck = [] } = sweep;
  const kinds = stages.flatMap((stage) => stage.kinds);
  const spared = new Spared();
  return {
    account: network === cluster ? cluster.id : `${cluster.id} (VPC owner ${network.id})`,
    stages: stageOrder(stages),
    async begin(name) {
      await stageNamed(stages, name).begin?.(context, cluster.ec2);
    },
    async discover(stage, known) {
      const search = discover(stageNamed(stages, stage), context, known);
      const [sighted] = await Promise.all([search, known.length > 0 && sweep.confirm?.(context)]);
      const found = spared.sift(stage, sighted);
      const knownKeys = new Set(known.map(cloudKey));
      if (found.some((resource) => !knownKeys.has(cloudKey(resource)))) await sweep.confirm?.(context);
      return found;
    },
    survivors: async (stage, resources) => survivors(stageNamed(stages, stage), context, resources),
    async checkPermissions(planned) {
      const kindsToCheck = kinds.filter((kind) => !skipPermissionCheck.includes(kind.type));
      if (dryRunAnywhere || !clients.endpointOf('EC2'))
        await Promise.all([checkPermissions(kindsToCheck, context, planned), rehearseBeginnings(stages, context)]);
      signal.throwIfAborted();
    },
    async remove(stage, resources) {
      const held = await remove(stageNamed(stages, stage), context, resources);
      signal.throwIfAborted();
      return held;
    },
    async leftovers(known) {
      const left = spared.list();
      const unhandled = await findUnhandled(context, [...known, ...left], sweep.unhandled);
      signal.throwIfAborted();
      return {
        resources: [...left, ...unhandled.resources],
        unchecked: [...context.deniedReads.sentences(), ...unhandled.unchecked],
      };
    },
    isByproduct: ({ type }) => kinds.some((kind) => kind.type === type && kind.byproduct),
    close: () => clients.close(),
  };
}

async function signIn(sweep: AwsSweep, clients: Clients, credentials: Credentials): Promise<Context> {
  const vpcOwnerKeys = credentials.vpcOwner();
  const [cluster, vpcOwner] = await Promise.all([
    clients.account(credentials.cluster()),
    vpcOwnerKeys && clients.account(vpcOwnerKeys),
  ]);
  const network = vpcOwner ?? cluster;
  return {
    region: sweep.region,
    ownership: new Ownership(sweep.ownership, network.ec2),
    deniedReads: new DeniedReads(sweep.optionalReads),
    namedByUser: sweep.namedByUser ?? [],
    cluster,
    network,
    dns: sweep.zonesInClusterAccount ? cluster : network,
  };
}
