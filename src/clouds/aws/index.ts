import { BlockedError } from '../../model/errors.ts';
import { parseScope, stageNamed } from '../arguments.ts';
import { tryEach } from '../batch.ts';
import type { Cleanup, CleanupSession } from '../cleanup.ts';
import { Clients } from './clients.ts';
import { Credentials } from './credentials.ts';
import type { Context } from './kind.ts';
import { Ownership } from './ownership.ts';
import { checkPermissions } from './permissions.ts';
import { AwsScope } from './scope.ts';
import { DNS_STAGES, IAM_STAGES, REGIONAL_STAGES } from './stages.ts';
import { discover, remove, survivors } from './teardown.ts';

interface AwsOptions {
  /** How many calls one session may have in flight. The default is 16. */
  concurrency?: number;
  /** Send dry runs to a configured endpoint too. Off by default: an emulator may ignore the flag, and delete. */
  dryRunAnywhere?: boolean;
}

export function createAws({ concurrency = 16, dryRunAnywhere = false }: AwsOptions = {}): Cleanup {
  return {
    async open(input, access, signal) {
      const scope = parseScope('AWS', AwsScope, input);
      const clients = new Clients(scope.region, access.env, signal, concurrency);
      try {
        const context = await signIn(scope, clients, new Credentials(scope, access, clients, signal));
        if (scope.regionDefaulted) await refuseEmptyRegion(context);
        const mayDryRun = dryRunAnywhere || !clients.endpointOf('EC2');
        return {
          ...sessionOf(context, signal),
          async checkPermissions(planned) {
            if (mayDryRun) await checkPermissions(context, planned);
            signal.throwIfAborted();
          },
          close: () => clients.close(),
        };
      } catch (error) {
        clients.close();
        throw error;
      }
    },
  };
}

export const aws: Cleanup = createAws();

async function signIn(scope: AwsScope, clients: Clients, credentials: Credentials): Promise<Context> {
  const ownerKeys = credentials.vpcOwner();
  const [cluster, owner] = await Promise.all([
    clients.account(credentials.cluster()),
    ownerKeys && clients.account(ownerKeys),
  ]);
  if (scope.specAccounts && !scope.specAccounts.includes(cluster.id)) {
    throw new BlockedError({
      cause: 'cloud-account',
      message: `The cluster's roles are in AWS account ${scope.specAccounts.join(', ')}, but the credentials reach ${cluster.id}`,
      fix: "Use credentials for the cluster's account.",
    });
  }
  const network = owner ?? cluster;
  return {
    scope,
    owns: new Ownership(scope.infraId, network.ec2),
    cluster,
    network,
    dns: scope.privateZonesInClusterAccount ? cluster : network,
    accounts: [...new Set([cluster, network])],
  };
}

/** IAM and DNS are global: a guessed region would lose the cluster its roles, leak the rest, and look like success. */
async function refuseEmptyRegion(context: Context): Promise<void> {
  const found = await tryEach(REGIONAL_STAGES, (stage) => discover(stage, context, []));
  if (found.length > 0) return;
  const { infraId, region } = context.scope;
  throw new BlockedError({
    cause: 'cloud-region',
    message: `Account ${context.cluster.id} holds nothing of ${infraId} in ${region}, which is only the default region`,
    fix: `Name the cluster's region with --region. If it is the default one, pass --region ${region}.`,
  });
}

function sessionOf(context: Context, signal: AbortSignal): CleanupSession {
  const { scope, cluster, network } = context;
  const stages = [...DNS_STAGES, ...REGIONAL_STAGES, ...(scope.preserveIam ? [] : IAM_STAGES)];
  return {
    account: network === cluster ? cluster.id : `${cluster.id} (VPC owner ${network.id})`,
    stages: stages.map(({ name, after }) => ({ name, after })),
    discover: async (stage, known) => discover(stageNamed(stages, stage), context, known),
    survivors: async (stage, resources) => survivors(stageNamed(stages, stage), context, resources),
    async remove(stage, resources) {
      const held = await remove(stageNamed(stages, stage), context, resources);
      signal.throwIfAborted();
      return held;
    },
  };
}
