import { BlockedError } from '../../model/errors.ts';
import { parseScope, stageNamed } from '../arguments.ts';
import type { Cleanup } from '../cleanup.ts';
import { type Context, enterAccount } from './account.ts';
import { createClients } from './clients.ts';
import { readApiKey } from './credentials.ts';
import { dnsRecords } from './dns.ts';
import { endpoints } from './endpoints.ts';
import { getInstance } from './instances.ts';
import { buckets, keyServiceIds, objectStorage, resourceKeys } from './object-storage.ts';
import { PowerVsScope } from './scope.ts';
import { serviceIds } from './service-ids.ts';
import { removeAll, survivors } from './stage.ts';
import { gatewayConnections, transitGateways } from './transit-gateway.ts';
import { clusterVpc, loadBalancers, subnets, vpcs } from './vpc.ts';
import { dhcpServers, ownWorkspaces, workspaces } from './workspace.ts';

const stages = [
  dnsRecords,
  buckets,
  keyServiceIds,
  resourceKeys,
  objectStorage,
  serviceIds,
  gatewayConnections,
  transitGateways,
  loadBalancers,
  subnets,
  vpcs,
  dhcpServers,
  workspaces,
];

/** The workspace and the VPC have a region each, so finding one says nothing about where the other is. */
async function confirmRegions(context: Context): Promise<void> {
  const { cloudInstanceId, zone, vpcRegion } = context.scope;
  const [vpc, workspace] = await Promise.all([
    clusterVpc(context),
    cloudInstanceId ? getInstance(context, cloudInstanceId) : ownWorkspaces(context, []).then(([first]) => first),
  ]);
  const missing = [
    ...(workspace?.region_id === zone ? [] : [`no workspace in zone ${zone}`]),
    ...(vpc ? [] : [`no VPC in region ${vpcRegion}`]),
  ];
  if (missing.length === 0) return;
  throw new BlockedError({
    cause: 'cloud-region',
    message: `The cluster has ${missing.join(' and ')}, but the regions were only defaulted.`,
    fix: 'State where the cluster was with --region, --zone, --vpc-region and --transit-gateway-location.',
  });
}

export const powervs: Cleanup = {
  async open(input, { env }, signal) {
    const scope = parseScope('PowerVS', PowerVsScope, input);
    const urls = endpoints(env, scope);
    const apiKey = await readApiKey(env);
    const context = await enterAccount(createClients(apiKey, urls, signal), apiKey, scope);
    if (scope.regionDefaulted) await confirmRegions(context);
    return {
      account: context.accountId,
      stages: stages.map(({ name, after }) => ({ name, after })),
      discover: async (stage, known) =>
        (await stageNamed(stages, stage).discover(context, known)).map((found) => ({ ...found, stage })),
      survivors: (stage, resources, known) => survivors(context, stageNamed(stages, stage), resources, known),
      remove: (stage, resources) => removeAll(context, stageNamed(stages, stage), resources),
    };
  },
};
